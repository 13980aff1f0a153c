use proptest::prelude::*;
use skillshelf_format::{AncestorDirectories, ExternalPath, FilePath, Resolver, Target};

const FILES: [&str; 8] = [
    "SKILL.md",
    "Makefile",
    "docs/checklist.md",
    "docs/style guide.md",
    "docs/deep/index.md",
    "scripts/lint.sh",
    "templates/index.md",
    "参考/说明.md",
];

/// Calls `test` with a resolver for the skill `demo`, whose siblings are `code-review` and
/// `deploy`.
fn with_resolver<T>(test: impl FnOnce(&Resolver) -> T) -> T {
    let name = "demo".parse().unwrap();
    let paths = FILES.map(|path| path.parse().unwrap());
    test(&Resolver::new(&name, &paths, &|skill, path| {
        ["code-review", "deploy"].contains(&skill.as_str())
            && ["SKILL.md", "rules.md"].contains(&path.as_str())
    }))
}

fn format_target(target: &Target) -> String {
    match target {
        Target::File { skill, path } => format!("{skill}/{path}"),
        Target::Directory(path) => format!("demo/{path}/"),
        Target::Missing { sibling: Some(skill) } => format!("missing in {skill}"),
        Target::Missing { sibling: None } => "missing".to_owned(),
    }
}

fn find_targets(source_file: &str, text: &str) -> Vec<String> {
    let mentions =
        with_resolver(|resolver| resolver.find_mentions(&source_file.parse().unwrap(), text));
    mentions.iter().map(|mention| format_target(&mention.target)).collect()
}

#[test]
fn every_reference_form_resolves_to_the_file() {
    for text in [
        "Run scripts/lint.sh.",
        "Run lint.sh, then stop",
        "(./scripts/lint.sh)",
        "bash {baseDir}/scripts/lint.sh --fix",
        "\"${CLAUDE_SKILL_DIR}/scripts/lint.sh\"",
        "~/.claude/skills/demo/scripts/lint.sh",
        "${CLAUDE_PLUGIN_ROOT}/skills/tools/demo/scripts/lint.sh",
        "@scripts/lint.sh",
        "scripts/lint.sh:12",
        "<skill-dir>/scripts/lint.sh",
        "\"$SKILL_DIR\"/scripts/lint.sh",
        "skill://demo/scripts/lint.sh",
        "../demo/scripts/lint.sh",
        "运行scripts/lint.sh即可",
    ] {
        assert_eq!(find_targets("SKILL.md", text), ["demo/scripts/lint.sh"], "{text}");
    }
    assert_eq!(find_targets("SKILL.md", "See `docs/style guide.md`"), ["demo/docs/style guide.md"]);
    assert_eq!(
        find_targets("SKILL.md", "[a](docs/style%20guide.md#top)"),
        ["demo/docs/style guide.md"]
    );
    assert_eq!(find_targets("SKILL.md", "见 参考/说明.md。"), ["demo/参考/说明.md"]);
    assert_eq!(
        find_targets("SKILL.md", "Use `Makefile`, templates/"),
        ["demo/Makefile", "demo/templates/"]
    );
}

#[test]
fn a_path_resolves_from_its_directory_then_from_the_root() {
    assert_eq!(find_targets("docs/deep/x.md", "index.md"), ["demo/docs/deep/index.md"]);
    assert_eq!(find_targets("docs/deep/x.md", "../checklist.md"), ["demo/docs/checklist.md"]);
    assert_eq!(find_targets("docs/deep/x.md", "scripts/lint.sh"), ["demo/scripts/lint.sh"]);
}

#[test]
fn siblings_are_found_by_path_and_by_name() {
    assert_eq!(find_targets("SKILL.md", "../deploy/rules.md"), ["deploy/rules.md"]);
    assert_eq!(find_targets("docs/checklist.md", "../../deploy/rules.md"), ["deploy/rules.md"]);
    for text in ["kit:deploy", "the `deploy` skill", "skill://deploy", "../deploy/"] {
        assert_eq!(find_targets("SKILL.md", text), ["deploy/SKILL.md"], "{text}");
    }
    assert_eq!(find_targets("SKILL.md", "then use code-review."), ["code-review/SKILL.md"]);
}

#[test]
fn unambiguous_references_without_a_target_are_missing() {
    for text in ["docs/gone.md", "references/api.md", "{baseDir}/gone.py", "./gone.md"] {
        assert_eq!(find_targets("SKILL.md", text), ["missing"], "{text}");
    }
    assert_eq!(find_targets("SKILL.md", "../other/x.md"), ["missing in other"]);
    let link = with_resolver(|resolver| resolver.resolve_link(&FilePath::skill_md(), "gone.txt"));
    assert_eq!(link, Some(Target::Missing { sibling: None }));
}

#[test]
fn ordinary_text_and_project_paths_are_not_references() {
    for text in [
        "deploy the scripts and docs with a Makefile",
        "src/main.rs, package.json, ./gradlew and ../utils/index.js",
        "https://example.com/scripts/lint.sh",
        "index.md is ambiguous, and SKILL.md is this file",
        "scripts/{name}.sh and/or ./ or /Makefile",
    ] {
        assert_eq!(find_targets("SKILL.md", text), [""; 0], "{text}");
    }
    for link in ["https://example.com/a.md", "mailto:ana@example.com", "#usage"] {
        assert_eq!(
            with_resolver(|resolver| resolver.resolve_link(&FilePath::skill_md(), link)),
            None
        );
    }
}

proptest! {
    #![proptest_config(crate::create_proptest_config())]

    #[test]
    fn mention_spans_are_ordered_and_on_character_boundaries(
        text in r"(lint\.sh|docs/|\.\./|deploy|参考|[ `'\n.:@/語%]|\{baseDir\}/){0,20}",
    ) {
        let mut end = 0;
        for mention in with_resolver(|resolver| resolver.find_mentions(&FilePath::skill_md(), &text)) {
            prop_assert!(mention.span.start >= end);
            prop_assert!(text.get(mention.span.clone()).is_some_and(|matched| !matched.is_empty()));
            end = mention.span.end;
        }
    }

    #[test]
    fn a_reference_to_an_ancestor_directory_resolves_once_its_file_is_stored(
        text in r"(\.\./|\./|/|\$\{CLAUDE_PLUGIN_ROOT\}/|\{baseDir\}/|~/\.claude/skills/|kit/|shared/){0,5}rules\.md",
        source_file in r"(docs/){0,2}a\.md",
        level in 1..4_usize,
    ) {
        let name = "demo".parse().unwrap();
        let source_file = source_file.parse().unwrap();
        let external = ExternalPath { level, path: "shared/rules.md".to_owned() };
        let ancestor_directories = AncestorDirectories { depth: 3, root_name: "kit", is_in_project: false, has_path: &|path| *path == external };
        let target = Resolver::new(&name, [], &|_, _| false).with_ancestor_directories(ancestor_directories).resolve_link(&source_file, &text);
        if let Some(Target::File { path, .. }) = &target {
            prop_assert_eq!(Some(path.clone()), external.to_stored_path());
            prop_assert_eq!(&Resolver::new(&name, [path], &|_, _| false).resolve_link(&source_file, &text), &target);
        }
    }
}
