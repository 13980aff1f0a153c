//! The stress cases. Each takes a `scale` that multiplies its input size, its request count, or both.

use std::{collections::BTreeMap, time::Duration};

use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use futures::{StreamExt, stream};
use reqwest::RequestBuilder;
use serde_json::{Value, json};
use skillshelf_testkit::make_skill_md;
use tar::{Builder, EntryType, Header};
use tokio::{io::AsyncWriteExt, net::TcpStream};

use crate::{Account, Case};

const MAX_CONCURRENCY: usize = 50;
const MAX_FILE_BYTES: usize = 8 << 20;

pub const ALL: &[(&str, Case)] = &[
    ("Large MCP arguments", |account, scale| Box::pin(send_large_arguments(account, scale))),
    ("Padded tables", |account, scale| Box::pin(render_tables(account, scale))),
    ("Long diffs", |account, scale| Box::pin(review_long_diffs(account, scale))),
    ("Repeated imports", |account, scale| Box::pin(repeat_import(account, scale))),
    ("Bulk share", |account, scale| Box::pin(share_in_bulk(account, scale))),
    ("Deep paths", |account, scale| Box::pin(read_deep_paths(account, scale))),
    ("Stalled readers", |account, scale| Box::pin(stall_readers(account, scale))),
    ("Unique words", |account, scale| Box::pin(save_unique_words(account, scale))),
    ("Proposal flood", |account, scale| Box::pin(flood_proposals(account, scale))),
    ("Hard links", |account, scale| Box::pin(import_hard_links(account, scale))),
    ("Empty searches", |account, scale| Box::pin(send_searches_without_results(account, scale))),
];

