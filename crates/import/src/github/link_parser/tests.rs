use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;

/// Parses `text`, and returns each candidate as `ref:directory`, followed by each `@skill`.
fn describe_link(text: &str) -> String {
    let link: Link = text.parse().unwrap_or_else(|error| panic!("{text}: {error}"));
    assert_eq!(link.repository, "acme/kit", "{text}");
    assert_eq!(link.to_string().parse(), Ok(link.clone()), "{text}");
    let candidates = link.ref_candidates.iter().map(|candidate| {
        format!("{}:{}", candidate.reference.as_deref().unwrap_or("-"), candidate.directory)
    });
    let names = link.skill_names().iter().map(|name| format!("@{name}"));
    candidates.chain(names).collect::<Vec<_>>().join(", ")
}

#[test]
fn every_repository_url_form_is_parsed() {
    for text in [
        "https://github.com/acme/kit",
        " http://WWW.GitHub.com/acme/kit/?tab=readme-ov-file#install\n",
        "https://github.com/acme/kit#readme",
        "https://github.com/acme/kit.git",
        "github.com/acme/kit",
        "git@github.com:acme/kit.git",
        "ssh://git@github.com/acme/kit.git",
        "https://skills.sh/acme/kit",
        "acme/kit",
    ] {
        assert_eq!(describe_link(text), "-:");
    }
}

#[test]
fn each_slash_in_a_url_path_is_a_candidate_end_of_the_branch_name() {
    for text in [
        "https://github.com/acme/kit/tree/team/next/my%20demo/",
        "https://github.com/acme/kit/blob/team%2Fnext/my%20demo/SKILL.md?plain=1#L10-L12",
    ] {
        assert_eq!(describe_link(text), "team:next/my demo, team/next:my demo, team/next/my demo:");
    }
}

#[test]
fn refs_paths_and_skill_names_are_parsed() {
    for (text, expected) in [
        ("https://raw.githubusercontent.com/acme/kit/v1.0/skill.md", "v1.0:"),
        ("https://github.com/acme/kit/releases/tag/kit@1.0", "kit@1.0:"),
        ("acme/kit#next", "next:"),
        ("acme/kit#readme", "readme:"),
        ("acme/kit#team/next", "team/next:"),
        ("acme/kit#kit%401.0", "kit@1.0:"),
        ("https://github.com/acme/kit#next", "next:"),
        ("git@github.com:acme/kit.git#next@demo", "next:, @demo"),
        ("acme/kit@demo", "-:, @demo"),
        ("acme/kit@demo#next", "next:, @demo"),
        ("acme/kit/skills/demo", "-:skills/demo"),
        ("acme/kit/skills@demo#next", "next:skills, @demo"),
        ("acme/kit/packages/@scope", "-:packages/@scope"),
        ("acme/kit/commit", "-:commit"),
        ("acme/kit/commit/SKILL.md", "-:commit"),
        ("acme/kit/tree/team/next#team/next", "team/next:"),
        ("github.com/acme/kit/tree/main#@demo", "main:, @demo"),
        ("github.com/acme/kit/tree/main#readme", "main:"),
        ("github.com/acme/kit/blob/main/SKILL.md#usage", "main:"),
        ("https://www.skills.sh/acme/kit/react%3Ademo?utm_source=x", "-:, @react:demo"),
    ] {
        assert_eq!(describe_link(text), expected, "{text}");
    }
}

#[test]
fn other_urls_are_rejected() {
    for text in [
        "",
        "kit",
        "/acme/kit",
        "./acme/kit",
        "https://gitlab.com/acme/kit",
        "https://github.com.example/a/b",
        "https://github.com@example.com/a/b",
        "https://github.com:8443/acme/kit",
        "https://github.com/acme/kit.git?ref=next",
        "acme/k%20t",
        "acme/kit@",
        "acme/kit@demo/path",
        "acme/kit/../other",
        "acme/kit#../other",
    ] {
        assert_eq!(text.parse::<Link>(), Err(Error::InvalidLink), "{text}");
    }
    for text in [
        "github.com/acme/kit/issues/3",
        "acme/kit/blob/main/README.md",
        "skills.sh/site/example.com/demo",
        "skills.sh/acme/kit/demo/security",
    ] {
        assert_eq!(text.parse::<Link>(), Err(Error::NotASkillLink), "{text}");
    }
    assert_eq!(
        "github.com/acme/kit/tree/main#next".parse::<Link>(),
        Err(Error::ConflictingRefs("next".to_owned()))
    );
}

#[test]
fn enterprise_host_replaces_the_public_host() {
    let host = "git.example:8443";
    for text in ["https://git.example:8443/acme/kit/tree/main", "acme/kit#main"] {
        let link = parse_link(text, host).unwrap();
        assert_eq!(link.to_string(), "git.example:8443/acme/kit/tree/main");
        assert_eq!(parse_link(&link.to_string(), host), Ok(link));
    }
    for text in ["github.com/acme/kit", "skills.sh/acme/kit/demo", "git.example/acme/kit"] {
        assert_eq!(parse_link(text, host), Err(Error::OtherHost(host.to_owned())));
    }
}

#[test]
fn link_contains_the_skills_below_its_directory_at_its_ref() {
    let contains_skill = |text: &str, reference, directory| {
        text.parse::<Link>().unwrap().contains_skill("Acme/Kit", reference, directory)
    };
    assert!(contains_skill("acme/kit@other", None, "skills/demo"));
    assert!(contains_skill("acme/kit/tree/team/next/skills", Some("team/next"), "skills/demo"));
    assert!(contains_skill("acme/kit/demo/SKILL.md", None, "demo"));
    assert!(!contains_skill("acme/kit/demo/SKILL.md", None, "demo/inner"));
    assert!(!contains_skill("acme/kit/skill", None, "skills/demo"));
    assert!(!contains_skill("acme/kit#next", None, "demo"));
    assert!(!contains_skill("acme/fork", None, "demo"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7450), cases: 20_000, failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_parsed_link_round_trips_and_has_no_dot_segments(
        text in r"(github\.com/|skills\.sh/|git@github\.com:|){1}(a|a%2eb|%2e%2e)/(b|b\.git)(/(tree|blob|%74ree|main|SKILL\.md|a\.b| )|/|\.\.|%2e|%2f|%25|%40|%23|%0a|%20|@|@x|#|#y|#readme|\\|\?|é){0,6}",
    ) {
        if let Ok(link) = text.parse::<Link>() {
            prop_assert_eq!(link.to_string().parse(), Ok(link.clone()), "{}", link);
            prop_assert!(!link.to_string().contains(char::is_control));
            let refs_and_paths = link.ref_candidates.iter().flat_map(|candidate| candidate.reference.iter().chain([&candidate.directory]));
            let mut segments = refs_and_paths.chain([&link.repository]).flat_map(|text| text.split('/'));
            prop_assert!(segments.all(|segment| segment != ".." && segment != "."));
        }
    }
}
