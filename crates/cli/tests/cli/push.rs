//! The `push` and `validate` commands.

use insta::assert_snapshot;
use serde_json::json;
use skillshelf_testkit::make_skill_md;

use crate::installation::start_installation;

#[tokio::test]
async fn push_then_pull_of_the_same_directory_changes_no_file() {
    let (installation, ana) = start_installation().await;
    for (path, text) in [
        ("SKILL.md", &*make_skill_md("demo", "")),
        ("run.sh", "#!"),
        (".DS_Store", "x"),
        (".env", "KEY=1"),
        (".git/HEAD", "x"),
        ("key.txt", "-----BEGIN PRIVATE KEY-----"),
    ] {
        ana.write_file(&format!(".agents/skills/demo/{path}"), text);
    }
    ana.set_mode(".agents/skills/demo/run.sh", 0o755);
    let before = ana.dump_directory(".agents/skills");
    assert_snapshot!(ana.run_transcript(&[
        "status",
        "push demo",
        "pull demo --local",
        "push demo"
    ]));
    assert_eq!(installation.list_paths("demo").await, ["SKILL.md", "run.sh*"]);
    assert_eq!(ana.dump_directory(".agents/skills"), before);
}

#[tokio::test]
async fn push_from_a_stale_base_is_rejected_with_a_hint() {
    let (installation, ana) = start_installation().await;
    ana.write_file("work/demo/SKILL.md", make_skill_md("demo", "One"));
    ana.run_ok("push work/demo");
    ana.write_file("work/demo/SKILL.md", make_skill_md("demo", "Two"));
    ana.run_ok("push work/demo");
    installation.save_skill("demo", "Theirs", &[]).await;
    let outdated_transcript = ana.run_transcript(&["push work/demo"]);
    ana.write_file("work/demo/SKILL.md", make_skill_md("demo", "Mine"));
    let rejected_transcript = ana.run_transcript(&["push work/demo", "diff work/demo"]);
    assert!(installation.read_file("demo", "SKILL.md").await.contains("Theirs"));
    assert_snapshot!(
        outdated_transcript
            + &rejected_transcript
            + &ana.run_transcript(&[
                "push work/demo --force",
                "history demo",
                "restore demo 3",
                "show demo"
            ])
    );
}

#[tokio::test]
async fn server_repair_is_written_back_and_the_original_is_backed_up() {
    let (installation, ana) = start_installation().await;
    let original = "\u{feff}---\r\ndescription: Ship a build: tag it\r\n---\r\n";
    ana.write_file("My Demo/skill.md", original);
    ana.create_symlink("link", "My Demo");
    assert_snapshot!(ana.run_transcript(&[
        "validate",
        "validate --strict ./link",
        "push ./link",
        "push ./link",
        "validate --strict ./link"
    ]));
    assert_eq!(
        ana.read_file("My Demo/SKILL.md"),
        installation.read_file("my-demo", "SKILL.md").await
    );
    assert!(ana.dump_backups().contains(original) && !ana.exists("My Demo/skill.md"));
}

#[tokio::test]
async fn symlinks_within_the_repository_are_resolved_and_others_are_excluded() {
    let (installation, ana) = start_installation().await;
    for path in [
        "kit/.git/HEAD",
        "kit/common/tools/a.py",
        "kit/.env",
        "kit/.aws/credentials",
        "private.txt",
    ] {
        ana.write_file(path, "x");
    }
    ana.write_file("kit/skills/demo/SKILL.md", make_skill_md("demo", ""));
    for (link, target) in [
        ("tools", "../../common/tools"),
        ("out", "../../../private.txt"),
        ("conf", "../../.env"),
        ("aws", "../../.aws"),
        ("up", ".."),
        ("dead", "nothing"),
    ] {
        ana.create_symlink(&format!("kit/skills/demo/{link}"), target);
    }
    assert_snapshot!(ana.run_transcript(&["push kit/skills/demo"]));
    assert_eq!(installation.list_paths("demo").await, ["SKILL.md", "tools/a.py"]);
}

#[tokio::test]
async fn push_all_continues_after_an_invalid_skill() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("taken", "Theirs", &[]).await;
    for name in ["one", "taken", "two"] {
        ana.write_file(&format!("home/.claude/skills/{name}/SKILL.md"), make_skill_md(name, ""));
    }
    ana.write_file(
        "home/.claude/skills/broken/SKILL.md",
        "---\nname: broken\n\ndescription: [\n---\n",
    );
    ana.create_symlink("home/.agents/skills/one", "../../.claude/skills/one");
    assert_snapshot!(ana.run_transcript(&["validate home", "push --all", "list", "search two"]));
}

#[tokio::test]
async fn unchanged_files_are_not_uploaded_again_unless_forced() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "One", &[("big.md", b"Big")]).await;
    ana.run_ok("pull demo --local");
    // Deletes the stored file. Only a push that uploads it again can repair the revision.
    for object in installation
        .host
        .stores
        .list_object_keys()
        .await
        .iter()
        .filter(|key| key.contains(&skillshelf_format::Digest::sha256(b"Big").to_string()))
    {
        installation.host.stores.corrupt_object(object, None).await;
    }
    ana.write_file(".agents/skills/demo/SKILL.md", make_skill_md("demo", "Two"));
    ana.run_ok("push demo");
    installation.host.run_failing("admin check", "revision 2: big.md is missing");
    ana.run_ok("push demo --force");
    installation.host.run_ok("admin check");
}

