//! Selecting skills from an import's listing, and retrying the skills and files that it skipped.

use serde_json::json;
use skillshelf_api_types::{CandidatePreview, ImportOutcome, Imports, SelectionReason};
use skillshelf_testkit::{Fault, wait_until};

use crate::{
    assert_contains,
    support::{ImportExt, create_zip, make_skill_md, start_app},
};

#[tokio::test]
async fn name_conflict_is_resolved_by_replacing_the_previewed_version_or_by_renaming() {
    let (app, ana) = start_app().await;
    let ops = ana.create_workspace("ops").await;
    ops.save_skill("borrowed", "Theirs", &[]).await;
    ops.share_skill("borrowed", &ana).await;
    ana.save_skill("own", "Ours", &[]).await;
    app.github
        .create_repository("acme/kit")
        .write_skill("own", "New")
        .write_skill("borrowed", "New")
        .write_skill("free", "")
        .commit();

    let import = ana.import_url("acme/kit").await;
    assert_eq!(import.metadata.outcome, ImportOutcome::Incomplete);
    let borrowed = &import.report.skipped[0];
    assert_eq!(
        (borrowed.borrowed_from.as_ref().unwrap().as_str(), &borrowed.replaces),
        ("ops", &None)
    );

    let preview_path = format!("W/imports/{}/preview", import.metadata.id);
    let preview: CandidatePreview =
        ana.post(&preview_path, json!({ "path": "own", "compare": true })).await.parse();
    let conflict = preview.conflict.unwrap();
    assert_eq!(conflict.diff.files[0].hunks[0].last().unwrap().text, "New");
    let import = ana
        .continue_import(
            &import,
            "/retry",
            json!({ "skills": ["own"], "replace": [conflict.existing] }),
        )
        .await;
    assert_eq!(import.format_skipped(), ["name_taken: borrowed"]);

    let rename = json!({ "skills": ["borrowed"], "rename": { "borrowed": "borrowed-kit" } });
    ana.continue_import(&import, "/retry", rename.clone()).await;
    let import = ana.continue_import(&import, "/retry", rename).await;
    assert_eq!(import.get_imported_names(), ["borrowed-kit", "free", "own"]);
    assert_eq!(
        (import.metadata.outcome, import.report.resolved.len()),
        (ImportOutcome::Succeeded, 2)
    );
    assert_contains!(ana.read_file("borrowed-kit", "SKILL.md").await, "name: borrowed-kit");
    assert_contains!(ana.read_file("borrowed", "SKILL.md").await, "Theirs");
    assert_eq!(ana.get("W/imports").await.parse::<Imports>().total, 1);
}

#[tokio::test]
async fn kept_file_is_added_and_survives_an_update() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("demo", "Old")
        .write_file("demo/.env", "PORT=1")
        .write_file("demo/secrets.yaml", "")
        .commit();
    let import = ana.import_url("acme/kit").await;
    assert_eq!(import.report.skipped[0].skill_directory.as_deref(), Some("demo"));

    let import = ana
        .continue_import(
            &import,
            "/retry",
            json!({ "skills": ["demo"], "keepFiles": ["demo/.env"] }),
        )
        .await;
    assert_eq!(import.format_skipped(), ["credential: demo/secrets.yaml"]);
    assert_eq!(import.report.resolved[0].path, "demo/.env");

    let commit = repository.write_skill("demo", "New").commit();
    let skills =
        [&import.report.imported[0]].map(|skill| json!({ "name": skill.name, "hash": skill.hash }));
    let selection = json!({ "upstream": import.upstream, "commit": commit, "skills": skills });
    ana.wait_for_import(ana.post("W/upstreams/apply", selection).await).await;
    assert_contains!(ana.read_file("demo", "SKILL.md").await, "New");
    assert_eq!(ana.list_paths("demo").await, [".env", "SKILL.md"]);
}

#[tokio::test]
async fn cancelled_import_lists_its_pending_skills_and_a_retry_imports_them() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("fast", "")
        .write_skill("slow", "")
        .write_file("slow/data.txt", "x")
        .commit();
    app.github.behaviour().faults.push(("data.txt".into(), Fault::Stall));

    let request = json!({ "url": "acme/kit" });
    let start_response = ana.post("W/imports", request.clone()).await;
    let id = start_response.get_field("id");
    assert_eq!(ana.post("W/imports", request).await.get_field("id"), id);
    wait_until("one skill has been imported", async || {
        ana.get("W/imports?outcome=running").await.json()["imports"][0]["progress"]
            == json!({ "done": 1, "total": 2 })
    })
    .await;
    ana.post(&format!("W/imports/{id}/retry"), json!({ "skills": [] }))
        .await
        .assert_error(409, "not_waiting");
    ana.post(&format!("W/imports/{id}/cancel"), json!({})).await.assert_status(204);

    let import = ana.wait_for_import(start_response).await;
    assert_eq!(import.metadata.outcome, ImportOutcome::Cancelled);
    assert_eq!(import.metadata.summary, "Cancelled after 1 of 2: 1 imported");
    assert_eq!(import.pending, ["slow"]);

    app.github.behaviour().faults.clear();
    repository.write_skill("slow", "A later commit").commit();
    let import = ana.continue_import(&import, "/retry", json!({ "skills": [] })).await;
    assert_eq!(import.get_imported_names(), ["fast", "slow"]);
    assert_eq!((import.metadata.outcome, import.pending.len()), (ImportOutcome::Succeeded, 0));
    assert_eq!(ana.read_file("slow", "SKILL.md").await, make_skill_md("slow", ""));
}