async fn send_large_arguments(account: &Account, scale: usize) -> String {
    let reader = account.create_agent("read").await;
    let array = format!(r#"{{"q":[{}0]}}"#, "0,".repeat(12 << 20));
    let string = format!(r#"{{"q":"{}"}}"#, "a".repeat(24 << 20));
    let requests = [(&reader, &array), (account, &array), (account, &string)]
        .map(|(caller, arguments)| caller.build_mcp_request("searchSkills", arguments));
    send_repeatedly(requests, scale).await
}

async fn render_tables(account: &Account, scale: usize) -> String {
    let table = format!("{}\n{}\n{}\n", "|h".repeat(512), "|-".repeat(512), "|x\n".repeat(512));
    let files = [
        ("tables.md".to_owned(), table.repeat(200 * scale)),
        ("quotes.md".to_owned(), ">".repeat(512 << 10)),
        ("list.md".to_owned(), "- a\n".repeat(1 << 20)),
    ];
    account.save_skill("demo", &table.repeat(9 * scale), &files, &Value::Null).await.unwrap();
    let previewed_file = json!({ "path": "tables.md", "text": files[0].1 });
    let draft = json!({ "name": "demo", "skillMd": "", "files": [], "shown": previewed_file });
    let requests = [
        account.build_request("GET", "/w/ana/skills/demo"),
        account.build_request("GET", "/w/ana/skills/demo/files/quotes.md"),
        account.build_request("GET", "/w/ana/skills/demo/files/list.md"),
        account.build_request("POST", "W/preview").json(&draft),
    ];
    send_repeatedly(requests, scale).await
}

async fn review_long_diffs(account: &Account, scale: usize) -> String {
    let agent = account.create_agent("write").await;
    let create_csv =
        |step| String::from_iter((0..450_000).map(|row| format!("{},{row}\n", row % step)));
    let mut requests = Vec::new();
    for (name, old, new) in [
        ("csv", create_csv(7), create_csv(9)),
        ("blank", String::new(), "\n".repeat(MAX_FILE_BYTES)),
    ] {
        let saved =
            account.save_skill(name, "", &[("data".into(), old)], &Value::Null).await.unwrap();
        let proposed =
            agent.save_skill(name, "", &[("data".into(), new)], &saved["hash"]).await.unwrap();
        let id = proposed["proposal"]["id"].as_str().unwrap();
        requests.push(account.build_request("GET", &format!("/w/ana/settings/review/{id}")));
        requests.push(account.build_request("GET", &format!("W/proposals/{id}/patch")));
    }
    send_repeatedly(requests, scale).await
}

async fn repeat_import(account: &Account, scale: usize) -> String {
    let mut tar = Builder::new(Vec::new());
    for index in 0..15 {
        let name = format!("skill-{index}");
        append_file(&mut tar, &format!("{name}/SKILL.md"), make_skill_md(&name, "").as_bytes());
        append_file(
            &mut tar,
            &format!("{name}/data.bin"),
            &vec![index; MAX_FILE_BYTES - (64 << 10)],
        );
    }
    let id = upload_archive(account, tar.into_inner().unwrap(), "?choose=true").await;
    let selection =
        json!({ "skills": Vec::from_iter((0..15).map(|index| format!("skill-{index}"))) });
    let request = account.build_request("POST", &format!("W/imports/{id}/again")).json(&selection);
    let responses = send_repeatedly([request], 30 * scale).await;
    format!("{responses}; {}", wait_for_imports(account).await)
}

async fn share_in_bulk(account: &Account, scale: usize) -> String {
    let files = Vec::from_iter((0..511).map(|index| (format!("{index}.md"), String::new())));
    let mut names = Vec::new();
    for name in (0..20 * scale).map(|index| format!("s{index}")) {
        account.save_skill(&name, "", &files, &Value::Null).await.unwrap();
        names.push(name);
    }
    names.extend(vec!["s0".to_owned(); 1000 * scale]);
    account.send_json("POST", "/api/v1/workspaces", &json!({ "slug": "web" })).await.unwrap();
    let requests = [true, false].map(|shared| {
        account
            .build_request("POST", "W/sharing")
            .json(&json!({ "skills": names, "workspace": "web", "shared": shared }))
    });
    send_repeatedly(requests, scale).await
}

async fn read_deep_paths(account: &Account, scale: usize) -> String {
    let files = Vec::from_iter(
        (0..511).map(|index| (format!("{index}/{}f", "a/".repeat(499)), String::new())),
    );
    account.save_skill("demo", "", &files, &Value::Null).await.unwrap();
    let requests = [
        account.build_request("GET", "/w/ana/skills/demo"),
        account.build_request("PUT", "W/skills/demo/switch").json(&json!({ "enabled": true })),
    ];
    send_repeatedly(requests, 5 * scale).await
}

async fn stall_readers(account: &Account, scale: usize) -> String {
    let files = ["a", "b"].map(|letter| (letter.to_owned(), letter.repeat(MAX_FILE_BYTES - 1024)));
    account.save_skill("demo", "", &files, &Value::Null).await.unwrap();
    let host = account.url.trim_start_matches("http://");
    let request = format!(
        "GET /api/v1/workspaces/ana/skills/demo/bundle HTTP/1.1\r\nhost: {host}\r\nauthorization: Bearer {}\r\n\r\n",
        account.token
    );
    let mut connections = Vec::new();
    for _ in 0..50 * scale {
        let mut connection = TcpStream::connect(host).await.unwrap();
        connection.write_all(request.as_bytes()).await.unwrap();
        connections.push(connection);
    }
    tokio::time::sleep(Duration::from_secs(5)).await;
    format!("{} unread", connections.len())
}

async fn save_unique_words(account: &Account, scale: usize) -> String {
    let mut hash = Value::Null;
    let mut longest_search = Duration::ZERO;
    for round in 0..30 * scale {
        let body = String::from_iter((0..45_000).map(|index| format!("w{round:03}x{index:05} ")));
        hash = account.save_skill("demo", &body, &[], &hash).await.unwrap()["hash"].take();
        let start = std::time::Instant::now();
        let result =
            account.send_json("GET", &format!("W/skills?q=w{round:03}x00007"), &Value::Null).await;
        longest_search = longest_search.max(start.elapsed());
        assert_eq!(result.unwrap()["total"], 1);
    }
    format!("the longest search took {} ms", longest_search.as_millis())
}

async fn flood_proposals(account: &Account, scale: usize) -> String {
    let agent = account.create_agent("write").await;
    let data = json!({ "path": "data", "text": "word ".repeat(1_500_000) });
    let skill_md = json!({ "path": "SKILL.md", "text": "---\ndescription: A proposal.\n---\n" });
    let body = Bytes::from(json!({ "files": [skill_md, data] }).to_string());
    let requests = (0..61 * scale)
        .map(|index| agent.build_request("PUT", &format!("W/skills/s{index}")).body(body.clone()));
    send_repeatedly(requests, 1).await
}

async fn import_hard_links(account: &Account, scale: usize) -> String {
    let mut tar = Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    append_file(&mut tar, "data", &vec![0; MAX_FILE_BYTES]);
    for name in (0..55 * scale).map(|index| format!("s{index}")) {
        append_file(&mut tar, &format!("{name}/SKILL.md"), make_skill_md(&name, "").as_bytes());
        let mut header = Header::new_gnu();
        header.set_entry_type(EntryType::Link);
        header.set_size(0);
        tar.append_link(&mut header, format!("{name}/data"), "data").unwrap();
    }
    upload_archive(account, tar.into_inner().unwrap().finish().unwrap(), "").await;
    wait_for_imports(account).await
}

async fn send_searches_without_results(account: &Account, scale: usize) -> String {
    let agent = account.create_agent("read").await;
    let requests = (0..2000 * scale)
        .map(|index| agent.build_request("GET", &format!("W/skills?q=word{index}")));
    send_repeatedly(requests, 1).await
}

/// Sends each of `requests` `count` times, concurrently, and returns the count of each status.
async fn send_repeatedly(
    requests: impl IntoIterator<Item = RequestBuilder>,
    count: usize,
) -> String {
    let requests = Vec::from_iter(requests);
    let send = async |request: &RequestBuilder| {
        let response = request.try_clone().unwrap().send().await?;
        let status = response.status();
        response.bytes().await.map(|_| status.as_str().to_owned())
    };
    let results = stream::iter(requests.iter().cycle().take(requests.len() * count)).map(send);
    let results: Vec<_> = results.buffer_unordered(MAX_CONCURRENCY).collect().await;
    format_counts(
        results.into_iter().map(|result| result.unwrap_or_else(|_| "disconnected".to_owned())),
    )
}

/// Formats the number of occurrences of each of `values`, as in `3 × 200, 1 × 413`.
fn format_counts(values: impl Iterator<Item = String>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    Vec::from_iter(counts.iter().map(|(value, count)| format!("{count} × {value}"))).join(", ")
}

fn append_file(tar: &mut Builder<impl std::io::Write>, path: &str, content: &[u8]) {
    let mut header = Header::new_gnu();
    header.set_mode(0o644);
    header.set_size(content.len() as u64);
    tar.append_data(&mut header, path, content).unwrap();
}

/// Uploads `archive` with the query string `query`, and returns the import's id once it has stopped.
async fn upload_archive(account: &Account, archive: Vec<u8>, query: &str) -> String {
    let response =
        account.build_request("POST", &format!("W/imports{query}")).body(archive).send().await;
    let started: Value = response.unwrap().json().await.unwrap();
    wait_for_imports(account).await;
    started["id"].as_str().unwrap().to_owned()
}

/// Waits until no import is running, and returns the count of each state.
async fn wait_for_imports(account: &Account) -> String {
    while let Ok(list) = account.send_json("GET", "W/imports", &Value::Null).await {
        let imports = list["imports"].as_array().unwrap().iter();
        let states =
            format_counts(imports.map(|import| import["state"].as_str().unwrap().to_owned()));
        if !states.contains("running") {
            return states;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    "disconnected".to_owned()
}
