use proptest::prelude::*;
use skillshelf_format::{normalize_line_endings, restore_line_endings};

#[test]
fn an_edit_keeps_the_ending_of_each_untouched_line() {
    let original = "a\r\nb\nc\rd\r\ne\n";
    for (edited, expected) in [
        ("a\nB\nc\nd\ne\n", "a\r\nB\nc\rd\r\ne\n"),
        ("a\nnew\nb\nc\nd\ne\n", "a\r\nnew\r\nb\nc\rd\r\ne\n"),
        ("b\nc\nd\n", "b\nc\rd\r\n"),
        ("A\nb\nnew\nc\nd\nE\n", "A\r\nb\nnew\nc\rd\r\nE\r\n"),
    ] {
        assert_eq!(restore_line_endings(original, edited.to_owned()), expected);
    }
}

proptest! {
    #![proptest_config(crate::create_proptest_config())]

    #[test]
    fn an_unedited_text_is_restored_exactly(original in "[ab\r\n]{0,20}") {
        prop_assert_eq!(restore_line_endings(&original, normalize_line_endings(&original)), original);
    }

    #[test]
    fn restoring_changes_only_line_endings(original in "[ab\r\n]{0,20}", edited in "[ab\n]{0,20}") {
        prop_assert_eq!(normalize_line_endings(&restore_line_endings(&original, edited.clone())), edited);
    }
}
