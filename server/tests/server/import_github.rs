//! Importing from GitHub: links, limits and failures.

use std::time::Duration;

use serde_json::json;
use skillshelf_testkit::{Fault, Repository, wait_until};

use crate::{
    assert_contains,
    support::{App, ImportExt, Options, start_app, start_app_with},
};

/// Creates `acme/kit` with two skills, and enough files that an import downloads the tarball.
pub fn create_repository(app: &App) -> Repository {
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("skills/demo", "Run run.py")
        .write_executable("skills/demo/run.py", "import checks\n")
        .write_skill("skills/other", "");
    repository
        .write_file("skills/demo/checks/__init__.py", "")
        .write_file("skills/demo/logo.png", [0x89, 0, 0xff]);
    (0..10).for_each(|number| _ = repository.write_file(&format!("docs/{number}.md"), ""));
    repository
}

pub const DEMO_PATHS: [&str; 4] = ["SKILL.md", "checks/__init__.py", "logo.png", "run.py*"];

#[tokio::test]
async fn import_stores_every_file_and_records_the_commit() {
    let (app, ana) = start_app().await;
    let commit = create_repository(&app).commit();
    let import = ana.import_url("https://github.com/acme/kit").await;
    assert_eq!(import.get_imported_names(), ["demo", "other"]);
    assert_eq!(ana.list_paths("demo").await, DEMO_PATHS);
    assert_eq!(*ana.get("W/skills/demo/files/logo.png").await.bytes, [0x89, 0, 0xff]);

    let demo = ana.get("W/skills/demo").await.json();
    assert_eq!((&demo["origin"], &demo["source"]["commit"]), (&json!("imported"), &json!(commit)));
    assert_eq!(
        demo["source"]["url"],
        format!("https://github.com/acme/kit/tree/{commit}/skills/demo")
    );
    assert!(app.github.take_request_paths().iter().all(|path| !path.starts_with("/raw")));
    let import_list = ana.on_server(&app.start_replica().await).get("W/imports").await.json();
    assert_eq!(import_list["imports"][0]["summary"], "2 imported");
}

#[tokio::test]
async fn directory_url_resolves_a_branch_name_that_contains_a_slash() {
    for rate_limited in [false, true] {
        let (app, ana) = start_app().await;
        let repository = create_repository(&app);
        repository.commit();
        let commit =
            repository.switch_branch("team/next").write_skill("skills/demo", "Next").commit();
        repository.switch_branch("main");
        app.github.behaviour().rate_limited = rate_limited;

        let import = ana.import_url("https://github.com/acme/kit/tree/team/next/skills/demo").await;
        assert_eq!(
            (import.get_imported_names(), import.report.commit),
            (vec!["demo".to_owned()], Some(commit))
        );
        assert_contains!(ana.read_file("demo", "SKILL.md").await, "Next");
        assert_eq!(ana.list_paths("demo").await, DEMO_PATHS);
    }
}

#[tokio::test]
async fn name_conflict_is_reported_and_replaced_only_with_overwrite() {
    let (app, ana) = start_app().await;
    create_repository(&app).commit();
    ana.save_skill("demo", "Mine", &[]).await;
    let first = ana.import_url("acme/kit").await;
    assert_eq!(
        (first.format_skipped(), first.metadata.summary),
        (vec!["name_taken: skills/demo".to_owned()], "1 imported, 1 skipped".to_owned())
    );
    assert_contains!(ana.read_file("demo", "SKILL.md").await, "Mine");

    let second = ana.import_with_options(json!({ "url": "acme/kit", "overwrite": true })).await;
    assert_eq!(second.metadata.summary, "1 imported, 1 unchanged");
    assert_eq!(ana.get("W/skills/demo").await.get_field("origin"), "custom");
    assert_eq!(ana.get("W/skills/demo/revisions").await.json()["revisions"][1]["number"], 1);
}

#[tokio::test]
async fn import_handles_a_truncated_tree_and_a_renamed_repository() {
    let (app, ana) = start_app().await;
    create_repository(&app).commit();
    app.github.behaviour().tree_limit = Some(3);
    app.github.behaviour().renamed.insert("acme/old".into(), "acme/kit".into());
    assert_eq!(ana.import_url("acme/old").await.get_imported_names(), ["demo", "other"]);
    assert_eq!(ana.list_paths("demo").await, DEMO_PATHS);
    assert_eq!(ana.get("W/skills/demo").await.json()["source"]["repository"], "acme/kit");
}

#[tokio::test]
async fn private_repository_requires_a_per_import_token_that_is_not_stored() {
    let (app, ana) =
        start_app_with(Options { github_token: Some("servers"), ..Options::default() }).await;
    create_repository(&app).commit();
    app.github
        .behaviour()
        .private
        .insert("acme/kit".into(), vec!["servers".into(), "ghp_anas".into()]);
    assert_contains!(ana.import_url("acme/kit").await.get_error(), "no public repository acme/kit");

    let import = ana
        .import_with_options(
            json!({ "url": "https://x:ghp_anas@github.com/acme/kit", "token": "ghp_anas" }),
        )
        .await;
    assert_eq!(import.get_imported_names(), ["demo", "other"]);
    assert!(!app.stores.dump_database().await.contains("ghp_anas"));
}

