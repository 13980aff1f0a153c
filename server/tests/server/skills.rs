//! Saving, reading, listing and searching skills over REST.

use futures::future::join_all;
use serde_json::json;
use skillshelf_api_types as api;

use crate::{
    assert_contains,
    support::{Options, make_skill_md, start_app, start_app_with},
};

#[tokio::test]
async fn skill_round_trips_byte_for_byte_with_the_expected_hash() {
    let (_app, ana) = start_app().await;
    let files = json!([
        { "path": "SKILL.md", "text": "---\r\nname: pin\r\ndescription: Café 語\r\n---\r\n" },
        { "path": "a.sh", "text": "#!/bin/sh\n", "executable": true },
        { "path": "a/b.bin", "base64": "AP8NCg==" },
        { "path": "e\u{301}.md", "text": "" },
    ]);
    let saved = ana.put("W/skills/pin", json!({ "files": files })).await.assert_status(201);
    assert_eq!(
        saved.get_field("hash"),
        "ee3c885d74320ce84807a5190f48734195bf94f3ffe74a728c4ea1036a925e03"
    );
    assert_eq!(saved.json(), ana.get("W/skills/pin").await.json());
    assert_eq!(ana.list_paths("pin").await, ["SKILL.md", "a.sh*", "a/b.bin", "é.md"]);
    assert_eq!(*ana.get("W/skills/pin/files/a/b.bin").await.bytes, [0x00, 0xff, 0x0d, 0x0a]);
    assert_eq!(ana.read_file("pin", "%C3%A9.md").await, "");
}

#[tokio::test]
async fn raw_file_is_a_sandboxed_attachment_with_an_etag() {
    let (_app, ana) = start_app().await;
    ana.save_skill("demo", "", &[("page.html", "<script>1</script>")]).await;
    let file = ana.get("W/skills/demo/files/page.html").await;
    assert_eq!(file.get_header("content-disposition"), "attachment; filename*=UTF-8''page.html");
    assert_eq!(file.get_header("content-type"), "text/plain; charset=utf-8");
    assert_eq!(file.get_header("x-content-type-options"), "nosniff");
    assert_contains!(file.get_header("content-security-policy"), "sandbox");

    let conditional_client = ana.with_header("if-none-match", file.get_header("etag"));
    conditional_client.get("W/skills/demo/files/page.html").await.assert_status(304);
    ana.save_skill("demo", "", &[("page.html", "new")]).await;
    assert_eq!(conditional_client.read_file("demo", "page.html").await, "new");
}

