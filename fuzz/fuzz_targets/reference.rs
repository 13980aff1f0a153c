//! Checks that mention spans are ordered and within the text, and that each file target exists.

#![no_main]

use skillshelf_format::{FilePath, Name, Resolver, Target};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let name: Name = "demo".parse().unwrap();
    let paths = ["SKILL.md", "scripts/run.sh", "docs/a b.md", "docs/é.md"];
    let paths = paths.map(|path| path.parse::<FilePath>().unwrap());
    let has_sibling_file =
        |name: &Name, path: &FilePath| name.as_str() == "other" && paths.contains(path);
    let resolver = Resolver::new(&name, &paths, &has_sibling_file);
    let check_target = |target: Target| {
        if let Target::File { skill, path } = target {
            assert!(["demo", "other"].contains(&skill.as_str()) && paths.contains(&path));
        }
    };
    for source_file in [&paths[0], &paths[2]] {
        for mentions in [
            resolver.find_mentions(source_file, text),
            resolver.find_mentions_in_code_span(source_file, text),
        ] {
            assert!(mentions.is_sorted_by(|a, b| a.span.end <= b.span.start));
            for mention in mentions {
                assert!(!text[mention.span].is_empty());
                check_target(mention.target);
            }
        }
        resolver.resolve_link(source_file, text).into_iter().for_each(check_target);
    }
});
