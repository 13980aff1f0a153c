//! Rendering of files, previews and diffs.

use serde_json::json;
use skillshelf_api_types as api;

use crate::{
    assert_contains,
    support::{Client, make_skill_md, start_app},
};

/// Saves `markdown` as the body of the skill `demo`, and returns its HTML.
async fn render_html(ana: &Client, markdown: &str) -> String {
    ana.save_skill(
        "demo",
        markdown,
        &[("docs/a b.md", "# A"), ("run.sh", "cat docs/"), ("logo.png", "")],
    )
    .await;
    ana.get("W/skills/demo/rendered/SKILL.md").await.get_field("html")
}

#[tokio::test]
async fn untrusted_markdown_produces_no_markup_or_external_requests() {
    let (_app, ana) = start_app().await;
    let untrusted_markdown = "<script>a</script>\n\nHi <img src=x onerror=a> <!-- hidden -->\n\n\
        [a](javascript:alert(1)) [b](data:text/html,x) [c](//evil.example) <vbscript:x>\n\n\
        ![pixel](https://evil.example/p.png) ![\" onload=\"a](logo.png) [d](run.sh#\"><b>)\n\n\
        # <i>\" onclick=\"a\n\n```\"><script>\n</code><script>\n```";
    insta::assert_snapshot!(render_html(&ana, untrusted_markdown).await);
}

#[tokio::test]
async fn references_render_as_links_with_breadcrumbs() {
    let (_app, ana) = start_app().await;
    ana.save_skill("other-skill", "", &[("x.md", "")]).await;
    let markdown = "See `docs/a b.md`, [it](<docs/a b.md#Some Part>), ../other-skill/x.md and docs/gone.md.\n\n\
        ## Same\n## Same\n```sh\necho \"run.sh\" # {baseDir}/run.sh\n```";
    insta::assert_snapshot!(render_html(&ana, markdown).await);

    let script = ana.get("W/skills/demo/rendered/run.sh?via=demo/SKILL.md").await.get_field("html");
    assert_contains!(script, "/w/ana/skills/demo/files/docs?via=demo/SKILL.md//demo/run.sh");
    assert_eq!(
        ana.get("W/skills/demo/rendered/docs").await.json()["files"][0]["path"],
        "docs/a b.md"
    );
}

#[tokio::test]
async fn preview_reports_the_same_validation_error_as_a_save() {
    let (_app, ana) = start_app().await;
    let draft = json!({
        "name": "demo",
        "skillMd": make_skill_md("demo", ""),
        "files": [{ "path": "SKILL.md", "size": 40 }, { "path": "big.md", "size": 9_000_000 }],
        "shown": { "path": "big.md", "text": "*Hi*" },
    });
    let preview = ana.post("W/preview", draft).await.json();
    assert_contains!(preview["error"], "big.md is 9,000,000 bytes");
    assert_contains!(preview["rendered"]["html"], "<em>Hi</em>");
}

#[tokio::test]
async fn diff_shows_changed_lines_with_invisible_characters_escaped() {
    let (_app, ana) = start_app().await;
    let first = ana.save_skill("demo", "", &[("a.md", "one\ntwo\n"), ("gone.md", "x")]).await;
    ana.save_skill("demo", "", &[("a.md", "one\ntw\u{200b}o\n")]).await;
    let diff: api::Diff = ana.get(&format!("W/skills/demo/diff?from={first}")).await.parse();
    let lines: Vec<_> = diff.files[0].hunks[0]
        .iter()
        .map(|line| format!("{} {}", line.change, line.text))
        .collect();
    assert_eq!(lines, ["same one", "removed two", "added tw‹U+200B›o"]);
    assert_eq!((diff.files.len(), diff.files[1].change), (2, api::Change::Removed));
}

#[tokio::test]
async fn file_path_is_escaped_in_the_page_title() {
    let (_app, ana) = start_app().await;
    ana.save_skill("demo", "", &[("a</title><i>.md", "")]).await;
    let page = ana
        .get("~/w/ana/skills/demo/files/a%3C/title%3E%3Ci%3E.md")
        .await
        .assert_status(200)
        .text();
    assert_eq!(page.matches("</title>").count(), 1);
}

#[tokio::test]
async fn frontmatter_comments_and_footnotes_are_rendered() {
    let (_app, ana) = start_app().await;
    let note = "---\n# Never on Friday\n---\nShip[^1]\n\n[^1]: With care";
    ana.save_skill("demo", "", &[("a.md", note), ("b.md", "---\nkey: 1\n# Aside\n---\n")]).await;
    assert_contains!(
        ana.get("W/skills/demo/rendered/a.md").await.text(),
        "Never on Friday",
        "With care"
    );
    assert_contains!(ana.get("W/skills/demo/rendered/b.md").await.text(), "Aside");
}

#[tokio::test]
async fn rendered_size_of_a_small_file_is_bounded() {
    let (_app, ana) = start_app().await;
    let children: Vec<_> = (0..1000).map(|number| format!("a{number}: 1")).collect();
    let nested = format!("---\n? {}\n: {{{}}}\n---\n", "k".repeat(30_000), children.join(", "));
    let long_path = format!("{}a.b", format!("{}/", "語".repeat(80)).repeat(4));
    ana.save_skill("demo", &"a.b ".repeat(10_000), &[("nested.md", &nested), (&long_path, "")])
        .await;
    for path in ["SKILL.md", "nested.md"] {
        assert!(
            ana.get(&format!("W/skills/demo/rendered/{path}")).await.assert_status(200).bytes.len()
                < 3 << 20
        );
    }
}
