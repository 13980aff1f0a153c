use proptest::prelude::*;
use skillshelf_format::{Limits, NamePolicy, NoticeCode, SkillMd, ValidationError};

fn check_text(text: impl AsRef<[u8]>) -> Result<SkillMd, ValidationError> {
    SkillMd::validate(text.as_ref(), &NamePolicy::Exact("demo".parse().unwrap()), &Limits::STANDARD)
}

fn check_yaml(yaml: &str) -> Result<SkillMd, ValidationError> {
    check_text(format!("---\n{yaml}\n---\nBody: text\n"))
}

fn list_notices(skill: &SkillMd) -> Vec<(NoticeCode, Option<usize>)> {
    skill.notices.iter().map(|notice| (notice.code, notice.line)).collect()
}

#[test]
fn a_repair_never_changes_another_field() {
    assert_eq!(
        check_yaml("name: My Demo\rdescription: Ship it.").err(),
        Some(ValidationError::MissingName)
    );
    assert_eq!(check_yaml(r#"description: "\0""#).err(), Some(ValidationError::MissingDescription));
}

#[test]
fn comments_before_the_frontmatter_move_below_it() {
    let skill = check_text(
        "<!-- a -->\r\n<!-- b\r\n--- -->\r\n\r\n---\r\nname: demo\r\ndescription: x\r\n---\r\nBody",
    )
    .unwrap();
    assert_eq!(
        skill.text,
        "---\r\nname: demo\r\ndescription: x\r\n---\r\n<!-- a -->\r\n<!-- b\r\n--- -->\r\nBody"
    );
    assert_eq!(list_notices(&skill), [(NoticeCode::MovedComment, Some(1))]);
    assert_eq!(check_text("<!-- a -->\n# Title").err(), Some(ValidationError::MissingFrontmatter));
}

#[test]
fn a_no_break_space_after_a_delimiter_is_removed() {
    let skill = check_text("---\u{a0}\nname: demo\ndescription: x\n--- \u{a0}\n").unwrap();
    assert_eq!(skill.text, "---\nname: demo\ndescription: x\n---\n");
    assert_eq!(Vec::from_iter(skill.notices.iter().map(|notice| notice.line)), [Some(1), Some(4)]);
}

#[test]
fn a_name_that_yaml_parses_as_a_non_string_is_quoted() {
    for name in ["007", "1e3", "yes", "2024-01-01"] {
        let text = format!("---\nname: {name}\ndescription: x\n---\n");
        let skill =
            SkillMd::validate(text.as_bytes(), &NamePolicy::Fallback(None), &Limits::STANDARD)
                .unwrap();
        assert_eq!(skill.text, text.replace(name, &format!("\"{name}\"")));
    }
}

#[test]
fn syntax_that_simpler_parsers_misread_gets_a_warning() {
    for field in ["x: a --- b", "x: !tag a", "x: \"one\ntwo\""] {
        let skill = check_yaml(&format!("name: demo\ndescription: x\n{field}")).unwrap();
        assert_eq!(list_notices(&skill), [(NoticeCode::FragileSyntax, Some(4))], "{field}");
    }
}

#[test]
fn a_valid_file_is_kept_byte_for_byte() {
    for text in [
        "---\nname: demo\ndescription: Ship it.\n---",
        "---\r\nname: demo\r\ndescription: Ship it.\r\n---\r\nBody\r\n",
        "--- \n# why\nname:   'demo'\nx-odd: {a: [1, no]}\ndescription: >\n  Ship\n  it.\n---\t\n---\n",
    ] {
        let skill = check_text(text).unwrap();
        assert_eq!((skill.text.as_str(), skill.description.as_str()), (text, "Ship it."));
        assert_eq!(skill.notices, []);
    }
}

#[test]
fn a_bom_leading_whitespace_and_cr_endings_are_repaired() {
    let clean = "---\nname: demo\ndescription: Ship it.\n---\n";
    for (text, code) in [
        (format!("\u{feff}{clean}"), NoticeCode::RemovedByteOrderMark),
        (format!("\n \n{clean}"), NoticeCode::RemovedLeadingSpace),
        (clean.replace('\n', "\r"), NoticeCode::ReplacedLineEnds),
    ] {
        let skill = check_text(text).unwrap();
        assert_eq!((skill.text.as_str(), list_notices(&skill)), (clean, vec![(code, Some(1))]));
    }
}

#[test]
fn a_no_break_space_is_replaced_only_after_a_colon() {
    for name in ["name: demo", "name:\u{a0}demo"] {
        let skill =
            check_text(format!("---\n{name}\ndescription:\u{a0}Ship\u{a0}it.\n---\n")).unwrap();
        assert_eq!(skill.text, "---\nname: demo\ndescription: Ship\u{a0}it.\n---\n");
        assert_eq!(list_notices(&skill).last(), Some(&(NoticeCode::ReplacedNoBreakSpace, Some(3))));
    }
}

#[test]
fn a_value_with_a_colon_is_quoted_and_other_lines_are_unchanged() {
    let skill =
        check_yaml("name: demo # ours\ndescription: Ship a build: tag it, then push").unwrap();
    assert_eq!(
        skill.text,
        "---\nname: demo # ours\ndescription: \"Ship a build: tag it, then push\"\n---\nBody: text\n"
    );
    assert_eq!(list_notices(&skill), [(NoticeCode::QuotedValue, Some(3))]);
}

#[test]
fn colons_are_repaired_across_lines_and_in_nested_fields() {
    let skill = check_yaml(
        "name: demo\ndescription: Use \"C:\\x\" when\n  asked to: ship\nmetadata:\n  note: a: b\n  \
         ok: 1\nusage: |\n  keep: this: as is\nargument-hint: [file] [--force]",
    )
    .unwrap();
    assert_eq!(skill.description, "Use \"C:\\x\" when asked to: ship");
    let fields = &skill.frontmatter.fields;
    assert_eq!(fields["metadata"], serde_json::json!({"note": "a: b", "ok": 1}));
    assert_eq!(fields["usage"], "keep: this: as is\n");
    assert_eq!(fields["argument-hint"], "[file] [--force]");
}

#[test]
fn text_that_only_starts_like_yaml_is_quoted_too() {
    for text in
        ["[Beta] Ship it: now", "\"Ship\" a build", "*Always* use this", "`ship` it", "@ana asked"]
    {
        assert_eq!(check_yaml(&format!("description: {text}")).unwrap().description, text);
    }
    let tagged = check_yaml("name: My Demo # ours\ndescription: !important use this").unwrap();
    assert!(tagged.text.contains("name: demo # ours\n"));
    assert_eq!(tagged.notices[1].code, NoticeCode::PartialDescription);
}

#[test]
fn a_missing_name_is_added_with_the_files_line_ending() {
    let skill =
        check_text("---\r\ndescription: Ship it.\r\nmetadata:\r\n  name: x\r\n---\r\n").unwrap();
    assert!(skill.text.starts_with("---\r\nname: demo\r\ndescription: Ship it.\r\nmetadata:"));
    assert_eq!(list_notices(&skill), [(NoticeCode::AddedName, Some(2))]);
}

#[test]
fn an_invalid_name_is_replaced() {
    for name_line in ["name: My Demo", "name:", "name: \"\"", "name : 発表"] {
        let skill = check_yaml(&format!("description: d\n{name_line}\nlicense: MIT")).unwrap();
        assert!(skill.text.contains(": demo\nlicense: MIT\n"), "{}", skill.text);
        assert_eq!(list_notices(&skill), [(NoticeCode::ReplacedName, Some(3))]);
    }
}

#[test]
fn the_frontmatter_name_overrides_a_fallback_but_not_an_exact_name() {
    let resolve_name = |yaml: &str| {
        let text = format!("---\n{yaml}\ndescription: d\n---\n");
        let name_policy = NamePolicy::Fallback("fallback".parse().ok());
        SkillMd::validate(text.as_bytes(), &name_policy, &Limits::STANDARD)
            .unwrap()
            .frontmatter
            .fields["name"]
            .clone()
    };
    assert_eq!(resolve_name("name: own"), "own");
    assert_eq!(resolve_name("name: PDF Tools"), "pdf-tools");
    assert_eq!(resolve_name("name: 2048"), "2048");
    assert_eq!(resolve_name("name: 発表"), "fallback");
    assert_eq!(resolve_name(""), "fallback");
    assert_eq!(check_yaml("name: other\ndescription: d").unwrap_err().code(), "name_mismatch");
}

#[test]
fn lengths_count_characters() {
    let check_description_length =
        |char_count| check_yaml(&format!("name: demo\ndescription: {}", "語".repeat(char_count)));
    assert_eq!(check_description_length(1024).unwrap().notices, []);
    assert_eq!(
        list_notices(&check_description_length(1025).unwrap()),
        [(NoticeCode::LongDescription, None)]
    );
    assert_eq!(
        check_description_length(4097).unwrap_err(),
        ValidationError::DescriptionTooLong { chars: 4097, limit: 4096 }
    );
}

#[test]
fn unportable_fields_get_a_warning() {
    let list_warnings =
        |yaml| list_notices(&check_yaml(&format!("name: demo\ndescription: d\n{yaml}")).unwrap());
    assert_eq!(
        list_warnings("metadata: {version: '1.0'}\ncompatibility: Needs git\ntags: [a]"),
        []
    );
    for yaml in
        ["metadata: {version: 1.0}", "metadata: {tags: [a]}", "metadata:", "compatibility: [a]"]
    {
        assert_eq!(list_warnings(yaml), [(NoticeCode::UnportableField, None)], "{yaml}");
    }
}

#[test]
fn a_description_truncated_by_a_comment_gets_a_warning() {
    let skill = check_yaml("name: demo\ndescription: Post to #releases after a deploy").unwrap();
    assert_eq!(list_notices(&skill), [(NoticeCode::PartialDescription, Some(3))]);
}

#[test]
fn each_malformed_file_has_a_specific_error() {
    let get_code = |result: Result<SkillMd, ValidationError>| result.unwrap_err().code();
    assert_eq!(get_code(check_text("# Just text")), "missing_frontmatter");
    assert_eq!(get_code(check_text("---\ndescription: d\n")), "unclosed_frontmatter");
    assert_eq!(get_code(check_text("---\n---\n")), "missing_description");
    assert_eq!(get_code(check_yaml("description: ' '")), "missing_description");
    assert_eq!(get_code(check_yaml("description: [a, b]")), "description_not_text");
    assert_eq!(get_code(check_yaml("description: [unclosed")), "invalid_yaml");
    assert_eq!(get_code(check_yaml("- a list")), "invalid_yaml");
    assert_eq!(get_code(check_yaml("{description: d}")), "missing_name");
    assert_eq!(
        check_text(b"---\ndescription: caf\xe9\n---\n").unwrap_err(),
        ValidationError::NotUtf8 { line: 2 }
    );
    let error = check_yaml("description: a\ndescription: b").unwrap_err();
    assert!(matches!(error, ValidationError::Yaml { line: 3, .. }), "{error}");
}

#[test]
fn alias_bombs_are_rejected() {
    let format_level =
        |n: usize| format!("a{n}: &a{n} [{}]", vec![format!("*a{}", n - 1); 9].join(","));
    let deep = format!("a0: &a0 x\n{}", (1..12).map(format_level).collect::<Vec<_>>().join("\n"));
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(200_000), ["*a"; 90].join(","));
    for bomb in [deep, wide] {
        let error = check_yaml(&format!("description: d\n{bomb}")).unwrap_err();
        assert_eq!(error.code(), "frontmatter_too_complex", "{error}");
    }
}

#[test]
fn tags_are_read_from_both_fields_as_a_list_or_a_string() {
    let skill = check_yaml("description: d\ntags: git, ci\nmetadata:\n  tags: [release]").unwrap();
    assert_eq!(skill.frontmatter.get_tags(), ["git", "ci", "release"]);
}

proptest! {
    #![proptest_config(crate::create_proptest_config())]

    #[test]
    fn a_description_with_a_colon_is_preserved(
        sentence in r#"[A-Z][a-z]{1,8}: [a-z語"'\\:,{\[ ]{0,20}[a-z]"#,
        line_ending in "\r?\n",
    ) {
        let skill = check_text(["---", &format!("description: {sentence}"), "---"].join(&line_ending));
        prop_assert_eq!(skill.unwrap().description, sentence);
    }

    #[test]
    fn repair_is_idempotent(
        yaml in r#"( {0,2}(name|description|tags):( [a-zA-Z語:"'\[\]>#&* -]{0,8})?\r?\n){0,3}"#,
        description in "( ?description: [a-z: ]{1,8}\n)?",
    ) {
        if let Ok(first_pass) = check_text(format!("---\n{description}{yaml}---\nBody")) {
            let second_pass = check_text(&first_pass.text).unwrap();
            prop_assert!(first_pass.text.ends_with("\n---\nBody"));
            prop_assert_eq!(second_pass.text, first_pass.text);
            prop_assert_eq!(second_pass.description, first_pass.description);
        }
    }
}
