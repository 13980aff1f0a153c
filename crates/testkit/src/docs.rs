//! Compares the generated reference pages with the code that they describe.

use std::fs;

/// Separates a page's written introduction from its generated text.
const GENERATED_MARKER: &str = "<!-- Generated from here on. -->\n";

/// Asserts that the text after the marker in `docs/{file_name}` equals `generated`.
///
/// With `UPDATE_DOCS=1`, rewrites the page instead.
pub fn assert_generated_page(file_name: &str, generated: &str) {
    let path = format!("{}/../../docs/{file_name}", env!("CARGO_MANIFEST_DIR"));
    let actual = fs::read_to_string(&path).unwrap();
    let (introduction, _) = actual.split_once(GENERATED_MARKER).unwrap();
    let expected = format!("{introduction}{GENERATED_MARKER}{generated}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, expected).unwrap();
    } else {
        assert!(
            actual == expected,
            "docs/{file_name} is out of date. Run the tests with UPDATE_DOCS=1."
        );
    }
}
