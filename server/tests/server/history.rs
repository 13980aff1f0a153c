//! Restoring and purging revisions and deleted skills.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::{assert_contains, support::start_app};

#[tokio::test]
async fn restoring_a_revision_creates_a_new_revision_with_the_current_name() {
    let (_app, ana) = start_app().await;
    let good_hash = ana.save_skill("demo", "Good", &[("a.md", "A")]).await;
    let bad_hash = ana.save_skill("demo", "Bad", &[]).await;
    ana.post("W/skills/demo/rename", json!({ "name": "new", "baseHash": bad_hash }))
        .await
        .assert_status(204);

    ana.post("W/skills/new/restore", json!({ "hash": good_hash, "baseHash": bad_hash }))
        .await
        .assert_error(409, "stale_base");
    let base_hash = ana.get("W/skills/new").await.get_field("hash");
    ana.post("W/skills/new/restore", json!({ "hash": good_hash, "baseHash": base_hash }))
        .await
        .assert_status(200);
    assert_contains!(ana.read_file("new", "SKILL.md").await, "name: new", "Good");
    assert_eq!(
        (ana.read_file("new", "a.md").await.as_str(), ana.list_revision_numbers("new").await.len()),
        ("A", 4)
    );
}

#[tokio::test]
async fn purge_deletes_only_content_unique_to_the_revision() {
    let (app, ana) = start_app().await;
    let leaked_hash = ana.save_skill("demo", "hunter2", &[("kept.md", "Kept")]).await;
    ana.save_via_mcp("skill://demo/drafted.md", "", None).await.unwrap();
    ana.delete("W/skills/demo/revisions/1").await.assert_error(409, "current_revision");
    ana.save_skill("demo", "Clean", &[("kept.md", "Kept")]).await;
    ana.delete("W/skills/demo/revisions/1").await.assert_status(204);

    assert_eq!(ana.list_revision_numbers("demo").await, [2]);
    ana.get(&format!("W/skills/demo/diff?from={leaked_hash}")).await.assert_status(404);
    for object in app.stores.list_object_keys().await {
        assert!(
            !String::from_utf8_lossy(&app.stores.read_object(&object).await).contains("hunter2")
        );
    }
    assert_eq!(
        ana.on_server(&app.start_replica().await).read_file("demo", "kept.md").await,
        "Kept"
    );
}

#[tokio::test]
async fn deleted_skill_can_be_restored_for_thirty_days() {
    let (app, ana) = start_app().await;
    let delete_skill = async |hash: String| {
        ana.delete(&format!("W/skills/demo?baseHash={hash}")).await.assert_status(204);
        format!(
            "W/deleted/{}/restore",
            ana.get("W/deleted").await.json()["skills"][0]["id"].as_str().unwrap()
        )
    };
    let expire_after_days = async |days: i64| {
        app.operator
            .run_maintenance(Timestamp::now() + SignedDuration::from_hours(24 * days))
            .await
            .unwrap()
    };
    let first_restore_path = delete_skill(ana.save_skill("demo", "First", &[]).await).await;
    let second_hash = ana.save_skill("demo", "Second", &[]).await;
    ana.post(&first_restore_path, json!({})).await.assert_error(409, "name_taken");
    let second_restore_path = delete_skill(second_hash).await;

    expire_after_days(29).await;
    ana.post(&first_restore_path, json!({})).await.assert_status(200);
    expire_after_days(31).await;
    ana.post(&second_restore_path, json!({})).await.assert_status(404);
    assert_eq!((ana.search_names("first").await.len(), app.count_objects().await), (1, 1));
}

#[tokio::test]
async fn purging_a_deleted_skill_removes_its_rows_and_objects() {
    let (app, ana) = start_app().await;
    let hash = ana
        .put_skill("demo", &[("SKILL.md", "---\ndescription: hunter2\n---\n")], None)
        .await
        .get_field("hash");
    ana.delete(&format!("W/skills/demo?baseHash={hash}")).await.assert_status(204);
    let id = ana.get("W/deleted").await.json()["skills"][0]["id"].take();
    ana.delete(&format!("W/deleted/{}", id.as_str().unwrap())).await.assert_status(204);
    assert!(!app.stores.dump_database().await.contains("hunter2"));
    assert_eq!(app.count_objects().await, 0);
}
