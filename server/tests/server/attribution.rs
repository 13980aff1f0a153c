//! Revision history, the audit log and usage statistics record the correct action and actor.

use serde_json::json;
use skillshelf_api_types as api;

use crate::{
    assert_contains,
    support::{make_skill_md, start_app},
};

#[tokio::test]
async fn skill_that_only_its_share_targets_load_is_not_listed_as_unused() {
    let (_app, ana) = start_app().await;
    let web = ana.create_workspace("web").await;
    let ops = ana.create_workspace("ops").await;
    ana.save_skill("demo", "", &[]).await;
    for target in [&web, &ops] {
        ana.share_skill("demo", target).await.assert_status(204);
    }
    web.create_agent("read").await.load_via_mcp("skill://demo").await.unwrap();

    let usage = ana.get("W/usage").await.json();
    assert_eq!(usage["unused"], json!([]));
    assert_eq!(usage["loads"][0]["daily"][29], 1);
    // A share target sees only its own loads.
    assert_eq!(ops.get("W/usage").await.json()["unused"], json!(["demo"]));
}

#[tokio::test]
async fn activity_page_lists_every_loaded_skill_and_each_agents_creator() {
    let (_app, ana) = start_app().await;
    let agent = ana.create_agent("read").await;
    for name in (0..22).map(|number| format!("skill-{number}")) {
        ana.save_skill(&name, "", &[]).await;
        agent.load_via_mcp(&format!("skill://{name}")).await.unwrap();
    }
    let page = ana.get("~/w/ana/settings/activity").await.assert_status(200).text();
    assert_eq!(page.matches(">1 load<").count(), 22);
    assert_contains!(page, " by ana");
}

#[tokio::test]
async fn approved_write_is_attributed_to_the_agent_and_edited_write_to_the_manager() {
    let (app, ana) = start_app().await;
    let ops = ana.create_workspace("ops").await;
    let agent =
        ops.add_member(&app.create_member("bo").await, "editor").await.create_agent("write").await;
    let get_author = async || ops.get("W/skills/demo").await.parse::<api::Skill>().updated_by;

    agent.save_via_mcp("skill://demo", &make_skill_md("demo", ""), None).await.unwrap();
    ops.approve_proposal(&ops.list_proposals().await[0]).await.assert_status(204);
    let event = ops.get_last_event().await;
    assert_eq!(event["action"], "created demo");
    assert_eq!(
        event["actor"],
        json!({ "handle": "bo", "agent": "Robot", "via": "mcp", "approvedBy": "ana" })
    );
    assert_eq!(get_author().await.to_string(), "the agent “Robot” of bo, approved by ana");

    agent.save_via_mcp("skill://demo/notes.md", "The agent's text", None).await.unwrap();
    let proposal = &ops.list_proposals().await[0];
    let approval =
        json!({ "hash": proposal.hash, "edits": [{ "path": "notes.md", "text": "Ana's" }] });
    ops.post(&format!("W/proposals/{}/approve", proposal.id), approval).await.assert_status(204);
    assert_eq!(
        get_author().await.to_string(),
        "ana, editing a proposal by the agent “Robot” of bo"
    );
    assert_eq!(ops.get_last_event().await["actor"]["handle"], "ana");
}

#[tokio::test]
async fn restore_and_rename_have_their_own_audit_events() {
    let (_app, ana) = start_app().await;
    let first = ana.save_skill("demo", "First", &[]).await;
    let second = ana.save_skill("demo", "Second", &[]).await;
    ana.post("W/skills/demo/restore", json!({ "hash": first, "baseHash": second }))
        .await
        .assert_status(200);
    ana.post("W/skills/demo/rename", json!({ "name": "new", "baseHash": first }))
        .await
        .assert_status(204);

    let log: api::Events = ana.get("W/events").await.parse();
    let actions = Vec::from_iter(log.events.iter().map(|event| event.action.as_str()));
    assert_eq!(
        actions,
        ["renamed demo to new", "restored revision 1 of demo", "changed demo", "created demo"]
    );
}

#[tokio::test]
async fn proposal_names_the_share_targets_and_grantees_that_it_affects() {
    let (app, ana) = start_app().await;
    app.create_member("bo").await;
    ana.save_skill("demo", "", &[]).await;
    ana.share_skill("demo", &ana.create_workspace("web").await).await.assert_status(204);
    ana.grant_access("demo", "bo", "read").await;
    ana.call_tool("deleteSkill", json!({ "uri": "skill://demo" })).await.unwrap();

    let id = &ana.list_proposals().await[0].id;
    assert_eq!(
        ana.get(&format!("W/proposals/{id}")).await.json()["sharedWith"],
        json!(["bo", "web"])
    );
    let page = ana.get(&format!("~/w/ana/settings/review/{id}")).await.text();
    assert_contains!(page, "shared with bo and web, who will lose it too");
}

#[tokio::test]
async fn grantees_preview_works_and_reveals_no_other_skill() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await.in_workspace("ana");
    ana.save_skill("demo", "", &[]).await;
    ana.save_skill("private", "", &[]).await;
    ana.grant_access("demo", "bo", "write").await;
    let text = "---\ndescription: About private.\n---\nSee skill://private";
    let selected_file = json!({ "path": "SKILL.md", "text": text });
    let draft = json!({ "name": "demo", "skillMd": text, "files": [{ "path": "SKILL.md", "size": 1 }], "shown": selected_file });

    assert_contains!(
        ana.post("W/skills/demo/preview", draft.clone()).await.text(),
        "/skills/private"
    );
    let preview = bo.post("W/skills/demo/preview", draft).await.assert_status(200).json();
    assert_contains!(preview["rendered"]["html"], "ref-missing");
    assert_eq!(preview["advice"], json!([]));
}
