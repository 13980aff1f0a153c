//! A pull that fails for any reason leaves the previous files unchanged.

use std::{process::Stdio, sync::Arc};

use axum::{Json, Router, extract::Request};
use serde_json::{Value, json};
use tokio::sync::Notify;

use crate::installation::{Installation, TestClient, start_installation};

/// Pulls a skill and then changes it on the server. Returns the installation, the client and a
/// dump of the client's files.
async fn set_up_outdated_skill() -> (Installation, TestClient, String) {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "Old", &[]).await;
    ana.run_ok("pull demo --local");
    installation.save_skill("demo", "New", &[("big.md", &[b'x'; 900_000])]).await;
    let files_before = ana.dump_directory(".");
    (installation, ana, files_before)
}

/// Starts a proxy for the server that applies `modify_bundle` to each bundle response. Returns its URL.
async fn start_modifying_proxy<F: Future<Output = Value> + Send>(
    installation: &Installation,
    modify_bundle: impl Fn(Value) -> F + Clone + Send + Sync + 'static,
) -> String {
    let url = installation.server.url.clone();
    let http = installation.server.http.clone();
    let token = installation.token.as_str().unwrap().to_owned();
    let forward = move |request: Request| {
        let forwarded = http.get(format!("{url}{}", request.uri())).bearer_auth(&token);
        let modify_bundle = modify_bundle.clone();
        async move {
            let body: Value = forwarded.send().await.unwrap().json().await.unwrap();
            Json(if body["contents"].is_object() { modify_bundle(body).await } else { body })
        }
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let proxy_url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, Router::new().fallback(forward)).into_future());
    proxy_url
}

#[tokio::test(flavor = "multi_thread")]
async fn pull_rejects_a_bundle_with_invalid_paths_or_hashes() {
    let (installation, ana, files_before) = set_up_outdated_skill().await;
    type Corruption = fn(&mut Value);
    let corruptions: [(Corruption, &str); 5] = [
        (|bundle| bundle["files"][1]["path"] = json!("../../../escaped.md"), "\"..\" part"),
        (|bundle| bundle["files"][1]["path"] = json!(".git/hooks/x"), "git's own data"),
        (|bundle| bundle["files"][1]["executable"] = json!(true), "do not match their hash"),
        (
            |bundle| {
                *bundle["contents"].as_object_mut().unwrap().values_mut().next().unwrap() =
                    json!("AAAA")
            },
            "does not match its hash",
        ),
        (|bundle| bundle["contents"] = json!({}), "did not send"),
    ];
    for (corrupt, expected_error) in corruptions {
        let url = start_modifying_proxy(&installation, move |mut bundle| async move {
            corrupt(&mut bundle);
            bundle
        })
        .await;
        ana.run_failing(&format!("pull demo --local --url {url} --token any"), expected_error);
        assert_eq!(ana.dump_directory("."), files_before);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn interrupted_or_killed_pull_keeps_the_old_directory_and_the_next_pull_succeeds() {
    let (installation, ana, files_before) = set_up_outdated_skill().await;
    for signal in ["-INT", "-KILL"] {
        let bundle_requested = Arc::new(Notify::new());
        let notifier = Arc::clone(&bundle_requested);
        let url = start_modifying_proxy(&installation, move |_| {
            notifier.notify_one();
            std::future::pending()
        })
        .await;
        let pull = ana
            .build_command(&format!("sync --url {url} --token any"))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        bundle_requested.notified().await;
        std::process::Command::new("kill").args([signal, &pull.id().to_string()]).status().unwrap();
        let output = pull.wait_with_output().unwrap();
        assert!(
            !output.status.success()
                && (signal == "-KILL" || output.stderr.starts_with(b"error: interrupted\nhint:"))
        );
        assert_eq!(ana.dump_directory("."), files_before);
    }
    // Simulates a kill between the two renames that replace an atomic swap on some file systems.
    ana.write_file(".agents/skills/demo/mine.md", "Mine");
    ana.write_file(".agents/skills/.skillshelf-staging/demo/half.md", "Half");
    std::fs::rename(
        ana.resolve_path(".agents/skills/demo"),
        ana.resolve_path(".agents/skills/.skillshelf-staging/demo.old"),
    )
    .unwrap();
    ana.run_ok("sync");
    assert!(
        ana.exists(".agents/skills/demo/mine.md")
            && ana.exists(".agents/skills/demo/big.md")
            && !ana.dump_directory(".").contains("Half")
    );
}

#[tokio::test]
async fn unreachable_server_or_revoked_token_changes_nothing_and_prints_a_hint() {
    let (installation, ana, files_before) = set_up_outdated_skill().await;
    let id = ana.run_json("whoami --json")["token"]["id"].take();
    installation.send_json("DELETE", &format!("/tokens/{}", id.as_str().unwrap()), json!({})).await;
    ana.run_failing("sync", "\nhint: run `skillshelf login`");
    drop(installation);
    for command in ["sync", "pull demo --local --force", "push demo", "status"] {
        ana.run_failing(command, "\nhint: check that the server is running");
    }
    assert_eq!(ana.dump_directory("."), files_before);
}

#[tokio::test]
async fn corrupt_lock_file_is_reported_and_nothing_is_deleted() {
    let (_installation, ana, _) = set_up_outdated_skill().await;
    let lock = ana.read_file(".agents/skillshelf.lock");
    let corrupt_lock_files = [
        String::new(),
        format!("<<<<<<< HEAD\n{lock}"),
        lock.replace("\"demo\"", "\"../..\""),
        lock.replace("\"SKILL.md\": \"", "\"x.md\": \""),
    ];
    for text in
        corrupt_lock_files.into_iter().chain([lock.replace("\"format\": 1", "\"format\": 2")])
    {
        ana.write_file(".agents/skillshelf.lock", text);
        let files_before = ana.dump_directory(".");
        for command in
            ["sync --force", "pull demo --local", "remove demo --yes", "push demo", "status"]
        {
            ana.run_failing(command, ".agents/skillshelf.lock");
        }
        assert_eq!(ana.dump_directory("."), files_before);
    }
    ana.write_file(".agents/skillshelf.lock", format!("\u{feff}{}", lock.replace('\n', "\r\n")));
    ana.run_ok("sync");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn full_disk_leaves_the_old_directory_unchanged() {
    let (_installation, ana, _) = set_up_outdated_skill().await;
    let script = r#"cd disk && cp -R ../.agents . && ! "$0" sync && diff -r .agents ../.agents"#;
    let Some(mut command) = ana.build_tmpfs_command("disk", "256k", script) else { return };
    let output = command.output().unwrap();
    assert!(
        output.status.success()
            && String::from_utf8_lossy(&output.stderr).contains("hint: free some disk space"),
        "{output:?}"
    );
}
