//! Checks that each module uses only those that `lib.rs` declares before it, so there is no cycle.

#![allow(clippy::unwrap_used)]

use std::{fs, path::Path};

use regex::Regex;
use walkdir::WalkDir;

#[test]
fn modules_use_only_lower_layers() {
    let source_directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(source_directory.join("lib.rs")).unwrap();
    let declaration = Regex::new(r"mod (\w+);").unwrap();
    let layers: Vec<_> =
        declaration.captures_iter(&lib).map(|captures| captures.extract::<1>().1[0]).collect();
    // A module is named directly after `crate::`, or at the start of an item in `crate::{…}`.
    let crate_path = Regex::new(r"crate::(\w+|\{[^;]*\};)").unwrap();
    let nested_group = Regex::new(r"::\{[^{}]*\}|::\w+").unwrap();
    let identifier = Regex::new(r"\w+").unwrap();

    let mut import_count = 0;
    for entry in WalkDir::new(&source_directory).into_iter().map(Result::unwrap) {
        let path = entry.path().strip_prefix(&source_directory).unwrap();
        let module = path.iter().next().map(|part| part.to_str().unwrap().trim_end_matches(".rs"));
        let Some(layer_index) = layers.iter().position(|layer| Some(*layer) == module) else {
            continue;
        };
        let source = fs::read_to_string(entry.path()).unwrap_or_default();
        for captures in crate_path.captures_iter(&source) {
            let mut items = captures[1].to_owned();
            while nested_group.is_match(&items) {
                items = nested_group.replace_all(&items, "").into_owned();
            }
            for used_module in identifier.find_iter(&items).map(|name| name.as_str()) {
                import_count += 1;
                assert!(
                    layers[..=layer_index].contains(&used_module),
                    "{} uses {used_module}",
                    path.display()
                );
            }
        }
    }
    assert!(import_count > layers.len(), "the patterns match too few imports");
}
