//! The `pull` and `remove` commands, and their handling of local files.

use std::fs;

use insta::assert_snapshot;
use serde_json::json;
use skillshelf_testkit::make_skill_md;

use crate::installation::start_installation;

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\xff";

#[tokio::test]
async fn pull_installs_exact_bytes_and_a_claude_code_symlink_in_the_requested_scope() {
    let (installation, ana) = start_installation().await;
    let hash = installation
        .save_skill("demo", "", &[("logo.png", PNG), ("bin/run.sh*", b"#!/bin/sh\n")])
        .await;
    assert_snapshot!(ana.run_transcript(&[
        "pull demo",
        "pull demo --local",
        "pull demo --local",
        "pull nothing demo --global",
        "status"
    ]));
    for root in [".", "home"] {
        assert_eq!(
            fs::read(ana.resolve_path(&format!("{root}/.agents/skills/demo/logo.png"))).unwrap(),
            PNG
        );
        assert_ne!(ana.get_mode(&format!("{root}/.claude/skills/demo/bin/run.sh")) & 0o100, 0);
        assert_eq!(
            fs::read_link(ana.resolve_path(&format!("{root}/.claude/skills/demo"))).unwrap(),
            *"../../.agents/skills/demo"
        );
        assert_eq!(
            ana.resolve_path(&format!("{root}/.agents/skills")).read_dir().unwrap().count(),
            1
        );
    }
    assert!(ana.read_file(".agents/skillshelf.lock").contains(&hash));
    assert!(!ana.dump_directory(".").contains(ana.token.as_str().unwrap()));
}

#[tokio::test]
async fn update_keeps_local_changes_and_a_conflict_blocks_only_that_skill() {
    let (installation, ana) = start_installation().await;
    installation
        .save_skill("demo", "One", &[("a.md", b"A\n"), ("old/gone.md", b"Gone"), ("b.md", b"B\n")])
        .await;
    installation.save_skill("other", "One", &[]).await;
    ana.run_ok("pull --all --local");
    for (path, text) in [
        ("mine.txt", "Mine\n"),
        ("b.md", "My B\n"),
        ("node_modules/x/i.js", "Cached"),
        (".env", "KEY=1"),
    ] {
        ana.write_file(&format!(".agents/skills/demo/{path}"), text);
    }
    installation.save_skill("demo", "Two", &[("a.md", b"A\n"), ("b.md", b"B\n")]).await;
    let merged = ana.run_transcript(&["status", "sync", "status"]);
    let text = ana.dump_directory(".agents/skills/demo");
    assert!(
        ["Two", "Mine", "My B", "Cached", "KEY=1"].iter().all(|expected| text.contains(expected)),
        "{text}"
    );
    assert!(!ana.exists(".agents/skills/demo/old") && ana.dump_backups().is_empty());

    installation.save_skill("demo", "Three", &[("a.md", b"A\n"), ("b.md", b"Their B\n")]).await;
    installation.save_skill("other", "Two", &[]).await;
    let conflicting = ana.run_transcript(&["status", "diff demo", "pull --all --local"]);
    assert_eq!(ana.dump_directory(".agents/skills/demo"), text);
    assert_snapshot!(
        merged + &conflicting + &ana.run_transcript(&["pull demo --local --force", "status"])
    );
    assert_eq!(ana.dump_backups().matches("My B").count(), 1);
    assert_eq!(ana.read_file(".agents/skills/demo/b.md"), "Their B\n");
}

