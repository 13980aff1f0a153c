//! What an import does with references that leave a skill's directory, and with nested directories.

use serde_json::json;
use skillshelf_api_types::{Import, NoteKind};
use skillshelf_format::Limits;

use crate::{
    assert_contains,
    support::{Client, ImportExt, Options, create_zip, make_skill_md, start_app, start_app_with},
};

/// Returns the messages of the notes of `kind` in `import`.
fn list_notes(import: &Import, kind: NoteKind) -> Vec<&str> {
    let notes = import.report.notes.iter().filter(|note| note.kind == kind);
    notes.map(|note| note.message.as_str()).collect()
}

async fn render_html(client: &Client, skill: &str, path: &str) -> String {
    client.get(&format!("W/skills/{skill}/rendered/{path}")).await.get_field("html")
}

#[tokio::test]
async fn external_file_is_imported_and_resolves_in_every_reference_form() {
    let references = [
        "../../shared/rules.md",
        "./../../shared/rules.md",
        "{baseDir}/../../shared/rules.md",
        "${CLAUDE_SKILL_DIR}/../../shared/rules.md",
        "${CLAUDE_PLUGIN_ROOT}/shared/rules.md",
        "~/.claude/skills/kit/shared/rules.md",
        "shared/rules.md",
        "/shared/rules.md",
        "..\\..\\shared\\rules.md",
    ];
    let (app, ana) = start_app().await;
    let repository = app.github.create_repository("acme/kit");
    for (index, reference) in references.iter().enumerate() {
        repository
            .write_skill(&format!("skills/demo-{index}"), &format!("Read `{reference}` first."));
    }
    repository
        .write_file("shared/rules.md", "Be kind.")
        .write_file("shared/unused.md", "")
        .commit();

    let import = ana.import_url("acme/kit").await;
    assert_eq!(list_notes(&import, NoteKind::ExternalFile).len(), references.len());
    for (index, reference) in references.iter().enumerate() {
        let name = format!("demo-{index}");
        assert_eq!(
            ana.list_paths(&name).await,
            ["SKILL.md", "_external/up2/shared/rules.md"],
            "{reference}"
        );
        assert_eq!(
            ana.read_file(&name, "SKILL.md").await,
            make_skill_md(&name, &format!("Read `{reference}` first."))
        );
        assert_contains!(
            render_html(&ana, &name, "SKILL.md").await,
            "files/_external/up2/shared/rules.md"
        );
        assert_contains!(
            ana.load_via_mcp(&format!("skill://{name}/{reference}")).await.unwrap(),
            "Be kind."
        );
    }
}

#[tokio::test]
async fn references_are_followed_through_external_files_scripts_and_directories() {
    let (app, ana) = start_app().await;
    app.github
        .create_repository("acme/kit")
        .write_skill("skills/demo", "[Rules](../../shared/my%20rules.md#top), ../../templates/ and [about](../../README.md)")
        .write_file("skills/demo/docs/a.md", "See [notes](../../notes.md), src/main.rs and package.json.")
        .write_executable("skills/demo/run.sh", ". \"$(dirname \"$0\")/../../lib/common.sh\"")
        .write_file("shared/my rules.md", "[More](more.md) and [the skill](../skills/demo/docs/a.md)")
        .write_file("shared/more.md", "Back to [the rules](<my rules.md>), and ../tools/check.py")
        .write_executable("tools/check.py", "")
        .write_file("skills/notes.md", "")
        .write_file("lib/common.sh", "")
        .write_file("templates/a.txt", "")
        .write_file("README.md", "[Everything](docs/all.md)")
        .write_file("docs/all.md", "")
        .write_file("package.json", "{}")
        .commit();

    ana.import_url("acme/kit/tree/main/skills/demo").await;
    assert_eq!(
        ana.list_paths("demo").await,
        [
            "SKILL.md",
            "_external/up1/notes.md",
            "_external/up2/README.md",
            "_external/up2/lib/common.sh",
            "_external/up2/shared/more.md",
            "_external/up2/shared/my rules.md",
            "_external/up2/templates/a.txt",
            "_external/up2/tools/check.py*",
            "docs/a.md",
            "run.sh*"
        ]
    );
    let html = render_html(&ana, "demo", "_external/up2/shared/my%20rules.md").await;
    assert_contains!(html, "files/_external/up2/shared/more.md");
    assert_contains!(html, "files/docs/a.md");
    assert_contains!(ana.load_via_mcp("skill://demo/../../templates").await.unwrap(), "a.txt");
}

