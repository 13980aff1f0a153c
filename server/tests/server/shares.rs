//! Sharing skills between workspaces.

use std::collections::BTreeSet;

use serde_json::json;
use skillshelf_api_types as api;
use skillshelf_testkit::Race;

use crate::{
    assert_contains,
    support::{App, Client, ImportExt, make_skill_md, start_app},
};

/// Returns a server with clients for `ops` and `web`. `ops` shares `deploy` with `web` from revision 2.
async fn start_with_share() -> (App, Client, Client) {
    let (app, ana) = start_app().await;
    let ops = ana.create_workspace("ops").await;
    let web = ana.create_workspace("web").await;
    ops.save_skill("deploy", "Private", &[]).await;
    ops.save_skill("deploy", "Walrus", &[]).await;
    ops.share_skill("deploy", &web).await.assert_status(204);
    (app, ops, web)
}

/// Restores the last deleted skill of `owner`, and returns the workspaces whose shares were not restored.
async fn restore_skill(owner: &Client) -> Vec<String> {
    let api::DeletedSkills { skills } = owner.get("W/deleted").await.parse();
    let restored = owner.post(&format!("W/deleted/{}/restore", skills[0].id), json!({})).await;
    let api::BulkShareResult { failures } = restored.parse();
    failures.iter().map(|workspace| workspace.name.to_string()).collect()
}

async fn delete_skill(owner: &Client) {
    let hash = owner.get("W/skills/deploy").await.get_field("hash");
    owner.delete(&format!("W/skills/deploy?baseHash={hash}")).await.assert_status(204);
}

#[tokio::test]
async fn share_updates_and_removal_are_immediately_visible_on_every_replica() {
    let (app, ops, web) = start_with_share().await;
    let agent = web.create_agent("read").await.on_server(&app.start_replica().await);
    assert_eq!(agent.search_names("walrus").await, ["deploy"]);
    ops.save_skill("deploy", "Narwhal", &[]).await;
    assert_contains!(agent.load_via_mcp("skill://deploy").await.unwrap(), "Narwhal");
    assert_eq!(agent.search_names("narwhal").await, ["deploy"]);

    ops.delete("W/skills/deploy/shares/web").await.assert_status(204);
    assert_contains!(
        agent.load_via_mcp("skill://deploy").await.unwrap_err(),
        "no skill named deploy in web"
    );
    assert!(agent.search_names("narwhal").await.is_empty());
}

#[tokio::test]
async fn share_target_cannot_modify_reshare_or_read_earlier_revisions() {
    let (app, ops, web) = start_with_share().await;
    let skill = web.get("W/skills/deploy").await.json();
    assert_eq!((&skill["owner"], &skill["readOnly"]), (&json!("ops"), &json!(true)));
    let text = make_skill_md("deploy", "Mine");
    assert_contains!(
        web.put_skill("deploy", &[("SKILL.md", &text)], skill["hash"].as_str())
            .await
            .assert_error(403, "read_only"),
        "belongs to ops"
    );
    assert_contains!(
        web.save_via_mcp("skill://deploy/a.md", "", None).await.unwrap_err(),
        "belongs to ops"
    );
    web.share_skill("deploy", &web.in_workspace("ana")).await.assert_error(403, "read_only");
    app.github.create_repository("acme/kit").write_skill("deploy", "").commit();
    assert_eq!(
        web.import_with_options(json!({ "url": "acme/kit", "overwrite": true }))
            .await
            .format_skipped(),
        ["name_taken: deploy"]
    );

    assert_eq!(
        (ops.list_revision_numbers("deploy").await, web.list_revision_numbers("deploy").await),
        (vec![2, 1], vec![2])
    );
    let first_hash =
        ops.get("W/skills/deploy/revisions").await.json()["revisions"][1]["hash"].take();
    web.get(&format!("W/skills/deploy/diff?from={}", first_hash.as_str().unwrap()))
        .await
        .assert_status(404);
}

#[tokio::test]
async fn name_conflict_error_names_the_owner() {
    let (app, ops, web) = start_with_share().await;
    let ana = ops.in_workspace("ana");
    ana.save_skill("deploy", "", &[]).await;
    assert_contains!(
        ana.share_skill("deploy", &web).await.assert_error(409, "name_taken"),
        "web already has",
        "from ops"
    );
    assert_contains!(
        ops.share_skill("deploy", &ana).await.assert_error(409, "name_taken"),
        "of its own"
    );
    assert_contains!(
        web.put_skill("deploy", &[("SKILL.md", &make_skill_md("deploy", ""))], None)
            .await
            .assert_error(409, "name_taken"),
        "ops"
    );

    let foreign_workspace = app.create_owner("Other", "cy").await.create_workspace("far").await;
    ops.share_skill("deploy", &foreign_workspace).await.assert_error(404, "not_found");
    let access_list = ops.get("W/skills/deploy/audience").await.json();
    assert_eq!(access_list["workspaces"][0]["unavailable"], "It has another skill named deploy.");
}

