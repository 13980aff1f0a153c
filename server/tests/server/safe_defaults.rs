//! Under default settings, nothing skips review and no secret outlives its revocation.

use serde_json::json;

use crate::{
    assert_contains,
    support::{Client, ImportExt, create_zip, make_skill_md, start_app},
};

const EXAMPLE_TOKEN: &str = concat!("ghp_", "0123456789abcdefghijklmnopqrstuvwxyz");

/// Returns the status of a save that changes the skill `demo`.
async fn change_demo(client: &Client, body: &str) -> u16 {
    let base = client.get("W/skills/demo").await.json()["hash"].take();
    client
        .put_skill("demo", &[("SKILL.md", &make_skill_md("demo", body))], base.as_str())
        .await
        .status
}

#[tokio::test]
async fn login_token_write_requires_review_if_other_users_can_load_the_skill() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    let login_client = ana.with_login_token().await;
    assert_eq!(change_demo(&login_client, "Private").await, 201);

    ana.grant_access("demo", "bo", "write").await;
    assert_eq!(change_demo(&login_client, "Granted").await, 202);
    assert_eq!(
        change_demo(&bo.with_login_token().await.in_workspace("ana"), "By a grantee").await,
        202
    );
    ana.delete("W/skills/demo/grants/bo").await.assert_status(204);
    assert_eq!(change_demo(&login_client, "Private again").await, 200);

    let web = ana.create_workspace("web").await;
    ana.share_skill("demo", &web).await.assert_status(204);
    assert_eq!(change_demo(&login_client, "Shared").await, 202);
    assert_contains!(web.read_file("demo", "SKILL.md").await, "Private again");

    let ops = ana.create_workspace("ops").await;
    assert_eq!(change_demo(&login_client.in_workspace("ops"), "Team").await, 202);
    ops.approve_proposal(&ops.list_proposals().await[0]).await.assert_status(204);
    assert_eq!(ops.get("W/skills/demo").await.get_field("origin"), "custom");
    ops.enable_direct_writes().await;
    assert_eq!(change_demo(&login_client.in_workspace("ops"), "Direct").await, 200);
}

#[tokio::test]
async fn login_token_cannot_skip_review_by_an_import_or_a_restore() {
    let (app, ana) = start_app().await;
    let ops = ana.create_workspace("ops").await;
    let login_client = ops.with_login_token().await;
    app.github.create_repository("acme/kit").write_skill("demo", "Imported").commit();

    let import = login_client.import_url("acme/kit").await;
    assert_eq!(import.metadata.summary, "0 imported, 1 proposed");
    assert!(ops.search_names("").await.is_empty());
    ops.approve_proposal(&ops.list_proposals().await[0]).await.assert_status(204);
    let skill = ops.get("W/skills/demo").await.json();
    assert_eq!([&skill["origin"], &skill["source"]["repository"]], ["imported", "acme/kit"]);

    let restore =
        json!({ "hash": skill["hash"], "baseHash": ops.save_skill("demo", "Fixed", &[]).await });
    login_client.post("W/skills/demo/restore", restore).await.assert_status(202);
    assert_contains!(ops.read_file("demo", "SKILL.md").await, "Fixed");
}

#[tokio::test]
async fn login_token_restores_only_a_deleted_skill_that_needs_no_review() {
    let (_app, ana) = start_app().await;
    for (workspace, expected_status) in
        [(ana.create_workspace("ops").await, 403), (ana.in_workspace("ana"), 200)]
    {
        let hash = workspace.save_skill("demo", "", &[]).await;
        workspace.delete(&format!("W/skills/demo?baseHash={hash}")).await.assert_status(204);
        let id = workspace.get("W/deleted").await.json()["skills"][0]["id"].take();
        let path = format!("W/deleted/{}/restore", id.as_str().unwrap());
        workspace
            .with_login_token()
            .await
            .post(&path, json!({}))
            .await
            .assert_status(expected_status);
        assert_eq!(workspace.search_names("").await.is_empty(), expected_status == 403);
    }
}

#[tokio::test]
async fn rejection_needs_the_current_hash_and_an_edit_with_a_credential_needs_confirmation() {
    let (_app, ana) = start_app().await;
    let agent = ana.create_agent("write").await;
    agent.save_via_mcp("skill://demo", &make_skill_md("demo", ""), None).await.unwrap();
    let first = ana.list_proposals().await.remove(0);
    agent.save_via_mcp("skill://demo/notes.md", "", None).await.unwrap();
    let path = format!("W/proposals/{}", first.id);
    ana.post(&format!("{path}/reject"), json!({ "hash": first.hash }))
        .await
        .assert_error(409, "proposal_changed");

    let edits = json!([{ "path": "notes.md", "text": format!("ghp_{}", "a1".repeat(18)) }]);
    let mut approval = json!({ "hash": ana.list_proposals().await[0].hash, "edits": edits });
    ana.post(&format!("{path}/approve"), approval.clone())
        .await
        .assert_error(422, "contains_credential");
    approval["allowCredentials"] = json!(true);
    ana.post(&format!("{path}/approve"), approval).await.assert_status(204);
}

