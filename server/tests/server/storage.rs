//! Object storage: deduplication, integrity checks and garbage collection.

use jiff::Timestamp;
use serde_json::json;
use skillshelf_format::Digest;
use skillshelf_testkit::{Race, wait_until};

use crate::{
    assert_contains,
    support::{make_skill_md, start_app},
};

#[tokio::test]
async fn objects_are_deduplicated_within_a_skill_and_never_across_skills() {
    let (app, ana) = start_app().await;
    ana.save_skill("one", "", &[("a.md", "Same"), ("b.md", "Same")]).await;
    ana.save_skill("one", "", &[("c.md", "Same")]).await;
    assert_eq!(app.count_objects().await, 2);
    ana.save_skill("two", "", &[("a.md", "Same")]).await;
    assert_eq!(app.count_objects().await, 4);
}

#[tokio::test]
async fn corrupt_file_is_never_served_and_is_repaired_by_saving_it_again() {
    for (corrupt_content, is_repaired_by_agent) in
        [(Some("Tampered"), false), (Some(""), true), (None, false)]
    {
        let (app, ana) = start_app().await;
        let hash = ana.save_skill("demo", "Intact", &[]).await;
        app.stores.corrupt_object(&app.stores.list_object_keys().await[0], corrupt_content).await;

        let ana = ana.on_server(&app.start_replica().await);
        for path in ["files/SKILL.md", "export", "rendered/SKILL.md"] {
            ana.get(&format!("W/skills/demo/{path}")).await.assert_error(500, "damaged");
        }
        assert_contains!(ana.load_via_mcp("skill://demo").await.unwrap_err(), "is damaged");
        let resource_response =
            ana.call_rpc("resources/read", json!({ "uri": "skill://demo/SKILL.md" })).await;
        assert_contains!(resource_response.json()["error"], "is damaged");
        assert_eq!(ana.search_names("demo").await, ["demo"]);

        if is_repaired_by_agent {
            let text = make_skill_md("demo", "Intact");
            ana.save_via_mcp(
                "skill://demo",
                &text,
                Some(&Digest::sha256(text.as_bytes()).to_short_hex()),
            )
            .await
            .unwrap();
        } else {
            assert_eq!(ana.save_skill("demo", "Intact", &[]).await, hash);
        }
        assert!(ana.read_file("demo", "SKILL.md").await.contains("Intact"));
        assert_eq!(ana.search_names("intact").await, ["demo"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn save_is_atomic_when_it_races_garbage_collection() {
    let (app, ana) = start_app().await;
    let writer = ana.in_process(&app);
    let reader = ana.on_server(&app.start_replica().await);
    let mut skill_numbers = 0..;
    let mut run_round = async |race: &mut Race| {
        let name = format!("s{}", skill_numbers.next().unwrap());
        let files = [("SKILL.md", &*make_skill_md(&name, "")), ("a.md", "A")];
        let collect = async { app.operator.collect_garbage(Timestamp::now()).await.unwrap() };
        let (save, removed_count) = race.run(writer.put_skill(&name, &files, None), collect).await;
        if removed_count == 0 {
            save.assert_status(201);
            assert_eq!(reader.read_file(&name, "a.md").await, "A");
        } else {
            save.assert_error(409, "content_gone");
            reader.get(&format!("W/skills/{name}")).await.assert_status(404);
        }
        removed_count
    };
    // The first round always commits. Collection removes objects only if it runs between the save's
    // two transactions, and on a busy machine a save may pass that point without suspending.
    wait_until("collection removes the objects of a suspended save", async || {
        let mut race = Race::default();
        let mut removed_count = 0;
        while race.next_round().is_some() {
            removed_count += run_round(&mut race).await;
        }
        removed_count > 0
    })
    .await;
    let skill_count = reader.get("W/skills").await.json()["total"].as_u64().unwrap();
    assert!(skill_count > 0);
    assert_eq!(app.count_objects().await as u64, 2 * skill_count);
}

/// PostgreSQL cannot store a NUL character in text, although SQLite can.
#[tokio::test]
async fn nul_character_in_any_text_causes_no_database_error() {
    let (app, ana) = start_app().await;
    let text = "---\ndescription: \"a\\0b\"\n---\n";
    ana.put_skill("demo", &[("SKILL.md", text)], None).await.assert_status(201);
    ana.create_agent("write")
        .await
        .put_skill("new", &[("SKILL.md", text)], None)
        .await
        .assert_status(202);
    let reject_path = format!("W/proposals/{}/reject", ana.list_proposals().await[0].id);
    ana.post(&reject_path, json!({ "reason": "a\0b" })).await.assert_status(204);
    ana.post("/session", json!({ "account": "a\0", "handle": "a\0", "password": "a\0" }))
        .await
        .assert_status(401);
    ana.post("/tokens", json!({ "name": "a\0b", "access": "read" })).await.assert_status(422);
    ana.upload_archive(b"junk".to_vec(), "name=a%00b&skills=a%00b").await;
    let link = ana.post("W/imports", json!({ "url": "acme/kit/tree/a%00b" })).await;
    assert!(link.status < 500, "{}", link.text());
    ana.call_rpc("tools/call", json!({ "name": "searchSkills", "arguments": { "q": "zz\0zz" } }))
        .await;
    app.operator.flush_usage_counts().await.unwrap();
}