#[tokio::test(flavor = "multi_thread")]
async fn share_racing_a_create_never_yields_two_skills_of_one_name() {
    let (app, ops, web) = start_with_share().await;
    let replica = app.start_replica().await;
    let ops = ops.in_process(&app);
    let web = web.in_process(&replica);
    let mut skill_count = 1;
    for suspends_share in [true, false] {
        let mut race = Race::default();
        let mut owners = BTreeSet::new();
        while race.next_round().is_some() {
            let name = format!("race-{skill_count}");
            skill_count += 1;
            ops.save_skill(&name, "", &[]).await;
            let files = [("SKILL.md", &*make_skill_md(&name, "Own"))];
            let share = ops.share_skill(&name, &web);
            let create = web.put_skill(&name, &files, None);
            let (shared, created) = if suspends_share {
                race.run(share, create).await
            } else {
                let (created, shared) = race.run(create, share).await;
                (shared, created)
            };
            let owner = web.get(&format!("W/skills/{name}")).await.get_field("owner");
            assert_eq!(
                (shared.status, created.status),
                if owner == "ops" { (204, 409) } else { (409, 201) }
            );
            owners.insert(owner);
        }
        assert_eq!(Vec::from_iter(owners), ["ops", "web"]);
    }
    assert_eq!(web.get("W/skills").await.json()["total"], skill_count);
}

#[tokio::test]
async fn share_target_can_disable_or_remove_a_share_and_the_owner_can_disable_it_globally() {
    let (_app, ops, web) = start_with_share().await;
    let agents = [ops.create_agent("read").await, web.create_agent("read").await];
    let get_visibility = async || {
        let mut visibility = Vec::new();
        for agent in &agents {
            let is_listed =
                agent.call_rpc("skills/list", json!({})).await.text().contains("deploy");
            let is_visible_by_method = [
                agent.load_via_mcp("skill://deploy").await.is_ok(),
                agent.search_names("walrus").await.len() == 1,
                agent.search_names("").await.len() == 1,
            ];
            assert_eq!(is_visible_by_method, [is_listed; 3]);
            visibility.push(is_listed);
        }
        visibility
    };
    let set_enabled = async |workspace: &Client, enabled: bool, everywhere: bool| {
        workspace
            .put("W/skills/deploy/switch", json!({ "enabled": enabled, "everywhere": everywhere }))
            .await
    };

    set_enabled(&web, false, false).await.assert_status(204);
    assert_eq!(get_visibility().await, [true, false]);
    assert_eq!(web.get("W/skills?q=walrus").await.json()["skills"][0]["enabled"], false);
    set_enabled(&web, true, false).await;
    set_enabled(&web, false, true).await.assert_status(403);
    set_enabled(&ops, false, true).await.assert_status(204);
    assert_eq!(get_visibility().await, [false, false]);
    set_enabled(&ops, true, true).await;
    web.delete("W/skills/deploy/shares/web").await.assert_status(204);
    assert_eq!(get_visibility().await, [true, false]);
}

#[tokio::test]
async fn rename_preserves_history_and_shares_and_fails_on_a_name_conflict_in_a_share_target() {
    let (_app, ops, web) = start_with_share().await;
    web.save_skill("taken", "", &[]).await;
    assert_eq!(web.search_names("walrus").await, ["deploy"]);
    let base_hash = ops.get("W/skills/deploy").await.get_field("hash");
    let rename = async |name: &str| {
        ops.post("W/skills/deploy/rename", json!({ "name": name, "baseHash": base_hash })).await
    };

    assert_contains!(rename("taken").await.assert_error(409, "name_taken"), "web");
    rename("ship").await.assert_status(204);
    assert_eq!(web.search_names("walrus").await, ["ship"]);
    web.get("W/skills/deploy").await.assert_status(404);
    assert_contains!(web.read_file("ship", "SKILL.md").await, "name: ship\n");
    assert_eq!(ops.list_revision_numbers("ship").await, [3, 2, 1]);
}

#[tokio::test]
async fn transferred_skill_is_shared_with_its_previous_owner() {
    let (_app, ops, web) = start_with_share().await;
    ops.post("W/skills/deploy/transfer", json!({ "workspace": "web" })).await.assert_status(204);
    web.save_skill("deploy", "New owner", &[]).await;
    assert_eq!(web.list_revision_numbers("deploy").await, [3, 2, 1]);
    assert_eq!(ops.get("W/skills/deploy").await.json()["readOnly"], true);
    assert_contains!(ops.read_file("deploy", "SKILL.md").await, "New owner");
}

