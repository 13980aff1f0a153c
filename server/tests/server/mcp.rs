//! The MCP tools and the Skills extension.

use futures::future::join_all;
use serde_json::json;

use crate::{
    assert_contains,
    support::{make_skill_md, start_app},
};

#[tokio::test]
async fn tool_definitions_match_the_snapshot() {
    let (_app, ana) = start_app().await;
    insta::assert_json_snapshot!(
        ana.call_rpc("tools/list", json!({})).await.json()["result"]["tools"]
    );
}

#[tokio::test]
async fn search_returns_a_count_and_uris_without_content() {
    let (_app, ana) = start_app().await;
    ana.save_skill("deploy", "Push the walrus.", &[]).await;
    ana.save_skill("walrus-care", "", &[]).await;
    let search = async |arguments| ana.call_tool("searchSkills", arguments).await.unwrap();
    assert_eq!(
        search(json!({ "q": "walrus", "limit": 1 })).await,
        "2 skills found, best first. These are 1 to 1. For more, pass offset 1.\n\n\
         walrus-care: About walrus-care.\nskill://walrus-care/SKILL.md"
    );
    assert!(!search(json!({})).await.contains("Push"));
    assert_contains!(search(json!({ "q": "zeppelin" })).await, "0 skills found");
    assert_contains!(
        ana.call_tool("searchSkills", json!({ "limit": -1 })).await.unwrap_err(),
        "schema"
    );
}

#[tokio::test]
async fn pages_of_a_long_file_concatenate_to_the_original() {
    let (_app, ana) = start_app().await;
    let body = "A line with 語 in it.\r\n".repeat(4500);
    ana.save_skill("long", &body, &[("notes.md", "")]).await;
    for (endpoint, size) in [("ana", 40_000), ("ana?pageBytes=9000", 9000)] {
        let mut text = String::new();
        let mut offset = Some(0);
        while let Some(start) = offset {
            let page = ana
                .in_workspace(endpoint)
                .call_tool("loadSkill", json!({ "uri": "skill://long", "offset": start }))
                .await
                .unwrap();
            let (header, content) = page.split_once("\n\n").unwrap();
            offset =
                header.split_once("next offset: ").map(|(_, next)| next.parse::<usize>().unwrap());
            assert!(content.len() <= size && (offset.is_none() || content.ends_with('\n')));
            text += content;
        }
        let footer = text.strip_prefix(&make_skill_md("long", &body)).unwrap();
        assert!(
            footer.ends_with("\nskill://long/notes.md") && !footer.contains("curl"),
            "{footer}"
        );
    }
    assert_contains!(
        ana.call_tool("loadSkill", json!({ "uri": "skill://long", "offset": 999_999 }))
            .await
            .unwrap_err(),
        "from 0"
    );
}

#[tokio::test]
async fn save_rejects_a_single_page_or_the_generated_footer() {
    let (_app, ana) = start_app().await;
    ana.save_skill(
        "long",
        &(0..9000).map(|line| format!("Line {line}\n")).collect::<String>(),
        &[],
    )
    .await;
    ana.save_skill("short", "Line 1", &[("a.md", "")]).await;
    for (uri, message) in
        [("skill://long", "Load every page"), ("skill://short", "Leave those out")]
    {
        let edited = ana
            .load_via_mcp(uri)
            .await
            .unwrap()
            .split_once("\n\n")
            .unwrap()
            .1
            .replace("Line 1\n", "First\n");
        assert_contains!(
            ana.save_via_mcp(uri, &edited, Some(&ana.get_file_version(uri).await))
                .await
                .unwrap_err(),
            message
        );
    }
}

#[tokio::test]
async fn file_list_longer_than_a_page_is_collapsed_to_directories() {
    let (_app, ana) = start_app().await;
    let paths: Vec<_> = (0..60).map(|number| format!("docs/{number}.md")).collect();
    ana.save_skill("demo", "", &paths.iter().map(|path| (path.as_str(), "")).collect::<Vec<_>>())
        .await;
    assert!(
        ana.in_workspace("ana?pageBytes=1000")
            .load_via_mcp("skill://demo")
            .await
            .unwrap()
            .ends_with(":\nskill://demo/docs")
    );
}

#[tokio::test]
async fn loading_a_binary_file_returns_a_valid_download_url() {
    let (app, ana) = start_app().await;
    ana.save_skill("demo", "", &[("logo.png", "\u{89}PNG\0")]).await;
    let agent = ana.create_agent("read").await;
    let download_url = format!("'{}/api/v1/workspaces/ana/skills/demo/export'", app.url);
    assert_contains!(
        agent.load_via_mcp("skill://demo/logo.png").await.unwrap(),
        "binary file of 6 bytes",
        download_url
    );
    assert_contains!(
        agent.load_via_mcp("skill://demo").await.unwrap(),
        "scripts or binary files",
        download_url
    );

    let zip =
        zip::ZipArchive::new(std::io::Cursor::new(agent.get("W/skills/demo/export").await.bytes))
            .unwrap();
    assert!(zip.index_for_name("demo/logo.png").is_some());
}

