//! A mock GitHub on loopback. It serves local git repositories through GitHub's documented API.

use std::{collections::HashMap, io, path::PathBuf, sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::Body,
    extract::{Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use futures::stream;
use parking_lot::{Mutex, MutexGuard};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use skillshelf_import::GitHubSettings;
use tempfile::TempDir;

use crate::Repository;

/// The options of a [`MockGitHub`], which a test can change between requests.
#[derive(Clone, Default)]
pub struct MockBehaviour {
    /// Whether API requests without a token get status 403.
    pub rate_limited: bool,
    /// The entry count at which a recursive tree listing is truncated.
    pub tree_limit: Option<usize>,
    /// Maps each private repository's `owner/name` to the tokens that can read it.
    pub private: HashMap<String, Vec<String>>,
    /// Maps each renamed repository's old `owner/name` to the new one.
    pub renamed: HashMap<String, String>,
    /// Pairs of a substring and the fault to inject into requests whose path contains it.
    pub faults: Vec<(String, Fault)>,
    /// The number of further faults to inject. `None` is unlimited.
    pub remaining_fault_count: Option<usize>,
    /// The tokens that get status 401 from the API, and 404 from the other hosts.
    pub expired_tokens: Vec<String>,
}

/// A failure that replaces the normal response.
#[derive(Clone)]
pub enum Fault {
    /// Never responds.
    Stall,
    /// Sends one byte of the body, and then closes the connection.
    TruncatedBody,
    /// Redirects to the URL with status 307.
    RedirectTo(String),
    /// Responds with the status and no body.
    Status(u16),
    /// Responds with the status, and the number of seconds in `retry-after`.
    RetryAfter(u16, u32),
    /// Responds with status 403 and GitHub's message, without `retry-after`.
    SecondaryRateLimit,
}

/// A handle to a running mock of GitHub's API, codeload and raw-content hosts.
#[derive(Clone)]
pub struct MockGitHub(Arc<MockState>);

struct MockState {
    url: String,
    /// Contains an `owner/name` directory for each repository.
    root: TempDir,
    behaviour: Mutex<MockBehaviour>,
    /// The path and the bearer token of each request.
    requests: Mutex<Vec<(String, Option<String>)>>,
}

impl MockGitHub {
    /// Starts a server with no repositories, on a free loopback port.
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let github = Self(Arc::new(MockState {
            url: format!("http://{}", listener.local_addr().unwrap()),
            root: TempDir::new().unwrap(),
            behaviour: Mutex::default(),
            requests: Mutex::default(),
        }));
        let router = Router::new().fallback(handle_request).with_state(github.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        github
    }

    /// Returns the server's base URL.
    pub fn url(&self) -> &str {
        &self.0.url
    }

    /// Returns the directory that contains the `owner/name` repositories.
    pub fn root(&self) -> PathBuf {
        self.0.root.path().to_owned()
    }

    /// Returns importer settings that point at this server.
    pub fn settings(&self) -> GitHubSettings {
        let [api_url, codeload_url, raw_url] = ["api", "codeload", "raw"]
            .map(|service| format!("{}/{service}", self.url()).parse().unwrap());
        GitHubSettings {
            web_url: None,
            api_url,
            codeload_url,
            raw_url,
            token: None,
            timeout: Duration::from_secs(60),
            retry_delay: Duration::from_millis(1),
        }
    }

    /// Creates an empty repository. `full_name` has the form `owner/name`.
    pub fn create_repository(&self, full_name: &str) -> Repository {
        Repository::create(self.root().join(full_name))
    }

    /// Locks the server's options for reading or changing.
    pub fn behaviour(&self) -> MutexGuard<'_, MockBehaviour> {
        self.0.behaviour.lock()
    }

    /// Returns the paths of the requests received since the previous call.
    pub fn take_request_paths(&self) -> Vec<String> {
        self.take_requests().into_iter().map(|(path, _)| path).collect()
    }

    /// Returns the path and the bearer token of each request received since the previous call.
    pub fn take_requests(&self) -> Vec<(String, Option<String>)> {
        std::mem::take(&mut self.0.requests.lock())
    }

    /// Returns the fault to inject into a request for `path`, if any, and counts it.
    fn take_fault(&self, path: &str) -> Option<Fault> {
        let mut behaviour = self.behaviour();
        let (_, fault) =
            behaviour.faults.iter().find(|(substring, _)| path.contains(substring))?.clone();
        if let Some(count) = &mut behaviour.remaining_fault_count {
            *count = count.checked_sub(1)?;
        }
        Some(fault)
    }

    /// Builds the response to a request for `path` with the bearer `token`. `None` means status 404.
    fn build_response(
        &self,
        path: &str,
        is_recursive: bool,
        token: Option<&str>,
    ) -> Option<Response> {
        let behaviour = self.behaviour().clone();
        let segments: Vec<&str> =
            path.split('/').skip(1).filter(|segment| *segment != "repos").collect();
        let [service, owner, name, endpoint @ ..] = segments.as_slice() else { return None };
        if behaviour.expired_tokens.iter().any(|expired| Some(expired.as_str()) == token) {
            return (*service == "api").then(|| StatusCode::UNAUTHORIZED.into_response());
        }
        if *service == "api" && behaviour.rate_limited && token.is_none() {
            let headers = [("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1800000000")];
            return Some((StatusCode::FORBIDDEN, headers).into_response());
        }
        let full_name = format!("{owner}/{name}");
        if let Some(new_name) = behaviour.renamed.get(&full_name) {
            let headers = [(header::LOCATION, path.replacen(&full_name, new_name, 1))];
            return Some((StatusCode::MOVED_PERMANENTLY, headers).into_response());
        }
        let allowed_tokens = behaviour.private.get(&full_name);
        if allowed_tokens
            .is_some_and(|tokens| !tokens.iter().any(|allowed| Some(allowed.as_str()) == token))
        {
            return None;
        }

        let repository = Repository(self.root().join(&full_name));
        Some(match (*service, endpoint) {
            ("api", []) => {
                let size_bytes: u64 = list_tree(&repository, "HEAD", true)?
                    .iter()
                    .filter_map(|entry| entry["size"].as_u64())
                    .sum();
                let metadata = json!({
                    "full_name": full_name,
                    "private": allowed_tokens.is_some(),
                    "size": size_bytes / 1024,
                });
                Json(metadata).into_response()
            }
            ("api", ["commits", reference @ ..]) => repository
                .resolve_commit(&reference.join("/"))
                .ok_or(StatusCode::UNPROCESSABLE_ENTITY)
                .into_response(),
            ("api", ["git", "trees", sha]) => {
                let mut entries = list_tree(&repository, sha, is_recursive)?;
                let limit =
                    behaviour.tree_limit.filter(|limit| is_recursive && *limit < entries.len());
                entries.truncate(limit.unwrap_or(usize::MAX));
                Json(json!({ "tree": entries, "truncated": limit.is_some() })).into_response()
            }
            ("api", ["tarball", reference]) => {
                Redirect::temporary(&format!("/codeload/{full_name}/tar.gz/{reference}"))
                    .into_response()
            }
            ("codeload", ["tar.gz", reference @ ..]) => {
                let commit = repository.resolve_commit(&reference.join("/"))?;
                repository
                    .run_git(&["archive", "--format=tar.gz", "--prefix=top/", &commit])?
                    .into_response()
            }
            ("raw", [commit, file_path @ ..]) => repository
                .run_git(&["cat-file", "blob", &format!("{commit}:{}", file_path.join("/"))])?
                .into_response(),
            _ => return None,
        })
    }
}

/// Records the path of `request`, and then injects the first matching fault or responds normally.
async fn handle_request(State(github): State<MockGitHub>, request: Request) -> Response {
    let path = percent_decode_str(request.uri().path()).decode_utf8_lossy().into_owned();
    let authorization = request.headers().get(header::AUTHORIZATION);
    let token = authorization
        .and_then(|value| Some(value.to_str().ok()?.strip_prefix("Bearer ")?.to_owned()));
    github.0.requests.lock().push((path.clone(), token.clone()));
    let to_status = |code| StatusCode::from_u16(code).unwrap();
    match github.take_fault(&path) {
        Some(Fault::Stall) => std::future::pending().await,
        Some(Fault::TruncatedBody) => {
            let chunks = [Ok("\u{1f}"), Err(io::Error::other("injected truncation"))];
            Body::from_stream(stream::iter(chunks)).into_response()
        }
        Some(Fault::RedirectTo(url)) => Redirect::temporary(&url).into_response(),
        Some(Fault::Status(code)) => to_status(code).into_response(),
        Some(Fault::RetryAfter(code, seconds)) => {
            (to_status(code), [(header::RETRY_AFTER, seconds)]).into_response()
        }
        Some(Fault::SecondaryRateLimit) => {
            let body = json!({ "message": "You have exceeded a secondary rate limit." });
            (StatusCode::FORBIDDEN, [("x-ratelimit-remaining", "4000")], Json(body)).into_response()
        }
        None => {
            let is_recursive = request.uri().query() == Some("recursive=1");
            let response = tokio::task::spawn_blocking(move || {
                github.build_response(&path, is_recursive, token.as_deref())
            });
            response.await.unwrap().unwrap_or_else(|| StatusCode::NOT_FOUND.into_response())
        }
    }
}

/// Returns the entries of the tree `sha` in GitHub's JSON format, or `None` if it does not exist.
fn list_tree(repository: &Repository, sha: &str, is_recursive: bool) -> Option<Vec<Value>> {
    let flags = if is_recursive { "-lzrt" } else { "-lz" };
    let listing = repository.run_git_for_text(&["ls-tree", flags, sha])?;
    let parse_entry = |line: &str| {
        let (metadata, path) = line.split_once('\t')?;
        let [mode, kind, sha, size] = metadata.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let mut entry = json!({ "path": path, "mode": mode, "type": kind, "sha": sha });
        if let Ok(size) = size.parse::<u64>() {
            entry["size"] = size.into();
        }
        Some(entry)
    };
    Some(listing.split('\0').filter_map(parse_entry).collect())
}
