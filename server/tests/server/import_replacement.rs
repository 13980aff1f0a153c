//! An import replaces only the skills that the user selected, at the hashes that the user saw.

use serde_json::{json, to_value};

use crate::{
    assert_contains,
    support::{ImportExt, create_zip, make_skill_md, start_app},
};

#[tokio::test]
async fn replacement_from_a_report_does_not_overwrite_a_later_edit() {
    let (_app, ana) = start_app().await;
    ana.save_skill("demo", "Mine", &[]).await;
    let import = ana
        .upload_archive(create_zip(&[("demo/SKILL.md", &make_skill_md("demo", "Theirs"))]), "")
        .await;
    let selection = json!({ "skills": ["demo"], "replace": [import.report.skipped[0].replaces] });
    assert_eq!(
        ana.continue_import(&import, "/again", selection.clone()).await.get_imported_names(),
        ["demo"]
    );

    ana.save_skill("demo", "Edited", &[]).await;
    let repeated = ana.continue_import(&import, "/again", selection).await;
    assert_contains!(
        repeated.report.skipped[0].reason,
        "has changed since you chose to replace it"
    );
    assert_contains!(ana.read_file("demo", "SKILL.md").await, "Edited");
}

#[tokio::test]
async fn replacement_from_a_checklist_does_not_overwrite_an_unlisted_skill() {
    let (_app, ana) = start_app().await;
    let hash = ana.save_skill("listed", "Mine", &[]).await;
    let files = [
        ("a/SKILL.md", &*make_skill_md("listed", "")),
        ("b/SKILL.md", &make_skill_md("unlisted", "")),
    ];
    let import = ana.upload_archive(create_zip(&files), "choose=true").await;
    let replace =
        Vec::from_iter(import.report.candidates.iter().flat_map(|candidate| &candidate.replaces));
    assert_eq!(to_value(&replace).unwrap(), json!([{ "name": "listed", "hash": hash }]));

    ana.save_skill("unlisted", "Mine", &[]).await;
    let result =
        ana.continue_import(&import, "", json!({ "skills": ["a", "b"], "replace": replace })).await;
    assert_eq!(result.get_imported_names(), ["listed"]);
    assert_eq!(result.format_skipped(), ["name_taken: b"]);
    assert_contains!(ana.read_file("unlisted", "SKILL.md").await, "Mine");
}
