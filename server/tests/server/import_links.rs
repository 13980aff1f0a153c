//! The forms of a link: refs, paths and skill names.

use serde_json::json;

use crate::{
    assert_contains,
    import_github::create_repository,
    support::{ImportExt, start_app},
};

#[tokio::test]
async fn every_part_of_a_link_selects_what_is_imported() {
    let (app, ana) = start_app().await;
    let repository = create_repository(&app);
    let main_commit = repository.commit();
    let next_commit = repository.switch_branch("team/next").write_skill("extra/third", "").commit();
    repository.switch_branch("main");

    let cases: [(&str, &str, &[&str]); 8] = [
        ("acme/kit#team/next", &next_commit, &["third", "demo", "other"]),
        ("https://github.com/acme/kit#team/next@third", &next_commit, &["third"]),
        ("acme/kit/extra#team/next", &next_commit, &["third"]),
        (&format!("acme/kit@third#{next_commit}"), &next_commit, &["third"]),
        ("acme/kit@other", &main_commit, &["other"]),
        ("acme/kit/skills/demo", &main_commit, &["demo"]),
        ("https://skills.sh/acme/kit/other", &main_commit, &["other"]),
        ("https://github.com/acme/kit#readme", &main_commit, &["demo", "other"]),
    ];
    for (index, (url, expected_commit, expected_names)) in cases.into_iter().enumerate() {
        let import = ana.create_workspace(&format!("case-{index}")).await.import_url(url).await;
        assert_eq!(import.get_imported_names(), expected_names, "{url}");
        assert_eq!(import.report.commit.as_deref(), Some(expected_commit), "{url}");
    }
}

#[tokio::test]
async fn unknown_part_of_a_link_imports_nothing() {
    let (app, ana) = start_app().await;
    create_repository(&app).commit();
    assert_contains!(ana.import_url("acme/kit#nowhere").await.get_error(), "\"nowhere\"");
    assert_contains!(ana.import_url("acme/kit/nowhere").await.get_error(), "\"nowhere\"");
    assert_eq!(ana.import_url("acme/kit@nobody").await.format_skipped(), ["not_found: nobody"]);
    let response = ana.post("W/imports", json!({ "url": "acme/kit/tree/main#next" })).await;
    assert_contains!(response.assert_error(422, "invalid_link"), "Remove one of them");

    app.github.behaviour().rate_limited = true;
    assert_contains!(ana.import_url("acme/kit#nowhere").await.get_error(), "\"nowhere\"");
    assert_eq!(ana.search_names("").await, [""; 0]);
}
