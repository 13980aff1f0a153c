//! Opens each release's server `data` directory and project `lock` file, and compares the API
//! responses with that release's `answers.json`.

use std::{fs, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use skillshelf_testkit::{MockGitHub, Stores, make_skill_md};

use super::{FIXTURES_ROOT, assert_json_includes, copy_directory};
use crate::{installation::Installation, support::TestHost};

const PASSWORD: &str = "a stored password";

#[tokio::test(flavor = "multi_thread")]
async fn data_directory_and_lock_file_of_every_release_are_readable() {
    if std::env::var_os("STORE_RELEASE").is_some() {
        write_current_release_fixtures().await;
    }
    let current_release_directory = Path::new(FIXTURES_ROOT).join(env!("CARGO_PKG_VERSION"));
    assert!(
        current_release_directory.exists(),
        "this version has no fixtures: run this test once with STORE_RELEASE=1, on SQLite"
    );
    for release_directory in fs::read_dir(FIXTURES_ROOT).unwrap().map(|entry| entry.unwrap().path())
    {
        let fixture: Value =
            fs::read_to_string(release_directory.join("answers.json")).unwrap().parse().unwrap();
        let original_host = TestHost::with_stores(Stores::with_backends(false, false).await);
        copy_directory(&release_directory.join("data"), original_host.stores.data_directory.path());

        original_host.run_ok("admin check");
        // A backup moves the data to the backends under test, which may be PostgreSQL and S3.
        let restored_host = TestHost::new().await;
        original_host.run_ok("admin backup backup");
        restored_host
            .run_ok(&format!("admin restore {}", original_host.resolve_path("backup").display()));

        for host in [original_host, restored_host] {
            let installation = Installation {
                server: host.start_server(""),
                token: fixture["token"].clone(),
                host,
            };
            for (path, expected) in fixture["answers"].as_object().unwrap() {
                assert_json_includes(
                    &installation.server.get_json(path, &installation.token).await,
                    expected,
                    path,
                );
            }
            installation
                .send_json("POST", "/session", json!({ "handle": "ana", "password": PASSWORD }))
                .await;

            let client = installation.create_client(&fixture["agentToken"]);
            let lock_file = fs::read_to_string(release_directory.join("lock")).unwrap();
            client.write_file(
                ".agents/skillshelf.lock",
                lock_file.replace(fixture["server"].as_str().unwrap(), &installation.server.url),
            );
            client.run_ok("sync --frozen");
            assert_eq!(client.dump_directory(".agents/skills"), fixture["pulled"]);
            assert_eq!(
                [client.get_skill_state("demo"), client.get_skill_state("imported")],
                ["behind", "current"]
            );
            assert!(client.run_ok("search second").contains("demo"));
            installation.save_skill("demo", "It can still be written to.", &[]).await;
        }
    }
}

/// Writes the fixtures for the current version. They contain nothing that expires.
async fn write_current_release_fixtures() {
    let github = MockGitHub::start().await;
    github.create_repository("acme/kit").write_skill("imported", "").commit();
    let host = TestHost::with_github(&github).await;
    let installation =
        Installation { token: host.create_account(), server: host.start_server(""), host };
    let ana = installation.create_client(&installation.token);
    let _bo = installation.create_member("bo");
    installation
        .save_skill(
            "demo",
            "First",
            &[("run.sh*", b"#!/bin/sh\n"), ("docs/é語.bin", b"\0\xff\r\n")],
        )
        .await;
    ana.run_ok("import acme/kit");
    ana.run_ok("pull demo --local --pin");
    ana.run_ok("pull imported --local");
    installation.save_skill("demo", "Second", &[]).await;
    let repaired = json!({ "files": [{ "path": "SKILL.md", "base64": STANDARD.encode("\u{feff}---\r\ndescription: Ship: now\r\n---\r\n") }] });
    for (method, path, body) in [
        ("PUT", "/me/password", json!({ "new": PASSWORD })),
        ("PUT", "W/skills/repaired", repaired),
        ("PUT", "W/skills/repaired/switch", json!({ "enabled": false })),
        ("POST", "/workspaces", json!({ "slug": "ops", "agentWrites": "direct" })),
        ("PUT", "/workspaces/ops/members/bo", json!({ "role": "editor" })),
        ("PUT", "W/skills/demo/shares/ops", json!({})),
        ("PUT", "W/skills/demo/grants/bo", json!({ "access": "write" })),
        (
            "PUT",
            "/mcp-servers/tracker",
            json!({ "description": "Tickets", "address": "tracker --stdio", "credentials": ["TRACKER_TOKEN"] }),
        ),
    ] {
        installation.send_json(method, path, body).await;
    }
    let agent_token = installation
        .send_json("POST", "W/tokens", json!({ "name": "Robot", "access": "write" }))
        .await["token"]
        .take();
    let agent = installation.create_client(&agent_token);
    agent.write_file("proposed/SKILL.md", make_skill_md("proposed", ""));
    agent.run_ok("push proposed");

    let import_path = format!(
        "W/imports/{}",
        installation.send_json("GET", "W/imports", json!({})).await["imports"][0]["id"]
            .as_str()
            .unwrap()
    );
    let mut responses = json!({});
    for path in [
        "/me",
        "/people",
        "/workspaces/ops/members",
        "/workspaces/ops/skills",
        "W/skills",
        "W/skills/demo/revisions",
        "W/skills/demo/audience",
        "W/skills/repaired",
        "W/skills/repaired/bundle",
        "W/skills/imported",
        "W/proposals",
        "W/events",
        "W/mcp-servers",
        &import_path,
    ] {
        responses[path.replacen('W', "/workspaces/ana", 1)] =
            installation.send_json("GET", path, json!({})).await;
    }

    let Installation { server, host, token } = installation;
    let release_directory = Path::new(FIXTURES_ROOT).join(env!("CARGO_PKG_VERSION"));
    let fixture = json!({ "token": token, "agentToken": agent_token, "server": server.url, "pulled": ana.dump_directory(".agents/skills"), "answers": responses });
    drop(server);
    host.stores.execute("PRAGMA wal_checkpoint(TRUNCATE)").await;
    fs::create_dir_all(FIXTURES_ROOT).and_then(|()| fs::create_dir(&release_directory)).unwrap();
    copy_directory(&host.stores.contents_directory(), &release_directory.join("data/contents"));
    fs::copy(host.stores.sqlite_file(), release_directory.join("data/skillshelf.db")).unwrap();
    fs::write(release_directory.join("lock"), ana.read_file(".agents/skillshelf.lock")).unwrap();
    fs::write(release_directory.join("answers.json"), format!("{fixture:#}\n")).unwrap();
}
