//! Consistency between servers that share a database.

use serde_json::{Value, json};
use skillshelf_testkit::{Fault, MockGitHub, Stores, make_skill_md, wait_until};

use super::get_round_count;
use crate::support::{Server, TestHost};

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn write_to_a_shared_skill_is_immediately_visible_on_another_replica() {
    let first_host = TestHost::with_stores(Stores::with_backends(true, true).await);
    let second_host = first_host.create_replica();
    let token = first_host.create_account();
    let servers = [first_host.start_server(""), second_host.start_server("")];
    let save = async |server: &Server, word: &str, base_hash: &Value| {
        let skill = json!({ "files": [{ "path": "SKILL.md", "text": make_skill_md("demo", word) }], "baseHash": base_hash });
        server.send_json("PUT", "/workspaces/ana/skills/demo", &token, skill).await["hash"].take()
    };
    let mut hash = save(&servers[0], "first", &Value::Null).await;
    let mut old_word = "first".to_owned();
    servers[0].send_json("POST", "/workspaces", &token, json!({ "slug": "ops" })).await;
    servers[1].send_json("PUT", "/workspaces/ana/skills/demo/shares/ops", &token, json!({})).await;

    for round in 0..get_round_count(150, 10_000) {
        let writer = &servers[round % 2];
        let reader = &servers[1 - round % 2];
        let token_request = json!({ "name": "Robot", "access": "read" });
        let agent = writer.send_json("POST", "/workspaces/ops/tokens", &token, token_request).await;
        let call_tool = async |name: &str, arguments: Value| {
            let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
            let request = reader.http.post(format!("{}/mcp/ops", reader.url)).json(&call);
            let request = request.header("accept", "application/json, text/event-stream");
            let response =
                request.bearer_auth(agent["token"].as_str().unwrap()).send().await.unwrap();
            format!("{} {}", response.status(), response.text().await.unwrap())
        };
        let load = || call_tool("loadSkill", json!({ "uri": "skill://demo" }));
        // The reader's caches now hold the version that is about to be replaced.
        assert!(load().await.contains(&old_word));
        assert!(
            call_tool("searchSkills", json!({ "q": old_word })).await.contains("1 skill found")
        );

        let word = skillshelf_format::Digest::sha256(&round.to_le_bytes()).to_short_hex();
        hash = save(writer, &word, &hash).await;
        let (loaded, search_result) =
            tokio::join!(load(), call_tool("searchSkills", json!({ "q": word })));
        assert!(
            loaded.contains(&word) && search_result.contains("1 skill found"),
            "{round}: {loaded} {search_result}"
        );
        assert!(
            call_tool("searchSkills", json!({ "q": old_word })).await.contains("0 skills found")
        );

        writer
            .send_json(
                "DELETE",
                &format!("/tokens/{}", agent["id"].as_str().unwrap()),
                &token,
                json!({}),
            )
            .await;
        assert!(load().await.starts_with("401"), "{round}: a revoked token was accepted");
        old_word = word;
    }
}

#[tokio::test]
async fn servers_start_concurrently_on_an_empty_database() {
    let host = TestHost::new().await;
    let servers = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| host.start_server(""))).map(|handle| handle.join().unwrap())
    });
    let token = host.create_account();
    for server in &servers {
        assert_eq!(server.get_json("/me", &token).await["handle"], "ana");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn import_stopped_by_a_shutdown_reports_an_error_on_another_replica() {
    let github = MockGitHub::start().await;
    github.create_repository("acme/kit").write_skill("demo", "").commit();
    github.behaviour().faults.push(("acme/kit".into(), Fault::Stall));
    let host = TestHost::with_github(&github).await;
    let token = host.create_account();
    let mut stopping_server = host.start_server("");
    let other_server = host.start_server("");

    let started = stopping_server
        .send_json("POST", "/workspaces/ana/imports", &token, json!({ "url": "acme/kit" }))
        .await;
    let report_path = format!("/workspaces/ana/imports/{}", started["id"].as_str().unwrap());
    assert_eq!(other_server.get_json(&report_path, &token).await["state"], "running");
    std::process::Command::new("kill")
        .arg(stopping_server.process.id().to_string())
        .status()
        .unwrap();
    wait_until("the server stops", async || stopping_server.process.try_wait().unwrap().is_some())
        .await;
    let error = other_server.get_json(&report_path, &token).await["error"].to_string();
    assert!(error.contains("cut off by a restart"), "{error}");
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn replica_with_different_storage_does_not_start() {
    for use_s3 in [false, true] {
        let host = TestHost::with_stores(Stores::with_backends(true, use_s3).await);
        let _first = host.start_server("");
        host.run_failing("serve --listen 127.0.0.1:0 --storage own", "goes with other storage");
        host.run_ok("admin adopt-storage --storage own");
        host.start_server("--storage own");
    }
}