#[tokio::test]
async fn login_token_cannot_skip_review_by_a_share_or_a_grant() {
    let (app, ana) = start_app().await;
    app.create_member("bo").await;
    let web = ana.create_workspace("web").await;
    let ops = ana.create_workspace("ops").await;
    let login_client = ana.with_login_token().await;
    change_demo(&login_client, "Unreviewed").await;
    let grant = json!({ "access": "read" });
    let bulk_share = json!({ "skills": ["demo"], "workspace": "web", "shared": true });

    login_client.share_skill("demo", &web).await.assert_error(403, "cannot_manage");
    login_client.post("W/sharing", bulk_share).await.assert_error(403, "cannot_manage");
    login_client
        .put("W/skills/demo/grants/bo", grant.clone())
        .await
        .assert_error(403, "cannot_manage");

    ops.save_skill("reviewed", "", &[]).await;
    login_client.in_workspace("ops").share_skill("reviewed", &web).await.assert_status(204);
    login_client
        .in_workspace("ops")
        .put("W/skills/reviewed/grants/bo", grant)
        .await
        .assert_status(204);
    login_client.share_skill("demo", &web.enable_direct_writes().await).await.assert_status(204);
}

#[tokio::test]
async fn upload_with_a_credential_needs_confirmation_and_is_not_stored_without_it() {
    let (app, ana) = start_app().await;
    let archive = create_zip(&[("demo/SKILL.md", &make_skill_md("demo", EXAMPLE_TOKEN))]);
    let rejected = ana.upload_archive(archive.clone(), "").await;
    assert_eq!(rejected.format_skipped(), ["contains_credential: demo"]);
    assert_contains!(rejected.report.skipped[0].reason, "SKILL.md:5");
    assert!(app.stores.list_object_keys().await.is_empty());
    assert_eq!(
        ana.upload_archive(archive, "allowCredentials=true").await.get_imported_names(),
        ["demo"]
    );
}

#[tokio::test]
async fn purge_during_a_backup_fails_and_changes_nothing() {
    let (app, ana) = start_app().await;
    ana.save_skill("demo", "The secret", &[]).await;
    ana.save_skill("demo", "Clean", &[]).await;
    app.stores
        .execute("INSERT INTO backups (id, lease_expires_at) VALUES ('1', 99999999999999)")
        .await;
    ana.delete("W/skills/demo/revisions/1").await.assert_error(409, "backup_running");
    assert_eq!(ana.list_revision_numbers("demo").await, [2, 1]);

    app.stores.execute("DELETE FROM backups").await;
    ana.delete("W/skills/demo/revisions/1").await.assert_status(204);
    assert_eq!(app.count_objects().await, 1);
}

#[tokio::test]
#[ignore = "needs scripts/with-services"]
async fn purge_deletes_every_version_in_a_versioned_bucket() {
    let (app, _) = start_app().await;
    let app = app.start_on(skillshelf_testkit::Stores::with_versioned_bucket().await.into()).await;
    let ana = app.create_owner("Acme", "ana").await;
    ana.save_skill("demo", "The secret", &[]).await;
    ana.save_skill("demo", "Clean", &[]).await;
    assert_eq!(app.stores.count_object_versions().await, 2);
    ana.delete("W/skills/demo/revisions/1").await.assert_status(204);
    assert_eq!(app.stores.count_object_versions().await, 1);
}

#[tokio::test]
async fn password_reset_revokes_and_lists_the_agent_tokens_that_are_not_kept() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    let kept_agent = bo.create_agent("read").await;
    let other_agent = bo.create_agent("read").await;
    let kept_id = kept_agent.get("/token").await.get_field("id");
    let other_id = other_agent.get("/token").await.get_field("id");

    let reset =
        ana.post(&format!("/people/bo/reset?keep={kept_id}"), json!({})).await.assert_status(201);
    other_agent.get("W/skills").await.assert_status(401);
    kept_agent.get("W/skills").await.assert_status(200);
    assert_eq!(
        reset.json()["revoked"],
        json!([{ "id": other_id, "name": "Robot", "workspace": "bo" }])
    );
}

#[tokio::test]
async fn feed_url_is_rotated_when_a_user_loses_the_manager_role() {
    let (app, ana) = start_app().await;
    let ops = ana.create_workspace("ops").await;
    let bo = app.create_member("bo").await;
    ops.put("W/feed", json!({})).await.assert_status(200);
    let keeps_feed_url = async |role: &str, method: &str, path: &str, body: &str| {
        ops.add_member(&bo, role).await;
        let old_url = ops.get("W/feed").await.get_field("url");
        let response = ops.send(method.parse().unwrap(), path, body.to_owned()).await;
        assert!(response.status < 300, "{}", response.text());
        let index =
            format!("{}/.well-known/agent-skills/index.json", old_url.replace(&app.url, "~"));
        app.anonymous_client().get(&index).await.status == 200
    };
    assert!(keeps_feed_url("editor", "DELETE", "W/members/bo", "").await);
    assert!(!keeps_feed_url("manager", "DELETE", "W/members/bo", "").await);
    assert!(keeps_feed_url("manager", "DELETE", "W/members/bo?keepFeeds=true", "").await);
    assert!(!keeps_feed_url("manager", "PUT", "W/members/bo", r#"{"role": "viewer"}"#).await);
    assert!(keeps_feed_url("viewer", "PUT", "/people/bo", r#"{"role": "admin"}"#).await);
    assert!(!keeps_feed_url("viewer", "PUT", "/people/bo", r#"{"role": "member"}"#).await);
    assert!(!keeps_feed_url("manager", "DELETE", "/people/bo", "").await);
}