#[tokio::test]
async fn each_failure_has_its_own_message_and_imports_nothing() {
    let (app, ana) =
        start_app_with(Options { github_timeout: Duration::from_secs(3), ..Options::default() })
            .await;
    create_repository(&app).commit();
    let redirect_target = skillshelf_testkit::MockGitHub::start().await;

    ana.post("W/imports", json!({ "url": "https://example.com/acme/kit" }))
        .await
        .assert_error(422, "invalid_link");
    assert_contains!(ana.import_url("acme/nothing").await.get_error(), "no public repository");
    assert_contains!(
        ana.import_url("acme/kit/tree/main/nowhere").await.get_error(),
        "\"main/nowhere\""
    );
    assert_contains!(ana.import_url("acme/kit/tree/main/docs").await.get_error(), "No skills");
    for (fault, message) in [
        (Fault::Stall, "timed out"),
        (Fault::TruncatedBody, "cut off"),
        (Fault::RedirectTo(format!("{}/codeload/acme/kit", redirect_target.url())), "not followed"),
    ] {
        app.github.behaviour().faults = vec![("/api".into(), fault)];
        assert_contains!(ana.import_url("acme/kit").await.get_error(), message);
    }
    assert_eq!(
        (ana.search_names("").await.len(), redirect_target.take_request_paths().len()),
        (0, 0)
    );
}

#[tokio::test]
async fn one_failed_download_skips_its_skill_and_no_other() {
    let (app, ana) = start_app().await;
    create_repository(&app).commit();
    app.github.behaviour().faults.push(("logo.png".into(), Fault::TruncatedBody));
    let import = ana.import_url("acme/kit/tree/main/skills").await;
    assert_eq!(import.get_imported_names(), ["other"]);
    assert_eq!(import.format_skipped(), ["download_failed: skills/demo"]);
}

#[tokio::test]
async fn files_omitted_from_a_tarball_are_fetched_or_reported() {
    for rate_limited in [false, true] {
        let (app, ana) = start_app().await;
        let rules = ".gitattributes export-ignore\n/skills/demo/run.py export-ignore\n\
                     skills/demo/id.txt export-subst\n*.png export-ignore\n";
        let repository = create_repository(&app);
        repository
            .write_file(".gitattributes", rules)
            .write_file("skills/demo/id.txt", "$Format:%H$")
            .add_submodule("skills/demo/vendor");
        repository
            .write_file(
                "skills/demo/model.bin",
                "version https://git-lfs.github.com/spec/v1\noid sha256:1\n",
            )
            .commit();
        app.github.behaviour().rate_limited = rate_limited;

        let import = ana.import_url("acme/kit").await;
        assert_eq!(ana.read_file("demo", "id.txt").await, "$Format:%H$");
        assert_eq!(ana.read_file("demo", "run.py").await, "import checks\n");
        let skipped = import.format_skipped();
        assert_eq!(
            skipped[..2],
            ["lfs_pointer: skills/demo/model.bin", "submodule: skills/demo/vendor"]
        );
        let has_logo = ana.list_paths("demo").await.contains(&"logo.png".to_owned());
        assert_eq!(has_logo, !rate_limited);
        assert_eq!(skipped.contains(&"export_ignore: skills/demo/*.png".to_owned()), rate_limited);
    }
}