#[tokio::test]
async fn overwriting_or_deleting_a_local_change_is_a_conflict() {
    let (installation, ana) = start_installation().await;
    type Files = &'static [(&'static str, &'static [u8])];
    let cases: [(&str, Files); 5] = [
        ("a.md", &[]),
        ("new.md", &[("a.md", b"A"), ("new.md", b"Theirs")]),
        (".env", &[("a.md", b"A"), (".env", b"Theirs")]),
        ("docs", &[("a.md", b"A"), ("docs/x.md", b"Theirs")]),
        ("docs/x.md", &[("a.md", b"A"), ("docs", b"Theirs")]),
    ];
    for (local_path, server_files) in cases {
        installation.save_skill("demo", "", &[("a.md", b"A")]).await;
        ana.run_ok("pull demo --local --force");
        ana.write_file(&format!(".agents/skills/demo/{local_path}"), "Mine");
        installation.save_skill("demo", "New", server_files).await;
        ana.run_failing("sync", &format!("in conflict: {}", local_path.split('/').next().unwrap()));
        assert_eq!(ana.read_file(&format!(".agents/skills/demo/{local_path}")), "Mine");
    }
}

#[tokio::test]
async fn nothing_is_written_or_deleted_through_a_symlink() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "", &[("docs/a.md", b"A")]).await;
    ana.run_ok("pull demo --local");
    fs::rename(ana.resolve_path(".agents/skills/demo/docs"), ana.resolve_path("outside")).unwrap();
    ana.create_symlink(".agents/skills/demo/docs", ana.resolve_path("outside"));
    installation.save_skill("demo", "", &[("docs/a.md", b"A"), ("docs/b.md", b"B")]).await;
    ana.run_failing("sync", "docs/b.md");
    installation.save_skill("demo", "New", &[]).await;
    ana.run_ok("sync");
    ana.run_ok("sync --force");
    assert_eq!(ana.dump_directory("outside"), "a.md\nA\n");

    fs::rename(ana.resolve_path(".agents/skills/demo"), ana.resolve_path("checkout")).unwrap();
    ana.create_symlink(".agents/skills/demo", "../../checkout");
    installation.save_skill("demo", "Newer", &[]).await;
    ana.run_failing("pull demo --local --force", "is a link");
    ana.run_ok("remove demo --yes");
    assert_eq!(ana.read_file("checkout/SKILL.md"), make_skill_md("demo", "New"));
}

#[tokio::test]
async fn crlf_conversion_is_not_an_edit_but_binary_and_mode_changes_are() {
    let (installation, ana) = start_installation().await;
    installation
        .save_skill("demo", "One", &[("a.md", b"A\n"), ("data.bin", b"\0\n"), ("run.sh", b"Run\n")])
        .await;
    ana.run_ok("pull demo --local");
    for file in ["SKILL.md", "a.md", "run.sh"].map(|file| format!(".agents/skills/demo/{file}")) {
        ana.write_file(&file, ana.read_file(&file).replace('\n', "\r\n"));
    }
    assert_eq!(ana.get_skill_state("demo"), "current");
    installation
        .save_skill(
            "demo",
            "Two",
            &[("a.md", b"A\n"), ("data.bin", b"\0\n"), ("run.sh*", b"Run\n")],
        )
        .await;
    ana.run_ok("sync");
    assert_eq!(
        (ana.get_skill_state("demo"), ana.get_mode(".agents/skills/demo/run.sh") & 0o100),
        (json!("current"), 0o100)
    );

    ana.write_file(".agents/skills/demo/data.bin", b"\0\r\n");
    ana.set_mode(".agents/skills/demo/run.sh", 0o644);
    assert_eq!(ana.run_json("status --json")[0]["edited"], json!(["data.bin", "run.sh"]));
    ana.run_ok("push demo");
    assert_eq!(installation.list_paths("demo").await, ["SKILL.md", "a.md", "data.bin", "run.sh"]);
    assert_eq!(installation.read_file("demo", "a.md").await, "A\n");
}