#[tokio::test]
async fn failed_downloads_make_the_import_incomplete_until_they_are_retried() {
    let (app, ana) = start_app().await;
    app.github
        .create_repository("acme/kit")
        .write_skill("good", "")
        .write_skill("flaky", "")
        .commit();
    app.github.behaviour().faults.push(("flaky/".into(), Fault::Status(500)));
    let import = ana.import_url("acme/kit").await;
    assert_eq!(import.metadata.outcome, ImportOutcome::Incomplete);
    assert_eq!(import.metadata.summary, "1 imported, 1 failed to download");

    app.github.behaviour().faults.clear();
    let import = ana.continue_import(&import, "/retry", json!({ "skills": ["flaky"] })).await;
    assert_eq!(
        (import.metadata.outcome, import.metadata.summary.as_str()),
        (ImportOutcome::Succeeded, "2 imported")
    );
}

#[tokio::test]
async fn private_repository_asks_for_a_token_on_every_read() {
    let (app, ana) = start_app().await;
    app.github.create_repository("acme/kit").write_skill("demo", "Secret plan").commit();
    app.github.behaviour().private.insert("acme/kit".into(), vec!["mine".into()]);
    let import = ana.import_with_options(json!({ "url": "acme/kit", "choose": true })).await;
    assert!(import.needs_token && import.can_retry);

    let import =
        ana.continue_import(&import, "/retry", json!({ "skills": [], "token": "mine" })).await;
    assert_eq!(import.report.selection_reason, Some(SelectionReason::Requested));
    assert!(import.needs_token);
    let preview_path = format!("W/imports/{}/preview", import.metadata.id);
    ana.post(&preview_path, json!({ "path": "demo" })).await.assert_error(502, "upstream_failed");
    assert_contains!(
        ana.post(&preview_path, json!({ "path": "demo", "token": "mine" })).await.text(),
        "Secret plan"
    );
}

#[tokio::test]
async fn large_repository_downloads_only_the_descriptions_that_are_requested() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("one", "")
        .write_skill("one/nested", "")
        .write_skill("two", "")
        .write_sparse_file("big.bin", 65_000_000)
        .commit();

    let import = ana.import_url("acme/kit").await;
    assert_eq!(import.report.selection_reason, Some(SelectionReason::LargeRepository));
    assert!(app.github.take_request_paths().iter().all(|path| path.starts_with("/api")));

    let path = format!("W/imports/{}/descriptions", import.metadata.id);
    let response = ana.post(&path, json!({ "skills": ["two", "big.bin"] })).await.json();
    assert_eq!(Vec::from_iter(response["descriptions"].as_object().unwrap().keys()), ["two"]);
    assert_eq!(app.github.take_request_paths().len(), 1);
    ana.post(&path, json!({ "skills": vec!["two"; 51] })).await.assert_error(422, "limit_too_high");
}

#[tokio::test]
async fn imports_are_filtered_and_paged() {
    let (_app, ana) = start_app().await;
    for name in ["one", "two", "three"] {
        ana.upload_archive(
            create_zip(&[("SKILL.md", &make_skill_md(name, ""))]),
            &format!("name={name}.zip"),
        )
        .await;
    }
    ana.upload_archive("not an archive", "name=four.zip").await;

    let list_sources = async |query: &str| {
        let Imports { imports, total } = ana.get(&format!("W/imports?{query}")).await.parse();
        (Vec::from_iter(imports.into_iter().map(|item| item.metadata.source)).join(" "), total)
    };
    assert_eq!(list_sources("limit=2&offset=1").await, ("three.zip two.zip".to_owned(), 4));
    assert_eq!(list_sources("q=O&outcome=succeeded").await, ("two.zip one.zip".to_owned(), 2));
    assert_eq!(list_sources("q=%25").await, (String::new(), 0));
}

#[tokio::test]
async fn keeping_a_file_preserves_a_later_edit_and_rename() {
    let (app, ana) = start_app().await;
    app.github
        .create_repository("acme/kit")
        .write_skill("demo", "Old")
        .write_file("demo/secrets.yaml", "")
        .commit();
    let import = ana.import_with_options(json!({ "url": "acme/kit", "overwrite": true })).await;
    let hash = ana.save_skill("demo", "Edited", &[]).await;
    ana.post("W/skills/demo/rename", json!({ "name": "ours", "baseHash": hash })).await;

    let selection = json!({ "skills": ["demo"], "keepFiles": ["demo/secrets.yaml"] });
    assert_eq!(
        ana.continue_import(&import, "/retry", selection).await.get_imported_names(),
        ["ours"]
    );
    assert_eq!(ana.list_paths("ours").await, ["SKILL.md", "secrets.yaml"]);
    assert_contains!(ana.read_file("ours", "SKILL.md").await, "Edited");
}

#[tokio::test]
async fn references_follow_a_skill_that_is_imported_under_another_name() {
    let (app, ana) = start_app().await;
    ana.save_skill("review", "", &[("rules.md", "Unrelated")]).await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("demo", "../review/rules.md")
        .write_skill("review", "")
        .write_file("review/rules.md", "Intended")
        .commit();
    let import = ana.import_url("acme/kit").await;

    let import = ana
        .continue_import(
            &import,
            "/retry",
            json!({ "skills": ["review"], "rename": { "review": "kit-review" } }),
        )
        .await;
    assert_contains!(
        ana.load_via_mcp("skill://demo/../review/rules.md").await.unwrap(),
        "Intended"
    );
    repository.write_file("README.md", "").commit();
    let updates =
        ana.post("W/upstreams/check", json!({ "upstream": import.upstream })).await.json();
    assert_eq!(updates["upToDate"], 2);
}
