//! Converts an error to the text of a failed tool call.

use skillshelf_sync::error::{format_error, get_hint};

/// Returns the message and the hint of `error` as sentences for the agent.
pub fn format_tool_error(error: anyhow::Error) -> String {
    let hint = get_hint(&error).map(|hint| format!(" Hint: {hint}.")).unwrap_or_default();
    format!("That failed: {}.{hint}", format_error(&error).trim_end_matches('.'))
}
