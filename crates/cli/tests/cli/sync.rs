//! The `sync` command and the lock file.

use std::{fs, process::Stdio};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;
use skillshelf_testkit::wait_until;

use crate::installation::{TestClient, start_installation};

const LOCK_PATH: &str = ".agents/skillshelf.lock";
const SKILL_MD_PATH: &str = ".agents/skills/demo/SKILL.md";

#[tokio::test]
async fn frozen_sync_installs_exactly_the_lock_file_with_an_agent_token() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "Locked", &[]).await;
    ana.run_ok("pull demo --local");
    installation.save_skill("demo", "Newer", &[]).await;
    let ci = installation.create_client(
        &installation
            .send_json("POST", "W/tokens", json!({ "name": "CI", "access": "read" }))
            .await["token"],
    );
    ci.run_failing("sync --frozen", "no lock file");
    ci.write_file(LOCK_PATH, ana.read_file(LOCK_PATH));
    ci.run_ok("sync --frozen");
    assert!(
        ci.read_file(SKILL_MD_PATH).contains("Locked")
            && ci.read_file(LOCK_PATH) == ana.read_file(LOCK_PATH)
    );

    ci.write_file(".agents/skills/demo/extra.md", "Extra");
    ci.run_failing("sync --frozen", "differs from the lock file in extra.md");
    ci.run_ok("sync --frozen --force");
    ci.run_ok("sync");
    assert!(ci.read_file(SKILL_MD_PATH).contains("Newer") && ci.dump_backups().contains("Extra"));
}

#[tokio::test]
async fn pinned_skill_is_updated_only_when_pulled_by_name() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "Pinned", &[]).await;
    ana.run_ok("pull demo --local --pin");
    installation.save_skill("demo", "Newer", &[]).await;
    for (command, text) in
        [("sync", "Pinned"), ("pull --all --local", "Pinned"), ("pull demo --local", "Newer")]
    {
        ana.run_ok(command);
        assert!(ana.read_file(SKILL_MD_PATH).contains(text), "{command}");
    }
}

#[tokio::test]
async fn newer_lock_file_is_not_treated_as_a_local_edit_whether_or_not_the_files_were_updated() {
    let (installation, ana) = start_installation().await;
    let lock_only_client = installation.create_client(&installation.token);
    let lock_and_files_client = installation.create_client(&installation.token);
    installation.save_skill("demo", "One", &[]).await;
    for client in [&ana, &lock_only_client, &lock_and_files_client] {
        client.run_ok("pull demo --local");
    }
    installation.save_skill("demo", "Two", &[]).await;
    ana.run_ok("sync");
    for (client, path) in [
        (&lock_only_client, LOCK_PATH),
        (&lock_and_files_client, LOCK_PATH),
        (&lock_and_files_client, SKILL_MD_PATH),
    ] {
        client.write_file(path, ana.read_file(path));
    }
    let third_hash = installation.save_skill("demo", "Three", &[]).await;
    for client in [&lock_only_client, &lock_and_files_client] {
        assert_eq!(client.get_skill_state("demo"), "behind");
        client.run_ok("push demo");
        client.run_ok("sync");
        assert!(client.read_file(SKILL_MD_PATH).contains("Three"));
    }
    assert_eq!(installation.get_skill("demo").await["hash"], third_hash);
}

#[tokio::test]
async fn sync_follows_a_transfer_but_not_another_skill_with_the_same_name() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "One", &[]).await;
    ana.run_ok("pull demo --local");
    installation.send_json("POST", "/workspaces", json!({ "slug": "ops" })).await;
    installation.send_json("POST", "W/skills/demo/transfer", json!({ "workspace": "ops" })).await;
    ana.run_ok("sync");
    installation.send_json("DELETE", "/workspaces/ops/skills/demo/shares/ana", json!({})).await;
    installation.save_skill("demo", "Namesake", &[]).await;
    ana.run_failing("sync --force", "came from ops:demo");
    assert!(ana.read_file(SKILL_MD_PATH).contains("One"));
}

#[tokio::test]
async fn watch_follows_the_server_until_it_is_interrupted() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "One", &[]).await;
    ana.run_ok("pull demo --local");
    let mut watch = tokio::process::Command::from(ana.build_command("sync --watch"));
    let mut watch =
        watch.stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
    for body in ["Two", "Three"] {
        installation.save_skill("demo", body, &[]).await;
        wait_until("the watcher pulls the change", async || {
            ana.read_file(SKILL_MD_PATH).contains(body)
        })
        .await;
    }
    std::process::Command::new("kill")
        .args(["-INT", &watch.id().unwrap().to_string()])
        .status()
        .unwrap();
    assert!(watch.wait().await.unwrap().success());
}

#[tokio::test]
async fn concurrent_commands_are_serialized() {
    let (installation, ana) = start_installation().await;
    for number in 0..8 {
        installation.save_skill(&format!("skill-{number}"), "", &[("a.md", b"A")]).await;
    }
    std::thread::scope(|scope| {
        for number in 0..8 {
            let ana = &ana;
            scope.spawn(move || {
                ana.run_ok(&format!("pull skill-{number} skill-{} --local", (number + 1) % 8))
            });
        }
    });
    let states = ana.run_json("status --json");
    assert_eq!(
        states.as_array().unwrap().iter().filter(|row| row["state"] == "current").count(),
        8
    );
    assert_eq!(ana.read_file(LOCK_PATH).matches("\"hash\"").count(), 8);
}

