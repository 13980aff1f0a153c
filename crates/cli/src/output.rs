//! Writes to stdout and stderr. Skills are untrusted text, so control characters are escaped.

use std::io::{ErrorKind, Write, stdout};

use anyhow::Result;
use serde::Serialize;
use skillshelf_format::{escape_invisible, sanitize_line};
use skillshelf_sync::{
    error::{format_error, get_hint},
    outcome::SkillResult,
};

/// An error that makes the command fail, but whose details have already been printed.
#[derive(Debug, thiserror::Error)]
#[error("the error has already been reported")]
pub struct AlreadyReported;

/// Prints `data` to stdout as indented JSON.
pub fn print_json(data: &impl Serialize) -> Result<()> {
    let mut escaped = String::new();
    for character in serde_json::to_string_pretty(data)?.chars() {
        // `serde_json` escapes the C0 control characters, but not DEL and the C1 range.
        if character.is_control() && character != '\n' {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    print_bytes((escaped + "\n").as_bytes())
}

/// Prints the lines of `text` to stdout, with invisible characters escaped.
pub fn print_text(text: &str) -> Result<()> {
    let escaped: String = text.lines().map(|line| escape_invisible(line) + "\n").collect();
    print_bytes(escaped.as_bytes())
}

/// Writes `bytes` to stdout unchanged. A closed pipe, as after `head` exits, is not an error.
pub fn print_bytes(bytes: &[u8]) -> Result<()> {
    match stdout().write_all(bytes).and_then(|()| stdout().flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Prints `message` to stderr as one sanitized line.
pub fn print_status(message: impl AsRef<str>) {
    eprintln!("{}", sanitize_line(message.as_ref()));
}

/// Prints `error` and its hint to stderr, unless it is [`AlreadyReported`].
pub fn print_error(error: &anyhow::Error) {
    if error.is::<AlreadyReported>() {
        return;
    }
    eprintln!("error: {}", format_error(error));
    if let Some(hint) = get_hint(error) {
        eprintln!("hint: {hint}");
    }
}

/// Tells the user that the command is blocked on another process's lock.
pub fn report_lock_wait() {
    print_status("Waiting for another skillshelf command.");
}

/// Formats `rows` as aligned columns. Only the last column can have wide characters.
pub fn format_table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| sanitize_line(&cell))).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default()
    });
    let format_row = |row: &[String; N]| {
        let cells: Vec<_> =
            row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(format_row).collect()
}

/// Formats the `result` for the skill `name` as one line, without its notes.
pub fn format_result(name: &str, result: &SkillResult) -> String {
    let hash = result.hash.map(|hash| format!(" ({})", hash.to_short_hex())).unwrap_or_default();
    sanitize_line(&format!("{} {name}{hash} {}", result.outcome, result.destination))
}
