//! Garbage collection that runs concurrently with writes.

use std::cell::Cell;

use futures::future::join_all;
use serde_json::{Value, json};
use skillshelf_testkit::{make_skill_md, wait_until};

use super::get_round_count;
use crate::support::{Server, TestHost};

/// A stress test on real processes. `server/tests/server/storage.rs` tests each interleaving of one
/// save and one collection.
#[tokio::test]
async fn collection_without_a_grace_period_never_removes_live_data() {
    let host = TestHost::new().await;
    let token = host.create_account();
    let server = host.start_server("--cache-bytes 0");
    let is_done = Cell::new(false);
    let has_raced = Cell::new(false);
    let write_task = async {
        join_all(
            ["one", "two", "three"]
                .map(|name| rewrite_and_purge_skill(&server, &token, name, &has_raced)),
        )
        .await;
        is_done.set(true);
    };
    let collection_task = async {
        while !is_done.get() {
            let output =
                tokio::process::Command::from(host.build_command("admin collect --grace 0s"))
                    .output();
            let output = output.await.unwrap();
            assert!(output.status.success());
            has_raced.set(has_raced.get() || !output.stderr.starts_with(b"Removed 0 "));
        }
    };
    tokio::join!(write_task, collection_task);

    host.run_ok("admin collect --grace 0s");
    host.run_ok("admin check");
    assert_eq!(host.stores.list_object_keys().await.len(), 3 * 2);
}

/// Repeatedly creates the skill `name`, replaces it, saves the old content again during its purge,
/// and deletes it. Continues after the last regular round until `has_raced` is set.
async fn rewrite_and_purge_skill(
    server: &Server,
    token: &Value,
    name: &str,
    has_raced: &Cell<bool>,
) {
    let skill_path = format!("/workspaces/ana/skills/{name}");
    let save = async |text: &str, base_hash: &Value| {
        let files = json!([{ "path": "SKILL.md", "text": make_skill_md(name, "") }, { "path": "a.md", "text": text }]);
        let body = json!({ "files": files, "baseHash": base_hash });
        let mut response = Value::Null;
        wait_until("a save commits before collection removes its objects", async || {
            let request = server.build_request("PUT", &skill_path, token).json(&body);
            response = request.send().await.unwrap().json().await.unwrap();
            response["code"] != "content_gone"
        })
        .await;
        assert!(response["hash"].is_string(), "{response}");
        // An export bypasses the caches, so it fails if collection removed a live object.
        let export =
            server.build_request("GET", &format!("{skill_path}/export"), token).send().await;
        assert_eq!(export.unwrap().status(), 200);
        response["hash"].take()
    };
    let delete = async |path: String| server.send_json("DELETE", &path, token, json!({})).await;
    let run_round = async || {
        let hash = save("New", &save("Old", &Value::Null).await).await;
        let (hash, _) =
            tokio::join!(save("Old", &hash), delete(format!("{skill_path}/revisions/1")));
        delete(format!("{skill_path}?baseHash={}", hash.as_str().unwrap())).await;
        let deleted = server.get_json("/workspaces/ana/deleted", token).await;
        let deleted =
            deleted["skills"].as_array().unwrap().iter().find(|skill| skill["name"] == name);
        delete(format!("/workspaces/ana/deleted/{}", deleted.unwrap()["id"].as_str().unwrap()))
            .await;
    };
    for _ in 0..get_round_count(25, 500) {
        run_round().await;
    }
    wait_until("collection removes the objects of a write in progress", async || {
        run_round().await;
        has_raced.get()
    })
    .await;
    save("Old", &Value::Null).await;
}
