//! Checks that the server behaves as `permissions.txt` specifies, and that every route has a row.

use std::collections::BTreeSet;

use futures::future::join_all;
use serde_json::{Value, json};
use skillshelf_testkit::Template;
use tempfile::TempDir;

use crate::support::{App, Client, make_skill_md, start_app};

const MATRIX: &str = include_str!("permissions.txt");

struct Row {
    expected: &'static str,
    method: &'static str,
    target: &'static str,
    body: &'static str,
}

fn parse_rows() -> Vec<Row> {
    let lines =
        MATRIX.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let parse_row = |line: &'static str| {
        let [expected, method, target] = line.split_whitespace().take(3).collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        Row {
            expected,
            method,
            target,
            body: line.find(" {").map_or("", |start| &line[start + 1..]),
        }
    };
    lines.map(parse_row).collect()
}

/// The initial server state that the matrix assumes.
struct Fixture {
    template: Template,
    /// An idle server that keeps the template's SQLite files from changing while they are copied.
    template_app: App,
    /// One client for each column of the matrix, in order.
    callers: Vec<Client>,
    placeholders: Vec<(&'static str, String)>,
}

impl Fixture {
    async fn build() -> Self {
        let (app, ana) = start_app().await;
        let ops = ana.create_workspace("ops").await;
        let web = ana.create_workspace("web").await;
        let spare = ana.create_workspace("spare").await;
        let handles = [
            "outsider", "borrower", "reader", "writer", "viewer", "editor", "manager", "admin",
            "other",
        ];
        let users: [Client; 9] = join_all(handles.map(|handle| app.create_member(handle)))
            .await
            .try_into()
            .ok()
            .unwrap();
        let [outsider, share_recipient, reader, writer, viewer, editor, manager, admin, _] = users;
        for (workspace, user, role) in [
            (&web, &share_recipient, "editor"),
            (&ops, &viewer, "viewer"),
            (&ops, &editor, "editor"),
            (&spare, &editor, "editor"),
            (&ops, &manager, "manager"),
            (&spare, &manager, "manager"),
        ] {
            workspace.add_member(user, role).await;
        }
        ana.put("/people/admin", json!({ "role": "admin" })).await.assert_status(204);
        ana.post("/invites", json!({ "role": "member" })).await.assert_status(201);

        let commit = app.github.create_repository("acme/kit").write_skill("demo", "").commit();
        let finished_import = ops.import_url("acme/kit").await;
        let hash = ops.save_skill("demo", "Second", &[]).await;
        ops.share_skill("demo", &web).await.assert_status(204);
        ops.grant_access("demo", "reader", "read").await;
        ops.grant_access("demo", "writer", "write").await;
        ops.delete(&format!("W/skills/gone?baseHash={}", ops.save_skill("gone", "", &[]).await))
            .await
            .assert_status(204);
        ops.create_agent("write")
            .await
            .save_via_mcp("skill://new-one", &make_skill_md("new-one", ""), None)
            .await
            .unwrap();

        let get_first_field = async |path: &str, list: &str, field: &str| {
            ops.get(path).await.json()[list][0][field].as_str().unwrap().to_owned()
        };
        let mut placeholders = vec![
            ("{hash}", hash),
            ("{commit}", commit),
            ("{finished}", finished_import.metadata.id),
            (
                "{import}",
                ops.import_with_options(json!({ "url": "acme/kit", "choose": true }))
                    .await
                    .metadata
                    .id,
            ),
            ("{proposal}", get_first_field("W/proposals", "proposals", "id").await),
            ("{proposed}", get_first_field("W/proposals", "proposals", "hash").await),
            ("{deleted}", get_first_field("W/deleted", "skills", "id").await),
            ("{token}", get_first_field("W/tokens", "tokens", "id").await),
            ("{login}", ana.post("/logins", json!({ "name": "Laptop" })).await.get_field("code")),
            ("{invite}", get_first_field("/people", "invites", "id").await),
        ];
        let constants = [
            ("{name}", "demo"),
            ("{path}", "SKILL.md"),
            ("{handle}", "other"),
            ("{number}", "1"),
            ("{borrower}", "web"),
            ("{spare}", "spare"),
            ("{example}", "write-a-skill"),
        ];
        placeholders.extend(constants.map(|(placeholder, value)| (placeholder, value.to_owned())));

        let read_only = manager.with_token(
            &manager
                .post("/tokens", json!({ "name": "T", "access": "read" }))
                .await
                .get_field("token"),
        );
        let login = json!({ "name": "L", "access": "write", "manage": false });
        let login = ana.with_token(&ana.post("/tokens", login).await.get_field("token"));
        let non_members = [
            app.anonymous_client(),
            app.create_owner("Other", "zed").await,
            outsider,
            share_recipient,
            reader,
            writer,
        ];
        let members = [
            viewer,
            editor,
            manager,
            admin,
            ana,
            login,
            read_only,
            ops.create_agent("read").await,
            ops.create_agent("write").await,
        ];
        // The template is restored from a backup, which also tests that a restore preserves permissions.
        let backup = TempDir::new().unwrap();
        app.operator.create_backup(backup.path()).await.unwrap();
        let template = Template::new().await;
        let template_app = app.start_on(template.stores.clone()).await;
        template_app.operator.restore_backup(backup.path(), false).await.unwrap();
        Self {
            callers: non_members
                .iter()
                .chain(&members)
                .map(|caller| caller.in_workspace("ops"))
                .collect(),
            template,
            template_app,
            placeholders,
        }
    }