#[tokio::test]
async fn reference_that_cannot_be_stored_is_reported_and_the_skill_is_still_imported() {
    let limits = Limits { file_bytes: 1000, ..Limits::STANDARD };
    let (app, ana) = start_app_with(Options { limits, ..Options::default() }).await;
    let body = "../../big.md\n../../config/.env\n../../key.txt\n[a](../../gone.md)\n[b](../../../above.md)";
    app.github
        .create_repository("acme/kit")
        .write_skill("skills/demo", body)
        .write_file("big.md", "x".repeat(1001))
        .write_file("config/.env", "KEY=1")
        .write_file("key.txt", "-----BEGIN PRIVATE KEY-----\n")
        .commit();

    let import = ana.import_url("acme/kit").await;
    assert_eq!(ana.list_paths("demo").await, ["SKILL.md"]);
    let notes = list_notes(&import, NoteKind::BrokenReference);
    assert_eq!(notes.len(), 5, "{notes:?}");
    assert_contains!(notes[0], "../../big.md was not stored. It would exceed a limit");
    assert_contains!(notes[1], "looks like a credential");
    assert_contains!(notes[2], "looks like a credential");
    assert_contains!(notes[3], "../../gone.md is not in the source");
    let location = import.report.notes[3].location.as_ref().unwrap();
    let first_line =
        make_skill_md("demo", body).lines().position(|line| line == "../../big.md").unwrap() + 1;
    assert_eq!(
        (location.file.as_str(), location.line),
        ("skills/demo/SKILL.md", Some(first_line + 3))
    );
}

#[tokio::test]
async fn indirect_references_are_limited_and_the_rest_get_one_note() {
    let (_app, ana) = start_app().await;
    let paths = Vec::from_iter((0..103).map(|index| format!("lib/{index}.js")));
    let index: String = paths.iter().map(|path| format!("import './{path}';\n")).collect();
    let skill_md = make_skill_md("demo", "../index.js");
    let mut files = vec![("demo/SKILL.md", skill_md.as_str()), ("index.js", index.as_str())];
    files.extend(paths.iter().map(|path| (path.as_str(), "")));

    let import = ana.upload_archive(create_zip(&files), "").await;
    assert_eq!(ana.list_paths("demo").await.len(), 102);
    let [note] = list_notes(&import, NoteKind::BrokenReference)[..] else { panic!("{import:?}") };
    assert_contains!(note, "left out 3 files, such as ../lib/100.js");
}

#[tokio::test]
async fn upload_gets_the_same_hash_as_the_repository() {
    let (app, ana) = start_app().await;
    let skill_md = make_skill_md("demo", "../../shared/rules.md");
    let repository = app.github.create_repository("acme/kit");
    repository
        .write_file("skills/demo/SKILL.md", &skill_md)
        .write_file("shared/rules.md", "Rules")
        .commit();
    ana.import_url("acme/kit").await;

    let zip = create_zip(&[
        ("kit-main/skills/demo/SKILL.md", &skill_md),
        ("kit-main/shared/rules.md", "Rules"),
    ]);
    assert_eq!(ana.upload_archive(zip, "").await.report.unchanged.len(), 1);
}

#[tokio::test]
async fn file_of_another_skill_is_linked_and_stays_current() {
    let (app, ana) = start_app().await;
    app.github
        .create_repository("acme/kit")
        .write_skill("skills/demo", "[a](../other/rules.md) [b](../02-review/rules.md)")
        .write_skill("skills/other", "")
        .write_file("skills/other/rules.md", "")
        .write_file("skills/02-review/SKILL.md", make_skill_md("review", ""))
        .write_file("skills/02-review/rules.md", "Old")
        .commit();

    let import =
        ana.import_with_options(json!({ "url": "acme/kit", "skills": ["skills/demo"] })).await;
    let siblings = import.report.notes.iter().filter_map(|note| note.sibling_directory.as_deref());
    assert_eq!(Vec::from_iter(siblings), ["skills/other", "skills/02-review"]);
    assert_eq!(
        ana.list_paths("demo").await,
        ["SKILL.md", "_external/up1/02-review/review.skill-link"]
    );

    ana.import_url("acme/kit").await;
    ana.save_skill("review", "", &[("rules.md", "New")]).await;
    assert_contains!(render_html(&ana, "demo", "SKILL.md").await, "skills/review/files/rules.md");
    assert_contains!(ana.load_via_mcp("skill://demo/../02-review/rules.md").await.unwrap(), "New");
}

