//! Sends the most expensive requests that one account can make, while a second account loads and
//! saves. It fails if the server's memory or the second account's latency exceeds its limit.
//!
//! Runs only on Linux, because it reads `/proc`.

#![allow(clippy::unwrap_used)]

mod cases;
#[allow(dead_code)]
#[path = "../../tests/cli/support.rs"]
mod support;

use std::{
    env, fs,
    process::ExitCode,
    thread,
    time::{Duration, Instant},
};

use futures::future::LocalBoxFuture;
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use support::{BINARY, Server, TestHost, read_memory_megabytes};
use tokio_util::sync::CancellationToken;

const ADDRESS_SPACE_KIB: u64 = 4 << 20;
const MAX_ADDED_MEGABYTES: u64 = 250;
const MAX_LATENCY: Duration = Duration::from_millis(500);
const PROBE_INTERVAL: Duration = Duration::from_millis(20);

/// Runs one stress case, and returns a summary of the responses. The `usize` is the scale factor
/// of its workload.
type Case = for<'a> fn(&'a Account, usize) -> LocalBoxFuture<'a, String>;

/// An HTTP client that is authenticated in one account's workspace.
#[derive(Clone)]
struct Account {
    http: reqwest::Client,
    url: String,
    workspace: &'static str,
    token: String,
}

impl Account {
    /// Builds an authenticated request. A leading `W` in `path` expands to the workspace's API path.
    fn build_request(&self, method: &str, path: &str) -> RequestBuilder {
        let path = match path.strip_prefix('W') {
            Some(rest) => format!("/api/v1/workspaces/{}{rest}", self.workspace),
            None => path.to_owned(),
        };
        self.http
            .request(method.parse().unwrap(), format!("{}{path}", self.url))
            .bearer_auth(&self.token)
    }

    /// Sends `body` as JSON, and returns the JSON response. An error status is an error.
    async fn send_json(&self, method: &str, path: &str, body: &Value) -> reqwest::Result<Value> {
        self.build_request(method, path).json(body).send().await?.error_for_status()?.json().await
    }

    /// Builds an MCP request that calls `tool` with the JSON text `arguments`.
    fn build_mcp_request(&self, tool: &str, arguments: &str) -> RequestBuilder {
        let body = format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
        );
        let request = self.build_request("POST", &format!("/mcp/{}", self.workspace));
        request
            .header("accept", "application/json, text/event-stream")
            .header("content-type", "application/json")
            .body(body)
    }

    /// Saves a skill with `files` beside its SKILL.md, and returns the response.
    async fn save_skill(
        &self,
        name: &str,
        body: &str,
        files: &[(String, String)],
        base_hash: &Value,
    ) -> reqwest::Result<Value> {
        let skill_md = ("SKILL.md".to_owned(), skillshelf_testkit::make_skill_md(name, body));
        let files = files
            .iter()
            .chain([&skill_md])
            .map(|(path, text)| json!({ "path": path, "text": text }));
        let skill = json!({ "files": Vec::from_iter(files), "baseHash": base_hash });
        self.send_json("PUT", &format!("W/skills/{name}"), &skill).await
    }

    /// Returns a client with a new agent token of the level `access`.
    async fn create_agent(&self, access: &str) -> Self {
        let created =
            self.send_json("POST", "W/tokens", &json!({ "name": "Robot", "access": access })).await;
        Self { token: created.unwrap()["token"].as_str().unwrap().to_owned(), ..self.clone() }
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let filter = env::var("CASE").unwrap_or_default();
    let mut is_success = true;
    println!("| Case | Scale | Added MB | Longest wait | Responses |\n|---|--:|--:|--:|---|");
    for (name, case) in cases::ALL.iter().filter(|(name, _)| name.contains(&filter)) {
        for scale in [1, 10] {
            is_success &= measure_case(name, *case, scale).await;
        }
    }
    if is_success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Runs `case` on a new server, prints its row, and returns whether it kept within the limits.
async fn measure_case(name: &str, case: Case, scale: usize) -> bool {
    let host = TestHost::new().await;
    let script = format!("ulimit -v {ADDRESS_SPACE_KIB} && exec \"$0\" serve --listen 127.0.0.1:0");
    let mut command = host.build_external_command("sh");
    command.args(["-c", &script, BINARY]);
    let mut server = Server::start(command);
    let [load_account, probe_account] = ["ana", "zed"].map(|handle| {
        let created =
            host.run_json(&format!("admin create-account --name {handle} --handle {handle}"));
        Account {
            http: reqwest::Client::builder().no_proxy().build().unwrap(),
            url: server.url.clone(),
            workspace: handle,
            token: created["token"].as_str().unwrap().to_owned(),
        }
    });

    // Writing 5 resets VmHWM, the peak resident size.
    fs::write(format!("/proc/{}/clear_refs", server.process.id()), "5").unwrap();
    let baseline_megabytes = read_memory_megabytes(&server.process, "VmRSS");
    let stop = CancellationToken::new();
    let probe_stop = stop.clone();
    let probe = thread::spawn(move || measure_peak_latency(probe_account, probe_stop));
    let responses = case(&load_account, scale).await;
    stop.cancel();
    let (Ok(latency), None) = (probe.join().unwrap(), server.process.try_wait().unwrap()) else {
        println!("| {name} | {scale} | | | The server failed: {responses} |");
        return false;
    };
    let added_megabytes = read_memory_megabytes(&server.process, "VmHWM") - baseline_megabytes;
    println!("| {name} | {scale} | {added_megabytes} | {} ms | {responses} |", latency.as_millis());
    added_megabytes <= MAX_ADDED_MEGABYTES && latency <= MAX_LATENCY
}

/// Saves and loads a skill until `stop`, and returns the longest time that either took.
#[tokio::main(flavor = "current_thread")]
async fn measure_peak_latency(
    account: Account,
    stop: CancellationToken,
) -> reqwest::Result<Duration> {
    let mut peak_latency = Duration::ZERO;
    let mut hash = Value::Null;
    for round in (0..).take_while(|round| *round == 0 || !stop.is_cancelled()) {
        let start = Instant::now();
        hash = account.save_skill("probe", &format!("Round {round}."), &[], &hash).await?["hash"]
            .take();
        peak_latency = peak_latency.max(start.elapsed());

        let start = Instant::now();
        let text = account
            .build_mcp_request("loadSkill", r#"{"uri":"skill://probe"}"#)
            .send()
            .await?
            .text()
            .await?;
        peak_latency = peak_latency.max(start.elapsed());
        assert!(text.contains(&format!("Round {round}.")), "{text}");
        tokio::time::sleep(PROBE_INTERVAL).await;
    }
    Ok(peak_latency)
}