/// Each edit appends a unique line, so that the test can search for it after every command.
#[tokio::test]
async fn random_edits_pushes_and_pulls_from_two_clients_lose_no_edit() {
    let (installation, first_client) = start_installation().await;
    let clients = [first_client, installation.create_client(&installation.token)];
    let mut random = StdRng::seed_from_u64(6);
    installation.save_skill("demo", "", &[]).await;
    clients.iter().for_each(|client| drop(client.run_ok("pull demo --global")));
    let extract_edits = |text: String| {
        text.lines().filter(|line| line.starts_with("edit-")).map(str::to_owned).collect::<Vec<_>>()
    };
    let read_local_edits =
        |client: &TestClient| extract_edits(client.dump_directory("home/.agents/skills/demo"));
    let fetch_server_edits = async || {
        let mut text = String::new();
        for path in installation.list_paths("demo").await {
            text += &installation.read_file("demo", &path).await;
        }
        extract_edits(text)
    };
    let mut deleted_edits = Vec::new();
    let mut outcomes = std::collections::BTreeSet::new();

    for step in 0..300 {
        let client = clients.choose(&mut random).unwrap();
        let file = format!(
            "home/.agents/skills/demo/{}",
            ["SKILL.md", "a.md", "b.md", "deep/c.md", "deep/d.md"].choose(&mut random).unwrap()
        );
        let old_text = fs::read_to_string(client.resolve_path(&file)).unwrap_or_default();
        let command = match random.random_range(0..20) {
            0..6 => {
                client.write_file(&file, format!("{old_text}edit-{step}\n"));
                continue;
            }
            6 if !file.ends_with("SKILL.md") => {
                deleted_edits.extend(extract_edits(old_text));
                fs::remove_file(client.resolve_path(&file)).ok();
                continue;
            }
            6..12 => "push demo",
            12..18 => "sync",
            _ => "pull demo --global --force",
        };
        let local_before = read_local_edits(client);
        let server_before = fetch_server_edits().await;
        let succeeded = client.run(command).starts_with("exit: 0");
        let local_after = read_local_edits(client);
        let server_after = fetch_server_edits().await;
        let backed_up = extract_edits(client.dump_backups());
        outcomes.insert((command, succeeded));

        for line in &local_before {
            let is_safe = local_after.contains(line)
                || deleted_edits.contains(line)
                || command.ends_with("--force") && backed_up.contains(line);
            assert!(is_safe, "step {step}: {command} lost {line} from the disk");
            assert!(
                !(succeeded && command == "push demo")
                    || server_after.contains(line)
                    || deleted_edits.contains(line),
                "step {step}: {line} was not pushed"
            );
        }
        for line in &server_before {
            assert!(
                server_after.contains(line) || deleted_edits.contains(line),
                "step {step}: {command} lost {line} from the server"
            );
            assert!(
                !succeeded
                    || command == "push demo"
                    || local_after.contains(line)
                    || deleted_edits.contains(line),
                "step {step}: {line} was not pulled"
            );
        }
    }
    assert_eq!(
        outcomes.len(),
        5,
        "expected both push and sync to succeed and to conflict at least once: {outcomes:?}"
    );
}

#[tokio::test]
async fn lock_file_applies_to_an_existing_directory_only_if_git_tracks_it() {
    let (installation, ana) = start_installation().await;
    let other = installation.create_client(&installation.token);
    let hash = installation.save_skill("demo", "Theirs", &[]).await;
    ana.run_ok("pull demo --local");
    other.write_file(LOCK_PATH, ana.read_file(LOCK_PATH));
    other.write_file(SKILL_MD_PATH, skillshelf_testkit::make_skill_md("demo", "Unrelated"));
    other.run_failing("push demo", "did not come from it");
    assert_eq!(installation.get_skill("demo").await["hash"], hash);

    for arguments in [&["init", "-q"][..], &["add", ".agents"]] {
        assert!(other.build_external_command("git").args(arguments).status().unwrap().success());
    }
    assert_eq!(other.get_skill_state("demo"), "ahead");
}

#[tokio::test]
async fn partial_match_with_a_newer_lock_file_is_not_treated_as_local_edits() {
    let (installation, ana) = start_installation().await;
    let other = installation.create_client(&installation.token);
    installation.save_skill("demo", "One", &[]).await;
    other.run_ok("pull demo --local");
    installation.save_skill("demo", "One", &[("a.md", b"A"), ("b.md", b"B")]).await;
    ana.run_ok("pull demo --local");
    other.write_file(LOCK_PATH, ana.read_file(LOCK_PATH));
    other.write_file(".agents/skills/demo/a.md", "A");
    other.run_failing("push demo", "hint:");
    other.run_ok("sync");
    assert!(other.exists(".agents/skills/demo/b.md"));
}