/// Creates `acme/kit` with an additional 65 MB file, and a root skill that contains that file.
fn create_large_repository(app: &App) -> Repository {
    let repository = create_repository(app);
    repository
        .write_sparse_file("video.mp4", 65_000_000)
        .write_file("SKILL.md", crate::support::make_skill_md("kit", ""));
    repository.write_file(".claude-plugin/plugin.json", r#"{"name": "tools"}"#).commit();
    repository
}

/// Returns the sorted paths of the files that were downloaded since the last call.
fn take_downloaded_paths(app: &App) -> Vec<String> {
    let log = app.github.take_request_paths().into_iter().filter(|path| !path.starts_with("/api"));
    let mut paths: Vec<_> =
        log.map(|path| path.splitn(6, '/').last().unwrap().to_owned()).collect();
    paths.sort();
    paths
}

#[tokio::test]
async fn large_repository_is_listed_from_its_tree_and_only_selected_files_are_fetched() {
    let (app, ana) = start_app().await;
    let repository = create_large_repository(&app);
    ana.save_skill("other", "Mine", &[]).await;
    let pending_import = ana.import_url("acme/kit").await;
    assert_eq!(take_downloaded_paths(&app), [".claude-plugin/plugin.json"]);

    let [root, demo, other] = &pending_import.report.candidates[..] else {
        panic!("{pending_import:?}")
    };
    assert!(root.total_bytes > 65_000_000 && root.path.is_empty());
    assert_contains!(root.blocked_reason.as_ref().unwrap(), "video.mp4 is 65,000,000 bytes");
    assert_eq!(
        (demo.file_count, demo.skill_md_bytes, demo.group.as_deref()),
        (4, 55, Some("tools"))
    );
    assert_eq!((demo.in_use, other.in_use), (false, true));

    repository.write_skill("skills/demo", "Pushed after the listing").commit();
    let replica = ana.on_server(&app.start_replica().await);
    assert_eq!(
        replica
            .continue_import(&pending_import, "", json!({ "skills": ["skills/demo"] }))
            .await
            .get_imported_names(),
        ["demo"]
    );
    assert_eq!(
        take_downloaded_paths(&app)[1..],
        DEMO_PATHS.map(|path| format!("skills/demo/{}", path.trim_end_matches('*')))
    );
    assert_contains!(ana.read_file("demo", "SKILL.md").await, "Run run.py");
    ana.post(&format!("W/imports/{}", pending_import.metadata.id), json!({ "skills": [] }))
        .await
        .assert_error(409, "not_waiting");
}

#[tokio::test]
async fn link_to_one_skill_of_a_large_repository_fetches_only_its_files() {
    let (app, ana) = start_app().await;
    create_large_repository(&app);
    assert_eq!(
        ana.import_url("acme/kit/blob/main/skills/other/SKILL.md").await.get_imported_names(),
        ["other"]
    );
    assert_eq!(take_downloaded_paths(&app), ["skills/other/SKILL.md"]);
}

#[tokio::test]
async fn rate_limit_error_names_the_reset_time_and_the_token_setting() {
    let (app, ana) = start_app().await;
    create_large_repository(&app);
    app.github.behaviour().rate_limited = true;
    assert_contains!(
        ana.import_url("acme/kit").await.get_error(),
        "08:00 UTC on 2027-01-15",
        "SKILLSHELF_GITHUB_TOKEN"
    );
    assert_eq!(ana.search_names("").await, [""; 0]);
}

#[tokio::test]
async fn cancelled_import_keeps_and_reports_completed_skills() {
    let (app, ana) = start_app().await;
    create_repository(&app).commit();
    app.github.behaviour().faults.push(("logo.png".into(), Fault::Stall));
    let start_response = ana.post("W/imports", json!({ "url": "acme/kit/tree/main/skills" })).await;
    let import_path = format!("W/imports/{}", start_response.get_field("id"));
    let expected_progress = json!({ "done": 1, "total": 2 });
    wait_until("one of two skills is imported", async || {
        ana.get(&import_path).await.json()["progress"] == expected_progress
    })
    .await;
    ana.on_server(&app.start_replica().await)
        .post(&format!("{import_path}/cancel"), json!({}))
        .await
        .assert_status(204);

    let import = ana.wait_for_import(start_response).await;
    assert_contains!(import.get_error(), "cancelled");
    assert_eq!(import.metadata.summary, "Cancelled after 1 of 2: 1 imported");
    assert_eq!(ana.search_names("").await, ["other"]);
}

#[tokio::test]
async fn import_that_was_marked_as_interrupted_stops_and_reports_what_it_stored() {
    let (app, ana) = start_app().await;
    create_repository(&app).commit();
    app.github.behaviour().faults.push(("logo.png".into(), Fault::Stall));
    let start_response = ana.post("W/imports", json!({ "url": "acme/kit/tree/main/skills" })).await;
    let import_path = format!("W/imports/{}", start_response.get_field("id"));

    wait_until("one skill has been imported", async || {
        ana.get(&import_path).await.json()["progress"]["done"] == 1
    })
    .await;

    // Another replica writes this if the lease expires during a database outage.
    app.stores.execute("UPDATE imports SET outcome = 'interrupted'; DELETE FROM jobs").await;

    wait_until("the run stores its result", async || {
        ana.get(&import_path).await.json()["summary"] == "Stopped after 1 of 2: 1 imported"
    })
    .await;
    assert_contains!(ana.wait_for_import(start_response).await.get_error(), "cut off");
}

#[tokio::test]
async fn removing_a_user_cancels_their_running_import() {
    let (app, ana) = start_app().await;
    create_repository(&app).commit();
    app.github.behaviour().faults.push(("logo.png".into(), Fault::Stall));
    let bo = app.create_member("bo").await;
    let start_response = bo.post("W/imports", json!({ "url": "acme/kit/tree/main/skills" })).await;
    ana.delete("/people/bo").await.assert_status(200);
    assert_contains!(
        ana.in_workspace("bo").wait_for_import(start_response).await.get_error(),
        "cancelled"
    );
}