#[tokio::test]
async fn pull_never_modifies_an_unmanaged_directory() {
    let (installation, ana) = start_installation().await;
    for name in ["demo", "own"] {
        installation.save_skill(name, "Theirs", &[]).await;
    }
    ana.write_file(".claude/skills/demo/SKILL.md", make_skill_md("demo", "Mine"));
    ana.write_file(".agents/skills/own/SKILL.md", make_skill_md("own", "Mine"));
    assert_snapshot!(ana.run_transcript(&["pull demo --local --force", "pull own --local"]));
    assert!(!ana.resolve_path(".claude/skills/demo").is_symlink());
    assert!(
        ana.read_file(".claude/skills/demo/SKILL.md").contains("Mine")
            && ana.read_file(".agents/skills/own/SKILL.md").contains("Mine")
    );

    ana.run_ok("remove .claude/skills/demo --yes");
    ana.run_ok("pull demo --local");
    assert!(
        ana.read_file(".claude/skills/demo/SKILL.md").contains("Theirs")
            && ana.dump_backups().contains("Mine")
    );
}

#[tokio::test]
async fn symlink_resolves_in_every_claude_code_config_layout() {
    let (installation, _) = start_installation().await;
    installation.save_skill("demo", "", &[]).await;
    let layouts = [
        ("home/.claude", "../dotfiles/deep/claude"),
        ("home/.claude/skills", "../../dotfiles/deep/claude"),
        ("home/.claude/skills", "../.agents/skills"),
        ("home/.agents/skills", "../../dotfiles/deep/claude"),
    ];
    for (link, target) in layouts {
        let ana = installation.create_client(&installation.token);
        ana.write_file("dotfiles/deep/claude/README", "");
        ana.create_symlink(link, target);
        ana.run_ok("pull demo --global");
        assert_eq!(ana.read_file("home/.claude/skills/demo/SKILL.md"), make_skill_md("demo", ""));
        ana.run_ok("remove demo --yes");
        assert!(
            !ana.exists("home/.claude/skills/demo") && ana.exists("dotfiles/deep/claude/README")
        );
    }
    let mut ana = installation.create_client(&installation.token);
    ana.host.set_env("CLAUDE_CONFIG_DIR", ana.resolve_path("else/where").display());
    ana.run_ok("pull demo --global");
    assert!(
        ana.resolve_path("else/where/skills/demo/SKILL.md").is_file()
            && !ana.exists("home/.claude")
    );
}

#[tokio::test]
async fn claude_code_copy_is_updated_until_it_is_edited() {
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "One", &[]).await;
    ana.run_ok("pull demo --local --copy");
    installation.save_skill("demo", "Two", &[]).await;
    ana.run_ok("sync");
    assert!(
        !ana.resolve_path(".claude/skills/demo").is_symlink()
            && ana.read_file(".claude/skills/demo/SKILL.md").contains("Two")
    );

    ana.write_file(".claude/skills/demo/mine.md", "Mine");
    installation.save_skill("demo", "Three", &[]).await;
    ana.run_failing("sync", "is your own work");
    ana.run_ok("remove demo --yes");
    assert_eq!(ana.read_file(".claude/skills/demo/mine.md"), "Mine");
}

#[tokio::test]
async fn skill_from_another_source_neither_replaces_a_directory_nor_becomes_its_base() {
    let (installation, _) = start_installation().await;
    let bo = installation.create_member("bo");
    let original_hash = installation.save_skill("deploy", "Ana's", &[]).await;
    installation.send_json("PUT", "W/skills/deploy/grants/bo", json!({ "access": "write" })).await;
    // Both skills have the same content, so only their source distinguishes them.
    bo.write_file(".agents/skills/deploy/SKILL.md", make_skill_md("deploy", "Ana's"));
    bo.run_ok("push deploy");
    bo.write_file(".agents/skills/deploy/SKILL.md", make_skill_md("deploy", "Bo's"));
    assert_snapshot!(bo.run_transcript(&["pull ana:deploy --local --force", "push ana:deploy"]));
    assert_eq!(installation.get_skill("deploy").await["hash"], original_hash);

    bo.run_ok("pull ana:deploy --global");
    bo.write_file("home/.agents/skills/deploy/SKILL.md", make_skill_md("deploy", "Fixed"));
    bo.run_failing("push deploy --global", "bo already has a skill named deploy");
    bo.run_ok("push ana:deploy");
    assert!(installation.read_file("deploy", "SKILL.md").await.contains("Fixed"));
}

