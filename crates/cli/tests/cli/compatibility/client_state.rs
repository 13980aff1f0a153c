//! Uses `cli-state.json`, which has every file that the CLI of release 0.1.0 left in a project and a
//! home directory after `login`, a `pull` and a local edit of `pulled`, and a `push` of `work/pushed`.
//!
//! The server's side of these skills is in the backup.

use skillshelf_format::Digest;
use skillshelf_testkit::make_skill_md;

use super::{assert_json_includes, backup::restore_backup, read_fixture};
use crate::{
    installation::{Installation, TestClient},
    support::TestHost,
};

const STATE_FILE: &str = "cli-state.json";

#[tokio::test]
async fn local_edit_from_an_earlier_release_is_reported_and_merged() {
    let (installation, client) = restore_client_state().await;
    let project_root = client.resolve_path("").canonicalize().unwrap().display().to_string();
    let expected_status = read_fixture(STATE_FILE, "")["status"].to_string();
    let expected_status = expected_status.replace("{ROOT}", &project_root).parse().unwrap();
    assert_json_includes(&client.run_json("status --json"), &expected_status, "status");

    let lock_file = client.read_file(".agents/skillshelf.lock");
    installation.save_skill("pulled", "Second", &[("notes.md", b"Original\n")]).await;
    client.run_ok("sync");
    assert_eq!(
        client.read_file(".claude/skills/pulled/SKILL.md"),
        make_skill_md("pulled", "Second")
    );
    assert_eq!(client.read_file(".claude/skills/pulled/notes.md"), "Edited locally\n");
    assert_ne!(client.read_file(".agents/skillshelf.lock"), lock_file);

    client.run_ok("push pulled");
    assert_eq!(installation.read_file("pulled", "notes.md").await, "Edited locally\n");
}

#[tokio::test]
async fn push_state_from_an_earlier_release_is_the_base_of_the_next_push() {
    let (installation, client) = restore_client_state().await;
    for directory in ["work/pushed", "other/pushed"] {
        client.write_file(&format!("{directory}/SKILL.md"), make_skill_md("pushed", "Second"));
    }
    client.run_failing("push other/pushed", "did not come from it");
    client.run_ok("push work/pushed");
    assert_eq!(
        installation.read_file("pushed", "SKILL.md").await,
        make_skill_md("pushed", "Second")
    );
}

/// Restores the backup, and creates a client that has only the release's files, with its saved token.
async fn restore_client_state() -> (Installation, TestClient) {
    let (installation, _) = restore_backup(TestHost::new().await).await;
    let mut client = installation.create_client(&installation.token);
    client.host.env_vars.clear();

    // The CLI stores a directory's push state under the SHA-256 of its absolute path.
    let pushed_path = client.resolve_path("").canonicalize().unwrap().join("work/pushed");
    let path_digest = Digest::sha256(pushed_path.as_os_str().as_encoded_bytes()).to_string();
    let state = read_fixture(STATE_FILE, &installation.server.url);
    for (path, text) in state["files"].as_object().unwrap() {
        client.write_file(
            &path.replace("{PUSHED_PATH_SHA256}", &path_digest),
            text.as_str().unwrap(),
        );
    }
    for (path, target) in state["symlinks"].as_object().unwrap() {
        client.create_symlink(path, target.as_str().unwrap());
    }
    (installation, client)
}
