//! Workspace feeds.

use std::io::Cursor;

use serde_json::json;
use skillshelf_format::Digest;

use crate::support::{App, TestResponse, start_app};

async fn get_feed_file(app: &App, feed_url: &str, file: &str) -> TestResponse {
    let path = &feed_url[feed_url.find("/feeds/").unwrap()..];
    app.anonymous_client().get(&format!("~{path}/.well-known/agent-skills/{file}")).await
}

#[tokio::test]
async fn feed_lists_only_owned_live_enabled_skills_with_matching_archive_digests() {
    let (app, ana) = start_app().await;
    let ops = ana.create_workspace("ops").await;
    for (workspace, name) in [(&ops, "own"), (&ops, "off"), (&ana, "borrowed")] {
        workspace.save_skill(name, "", &[("docs/a.md", "A")]).await;
    }
    ana.share_skill("borrowed", &ops).await.assert_status(204);
    ops.put("W/skills/off/switch", json!({ "enabled": false })).await.assert_status(204);
    let long_skill_md = format!("---\ndescription: {}\n---\n", "x".repeat(1025));
    ops.put_skill("long", &[("SKILL.md", &long_skill_md)], None).await.assert_status(201);
    ops.create_agent("write")
        .await
        .put_skill("proposed", &[("SKILL.md", "---\ndescription: d\n---\n")], None)
        .await
        .assert_status(202);
    let feed_url = ops.put("W/feed", json!({})).await.get_field("url");

    let index = get_feed_file(&app, &feed_url, "index.json").await.json();
    let zip = get_feed_file(&app.start_replica().await, &feed_url, "own.zip").await.bytes;
    let entry = json!({
        "name": "own", "description": "About own.", "type": "archive", "url": "own.zip",
        "digest": format!("sha256:{}", Digest::sha256(&zip)),
    });
    assert_eq!(index["skills"], json!([entry]));
    assert_eq!(zip::ZipArchive::new(Cursor::new(zip)).unwrap().index_for_name("SKILL.md"), Some(0));
    for name in ["off", "borrowed", "long", "proposed"] {
        get_feed_file(&app, &feed_url, &format!("{name}.zip")).await.assert_status(404);
    }
    ops.save_skill("own", "New", &[]).await;
    assert_ne!(
        get_feed_file(&app, &feed_url, "index.json").await.json()["skills"][0]["digest"],
        entry["digest"]
    );
}

#[tokio::test]
async fn feed_requires_owner_permission_and_disabling_it_revokes_its_url() {
    let (app, ana) = start_app().await;
    let bo = app.create_member("bo").await;
    let set_feeds_allowed = async |allowed| {
        ana.patch("/account", json!({ "allowsFeeds": allowed })).await.assert_status(204)
    };
    bo.put("W/feed", json!({})).await.assert_error(403, "feeds_not_allowed");
    set_feeds_allowed(true).await;
    let first_url = bo.put("W/feed", json!({})).await.get_field("url");
    assert_eq!(bo.put("W/feed", json!({})).await.get_field("url"), first_url);

    bo.delete("W/feed").await.assert_status(204);
    let second_url = bo.put("W/feed", json!({})).await.get_field("url");
    get_feed_file(&app, &first_url, "index.json").await.assert_status(404);
    get_feed_file(&app, &second_url, "index.json").await.assert_status(200);
    set_feeds_allowed(false).await;
    set_feeds_allowed(true).await;
    get_feed_file(&app, &second_url, "index.json").await.assert_status(404);
}