#[tokio::test]
async fn push_rejects_a_shared_skills_unqualified_name_and_an_agent_push_needs_review() {
    let (installation, _) = start_installation().await;
    let hash = installation.save_skill("demo", "", &[]).await;
    installation.send_json("POST", "/workspaces", json!({ "slug": "ops" })).await;
    installation.send_json("PUT", "W/skills/demo/shares/ops", json!({})).await;
    let token = installation
        .send_json("POST", "/workspaces/ops/tokens", json!({ "name": "Robot", "access": "write" }))
        .await;
    let agent = installation.create_client(&token["token"]);
    agent.run_ok("pull demo --local");
    agent.write_file(".agents/skills/demo/more.md", "More");
    assert_snapshot!(agent.run_transcript(&["push demo", "new fresh", "new fresh", "push fresh"]));
    assert_eq!(installation.get_skill("demo").await["hash"], hash);
}

#[tokio::test]
async fn push_fails_if_a_tracked_file_cannot_be_uploaded() {
    let (installation, ana) = start_installation().await;
    let hash = installation.save_skill("demo", "", &[("a.md", b"A"), ("docs/b.md", b"B")]).await;
    ana.run_ok("pull demo --local");
    ana.write_file(".agents/skills/demo/a.md", "-----BEGIN PRIVATE KEY-----");
    ana.run_failing("push demo", "a.md is part of the skill, and cannot be sent");
    ana.write_file(".agents/skills/demo/a.md", "A");
    std::fs::rename(ana.resolve_path(".agents/skills/demo/docs"), ana.resolve_path("outside"))
        .unwrap();
    ana.create_symlink(".agents/skills/demo/docs", ana.resolve_path("outside"));
    ana.run_failing("push demo", "docs is part of the skill, and cannot be sent");
    assert_eq!(installation.get_skill("demo").await["hash"], hash);
}

#[tokio::test]
async fn push_recreates_a_deleted_skill_only_with_force() {
    let (installation, ana) = start_installation().await;
    let hash = installation.save_skill("demo", "", &[]).await;
    ana.run_ok("pull demo --local");
    installation.send_json("DELETE", &format!("W/skills/demo?baseHash={hash}"), json!({})).await;
    ana.run_failing("push demo", "or add --force to create it anew");
    ana.run_ok("push demo --force");
    assert_eq!(installation.get_skill("demo").await["hash"], hash);
}

#[tokio::test]
async fn credentials_file_is_excluded_and_a_token_in_a_script_blocks_the_push() {
    let (installation, ana) = start_installation().await;
    let token = format!("ssp_{}", "3f".repeat(24));
    ana.write_file("demo/SKILL.md", make_skill_md("demo", ""));
    ana.write_file("demo/config.json", json!({ "token": token }).to_string());
    ana.write_file("demo/run.sh", format!("set -e\nTOKEN={token}"));
    ana.write_file("demo/notes.md", format!("Such as {token}"));
    ana.run_failing(
        "validate --strict demo",
        "demo/run.sh:2: warning: this looks like a credential",
    );
    ana.run_failing("push demo --force", "a credential at notes.md:1, run.sh:2");
    assert_eq!(installation.send_json("GET", "W/skills", json!({})).await["total"], 0);

    let output = ana.run_ok("push demo --allow-credentials");
    assert!(output.contains("left behind (looks like a credential): config.json"), "{output}");
    assert_eq!(installation.get_skill("demo").await["files"].as_array().unwrap().len(), 3);
    assert!(
        output.contains("sent with what looks like a credential at notes.md:1, run"),
        "{output}"
    );
    ana.write_file("demo/SKILL.md", make_skill_md("demo", "The script is as the server has it."));
    ana.run_ok("push demo");
}

#[tokio::test]
async fn push_reports_a_name_that_exists_in_both_scopes() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "", &[]).await;
    ana.run_ok("pull demo --local");
    ana.run_ok("pull demo --global");
    assert!(ana.run("push demo").contains("for the one in ~/.agents/skills/demo, add --global"));
}

#[tokio::test]
async fn new_directory_does_not_inherit_the_push_state_of_its_path() {
    let (_installation, ana) = start_installation().await;
    ana.write_file("demo/SKILL.md", make_skill_md("demo", "Work"));
    ana.run_ok("push demo");
    std::fs::remove_dir_all(ana.resolve_path("demo")).unwrap();
    ana.run_ok("new demo");
    ana.run_failing("push demo", "did not come from it");
}

#[tokio::test(flavor = "multi_thread")]
async fn validate_and_push_report_references_that_leave_the_skill() {
    let (_installation, client) = start_installation().await;
    let body = "[a](../../shared/rules.md) [b](../../gone.md) [c](../other/SKILL.md)";
    client.write_file("kit/skills/demo/SKILL.md", skillshelf_testkit::make_skill_md("demo", body));
    client.write_file("kit/skills/other/SKILL.md", skillshelf_testkit::make_skill_md("other", ""));
    client.write_file("kit/shared/rules.md", "");
    for command in ["validate ./kit/skills/demo", "push ./kit/skills/demo"] {
        let output = client.run(command);
        assert!(output.contains("../../shared/rules.md is outside the skill's folder"), "{output}");
        assert!(output.contains("../../gone.md leads to no file"), "{output}");
        assert!(!output.contains("../other"), "{output}");
    }
}