#[tokio::test]
async fn lost_access_prunes_nothing_and_a_recreated_skill_triggers_a_backup() {
    let (installation, ana) = start_installation().await;
    let bo = installation.create_member("bo");
    let hash = installation.save_skill("demo", "Original", &[]).await;
    installation.send_json("PUT", "W/skills/demo/grants/bo", json!({ "access": "read" })).await;
    for client in [&ana, &bo] {
        client.run_ok("pull demo --local");
    }
    installation.send_json("DELETE", &format!("W/skills/demo?baseHash={hash}"), json!({})).await;
    ana.run_ok("pull --all --local");
    for client in [&ana, &bo] {
        client.run_failing("sync --force", "its folder is left as it is");
        assert_eq!(
            (client.get_skill_state("demo"), client.exists(".claude/skills/demo/SKILL.md")),
            (json!("gone"), true)
        );
    }

    installation.save_skill("demo", "Recreated", &[]).await;
    ana.write_file(".agents/skills/demo/private.md", "Added before the deletion");
    ana.run_failing("sync", "another skill may have its name now");
    std::fs::remove_file(ana.resolve_path(".agents/skills/demo/private.md")).unwrap();
    ana.run_ok("sync");
    bo.run_ok("remove demo --yes");
    assert!(ana.dump_backups().contains("Original") && bo.dump_backups().contains("Original"));
}

#[tokio::test]
async fn remove_deletes_only_direct_children_of_a_skills_root_after_confirmation() {
    let (installation, ana) = start_installation().await;
    for name in ["clean", "edited"] {
        installation.save_skill(name, "", &[("docs/a.md", b"A")]).await;
    }
    ana.run_ok("pull --all --local");
    ana.write_file(".agents/skills/edited/.env", "KEY=1");
    ana.write_file("elsewhere/SKILL.md", "");
    let before = ana.dump_directory(".");
    for path in [
        ".",
        "..",
        "/",
        "./elsewhere",
        ".agents/skills",
        ".agents/skills/..",
        ".agents/skills/clean/docs",
        ".agents/skills/clean/../../../elsewhere",
        "bo:clean",
    ] {
        ana.run_failing(&format!("remove {path} --yes"), "no folder directly under");
    }
    let unconfirmed = ana.run_transcript(&["remove clean"]);
    assert_eq!(ana.dump_directory("."), before);

    assert_snapshot!(
        unconfirmed + &ana.run_transcript(&["remove clean .agents/skills/edited/ --yes", "status"])
    );
    assert_eq!(
        [".agents/skills", ".claude/skills"].map(|root| ana
            .resolve_path(root)
            .read_dir()
            .unwrap()
            .count()),
        [0, 0]
    );
    assert!(ana.dump_backups().contains("KEY=1") && !ana.dump_backups().contains("clean"));
}

#[tokio::test]
async fn removing_a_symlink_keeps_its_target() {
    let (_installation, ana) = start_installation().await;
    ana.write_file(".claude/skills/demo/SKILL.md", make_skill_md("demo", "Mine"));
    ana.create_symlink(".agents/skills/demo", "../../.claude/skills/demo");
    ana.run_ok("remove demo --yes");
    assert!(!ana.exists(".agents/skills/demo") && ana.exists(".claude/skills/demo/SKILL.md"));
}

#[tokio::test]
async fn name_in_the_lock_file_stays_reserved_while_its_directory_is_missing() {
    let (installation, _) = start_installation().await;
    let bo = installation.create_member("bo");
    installation.save_skill("demo", "Ana's", &[]).await;
    installation.send_json("PUT", "W/skills/demo/grants/bo", json!({ "access": "write" })).await;
    bo.run_ok("pull ana:demo --local");
    fs::remove_dir_all(bo.resolve_path(".agents/skills/demo")).unwrap();
    bo.run_failing("new demo --local", "is a pulled skill");
    bo.run_ok("new demo");
    bo.run_ok("push ./demo");
    bo.run_failing("pull bo:demo --local", "came from ana:demo");
}