#[tokio::test]
async fn bulk_share_reports_partial_failures_and_updates_the_grid() {
    let (_app, ops, web) = start_with_share().await;
    for (workspace, name) in [(&ops, "a"), (&ops, "b"), (&web, "b")] {
        workspace.save_skill(name, "", &[]).await;
    }
    let response = ops
        .post(
            "W/sharing",
            json!({ "skills": ["a", "b", "deploy"], "workspace": "web", "shared": true }),
        )
        .await;
    assert_eq!(
        response
            .parse::<api::BulkShareResult>()
            .failures
            .iter()
            .map(|skill| skill.name.as_str())
            .collect::<Vec<_>>(),
        ["b"]
    );
    let create_row = |name, shared: &[usize], name_conflicts: &[usize]| json!({ "name": name, "shared": shared, "taken": name_conflicts });
    assert_eq!(
        ops.get("W/sharing").await.json()["skills"],
        json!([
            create_row("a", &[1], &[]),
            create_row("b", &[], &[1]),
            create_row("deploy", &[1], &[])
        ])
    );
    assert_eq!(web.get("W/sharing").await.json()["borrowed"][0]["owner"], "ops");
}

#[tokio::test]
async fn workspace_rename_and_deletion_propagate_to_share_targets_and_skills_remain_restorable() {
    let (app, ops, web) = start_with_share().await;
    let bo = app.create_member("bo").await;
    ops.grant_access("deploy", "bo", "write").await;
    assert_eq!(web.get("W/skills/deploy").await.get_field("owner"), "ops");
    ops.patch("W", json!({ "slug": "web" })).await.assert_error(409, "name_taken");
    ops.patch("W", json!({ "slug": "platform" })).await.assert_status(200);
    assert_eq!(web.get("W/skills/deploy").await.get_field("owner"), "platform");

    ops.in_workspace("platform").delete("W").await.assert_status(204);
    web.get("W/skills/deploy").await.assert_status(404);
    let ana = ops.in_workspace("ana");
    assert_eq!(restore_skill(&ana).await, [""; 0]);
    assert_contains!(ana.read_file("deploy", "SKILL.md").await, "Walrus");
    assert_eq!(web.get("W/skills/deploy").await.get_field("owner"), "ana");
    bo.in_workspace("ana").get("W/skills/deploy").await.assert_status(404);
    ana.delete("W").await.assert_error(403, "forbidden");
}

#[tokio::test]
async fn restoring_a_deleted_skill_restores_its_shares_and_grants() {
    let (app, ops, web) = start_with_share().await;
    let bo = app.create_member("bo").await.in_workspace("ops");
    let disabled_target = ops.create_workspace("quiet").await;
    ops.grant_access("deploy", "bo", "read").await;
    ops.share_skill("deploy", &disabled_target).await.assert_status(204);
    disabled_target
        .put("W/skills/deploy/switch", json!({ "enabled": false }))
        .await
        .assert_status(204);
    ops.save_skill("deploy", "Narwhal", &[]).await;
    let agent = web.create_agent("read").await.on_server(&app.start_replica().await);

    for _ in 0..2 {
        delete_skill(&ops).await;
        assert!(agent.search_names("narwhal").await.is_empty());
        bo.get("W/skills/deploy").await.assert_status(404);

        assert_eq!(restore_skill(&ops).await, [""; 0]);
        assert_eq!(agent.search_names("narwhal").await, ["deploy"]);
        assert_eq!(
            [web.list_revision_numbers("deploy").await, bo.list_revision_numbers("deploy").await],
            [[3, 2]; 2]
        );
        assert_eq!(disabled_target.get("W/skills/deploy").await.json()["enabled"], false);
    }
    assert_contains!(ops.get("W/events").await.json().to_string(), "let bo read deploy again");
}

#[tokio::test]
async fn restore_skips_shares_with_a_name_conflict_or_without_permission() {
    let (app, ops, web) = start_with_share().await;
    let bo = app.create_member("bo").await;
    let data = ops.create_workspace("data").await;
    ops.share_skill("deploy", &data).await.assert_status(204);
    delete_skill(&ops).await;
    data.add_member(&bo, "editor").await.save_skill("deploy", "Theirs", &[]).await;

    let mut failed_workspaces = restore_skill(&ops.add_member(&bo, "editor").await).await;
    failed_workspaces.sort();
    assert_eq!(failed_workspaces, ["data", "web"]);
    assert_contains!(ops.get("W/events").await.json().to_string(), "not share deploy with web");
    web.get("W/skills/deploy").await.assert_status(404);
    assert_contains!(data.read_file("deploy", "SKILL.md").await, "Theirs");
}
