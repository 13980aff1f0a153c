//! The audit log, the workspace version and usage statistics.

use serde_json::json;
use skillshelf_api_types as api;

use crate::support::{Client, make_skill_md, start_app};

async fn list_audit_log(client: &Client) -> Vec<String> {
    let api::Events { events, .. } = client.get("W/events").await.parse();
    let format_event = |event: api::Event| {
        format!("{} {}", api::Author { approved_by: None, ..event.actor }, event.action)
    };
    events.into_iter().rev().map(format_event).collect()
}

#[tokio::test]
async fn audit_log_records_each_event_type_and_the_workspace_version_increases() {
    let (app, ana) = start_app().await;
    let ops = ana.create_workspace("ops").await;
    let bo = ops.add_member(&app.create_member("bo").await, "viewer").await;
    let initial_sequence = bo.get("W/pulse").await.json()["beat"].as_i64();
    ops.create_agent("write")
        .await
        .save_via_mcp("skill://demo", &make_skill_md("demo", ""), None)
        .await
        .unwrap();
    assert!(bo.get("W/pulse").await.json()["beat"].as_i64() > initial_sequence);
    assert_eq!(
        [
            &ops.get("W/pulse").await.json()["proposals"],
            &bo.get("W/pulse").await.json()["proposals"]
        ],
        [&json!(1), &json!(null)]
    );
    ops.approve_proposal(&ops.list_proposals().await[0]).await;
    ops.share_skill("demo", &ana).await;
    ana.post("/invites", json!({ "role": "member" })).await;

    assert_eq!(
        list_audit_log(&bo).await[1..],
        [
            "ana gave bo the viewer role",
            "ana created the agent token “Robot”",
            "the agent “Robot” of ana proposed to create demo",
            "ana approved a proposal to create demo",
            "the agent “Robot” of ana created demo",
            "ana shared ops:demo with ana",
        ]
    );
    assert_eq!(
        list_audit_log(&ops).await.last().unwrap(),
        "ana made an invite for the member role"
    );
}

#[tokio::test]
async fn usage_counts_agent_loads_calls_and_empty_searches() {
    let (app, ana) = start_app().await;
    ana.save_skill("popular", "", &[("a.md", "")]).await;
    ana.save_skill("lonely", "", &[]).await;
    let agent = ana.create_agent("read").await;
    let _idle_agent = ana.create_agent("read").await;
    for uri in ["skill://popular", "skill://popular/a.md", "skill://popular"] {
        agent.load_via_mcp(uri).await.unwrap();
        agent.call_tool("searchSkills", json!({ "q": "zeppelin" })).await.unwrap();
        app.operator.flush_usage_counts().await.unwrap();
    }
    ana.search_names("typed by a person").await;

    let usage: api::Usage = ana.get("W/usage").await.parse();
    assert_eq!((usage.loads[0].daily.iter().sum::<i64>(), usage.unused[0].as_str()), (2, "lonely"));
    assert_eq!(json!(usage.empty_searches), json!([{ "query": "zeppelin", "count": 3 }]));
    assert_eq!(
        usage.agents.iter().map(|agent| agent.last_call.is_some()).collect::<Vec<_>>(),
        [true, false]
    );
}

#[tokio::test]
async fn malformed_event_cursor_is_rejected() {
    let (_app, ana) = start_app().await;
    ana.get("W/events?before=0064").await.assert_error(422, "malformed_request");
}
