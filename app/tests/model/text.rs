use app::model::text::{capitalize, format_age, format_names};

use crate::parse_name;

#[test]
fn names_are_joined_as_an_english_list() {
    let names = ["a", "b", "c"].map(parse_name);
    let actual = [0, 1, 2, 3].map(|count| format_names(&names[..count]));
    assert_eq!(actual, ["", "a", "a and b", "a, b and c"]);
}

#[test]
fn an_age_is_formatted_in_its_largest_unit() {
    let actual = [-5, 59, 60, 7199, 86_400 * 29, 86_400 * 730].map(format_age);
    let expected =
        ["just now", "just now", "1 minute ago", "1 hour ago", "29 days ago", "2 years ago"];
    assert_eq!(actual, expected);
}

#[test]
fn capitalize_accepts_empty_and_non_ascii_text() {
    assert_eq!(["viewer", "", "élan"].map(capitalize), ["Viewer", "", "élan"]);
}
