use std::path::{Component, Path};

use proptest::prelude::*;
use skillshelf_format::{ExclusionReason, FilePath, Name, NameError, PathError, SkillUri};

#[test]
fn a_name_is_a_short_lowercase_slug() {
    for valid in ["a", "pdf-2-text", "7", &"a".repeat(64)] {
        assert_eq!(valid.parse::<Name>().unwrap().as_str(), valid);
    }
    for invalid in ["Deploy", "-a", "a-", "a--b", "a_b", "a b", "é", "a/b"] {
        assert_eq!(invalid.parse::<Name>(), Err(NameError::NotASlug(invalid.into())));
    }
    assert_eq!("a".repeat(65).parse::<Name>(), Err(NameError::TooLong(65)));
}

#[test]
fn an_invalid_name_error_suggests_a_slug() {
    let message = "Cafe Menu!".parse::<Name>().unwrap_err().to_string();
    assert!(message.ends_with("such as \"cafe-menu\"."), "{message}");
}

#[test]
fn a_slug_keeps_every_letter() {
    for (text, expected) in [
        ("Café Menu!", "cafe-menu"),
        ("Größe prüfen", "grosse-prufen"),
        ("ab-翻译", "ab-fan-yi"),
        ("Проверка кода", "proverka-koda"),
        ("🚀 C++", "c-plus-plus"),
    ] {
        assert_eq!(Name::slugify(text).unwrap().as_str(), expected);
    }
    assert_eq!(Name::slugify("🚀"), None);
}

#[test]
fn each_unsafe_path_has_a_specific_error() {
    type ErrorConstructor = fn(String) -> PathError;
    let cases: [(ErrorConstructor, &[&str]); 6] = [
        (PathError::Traversal, &["../a", "a/../b", ".."]),
        (PathError::Absolute, &["/etc/passwd", "C:/a", "c:a"]),
        (PathError::Backslash, &["a\\b", "..\\a"]),
        (PathError::EmptyComponent, &["a//b", "a/", "./a", "a/.. /b"]),
        (PathError::Git, &[".git/config", "a/.GIT/hooks/x", ".git", ".git./x", "GIT~1/x"]),
        (PathError::ControlCharacter, &["a\nb", "a\0", "\u{1b}[2J", "a\u{202e}dm.sh", "\u{85}"]),
    ];
    for (create_error, paths) in cases {
        for path in paths {
            assert_eq!(path.parse::<FilePath>(), Err(create_error(path.to_string())));
        }
    }
    for valid in [".gitignore", ".github/x.yml", "a b/c#d.md", "語/é.md", "..a"] {
        assert_eq!(valid.parse::<FilePath>().unwrap().as_str(), valid);
    }
}

#[test]
fn a_path_is_normalized_to_nfc() {
    assert_eq!("e\u{301}.md".parse::<FilePath>().unwrap().as_str(), "\u{e9}.md");
}

#[test]
fn a_colon_in_a_uri_separates_workspace_and_name() {
    let uri: SkillUri = "skill://ana:deploy/notes/a%20b.md".parse().unwrap();
    assert_eq!(uri.workspace.unwrap().as_str(), "ana");
    assert_eq!(uri.name.as_str(), "deploy");
    assert_eq!(uri.path.unwrap().as_str(), "notes/a b.md");
}

#[test]
fn only_parse_reference_resolves_parent_components() {
    for text in ["skill://a/../b/x.md", "../b/x.md", "skill://a/docs/../../b/./x.md", "b/x.md"] {
        assert_eq!(SkillUri::parse_reference(text).unwrap().to_string(), "skill://b/x.md");
        assert!(text.parse::<SkillUri>().is_err());
    }
    assert!(SkillUri::parse_reference("skill://a/%2e%2e/b").is_err());
}

#[test]
fn ignored_files_and_credentials_are_excluded() {
    for path in ["a/.DS_Store", "node_modules/x/i.js", "__MACOSX/._a", "s/__pycache__/a.pyc"] {
        assert_eq!(ExclusionReason::from_path(path), Some(ExclusionReason::Ignored), "{path}");
    }
    for path in [".env", "app/.env.production", "keys/id_ed25519", "sign.p12", "prod.env", ".envrc"]
    {
        assert_eq!(ExclusionReason::from_path(path), Some(ExclusionReason::Credential), "{path}");
    }
    for path in [".pgpass", "config/secrets.yaml", "credentials.json", "home/.kube/config"] {
        assert_eq!(ExclusionReason::from_path(path), Some(ExclusionReason::Credential), "{path}");
    }
    let token = format!("ssp_{}", "3f".repeat(24));
    for (secret, is_real) in [(&*token, true), ("${TOKEN_2}", false), ("your-token-1234", false)] {
        for text in [
            format!(r#"{{"refresh_token": "{secret}"}}"#),
            format!(r#"{{"server": {{"key": "{secret}"}}}}"#),
            format!("//registry.example/:_authToken={secret}"),
        ] {
            assert_eq!(ExclusionReason::from_content(text.as_bytes()).is_some(), is_real, "{text}");
        }
    }
    assert_eq!(ExclusionReason::from_path("templates/secrets.yaml"), None);
    for path in [".env.example", ".env.local.sample", "id_rsa.pub", ".gitignore", "cache.py"] {
        assert_eq!(ExclusionReason::from_path(path), None, "{path}");
    }
    let key = "-----BEGIN OPENSSH PRIVATE KEY-----\nabc\n";
    assert_eq!(ExclusionReason::from_content(key.as_bytes()), Some(ExclusionReason::Credential));
    assert_eq!(ExclusionReason::from_content(format!("# Keys look like\n{key}").as_bytes()), None);
}

proptest! {
    #![proptest_config(crate::create_proptest_config())]

    #[test]
    fn a_valid_path_cannot_escape_its_directory(text in r"([a-c./\\: ]|\.\.|\.git|é){1,10}") {
        if let Ok(path) = text.parse::<FilePath>() {
            let mut components = Path::new(path.as_str()).components();
            prop_assert!(components.all(|component| matches!(component, Component::Normal(name) if name != ".git")));
        }
    }

    #[test]
    fn a_uri_round_trips(name in "[a-z]{1,5}(-[0-9]{1,3})?", path in r"\PC{1,12}(/[ %#?a-z]{1,6})?") {
        if let Ok(path) = path.parse() {
            let uri = SkillUri::for_file(&name.parse().unwrap(), &path);
            prop_assert_eq!(uri.to_string().parse(), Ok(uri.clone()));
            prop_assert_eq!(SkillUri::parse_reference(&uri.to_string()), Ok(uri));
        }
    }

    #[test]
    fn slugify_is_idempotent(text in r"\PC{0,30}") {
        if let Some(name) = Name::slugify(&text) {
            prop_assert_eq!(Name::slugify(name.as_str()), Some(name));
        }
    }
}
