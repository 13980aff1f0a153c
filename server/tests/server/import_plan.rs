//! Skill discovery and file selection in an import.

use serde_json::json;
use skillshelf_api_types::FileFilter;
use skillshelf_format::Limits;

use crate::{
    assert_contains,
    support::{ImportExt, Options, make_skill_md, start_app, start_app_with},
};

#[tokio::test]
async fn skills_are_found_at_any_depth_and_a_file_belongs_to_the_innermost_skill() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_file("SKILL.md", "---\ndescription: Ship: now\n---\n")
        .write_file("top.md", "")
        .write_skill(".hidden/a/b/c/deep", "");
    repository
        .write_file("inner/Skill.md", make_skill_md("Inner Tool", ""))
        .write_file("inner/own.md", "")
        .write_skill("node_modules/x", "");
    repository
        .write_skill("tests/fixtures/sample", "")
        .write_file("broken/SKILL.md", "No frontmatter")
        .commit();

    let import = ana.import_url("acme/kit").await;
    assert_eq!(import.get_imported_names(), ["kit", "deep", "inner-tool"]);
    assert_eq!(
        import.format_skipped(),
        ["fixture: tests/fixtures/sample", "litter: node_modules/x/SKILL.md"]
    );
    assert_contains!(
        import.format_notes(),
        "repair: SKILL.md, line 2: put the value of description in quotes"
    );
    assert_eq!(
        ana.list_paths("kit").await,
        [
            "SKILL.md",
            "_external/up0/.hidden/a/b/c/deep/deep.skill-link",
            "_external/up0/inner/inner-tool.skill-link",
            "broken/SKILL.md",
            "tests/fixtures/sample/SKILL.md",
            "top.md"
        ]
    );
    assert_eq!(ana.list_paths("inner-tool").await, ["SKILL.md", "own.md"]);
    assert_eq!(
        ana.continue_import(&import, "/again", json!({ "skills": ["tests/fixtures/sample"] }))
            .await
            .get_imported_names(),
        ["sample"]
    );
}

#[tokio::test]
async fn import_keeps_the_whole_directory_except_ignored_files_and_credentials() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("demo", "")
        .write_file("demo/.config/a.toml", "")
        .write_file("demo/.env.example", "")
        .write_file("demo/a\\b", "");
    repository
        .write_file("demo/.env", "KEY=1")
        .write_file("demo/key.txt", "-----BEGIN RSA PRIVATE KEY-----\n")
        .write_file("demo/.DS_Store", "")
        .commit();
    assert_eq!(
        ana.import_url("acme/kit").await.format_skipped(),
        [
            "unsafe_path: demo/a\\b",
            "credential: demo/.env",
            "credential: demo/key.txt",
            "litter: demo/.DS_Store"
        ]
    );
    assert_eq!(ana.list_paths("demo").await, [".config/a.toml", ".env.example", "SKILL.md"]);
}

#[tokio::test]
async fn symlinks_are_resolved_to_regular_files_or_reported() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("skills/demo", "")
        .write_executable("common/tools/run.sh", "echo")
        .write_file(".env", "KEY=1")
        .write_skill("skills/other", "");
    for (link, target) in [
        ("tools", "../../common/tools"),
        ("again.sh", "tools/run.sh"),
        ("config", "../../.env"),
        ("dangles", "nowhere"),
        ("leaves", "../../../etc/passwd"),
        ("absolute", "/etc/passwd"),
        ("self", "self"),
        ("up", ".."),
        ("sibling", "../other"),
    ] {
        repository.create_symlink(&format!("skills/demo/{link}"), target);
    }
    repository.create_symlink(".claude/skills/demo", "../../skills/demo").commit();

    let import = ana.import_url("acme/kit/tree/main/.claude/skills").await;
    assert_eq!(import.get_imported_names(), ["demo"]);
    assert_eq!(ana.list_paths("demo").await, ["SKILL.md", "again.sh*", "tools/run.sh*"]);
    let links = ["absolute", "dangles", "leaves", "self", "sibling", "up"]
        .map(|link| format!("symlink: skills/demo/{link}"));
    assert_eq!(
        import.format_skipped(),
        [&links[..], &["credential: skills/demo/config".to_owned()]].concat()
    );
    assert_eq!(ana.import_url("acme/kit").await.metadata.summary, "1 imported, 1 unchanged");
}

