//! Under default settings, the CLI does not bypass review, does not upload files that git ignores,
//! and applies a revert from the server on `sync`.

use std::fs;

use serde_json::json;
use skillshelf_testkit::make_skill_md;

use crate::installation::{TestClient, start_installation};

fn run_git(client: &TestClient, arguments: &str) {
    let output = client.build_external_command("git").args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn login_token_push_is_proposed_and_its_approval_becomes_the_next_base() {
    let (installation, ana) = start_installation().await;
    installation.send_json("POST", "/workspaces", json!({ "slug": "ops" })).await;
    let token = json!({ "name": "Laptop", "access": "write", "manage": false });
    let client = installation
        .create_client(&installation.send_json("POST", "/tokens", token).await["token"]);

    for body in ["First", "Second", "Third"] {
        client.write_file("demo/SKILL.md", make_skill_md("demo", body));
        let output = client.run_ok("push demo --workspace ops");
        assert!(
            output.contains(&format!("{}/w/ops/settings/review/", installation.server.url)),
            "{output}"
        );
        let hash = ana.run_json("proposals list --workspace ops --json")[0]["hash"].take();
        ana.run_ok(&format!(
            "proposals approve demo --workspace ops --hash {}",
            hash.as_str().unwrap()
        ));
        assert!(ana.run_ok("show ops:demo").contains(body));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn sync_uses_an_approved_proposal_as_its_base_and_applies_a_revert() {
    const SKILL_MD_PATH: &str = ".agents/skills/demo/SKILL.md";
    let (installation, ana) = start_installation().await;
    installation.send_json("POST", "/workspaces", json!({ "slug": "ops" })).await;
    ana.write_file("demo/SKILL.md", make_skill_md("demo", "Good"));
    ana.run_ok("push demo --workspace ops");
    let token = json!({ "name": "Laptop", "access": "write", "manage": false });
    let client = installation
        .create_client(&installation.send_json("POST", "/tokens", token).await["token"]);
    client.run_ok("pull ops:demo --local");
    let propose = |body| {
        client.write_file(SKILL_MD_PATH, make_skill_md("demo", body));
        client.run_ok("push ops:demo");
    };
    let approve = || {
        let hash = ana.run_json("proposals list --workspace ops --json")[0]["hash"].take();
        ana.run_ok(&format!(
            "proposals approve demo --workspace ops --hash {}",
            hash.as_str().unwrap()
        ));
    };

    propose("Withdrawn");
    approve();
    ana.run_ok("restore ops:demo 1");
    assert_eq!(client.run_json("status --json")[0]["state"], "behind");
    client.run_ok("sync");
    assert!(client.read_file(SKILL_MD_PATH).contains("Good"));

    // An earlier revision has the same text, which must not count as approval of this proposal.
    propose("Withdrawn");
    client.run_ok("sync");
    assert!(client.read_file(SKILL_MD_PATH).contains("Withdrawn"));

    approve();
    client.write_file(SKILL_MD_PATH, make_skill_md("demo", "Edited again"));
    client.run_ok("sync");
    assert_eq!(client.run_json("status --json")[0]["state"], "ahead");
}

#[tokio::test(flavor = "multi_thread")]
async fn symlink_does_not_include_gitignored_files() {
    let (installation, ana) = start_installation().await;
    run_git(&ana, "init --quiet");
    ana.write_file(".git/info/exclude", "local.cfg");
    ana.write_file("demo/SKILL.md", make_skill_md("demo", ""));
    ana.write_file("common/local.cfg", "Private");
    ana.write_file("common/rules.md", "Public");
    ana.create_symlink("demo/common", "../common");
    ana.create_symlink("demo/settings.txt", "../common/local.cfg");
    ana.run_ok("push ./demo");
    assert_eq!(installation.list_paths("demo").await, ["SKILL.md", "common/rules.md"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn untracked_gitignored_files_are_excluded_and_listed() {
    let (installation, ana) = start_installation().await;
    run_git(&ana, "init --quiet");
    ana.write_file(".gitignore", "out/\n*.local.json\n*.log\n");
    for (name, command) in [("pushed", "push"), ("imported", "import")] {
        ana.write_file(&format!("{name}/SKILL.md"), make_skill_md(name, ""));
        for path in ["out/customers.csv", "config.local.json", "tracked.log", "untracked.md"] {
            ana.write_file(&format!("{name}/{path}"), "Content");
        }
        run_git(&ana, &format!("add --force {name}/tracked.log"));

        let output = ana.run_ok(&format!("{command} ./{name}"));
        assert_eq!(
            installation.list_paths(name).await,
            ["SKILL.md", "tracked.log", "untracked.md"]
        );
        for expected in ["gnored by git", "config.local.json", "out"] {
            assert!(output.contains(expected), "{output}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn gitignore_rule_for_a_whole_skill_is_skipped_and_other_rules_apply() {
    let (installation, ana) = start_installation().await;
    run_git(&ana, "init --quiet");
    for (name, rule) in [("one", "skills/"), ("two", "skills/**"), ("three", "*")] {
        ana.write_file(".gitignore", format!("out/\n{rule}\n"));
        ana.write_file(&format!("skills/{name}/out/customers.csv"), "Private");
        ana.write_file(&format!("skills/{name}/SKILL.md"), make_skill_md(name, ""));
        ana.write_file(&format!("skills/{name}/docs/notes.md"), "Notes");
        ana.run_ok(&format!("push skills/{name}"));
        assert_eq!(installation.list_paths(name).await, ["SKILL.md", "docs/notes.md"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn import_of_a_credential_needs_allow_credentials() {
    let (installation, ana) = start_installation().await;
    ana.write_file("demo/SKILL.md", make_skill_md("demo", &format!("ghp_{}", "a1".repeat(18))));
    ana.run_failing("import ./demo", "--allow-credentials");
    assert_eq!(installation.get_skill("demo").await["code"], "not_found");
    ana.run_ok("import ./demo --allow-credentials");
    assert_eq!(installation.list_paths("demo").await, ["SKILL.md"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn sync_interrupted_after_replacing_the_directory_still_applies_a_revert() {
    const INSTALL_STATE_PATH: &str = ".agents/.skillshelf/demo.json";
    const LOCK_PATH: &str = ".agents/skillshelf.lock";
    let (installation, ana) = start_installation().await;
    installation.save_skill("demo", "Good", &[]).await;
    ana.run_ok("pull demo --local");
    let old_state = [INSTALL_STATE_PATH, LOCK_PATH].map(|path| (path, ana.read_file(path)));
    installation.save_skill("demo", "Withdrawn", &[]).await;

    // Writing the install state fails, which leaves the same files as killing the process directly
    // after it has replaced the skill's directory.
    fs::remove_file(ana.resolve_path(INSTALL_STATE_PATH)).unwrap();
    ana.create_symlink(INSTALL_STATE_PATH, "absent/demo.json");
    ana.run_failing("sync", "could not write");
    fs::remove_file(ana.resolve_path(INSTALL_STATE_PATH)).unwrap();
    old_state.iter().for_each(|(path, text)| ana.write_file(path, text));
    assert!(ana.read_file(".agents/skills/demo/SKILL.md").contains("Withdrawn"));

    installation.save_skill("demo", "Good", &[]).await;
    ana.write_file(".agents/skills/demo/notes.md", "A local edit");
    ana.run_ok("sync");
    assert!(ana.read_file(".agents/skills/demo/SKILL.md").contains("Good"));
    ana.run_ok("push --all");
    assert!(installation.read_file("demo", "SKILL.md").await.contains("Good"));
    assert_eq!(installation.read_file("demo", "notes.md").await, "A local edit");
}