#[tokio::test]
async fn nested_directory_that_is_not_a_skill_stays_in_the_outer_one() {
    let (app, ana) = start_app().await;
    app.github
        .create_repository("acme/kit")
        .write_skill("demo", "")
        .write_file("demo/step/SKILL.md", "# Step")
        .write_file("demo/step/data.txt", "")
        .write_file("demo/template/SKILL.md", "---\nname: x\n---\n")
        .write_skill("demo/tests/sample", "")
        .commit();

    let import = ana.import_url("acme/kit").await;
    assert_eq!(import.get_imported_names(), ["demo"]);
    assert_eq!(import.format_skipped(), ["fixture: demo/tests/sample"]);
    assert_contains!(import.format_notes(), "step/SKILL.md is not a valid skill");
    assert_eq!(
        ana.list_paths("demo").await,
        [
            "SKILL.md",
            "step/SKILL.md",
            "step/data.txt",
            "template/SKILL.md",
            "tests/sample/SKILL.md"
        ]
    );
}

#[tokio::test]
async fn old_path_of_a_nested_skill_still_resolves() {
    let (app, ana) = start_app().await;
    app.github
        .create_repository("acme/kit")
        .write_skill("demo", "[a](step/SKILL.md) [b](phases/two/notes.md)")
        .write_skill("demo/step", "Step body, and [back](../SKILL.md)")
        .write_file("demo/phases/two/SKILL.md", make_skill_md("second-phase", ""))
        .write_file("demo/phases/two/notes.md", "Notes")
        .commit();

    let import = ana.import_url("acme/kit").await;
    assert_eq!(import.get_imported_names(), ["demo", "second-phase", "step"]);
    assert_eq!(import.format_notes(), "");
    let html = render_html(&ana, "demo", "SKILL.md").await;
    assert_contains!(html, "skills/step?");
    assert_contains!(html, "skills/second-phase/files/notes.md");
    assert_contains!(ana.load_via_mcp("skill://demo/step/SKILL.md").await.unwrap(), "Step body");
    assert_contains!(ana.load_via_mcp("skill://demo/phases/two/notes.md").await.unwrap(), "Notes");
    assert_contains!(
        ana.load_via_mcp("skill://step/../SKILL.md").await.unwrap(),
        "skill://demo/SKILL.md"
    );
}

#[tokio::test]
async fn unprefixed_path_to_a_projects_own_file_is_not_imported() {
    let (_app, ana) = start_app().await;
    let installed =
        make_skill_md("installed", "Edit src/index.js, scripts/run.sh and docs/plan.md.");
    let listed =
        make_skill_md("listed", "Edit src/index.js with scripts/run.sh and scripts/token.sh.");
    let token = format!("TOKEN=ghp_{}", "a1".repeat(18));
    let zip = create_zip(&[
        (".claude/skills/installed/SKILL.md", &installed),
        ("skills/listed/SKILL.md", &listed),
        ("src/index.js", ""),
        ("scripts/run.sh", ""),
        ("scripts/token.sh", &token),
        ("docs/plan.md", ""),
    ]);

    assert_contains!(
        ana.upload_archive(zip, "").await.format_notes(),
        "scripts/token.sh was not stored"
    );
    assert_eq!(ana.list_paths("installed").await, ["SKILL.md"]);
    assert_eq!(ana.list_paths("listed").await, ["SKILL.md", "_external/up2/scripts/run.sh*"]);
}

#[tokio::test]
async fn report_names_each_referenced_file_that_was_not_stored() {
    let (app, ana) = start_app().await;
    app.github
        .create_repository("acme/kit")
        .write_skill(
            "skills/demo",
            "[a](../../shared/a(1).md), `../../shared/gone.py` and ../../data/",
        )
        .write_file("shared/a(1).md", "")
        .write_file("data/.env", "")
        .write_file("data/id_rsa", "")
        .create_symlink("data/link.md", "../shared/a(1).md")
        .commit();

    let import = ana.import_url("acme/kit").await;
    assert_eq!(
        ana.list_paths("demo").await,
        ["SKILL.md", "_external/up2/data/link.md", "_external/up2/shared/a(1).md"]
    );
    let notes = list_notes(&import, NoteKind::BrokenReference).join("\n");
    for text in
        ["data/.env was not stored", "data/id_rsa was not stored", "gone.py is not in the source"]
    {
        assert_contains!(notes, text);
    }
}