#[tokio::test]
async fn duplicate_names_prefer_the_plugin_skill_and_report_the_others() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("demo", "Shallow")
        .write_skill("plugins/main/skills/demo", "Listed")
        .write_skill(".codex/demo", "Listed");
    repository.write_skill(".cursor/lint", "Hidden").write_skill("a/b/lint", "Plain");
    repository
        .write_file(
            ".claude-plugin/marketplace.json",
            r#"{"plugins": [{"name": "main", "source": "./plugins/main"}]}"#,
        )
        .commit();

    let import = ana.import_url("acme/kit").await;
    assert_eq!(
        import.format_skipped(),
        ["duplicate: .cursor/lint", "duplicate: demo", "identical_copy: .codex/demo"]
    );
    assert_contains!(ana.read_file("demo", "SKILL.md").await, "Listed");
    ana.continue_import(&import, "/again", json!({ "skills": ["demo"], "overwrite": true })).await;
    assert_contains!(ana.read_file("demo", "SKILL.md").await, "Shallow");
}

#[tokio::test]
async fn manifest_selects_skills_and_an_invalid_manifest_is_reported_and_ignored() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    let skills = json!([{ "id": "from-id", "path": "./a/SKILL.md" }, { "id": "loses", "path": "named/" }, { "path": "../out" }]);
    repository.write_file(".agentrq/plugin.json", "{").write_file(
        ".muse-plugin/plugin.json",
        json!({ "capabilities": { "skills": skills } }).to_string(),
    );
    repository
        .write_file("a/SKILL.md", "---\ndescription: d\n---\n")
        .write_skill("a/template", "")
        .write_skill("named", "")
        .write_skill("unlisted", "")
        .commit();

    let import = ana.import_url("acme/kit").await;
    assert_eq!(import.get_imported_names(), ["from-id", "named"]);
    assert_eq!(import.format_skipped(), ["not_found: ../out", "not_in_manifest: unlisted"]);
    assert_contains!(import.format_notes(), "source: .agentrq/plugin.json was ignored");
    assert_eq!(ana.list_paths("from-id").await, ["SKILL.md", "template/SKILL.md"]);
}

#[tokio::test]
async fn strict_limits_keep_only_what_a_skill_refers_to() {
    let (app, ana) = start_app_with(Options {
        limits: Limits::STRICT,
        default_file_filter: FileFilter::Referenced,
        ..Options::default()
    })
    .await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("demo", "Run run.py on templates/ with ![](logo.png), .config and link.txt.");
    repository
        .write_file("demo/run.py", "open('data/more.json')")
        .write_file("demo/data/more.json", "{}")
        .write_file("demo/templates/a/b.txt", "");
    repository
        .write_file("demo/orphan.md", "")
        .write_file("demo/unused.py", "")
        .write_file("demo/.config", "")
        .create_symlink("demo/link.txt", "unused.py");
    repository
        .write_sparse_file("demo/logo.png", 100_000)
        .write_sparse_file("demo/video.mp4", 9_000_000)
        .commit();

    assert_eq!(
        ana.import_url("acme/kit").await.format_skipped(),
        [
            "symlink: demo/link.txt",
            "binary: demo/logo.png",
            "hidden: demo/.config",
            "unreferenced: demo/unused.py",
            "unreferenced: demo/video.mp4"
        ]
    );
    assert_eq!(
        ana.list_paths("demo").await,
        ["SKILL.md", "data/more.json", "orphan.md", "run.py", "templates/a/b.txt"]
    );
    assert_eq!(
        ana.import_with_options(json!({ "url": "acme/kit", "keep": "all" })).await.format_skipped(),
        ["over_limit: demo"]
    );
}

