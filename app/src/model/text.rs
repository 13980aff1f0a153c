//! Formatting of labels and of parts of sentences.

use skillshelf_format::{Count, Name};

const MINUTE_SECONDS: i64 = 60;
const HOUR_SECONDS: i64 = 60 * MINUTE_SECONDS;
const DAY_SECONDS: i64 = 24 * HOUR_SECONDS;
const SHORT_COMMIT_LENGTH: usize = 7;

/// Returns `value` with its first character in upper case, if that is ASCII.
pub fn capitalize(value: impl ToString) -> String {
    let mut text = value.to_string();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}

/// Joins `names` in the form "a, b and c".
pub fn format_names(names: &[Name]) -> String {
    let names: Vec<&str> = names.iter().map(Name::as_str).collect();
    match &names[..] {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// Formats `age_seconds` in its largest whole unit, as in "3 hours ago".
pub fn format_age(age_seconds: i64) -> String {
    let units = [
        (365 * DAY_SECONDS, "year"),
        (30 * DAY_SECONDS, "month"),
        (DAY_SECONDS, "day"),
        (HOUR_SECONDS, "hour"),
        (MINUTE_SECONDS, "minute"),
    ];
    match units.into_iter().find(|(unit_seconds, _)| age_seconds >= *unit_seconds) {
        Some((unit_seconds, unit)) => {
            format!("{} ago", Count::pluralize((age_seconds / unit_seconds) as usize, unit))
        }
        None => "just now".to_owned(),
    }
}

/// Returns the abbreviated form of the git commit hash `commit`.
pub fn abbreviate_commit(commit: &str) -> String {
    commit.chars().take(SHORT_COMMIT_LENGTH).collect()
}
