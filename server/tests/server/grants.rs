//! Grants, which give one user access to one skill.

use serde_json::json;

use crate::{
    assert_contains,
    support::{make_skill_md, start_app},
};

#[tokio::test]
async fn unqualified_name_in_a_write_targets_the_callers_workspace() {
    for access in ["read", "write"] {
        let (app, ana) = start_app().await;
        let bo = app.create_member("bo").await.enable_direct_writes().await;
        ana.save_skill("deploy", "Hers", &[]).await;
        ana.grant_access("deploy", "bo", access).await;
        assert_contains!(
            bo.load_via_mcp("skill://deploy").await.unwrap(),
            "skill://ana:deploy/SKILL.md",
            "Hers"
        );

        bo.save_via_mcp("skill://deploy", &make_skill_md("deploy", "His"), None).await.unwrap();
        assert_contains!(bo.load_via_mcp("skill://deploy").await.unwrap(), "His");
        assert_contains!(bo.load_via_mcp("skill://ana:deploy").await.unwrap(), "Hers");

        bo.put("W/skills/deploy/switch", json!({ "enabled": false })).await.assert_status(204);
        assert_contains!(
            bo.load_via_mcp("skill://deploy").await.unwrap_err(),
            "no skill named deploy in bo"
        );
    }
}

#[tokio::test]
async fn grant_gives_access_to_only_one_skill() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    ana.save_skill("secret-plan", "", &[]).await;
    ana.save_skill("deploy", "Private", &[]).await;
    ana.save_skill("deploy", "See secret-plan", &[]).await;
    ana.grant_access("deploy", "bo", "read").await;

    let grantee = bo.in_workspace("ana");
    assert_eq!(grantee.list_revision_numbers("deploy").await, [2]);
    assert!(
        !grantee.get("W/skills/deploy/rendered/SKILL.md").await.get_field("html").contains("href")
    );
    assert_eq!(
        grantee.get("W/skills/secret-plan").await.assert_status(404).text(),
        grantee.get("W/skills/nothing").await.text()
    );
    let error = bo.create_agent("read").await.load_via_mcp("skill://deploy").await.unwrap_err();
    assert_contains!(error, "no skill named deploy in bo");
    assert_eq!(bo.get("/me/granted").await.json()["skills"][0]["readOnly"], true);

    ana.grant_access("deploy", "bo", "write").await;
    grantee.save_skill("deploy", "Fixed", &[]).await;
    assert_eq!(ana.get("W/skills/deploy").await.json()["updatedBy"]["handle"], "bo");
    assert_eq!(grantee.list_revision_numbers("deploy").await, [3, 2, 1]);
    ana.delete("W/skills/deploy/grants/bo").await.assert_status(204);
    grantee.get("W/skills/deploy").await.assert_status(404);
}

#[tokio::test]
async fn ambiguous_load_lists_the_candidate_uris() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    let cy = app.create_member("cy").await;
    for owner in [&ana, &cy] {
        owner.save_skill("deploy", "", &[]).await;
        owner.grant_access("deploy", "bo", "read").await;
    }
    assert_contains!(
        bo.load_via_mcp("skill://deploy").await.unwrap_err(),
        "\nskill://ana:deploy\nskill://cy:deploy"
    );
}

#[tokio::test]
async fn agent_writes_through_a_grant_only_where_no_review_is_needed() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await.enable_direct_writes().await;
    ana.save_skill("deploy", "", &[]).await;
    ana.grant_access("deploy", "bo", "write").await;
    assert_contains!(
        bo.save_via_mcp("skill://ana:deploy/a.md", "A", None).await.unwrap_err(),
        "can only propose into"
    );
    assert_eq!((ana.list_proposals().await.len(), app.count_objects().await), (0, 1));

    let ana = ana.enable_direct_writes().await;
    bo.save_via_mcp("skill://ana:deploy/a.md", "A", None).await.unwrap();
    assert_eq!(ana.read_file("deploy", "a.md").await, "A");
    let error =
        bo.call_tool("deleteSkill", json!({ "uri": "skill://ana:deploy" })).await.unwrap_err();
    assert_contains!(error, "A grant does not let you delete the skill");
}