#[tokio::test]
async fn reference_to_a_sibling_that_was_not_imported_is_noted_and_can_be_added() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("skills/demo", "See ../other/x.md and ../gone/y.md")
        .write_skill("skills/other", "")
        .write_file("skills/other/x.md", "")
        .commit();

    let import = ana.import_url("acme/kit/tree/main/skills/demo").await;
    assert_contains!(
        import.format_notes(),
        "gone, which is neither",
        "other, which was not imported"
    );
    let missing_skills: Vec<_> =
        import.report.notes.iter().filter_map(|note| note.sibling_directory.clone()).collect();
    assert_eq!(
        ana.continue_import(&import, "/again", json!({ "skills": missing_skills }))
            .await
            .get_imported_names(),
        ["other"]
    );
}

#[tokio::test]
async fn excluded_nested_skill_is_reported_and_a_document_named_skill_md_is_kept() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_skill("demo", "")
        .write_skill("demo/inner", "")
        .write_file("demo/docs/skill.md", "# On skills")
        .commit();
    assert_eq!(
        ana.import_url("acme/kit/blob/main/demo/SKILL.md").await.format_skipped(),
        ["inner_skill: demo/inner"]
    );
    assert_eq!(ana.list_paths("demo").await, ["SKILL.md", "docs/skill.md"]);
    assert_eq!(ana.import_url("acme/kit").await.format_skipped(), [""; 0]);
}

#[tokio::test]
async fn different_names_never_become_one_slug() {
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    let names_by_directory = [
        ("ab-翻译", "ab-翻译"),
        ("ab-摘要", "ab-摘要"),
        ("cafe-1", "Café"),
        ("cafe-2", "cafe"),
        ("cpp", "C++"),
        ("csharp", "C#"),
        ("size", "Größe prüfen"),
        ("slides", "発表"),
    ];
    for (directory, name) in names_by_directory {
        repository.write_file(&format!("{directory}/SKILL.md"), make_skill_md(name, ""));
    }
    repository.commit();

    let names = ana.import_url("acme/kit").await.get_imported_names();
    assert!(names[2].starts_with("cafe-"), "{names:?}");
    let expected = [
        "ab-zhai-yao",
        "ab-fan-yi",
        &names[2],
        "cafe",
        "c-plus-plus",
        "c-sharp",
        "grosse-prufen",
        "slides",
    ];
    assert_eq!(names, expected);
    assert_eq!(ana.import_url("acme/kit").await.report.unchanged.len(), expected.len());
}

#[tokio::test]
async fn plugin_manifests_group_skills_as_claude_code_loads_them() {
    let (app, ana) = start_app().await;
    let marketplace = json!({
        "metadata": { "pluginRoot": "./plugins" },
        "plugins": [
            { "name": "bare", "source": "bare" },
            { "name": "single", "source": "./single" },
            { "name": "listed", "source": "./", "skills": "./skills/listed" },
            { "name": "remote", "source": { "source": "github", "repo": "acme/other" } },
            { "source": "./unnamed" },
        ],
    });
    let repository = app.github.create_repository("acme/kit");
    repository.write_file(".claude-plugin/marketplace.json", marketplace.to_string()).write_file(
        "plugins/bare/.claude-plugin/plugin.json",
        r#"{ "name": "x", "skills": ["./extra"] }"#,
    );
    for directory in [
        "plugins/bare/extra/a",
        "plugins/bare/skills/b",
        "single",
        "skills/listed",
        "skills/unlisted",
    ] {
        repository.write_skill(directory, "");
    }
    repository.commit();

    let import = ana.import_with_options(json!({ "url": "acme/kit", "choose": true })).await;
    let groups = import.report.candidates.iter().map(|candidate| candidate.group.as_deref());
    assert_eq!(
        Vec::from_iter(groups),
        [Some("bare"), Some("bare"), Some("single"), Some("listed"), None]
    );
    assert_contains!(import.format_notes(), "1 invalid plugin");
    assert_contains!(import.format_notes(), "1 plugin from elsewhere");
}
