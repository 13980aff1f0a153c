//! The current binary reads everything that earlier releases stored.
//!
//! Each directory in `tests/stored` was written by the release that it is named after. Its files
//! must never change.

mod backup;
mod client_state;
mod data_directory;

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;

const FIXTURES_ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");

/// Returns the path of `file_name` among the fixtures of release 0.1.0.
fn get_fixture_path(file_name: &str) -> PathBuf {
    Path::new(FIXTURES_ROOT).join("0.1.0").join(file_name)
}

/// Parses the JSON fixture `file_name`, with `server_url` in place of each `{SERVER}`.
fn read_fixture(file_name: &str, server_url: &str) -> Value {
    let text = fs::read_to_string(get_fixture_path(file_name)).unwrap();
    text.replace("{SERVER}", server_url).parse().unwrap()
}

/// Asserts that `actual` equals `expected`, except that its objects may have additional fields.
///
/// `location` identifies the value in the panic message.
#[track_caller]
fn assert_json_includes(actual: &Value, expected: &Value, location: &str) {
    match (actual, expected) {
        (_, Value::Object(fields)) => {
            for (key, expected) in fields {
                assert_json_includes(&actual[key], expected, &format!("{location}.{key}"));
            }
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
                assert_json_includes(actual, expected, &format!("{location}[{index}]"));
            }
        }
        _ => assert_eq!(actual, expected, "{location}"),
    }
}

/// Copies every file under `source` to the same relative path under `target`.
fn copy_directory(source: &Path, target: &Path) {
    let entries = walkdir::WalkDir::new(source).into_iter().flatten();
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let target_path = target.join(file.path().strip_prefix(source).unwrap());
        fs::create_dir_all(target_path.parent().unwrap()).unwrap();
        fs::copy(file.path(), target_path).unwrap();
    }
}