#[tokio::test]
async fn write_requires_the_current_base_hash() {
    let (_app, ana) = start_app().await;
    let first_hash = ana.save_skill("demo", "One", &[]).await;
    let text = make_skill_md("demo", "Two");
    let second_files = [("SKILL.md", text.as_str())];
    ana.put_skill("demo", &second_files, None).await.assert_error(409, "name_taken");
    let second_hash = ana
        .put_skill("demo", &second_files, Some(&first_hash))
        .await
        .assert_status(200)
        .get_field("hash");
    ana.put_skill("demo", &second_files, Some(&first_hash)).await.assert_error(409, "stale_base");
    ana.put_skill("demo", &second_files, Some(&second_hash)).await.assert_status(200);

    let history: api::Revisions = ana.get("W/skills/demo/revisions").await.parse();
    let hashes: Vec<_> =
        history.revisions.iter().map(|revision| revision.hash.to_string()).collect();
    assert_eq!(hashes, [second_hash.as_str(), &first_hash]);

    ana.delete("W/skills/demo").await.assert_status(409);
    ana.delete(&format!("W/skills/demo?baseHash={first_hash}")).await.assert_status(409);
    ana.delete(&format!("W/skills/demo?baseHash={second_hash}")).await.assert_status(204);
    ana.put_skill("demo", &second_files, Some(&second_hash)).await.assert_error(409, "stale_base");
    ana.put_skill("demo", &second_files, None).await.assert_status(201);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_of_twenty_concurrent_saves_succeeds_and_the_others_store_no_objects() {
    let (app, ana) = start_app().await;
    let clients = [ana.on_server(&app.start_replica().await), ana];
    let mut base_hash = None;
    for round in 1..=2 {
        let texts: Vec<_> =
            (0..20).map(|writer| make_skill_md("demo", &format!("{round}-{writer}"))).collect();
        let saves = texts.iter().zip(clients.iter().cycle());
        let responses = join_all(saves.map(async |(text, client)| {
            client.put_skill("demo", &[("SKILL.md", text)], base_hash.as_deref()).await
        }))
        .await;

        let successes: Vec<_> =
            responses.iter().zip(&texts).filter(|(response, _)| response.status != 409).collect();
        assert_eq!(successes.len(), 1);
        assert_eq!(&clients[0].read_file("demo", "SKILL.md").await, successes[0].1);
        assert_eq!(app.count_objects().await, round);
        base_hash = Some(successes[0].0.get_field("hash"));
    }
}

#[tokio::test]
async fn repair_is_stored_and_reported_with_its_line() {
    let (_app, ana) = start_app().await;
    let saved =
        ana.put_skill("demo", &[("SKILL.md", "---\ndescription: Ship: now\n---\n")], None).await;
    assert_eq!(saved.get_field("description"), "Ship: now");
    assert_contains!(saved.json()["warnings"], "quoted_value", "line 2", "added_name");
    assert_eq!(
        ana.read_file("demo", "SKILL.md").await,
        "---\nname: demo\ndescription: \"Ship: now\"\n---\n"
    );
}

#[tokio::test]
async fn rejected_skill_stores_nothing() {
    let (app, ana) =
        start_app_with(Options { limits: skillshelf_format::Limits::STRICT, ..Options::default() })
            .await;
    let text = make_skill_md("demo", "");
    let save_with_file = async |path: &str, content: &str| {
        ana.put_skill("demo", &[("SKILL.md", &text), (path, content)], None).await
    };

    assert_contains!(
        save_with_file("big.txt", &"x".repeat(70_000)).await.assert_error(413, "file_too_large"),
        "70,000",
        "65,536"
    );
    save_with_file("../up.md", "").await.assert_error(422, "invalid_path");
    save_with_file("Skill.MD", "").await.assert_error(422, "case_collision");
    save_with_file("nul.bin", "\0").await.assert_error(422, "binary_file");
    ana.put_skill("other", &[("SKILL.md", &text)], None).await.assert_error(422, "name_mismatch");
    ana.put_skill("Demo", &[("SKILL.md", &text)], None).await.assert_error(422, "invalid_name");
    ana.put("W/skills/demo", json!({ "files": [{ "path": "SKILL.md" }] }))
        .await
        .assert_error(422, "malformed_request");
    assert_eq!((ana.search_names("").await.len(), app.count_objects().await), (0, 0));
}

#[tokio::test]
async fn file_can_be_referenced_by_hash_only_within_its_skill() {
    let (_app, ana) = start_app().await;
    let base_hash = ana.save_skill("demo", "", &[("old.md", "Secret")]).await;
    let [skill_md_hash, secret_hash] = [make_skill_md("demo", "").as_str(), "Secret"]
        .map(|text| skillshelf_format::Digest::sha256(text.as_bytes()));
    let files = json!([{ "path": "SKILL.md", "sha256": skill_md_hash }, { "path": "new.md", "sha256": secret_hash }]);
    ana.put("W/skills/demo", json!({ "files": files, "baseHash": base_hash }))
        .await
        .assert_status(200);
    assert_eq!(ana.read_file("demo", "new.md").await, "Secret");

    let files = json!([{ "path": "SKILL.md", "text": make_skill_md("thief", "") }, { "path": "a.md", "sha256": secret_hash }]);
    ana.put("W/skills/thief", json!({ "files": files })).await.assert_error(422, "unknown_content");
}

#[tokio::test]
async fn skill_list_paginates_by_name_and_rejects_an_excessive_limit() {
    let (_app, ana) = start_app().await;
    for name in ["c", "a", "b"] {
        ana.save_skill(name, "", &[]).await;
    }
    let page = ana.get("W/skills?q=&limit=1&offset=1").await.json();
    assert_eq!((&page["total"], &page["skills"][0]["name"]), (&json!(3), &json!("b")));
    assert_contains!(
        ana.get("W/skills?limit=101").await.assert_error(422, "limit_too_high"),
        "101",
        "100"
    );
}

#[tokio::test]
async fn search_reflects_each_write_immediately_on_every_replica_and_only_in_its_workspace() {
    let (app, ana) = start_app().await;
    let replica_client = ana.on_server(&app.start_replica().await);
    let ops = ana.create_workspace("ops").await;
    ops.save_skill("other", "walrus narwhal", &[]).await;

    ana.save_skill("demo", "walrus", &[]).await;
    assert_eq!(replica_client.search_names("walrus").await, ["demo"]);
    let hash = ana.save_skill("demo", "narwhal", &[]).await;
    assert_eq!(
        (
            replica_client.search_names("walrus").await.len(),
            replica_client.search_names("narwhal").await.len()
        ),
        (0, 1)
    );
    ana.delete(&format!("W/skills/demo?baseHash={hash}")).await.assert_status(204);
    assert_eq!(replica_client.get("W/skills?q=narwhal").await.json()["total"], 0);
    replica_client.get("W/skills/demo").await.assert_status(404);
}

#[tokio::test]
async fn every_example_can_be_added_without_warnings_or_broken_references() {
    let (_app, ana) = start_app().await;
    let api::Examples { examples } = ana.get("/examples").await.parse();
    assert_eq!(examples.len(), 4);
    for api::Example { name, .. } in examples {
        assert_eq!(
            ana.post(&format!("W/examples/{name}"), json!({})).await.assert_status(201).json()["warnings"],
            json!([])
        );
        let html = ana.get(&format!("W/skills/{name}/rendered/SKILL.md")).await.get_field("html");
        assert!(html.contains("class=\"ref\"") && !html.contains("ref-missing"), "{html}");
    }
    assert_eq!(
        ana.list_paths("release-notes").await,
        ["SKILL.md", "scripts/commits-since-tag.sh*"]
    );
}
