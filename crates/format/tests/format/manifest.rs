use proptest::{collection::vec, prelude::*};
use skillshelf_format::{Digest, FileEntry, Manifest};

/// Returns whether the paths `first` and `second` cannot coexist on a case-insensitive file system.
/// This is the pairwise reference implementation against which `Manifest` is tested.
fn has_collision(first: &str, second: &str) -> bool {
    let mut pairs = first.split('/').zip(second.split('/'));
    pairs.find(|(a, b)| a != b).is_none_or(|(a, b)| a.to_lowercase() == b.to_lowercase())
}

proptest! {
    #![proptest_config(crate::create_proptest_config())]

    #[test]
    fn a_manifest_is_rejected_exactly_if_two_paths_collide(
        paths in vec("([aAbéÉ]-?/){0,2}[aAbc]-?", 0..5),
    ) {
        let has_collision = paths
            .iter()
            .enumerate()
            .any(|(index, path)| paths[..index].iter().any(|other| has_collision(path, other)));
        let to_entry = |path: &str| {
            FileEntry { path: path.parse().unwrap(), size: 0, sha256: Digest::sha256(b""), executable: false }
        };
        let files = paths.iter().map(String::as_str).chain(["SKILL.md"]).map(to_entry);
        prop_assert_eq!(Manifest::try_from(Vec::from_iter(files)).is_err(), has_collision);
    }
}