#[tokio::test]
async fn load_resolves_sibling_paths_and_suggests_similar_names() {
    let (_app, ana) = start_app().await;
    ana.save_skill("code-review", "", &[("docs/rules.md", "Be kind.")]).await;
    for uri in [
        "skill://deploy/../code-review/docs/rules.md",
        "../code-review/docs/rules.md",
        "skill://ana:code-review/docs/rules.md",
    ] {
        assert!(ana.load_via_mcp(uri).await.unwrap().ends_with("\n\nBe kind."));
    }
    for typo in ["skill://code-reveiw", "skill://Code_Review", "skill://review"] {
        assert_contains!(ana.load_via_mcp(typo).await.unwrap_err(), "\nskill://code-review\n");
    }
    assert_contains!(
        ana.load_via_mcp("skill://code-review/rule.md").await.unwrap_err(),
        "skill://code-review/docs/rules.md"
    );
    assert_contains!(
        ana.load_via_mcp("skill://code-review/docs/").await.unwrap(),
        "skill://code-review/docs/rules.md"
    );
}

#[tokio::test]
async fn replacing_a_file_needs_its_current_version() {
    let (_app, ana) = start_app().await;
    let ana = ana.enable_direct_writes().await;
    assert_contains!(
        ana.save_via_mcp("skill://demo/a.md", "A", None).await.unwrap_err(),
        "SKILL.md first"
    );
    assert_contains!(
        ana.save_via_mcp("skill://demo", "---\ndescription: d\n---\n", None).await.unwrap(),
        "added \"name: demo\""
    );
    assert_eq!(ana.get("W/skills/demo").await.get_field("origin"), "generated");

    ana.save_via_mcp("skill://demo/a.md", "One", None).await.unwrap();
    let version = ana.get_file_version("skill://demo/a.md").await;
    for invalid_version in [None, Some(""), Some(&version[..1]), Some("000000000000")] {
        assert_contains!(
            ana.save_via_mcp("skill://demo/a.md", "Two", invalid_version).await.unwrap_err(),
            "Load "
        );
    }
    ana.save_via_mcp("skill://demo/a.md", "Two", Some(&version)).await.unwrap();
    assert_contains!(
        ana.save_via_mcp("skill://demo/a.md", "Three", Some(&version)).await.unwrap_err(),
        "has changed"
    );
    assert_contains!(
        ana.save_via_mcp("skill://demo/../other/SKILL.md", "", None).await.unwrap_err(),
        "stay inside"
    );
    assert_eq!(ana.read_file("demo", "a.md").await, "Two");
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_saves_of_different_files_all_succeed() {
    let (_app, ana) = start_app().await;
    let ana = ana.enable_direct_writes().await;
    ana.save_skill("demo", "", &[]).await;
    let saves = (0..10).map(async |number| {
        ana.save_via_mcp(&format!("skill://demo/{number}.md"), &number.to_string(), None).await
    });
    assert!(join_all(saves).await.iter().all(Result::is_ok));
    assert_eq!(ana.list_paths("demo").await.len(), 11);
}

#[tokio::test]
async fn delete_removes_one_file_or_the_whole_skill() {
    let (_app, ana) = start_app().await;
    let ana = ana.enable_direct_writes().await;
    ana.save_skill("demo", "", &[("a.md", "")]).await;
    let delete = async |uri: &str| ana.call_tool("deleteSkill", json!({ "uri": uri })).await;
    assert_contains!(delete("skill://demo/SKILL.md").await.unwrap_err(), "name skill://demo.");
    delete("skill://demo/a.md").await.unwrap();
    assert_eq!(ana.list_paths("demo").await, ["SKILL.md"]);
    delete("skill://demo").await.unwrap();
    ana.get("W/skills/demo").await.assert_status(404);
}

#[tokio::test]
async fn skills_extension_paginates_disables_caching_and_omits_unportable_skills() {
    let (_app, ana) = start_app().await;
    join_all((100..201).map(async |number| ana.save_skill(&format!("s{number}"), "", &[]).await))
        .await;
    let long_skill_md = format!("---\ndescription: {}\n---\n", "x".repeat(1025));
    ana.put_skill("wordy", &[("SKILL.md", &long_skill_md)], None).await.assert_status(201);

    let first = ana.call_rpc("skills/list", json!({})).await.json()["result"].take();
    assert_eq!((&first["ttlMs"], &first["cacheScope"]), (&json!(0), &json!("private")));
    let second = ana.call_rpc("skills/list", json!({ "cursor": first["nextCursor"] })).await.json()
        ["result"]
        .take();
    assert_eq!([&first, &second].map(|page| page["skills"].as_array().unwrap().len()), [100, 1]);
    assert_eq!(
        ana.call_rpc("skills/get", json!({ "uri": "skill://wordy/SKILL.md" })).await.json()["error"]
            ["code"],
        -32602
    );
    ana.load_via_mcp("skill://wordy").await.unwrap();
}

#[tokio::test]
async fn delete_rejects_unknown_arguments_and_stale_versions() {
    let (_app, ana) = start_app().await;
    let ana = ana.enable_direct_writes().await;
    ana.save_skill("demo", "", &[("a.md", "A")]).await;
    for (arguments, expected) in [
        (json!({ "uri": "skill://demo", "path": "a.md" }), "unknown field `path`"),
        (json!({ "uri": "skill://demo", "version": "deadbeef" }), "SKILL.md has changed"),
        (json!({ "uri": "skill://demo/a.md", "version": "deadbeef" }), "a.md has changed"),
    ] {
        assert_contains!(ana.call_tool("deleteSkill", arguments).await.unwrap_err(), expected);
    }
    let current = json!({ "uri": "skill://demo/a.md", "version": ana.get_file_version("skill://demo/a.md").await });
    ana.call_tool("deleteSkill", current).await.unwrap();
    assert_eq!(ana.list_paths("demo").await, ["SKILL.md"]);
}
