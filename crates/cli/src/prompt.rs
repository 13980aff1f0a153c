//! Reads an answer from the user at a terminal.

use std::io::{IsTerminal, stderr, stdin};

use anyhow::Result;
use skillshelf_format::sanitize_line;

/// Prints `question` and returns the response in lowercase. Returns `None` without prompting if
/// stdin or stderr is not a terminal.
pub fn prompt_user(question: &str) -> Result<Option<String>> {
    if !stdin().is_terminal() || !stderr().is_terminal() {
        return Ok(None);
    }
    eprint!("{} ", sanitize_line(question));
    let mut response = String::new();
    stdin().read_line(&mut response)?;
    Ok(Some(response.trim().to_lowercase()))
}
