//! An HTTP client for the REST API, and assertions on its responses.

use std::sync::LazyLock;

use axum::{Router, body::to_bytes};
use bytes::Bytes;
use http::{HeaderMap, Method};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use skillshelf_api_types as api;
use tower::ServiceExt;

use super::{App, make_skill_md};

static HTTP_CLIENT: LazyLock<reqwest::Client> = LazyLock::new(|| {
    // Each test has a runtime of its own, so connections cannot be shared between them.
    let client = reqwest::Client::builder().no_proxy().pool_max_idle_per_host(0);
    client.redirect(reqwest::redirect::Policy::none()).build().unwrap()
});

/// A client with default headers, such as a credential, and a default workspace.
#[derive(Clone)]
pub struct Client {
    server: String,
    /// If set, requests call this router in process instead of using HTTP.
    router: Option<Router>,
    pub workspace: String,
    pub headers: HeaderMap,
}

impl Client {
    pub fn new(server: &str, workspace: &str) -> Self {
        Self {
            server: server.to_owned(),
            router: None,
            workspace: workspace.to_owned(),
            headers: HeaderMap::new(),
        }
    }

    pub fn with_header(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    pub fn with_token(&self, token: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {token}"))
    }

    pub fn in_workspace(&self, workspace: &str) -> Self {
        Self { workspace: workspace.to_owned(), ..self.clone() }
    }

    pub fn on_server(&self, app: &App) -> Self {
        Self { server: app.url.clone(), ..self.clone() }
    }

    /// Returns a client that calls the router of `app` in process, which
    /// [`skillshelf_testkit::Race`] requires.
    pub fn in_process(&self, app: &App) -> Self {
        let client = self.on_server(app).with_header("host", app.url.trim_start_matches("http://"));
        Self { router: Some(app.router.clone()), ..client }
    }

    /// Sends a request to `path`. A path such as `W/skills` is relative to the workspace, `/me` to the
    /// API base, and `~/healthz` to the server root.
    pub async fn send(
        &self,
        method: Method,
        path: &str,
        body: impl Into<reqwest::Body>,
    ) -> TestResponse {
        let request = self.build_request(method, path, body);
        if let Some(router) = self.router.clone() {
            let request = http::Request::<reqwest::Body>::try_from(request).unwrap();
            let (parts, body) = router.oneshot(request).await.unwrap().into_parts();
            let bytes = to_bytes(body, usize::MAX).await.unwrap();
            return TestResponse { status: parts.status.as_u16(), headers: parts.headers, bytes };
        }
        let response = HTTP_CLIENT.execute(request).await.unwrap();
        TestResponse {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            bytes: response.bytes().await.unwrap(),
        }
    }

    /// Builds the request that [`Self::send`] sends.
    pub fn build_request(
        &self,
        method: Method,
        path: &str,
        body: impl Into<reqwest::Body>,
    ) -> reqwest::Request {
        let path = match path.split_at(1) {
            ("W", suffix) => format!("/api/v1/workspaces/{}{suffix}", self.workspace),
            ("~", suffix) => suffix.to_owned(),
            _ => format!("/api/v1{path}"),
        };
        let request = HTTP_CLIENT.request(method, format!("{}{path}", self.server));
        request.headers(self.headers.clone()).body(body).build().unwrap()
    }

    pub async fn get(&self, path: &str) -> TestResponse {
        self.send(Method::GET, path, "").await
    }

    pub async fn delete(&self, path: &str) -> TestResponse {
        self.send(Method::DELETE, path, "").await
    }

    pub async fn post(&self, path: &str, body: Value) -> TestResponse {
        self.with_header("content-type", "application/json")
            .send(Method::POST, path, body.to_string())
            .await
    }

    pub async fn put(&self, path: &str, body: Value) -> TestResponse {
        self.send(Method::PUT, path, body.to_string()).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> TestResponse {
        self.send(Method::PATCH, path, body.to_string()).await
    }

    /// Disables review of agent writes in the workspace.
    pub async fn enable_direct_writes(self) -> Self {
        self.patch("W", json!({ "agentWrites": "direct" })).await.assert_status(200);
        self
    }

    pub async fn share_skill(&self, name: &str, target: &Self) -> TestResponse {
        self.put(&format!("W/skills/{name}/shares/{}", target.workspace), json!({})).await
    }

    pub async fn grant_access(&self, name: &str, handle: &str, access: &str) {
        self.put(&format!("W/skills/{name}/grants/{handle}"), json!({ "access": access }))
            .await
            .assert_status(204);
    }

    pub async fn list_proposals(&self) -> Vec<api::Proposal> {
        self.get("W/proposals").await.parse::<api::Proposals>().proposals
    }

    pub async fn approve_proposal(&self, proposal: &api::Proposal) -> TestResponse {
        self.post(&format!("W/proposals/{}/approve", proposal.id), json!({ "hash": proposal.hash }))
            .await
    }

    /// Returns the revision numbers of the skill `name` that are visible to this client.
    pub async fn list_revision_numbers(&self, name: &str) -> Vec<i64> {
        let history: api::Revisions = self.get(&format!("W/skills/{name}/revisions")).await.parse();
        history.revisions.iter().map(|revision| revision.number).collect()
    }

    /// Creates the workspace `slug`, and returns a client that uses it by default.
    pub async fn create_workspace(&self, slug: &str) -> Self {
        self.post("/workspaces", json!({ "slug": slug })).await.assert_status(201);
        self.in_workspace(slug)
    }

    /// Assigns `role` in this workspace to `user`, and returns their client for this workspace.
    pub async fn add_member(&self, user: &Self, role: &str) -> Self {
        self.put(&format!("W/members/{}", user.workspace), json!({ "role": role }))
            .await
            .assert_status(204);
        user.in_workspace(&self.workspace)
    }

    /// Returns a client with a new agent token that has `access`, which is `read` or `write`.
    pub async fn create_agent(&self, access: &str) -> Self {
        let created = self
            .post("W/tokens", json!({ "name": "Robot", "access": access }))
            .await
            .assert_status(201);
        self.with_token(&created.get_field("token"))
    }

    /// Returns a client with the kind of token that a plain `skillshelf login` saves.
    pub async fn with_login_token(&self) -> Self {
        let token = json!({ "name": "Laptop", "access": "write", "manage": false });
        self.with_token(&self.post("/tokens", token).await.assert_status(201).get_field("token"))
    }

    /// Returns the newest event of the audit log.
    pub async fn get_last_event(&self) -> Value {
        self.get("W/events").await.json()["events"][0].take()
    }

    /// Sends `files` as the whole skill `name`, with `base_hash` as the expected current hash.
    pub async fn put_skill(
        &self,
        name: &str,
        files: &[(&str, &str)],
        base_hash: Option<&str>,
    ) -> TestResponse {
        let files: Vec<_> =
            files.iter().map(|(path, text)| json!({ "path": path, "text": text })).collect();
        self.put(&format!("W/skills/{name}"), json!({ "files": files, "baseHash": base_hash }))
            .await
    }

    /// Creates or replaces the skill `name`, with `body` in its SKILL.md, and returns its hash.
    pub async fn save_skill(&self, name: &str, body: &str, other_files: &[(&str, &str)]) -> String {
        let current = self.get(&format!("W/skills/{name}")).await.json();
        let skill_md = make_skill_md(name, body);
        let files = [&[("SKILL.md", skill_md.as_str())], other_files].concat();
        self.put_skill(name, &files, current["hash"].as_str()).await.get_field("hash")
    }

    pub async fn read_file(&self, name: &str, path: &str) -> String {
        self.get(&format!("W/skills/{name}/files/{path}")).await.assert_status(200).text()
    }

    /// Returns the file paths of the skill `name`, with `*` after each executable file.
    pub async fn list_paths(&self, name: &str) -> Vec<String> {
        let skill: api::SkillDetail = self.get(&format!("W/skills/{name}")).await.parse();
        skill
            .files
            .iter()
            .map(|file| format!("{}{}", file.path, if file.executable { "*" } else { "" }))
            .collect()
    }

    /// Returns the names of the skills that match `query`. An empty query matches all skills.
    pub async fn search_names(&self, query: &str) -> Vec<String> {
        let page: api::Skills =
            self.get(&api::rest::append_query("W/skills", &[("q", query)])).await.parse();
        page.skills.iter().map(|skill| skill.name.to_string()).collect()
    }
}

pub struct TestResponse {
    pub status: u16,
    pub headers: HeaderMap,
    pub bytes: Bytes,
}

impl TestResponse {
    #[track_caller]
    pub fn assert_status(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    /// Asserts that the response is a problem document with `status` and `code`, and returns its detail.
    #[track_caller]
    pub fn assert_error(self, status: u16, code: &str) -> String {
        assert_eq!(
            (self.status, self.json()["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.text()
        );
        assert_eq!(self.get_header("content-type"), "application/problem+json");
        self.get_field("detail")
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    #[track_caller]
    pub fn parse<T: DeserializeOwned>(&self) -> T {
        serde_json::from_slice(&self.bytes)
            .map_err(|error| format!("{error} in {}", self.text()))
            .unwrap()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        self.parse()
    }

    #[track_caller]
    pub fn get_field(&self, name: &str) -> String {
        self.json()[name].as_str().ok_or_else(|| self.text()).unwrap().to_owned()
    }

    #[track_caller]
    pub fn get_header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

/// Asserts that `$text` contains each `$part`.
#[macro_export]
macro_rules! assert_contains {
    ($text:expr, $($part:expr),+) => {{
        let text = $text.to_string();
        $(assert!(text.contains(&$part.to_string()), "{:?} is not in:\n{text}", $part);)+
    }};
}
