//! Measures the servers that Skillshelf is compared with: the baseline, and agent-skill-search.

use std::{
    env,
    net::TcpListener,
    process::{Child, Command, Stdio},
};

use serde_json::json;

use crate::{
    CONNECTION_COUNT, Table, build_requests,
    corpus::{self, Skill},
    load::Target,
    support::{TestHost, read_memory_megabytes},
};

/// A server process that is killed on drop.
struct ComparisonServer {
    process: Child,
    target: Target,
}

impl ComparisonServer {
    /// Spawns the command that `build_command` returns for a free port, and waits until it listens.
    ///
    /// Returns `None` if the program cannot be spawned.
    async fn start(build_command: impl FnOnce(u16) -> Command) -> Option<Self> {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let process = build_command(address.port())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let server = Self {
            process,
            target: Target { address: address.to_string(), headers: String::new() },
        };
        skillshelf_testkit::wait_until("the server accepts connections", async || {
            std::net::TcpStream::connect(address).is_ok()
        })
        .await;
        Some(server)
    }
}

impl Drop for ComparisonServer {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// Adds a column to `table` for the server in [`crate::baseline`].
pub async fn measure_baseline(table: &mut Table) {
    let host = TestHost::new().await;
    let build_command = |port| {
        let mut command =
            host.build_external_command(env::current_exe().unwrap().to_str().unwrap());
        command.env("BASELINE_ADDRESS", format!("127.0.0.1:{port}"));
        command
    };
    let baseline = ComparisonServer::start(build_command).await.unwrap();
    let target = &baseline.target;
    table.start_column("Baseline");
    table.set_rate(
        "MCP load",
        target
            .send_repeatedly(
                &[target.build_tool_call("/mcp", "load", json!({}), "playbook")],
                CONNECTION_COUNT,
            )
            .await,
    );
    table.set_rate(
        "REST load",
        target
            .send_repeatedly(
                &[target.build_request("GET", "/bare", None, "playbook")],
                CONNECTION_COUNT,
            )
            .await,
    );
    table.set_cell("Memory, MB", read_memory_megabytes(&baseline.process, "VmRSS"));
}

/// Adds a column to `table` for `skill-search-mcp` serving `skills`, if that program is on the PATH.
pub async fn measure_peer(skills: &[Skill], table: &mut Table) {
    let host = TestHost::new().await;
    corpus::write_skills(skills, &host.resolve_path("skills"));
    let build_command = |port: u16| {
        let mut command = host.build_external_command("skill-search-mcp");
        command
            .args(["--http", "--host", "127.0.0.1", "--port", &port.to_string()])
            .env("SKILL_CATALOG_DIRS", host.resolve_path("skills"));
        command
    };
    let Some(peer) = ComparisonServer::start(build_command).await else {
        return eprintln!("skill-search-mcp is not on the PATH, so the peer is skipped.");
    };
    let target = &peer.target;
    let build_search = |query: String| {
        target.build_tool_call(
            "/mcp",
            "skill_search",
            json!({ "query": query, "limit": 10 }),
            "result",
        )
    };
    table.start_column(&format!("Peer, {}", skills.len()));
    for (row, requests) in [
        (
            "MCP load",
            build_requests(skills, |skill| {
                target.build_tool_call(
                    "/mcp",
                    "skill_view",
                    json!({ "name": skill.name }),
                    &skill.name,
                )
            }),
        ),
        (
            "MCP search, two words",
            build_requests(skills, |skill| build_search(skill.get_two_word_query())),
        ),
        (
            "MCP search, a sentence",
            build_requests(skills, |skill| build_search(skill.get_sentence_query())),
        ),
    ] {
        target.send_once(&requests[..1], 1).await;
        table.set_rate(row, target.send_repeatedly(&requests, CONNECTION_COUNT).await);
    }
    table.set_cell("Memory, MB", read_memory_megabytes(&peer.process, "VmRSS"));
}
