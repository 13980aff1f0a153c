use app::model::row_index::RowIndex;
use proptest::prelude::*;

/// Returns the index of the characters of `keys`.
fn create_index(keys: &str, previous: Option<&RowIndex>) -> RowIndex {
    RowIndex::new(keys.chars().map(String::from).collect(), previous)
}

/// Returns the keys of the rows in `index` that have the same id in `other`.
fn list_shared_keys(index: &RowIndex, other: &RowIndex) -> String {
    let shared_rows = index.rows().iter().filter(|row| other.rows().contains(row));
    shared_rows.map(|row| row.key.as_str()).collect()
}

#[test]
fn only_new_and_moved_rows_get_new_ids() {
    let old = create_index("abcd", None);
    assert_eq!(create_index("abcd", Some(&old)), old);
    for (keys, expected) in [("xabyd", "abd"), ("dabc", "abc"), ("bcda", "bcd"), ("", "")] {
        assert_eq!(list_shared_keys(&create_index(keys, Some(&old)), &old), expected);
    }
}

fn generate_keys() -> impl Strategy<Value = String> {
    let keys = prop::sample::subsequence(Vec::from_iter('a'..='j'), 0..=10);
    keys.prop_shuffle().prop_map(String::from_iter)
}

proptest! {
    #[test]
    fn persistent_ids_keep_their_order(old_keys in generate_keys(), new_keys in generate_keys()) {
        let old = create_index(&old_keys, None);
        let new = create_index(&new_keys, Some(&old));
        prop_assert_eq!(list_shared_keys(&new, &old), list_shared_keys(&old, &new));
        for (index, row) in new.rows().iter().enumerate() {
            prop_assert_eq!(new.find_index(&row.key), Some(index));
            prop_assert!(old.rows().iter().all(|other| other.id != row.id || other == row));
        }
    }
}