    fn substitute_placeholders(&self, text: &str) -> String {
        self.placeholders
            .iter()
            .fold(text.to_owned(), |text, (placeholder, value)| text.replace(placeholder, value))
    }

    /// Sends the request of `row` as each caller, and returns the outcome symbols. The server state is
    /// reset after each request that may have changed it.
    async fn run_row(&self, row: &Row) -> String {
        let mut outcomes = String::new();
        let mut reusable_app = None;
        for caller in &self.callers {
            let app = match reusable_app.take() {
                Some(app) => app,
                None => self.template_app.start_on(self.template.copy().await.into()).await,
            };
            let outcome = self.run_request(&caller.on_server(&app), row).await;
            let is_allowed_or_proposed = matches!(outcome, 'y' | 'p');
            reusable_app = (row.method == "GET" || !is_allowed_or_proposed).then_some(app);
            outcomes.push(outcome);
        }
        outcomes
    }

    /// Sends the request of `row` as `caller`, and returns the symbol for its outcome. The header of
    /// `permissions.txt` defines the symbols.
    async fn run_request(&self, caller: &Client, row: &Row) -> char {
        let body = self.substitute_placeholders(row.body);
        let response = match row.method {
            "MCP" => {
                caller
                    .call_rpc(
                        "tools/call",
                        json!({ "name": row.target, "arguments": body.parse::<Value>().unwrap() }),
                    )
                    .await
            }
            "RPC" => caller.call_rpc(row.target, body.parse().unwrap()).await,
            method => {
                caller
                    .with_header("content-type", "application/json")
                    .send(method.parse().unwrap(), &self.substitute_placeholders(row.target), body)
                    .await
            }
        };
        match response.status {
            200 if row.method == "MCP" && response.json()["result"]["isError"] == true => '!',
            200 if row.method == "MCP" && response.text().contains("Proposed") => 'p',
            202 if response.json()["proposal"].is_object() => 'p',
            200..300 if !response.text().contains("\"error\":{") => 'y',
            401 => '-',
            403 => 'x',
            404 => '.',
            _ => '?',
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn responses_match_the_permission_matrix() {
    let fixture = Fixture::build().await;
    let mut differences = Vec::new();
    for row in parse_rows() {
        let outcomes = fixture.run_row(&row).await;
        if outcomes != row.expected {
            differences.push(format!(
                "{} {}: expected {}, got {outcomes}",
                row.method, row.target, row.expected
            ));
        }
    }
    assert!(differences.is_empty(), "\n{}", differences.join("\n"));
}

#[tokio::test]
async fn every_route_and_tool_has_a_row() {
    let normalize_route = |method: &str, path: &str| {
        let path = path.split('?').next().unwrap().replacen('W', "/workspaces/{}", 1);
        let parts: Vec<_> =
            path.split('/').map(|part| if part.starts_with('{') { "{}" } else { part }).collect();
        format!("{} {}", method.to_uppercase(), parts.join("/"))
    };
    let (_app, ana) = start_app().await;
    let mut served_routes = BTreeSet::new();
    for (path, item) in ana.get("/openapi.json").await.json()["paths"].as_object().unwrap() {
        served_routes.extend(
            item.as_object()
                .unwrap()
                .keys()
                .filter(|key| *key != "parameters")
                .map(|method| normalize_route(method, path)),
        );
    }
    for tool in
        ana.call_rpc("tools/list", json!({})).await.json()["result"]["tools"].as_array().unwrap()
    {
        served_routes.insert(normalize_route("MCP", tool["name"].as_str().unwrap()));
    }
    let listed_routes: BTreeSet<_> =
        parse_rows().iter().map(|row| normalize_route(row.method, row.target)).collect();
    assert_eq!(served_routes.difference(&listed_routes).collect::<Vec<_>>(), [""; 0]);
}
