//! Measures Skillshelf through MCP, REST, its pages and the CLI.

use std::{
    fs::{self, File},
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use skillshelf_api_types::rest::append_query;

use crate::{
    CONNECTION_COUNT, Table, build_requests,
    corpus::{self, Skill},
    load::{Request, Target},
    support::{Server, TestHost, read_memory_megabytes},
};

const WORKSPACE_PATH: &str = "/api/v1/workspaces/ana";
const MCP_PATH: &str = "/mcp/ana";
/// Raises the rate limit, because one token sends the load of many agents.
const SERVER_FLAGS: &str = "--rate-limit 1000000";

struct Installation {
    host: TestHost,
    token: Value,
}

/// Adds a column to `table` for a new installation that stores `skills`.
pub async fn measure(skills: &[Skill], table: &mut Table) {
    let host = TestHost::new().await;
    let engine = if host.stores.bucket.is_some() { "PostgreSQL and S3" } else { "SQLite" };
    table.start_column(&format!("{engine}, {}", skills.len()));
    let mut installation = Installation { token: host.create_account(), host };
    let (server, target) = installation.start_server("");
    table.set_rate(
        "Saves",
        target
            .send_once(
                &Vec::from_iter(skills.iter().map(|skill| build_save(&target, skill))),
                CONNECTION_COUNT,
            )
            .await,
    );

    drop(server);
    let started = Instant::now();
    let (server, target) = installation.start_server("");
    target.send_once(&[build_search(&target, skills[0].get_sentence_query())], 1).await;
    table.set_duration("Restart to first search", started.elapsed());

    measure_reads(&target, skills, table).await;
    table.set_cell("Memory, MB", read_memory_megabytes(&server.process, "VmRSS"));
    installation.measure_reads_during_writes(&server, &target, skills, table).await;
    installation.measure_pages(&server, skills, table).await;
    installation.measure_commands(&server, skills, table);
    if skills.len() == 30 {
        drop(server);
        installation.measure_many_workspaces(skills, table).await;
    }
}

async fn measure_reads(target: &Target, skills: &[Skill], table: &mut Table) {
    let build_get = |path: String, expected: &str| {
        target.build_request("GET", &format!("{WORKSPACE_PATH}{path}"), None, expected)
    };
    let build_rest_search = |query: String| {
        build_get(append_query("/skills", &[("q", query.as_str()), ("limit", "10")]), "\"name\"")
    };
    for (row, requests) in [
        ("MCP load", build_requests(skills, |skill| build_load(target, skill))),
        (
            "MCP search, two words",
            build_requests(skills, |skill| build_search(target, skill.get_two_word_query())),
        ),
        (
            "MCP search, a sentence",
            build_requests(skills, |skill| build_search(target, skill.get_sentence_query())),
        ),
        (
            "REST load",
            build_requests(skills, |skill| {
                build_get(format!("/skills/{}/files/SKILL.md", skill.name), &skill.name)
            }),
        ),
        (
            "REST search, two words",
            build_requests(skills, |skill| build_rest_search(skill.get_two_word_query())),
        ),
        (
            "REST search, a sentence",
            build_requests(skills, |skill| build_rest_search(skill.get_sentence_query())),
        ),
        (
            "REST hints",
            build_requests(skills, |skill| {
                target.build_request(
                    "POST",
                    &format!("{WORKSPACE_PATH}/hints"),
                    Some(json!({ "text": skill.get_sentence_query() })),
                    "\"hints\"",
                )
            }),
        ),
    ] {
        table.set_rate(row, target.send_repeatedly(&requests, CONNECTION_COUNT).await);
    }
}

impl Installation {
    /// Starts a server with `flags`, and returns it with a load target that sends the token.
    fn start_server(&self, flags: &str) -> (Server, Target) {
        let server = self.host.start_server(&format!("{SERVER_FLAGS} {flags}"));
        let target = create_target(
            &server,
            format!("Authorization: Bearer {}", self.token.as_str().unwrap()),
        );
        (server, target)
    }

    async fn measure_reads_during_writes(
        &self,
        server: &Server,
        target: &Target,
        skills: &[Skill],
        table: &mut Table,
    ) {
        let path = format!("/workspaces/ana/skills/{}", skills[0].name);
        let mut hash = server.get_json(&path, &self.token).await["hash"].take();
        let mut edit_count = 0;
        let mut save_edit = async || {
            edit_count += 1;
            let files = json!([{ "path": "SKILL.md", "text": format!("{}\nedit{edit_count}x\n", skills[0].text) }]);
            hash = server
                .send_json("PUT", &path, &self.token, json!({ "files": files, "baseHash": hash }))
                .await["hash"]
                .take();
            format!("edit{edit_count}x")
        };
        let mut durations = Vec::new();
        for _ in 0..21 {
            let request = target.build_tool_call(
                MCP_PATH,
                "searchSkills",
                json!({ "q": save_edit().await }),
                &skills[0].name,
            );
            durations.push(target.send_once(&[request], 1).await.median);
        }
        durations.sort();
        table.set_duration("Search just after a save", durations[10]);

        for (row, requests) in [
            (
                "MCP load beside a writer, p99",
                build_requests(skills, |skill| build_load(target, skill)),
            ),
            (
                "MCP search beside a writer, p99",
                build_requests(skills, |skill| build_search(target, skill.get_sentence_query())),
            ),
        ] {
            let mut write_interval = tokio::time::interval(Duration::from_millis(50));
            let is_done = std::cell::Cell::new(false);
            let write_task = async {
                while !is_done.get() {
                    write_interval.tick().await;
                    save_edit().await;
                }
            };
            let read_task = async {
                let timing = target.send_repeatedly(&requests, CONNECTION_COUNT).await;
                is_done.set(true);
                timing
            };
            let (timing, ()) = tokio::join!(read_task, write_task);
            table.set_duration(row, timing.p99);
        }
    }

    async fn measure_pages(&self, server: &Server, skills: &[Skill], table: &mut Table) {
        for index in 0..5 {
            server
                .send_json(
                    "POST",
                    "/workspaces",
                    &self.token,
                    json!({ "slug": format!("team-{index}") }),
                )
                .await;
        }
        let credentials = json!({ "handle": "ana", "password": "a long password" });
        server
            .send_json(
                "PUT",
                "/me/password",
                &self.token,
                json!({ "new": credentials["password"] }),
            )
            .await;
        let session_response = server
            .http
            .post(format!("{}/api/v1/session", server.url))
            .json(&credentials)
            .send()
            .await
            .unwrap();
        let browser = create_target(
            server,
            format!(
                "Cookie: {}",
                session_response.headers()["set-cookie"]
                    .to_str()
                    .unwrap()
                    .split(';')
                    .next()
                    .unwrap()
            ),
        );
        let build_page_request = |path: String, expected: &str| {
            browser.build_request("GET", &format!("/w/ana{path}"), None, expected)
        };
        for (row, requests) in [
            (
                "Page: the Skills tab",
                vec![build_page_request("/settings/skills".to_owned(), "skill-row")],
            ),
            (
                "Page: a skill",
                build_requests(skills, |skill| {
                    build_page_request(format!("/skills/{}", skill.name), "skill-header")
                }),
            ),
            (
                "Page: the sharing grid",
                vec![build_page_request("/settings/sharing".to_owned(), "team-4")],
            ),
        ] {
            table.set_duration(row, browser.send_repeatedly(&requests, 1).await.median);
        }
    }

    fn measure_commands(&mut self, server: &Server, skills: &[Skill], table: &mut Table) {
        self.host.set_env("SKILLSHELF_URL", &server.url);
        self.host.set_env("SKILLSHELF_TOKEN", self.token.as_str().unwrap());
        let host = &self.host;
        let skill = &skills[skills.len() / 2];
        corpus::write_skills(
            &skills[..skills.len().min(1000)],
            &host.resolve_path(".agents/skills"),
        );
        fs::write(
            host.resolve_path("event.json"),
            json!({ "prompt": skill.get_sentence_query() }).to_string(),
        )
        .unwrap();
        for (row, command) in [
            ("CLI search", format!("search {}", skill.get_two_word_query())),
            ("CLI show", format!("show {}", skill.name)),
            ("CLI hook, with up to 1,000 local skills too", "hook".to_owned()),
        ] {
            let run_once = |_| {
                let started = Instant::now();
                let output = host
                    .build_command(&command)
                    .stdin(File::open(host.resolve_path("event.json")).unwrap())
                    .output()
                    .unwrap();
                assert!(output.status.success() && !output.stdout.is_empty(), "{output:?}");
                started.elapsed()
            };
            let mut durations = Vec::from_iter((0..21).map(run_once));
            durations.sort();
            table.set_duration(row, durations[10]);
        }
    }

    /// Measures memory with 1,000 workspaces. All of `skills` are shared with each, so each has its
    /// own search index.
    async fn measure_many_workspaces(&self, skills: &[Skill], table: &mut Table) {
        let (server, target) = self.start_server("--memory-bytes 64MiB");
        let names = Vec::from_iter(skills.iter().map(|skill| &skill.name));
        let mut searches = Vec::new();
        for slug in (0..1000).map(|index| format!("many-{index}")) {
            server.send_json("POST", "/workspaces", &self.token, json!({ "slug": slug })).await;
            server
                .send_json(
                    "POST",
                    "/workspaces/ana/sharing",
                    &self.token,
                    json!({ "skills": names, "workspace": slug, "shared": true }),
                )
                .await;
            searches.push(target.build_tool_call(
                &format!("/mcp/{slug}"),
                "searchSkills",
                json!({ "q": skills[0].get_sentence_query() }),
                "skill://",
            ));
        }
        target.send_once(&searches, CONNECTION_COUNT).await;
        table.set_cell(
            "Memory with 1,000 such workspaces and a bound of 64 MiB, MB",
            read_memory_megabytes(&server.process, "VmRSS"),
        );
    }
}

/// Returns a load target for `server` that adds the line `header` to each request.
fn create_target(server: &Server, header: String) -> Target {
    Target { address: server.url.replace("http://", ""), headers: header + "\r\n" }
}

fn build_save(target: &Target, skill: &Skill) -> Request {
    target.build_request(
        "PUT",
        &format!("{WORKSPACE_PATH}/skills/{}", skill.name),
        Some(json!({ "files": [{ "path": "SKILL.md", "text": skill.text }] })),
        "\"hash\"",
    )
}

fn build_load(target: &Target, skill: &Skill) -> Request {
    let uri = format!("skill://{}", skill.name);
    target.build_tool_call(
        MCP_PATH,
        "loadSkill",
        json!({ "uri": uri }),
        &format!("{uri}/SKILL.md | version"),
    )
}

fn build_search(target: &Target, query: String) -> Request {
    target.build_tool_call(MCP_PATH, "searchSkills", json!({ "q": query }), "skill://")
}
