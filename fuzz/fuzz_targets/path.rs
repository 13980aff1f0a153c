//! Checks that a valid path cannot escape its directory, and round-trips through a URI.

#![no_main]

use std::path::{Component, Path};

use skillshelf_format::{FilePath, Name, SkillUri};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(path) = text.parse::<FilePath>() {
        assert!(
            Path::new(path.as_str())
                .components()
                .all(|component| matches!(component, Component::Normal(_)))
        );
        assert_eq!(path.as_str().parse().as_ref(), Ok(&path));
        let uri = SkillUri::for_file(&"demo".parse().unwrap(), &path);
        assert_eq!(uri.to_string().parse::<SkillUri>().unwrap().path, Some(path));
    }
    if let Ok(uri) = SkillUri::parse_reference(text) {
        assert_eq!(uri.to_string().parse::<SkillUri>().unwrap(), uri);
    }
    if let Some(name) = Name::slugify(text) {
        assert_eq!(name.as_str().parse::<Name>().unwrap(), name);
    }
});
