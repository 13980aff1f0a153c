//! Errors that carry a hint, and functions that classify any [`anyhow::Error`].

use std::io::{self, ErrorKind};

use anyhow::Result;
use skillshelf_api_types::{ErrorCode, Problem};
use skillshelf_format::sanitize_line;

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
struct HintedError {
    message: String,
    hint: String,
    is_fatal: bool,
}

/// Returns an error with `message`, and with a `hint` that tells the user what to do next.
pub fn error_with_hint(message: impl ToString, hint: impl ToString) -> anyhow::Error {
    HintedError { message: message.to_string(), hint: hint.to_string(), is_fatal: false }.into()
}

/// Returns an error with `message` and `hint` for which [`is_fatal`] is true.
pub fn fatal_error_with_hint(message: impl ToString, hint: impl ToString) -> anyhow::Error {
    HintedError { message: message.to_string(), hint: hint.to_string(), is_fatal: true }.into()
}

/// Returns whether `error` would recur for every other skill, so that a batch should stop.
pub fn is_fatal(error: &anyhow::Error) -> bool {
    error.downcast_ref::<HintedError>().is_some_and(|error| error.is_fatal)
        || is_storage_full(error)
}

/// Returns the code of `error`, if it is an error response from the server.
pub fn get_error_code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.downcast_ref::<Problem>().map(|problem| problem.code)
}

/// Maps a `not_found` response in `result` to `Ok(None)`.
pub fn ignore_not_found<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if get_error_code(&error) == Some(ErrorCode::NotFound) => Ok(None),
        result => result.map(Some),
    }
}

/// Formats `error` and its causes on one line. Control characters are removed, because a message
/// can quote a skill or a server.
pub fn format_error(error: &anyhow::Error) -> String {
    sanitize_line(&format!("{error:#}"))
}

/// Returns the sanitized hint for `error`, if it has one.
pub fn get_hint(error: &anyhow::Error) -> Option<String> {
    match error.downcast_ref::<HintedError>() {
        Some(error) => Some(sanitize_line(&error.hint)),
        None => {
            is_storage_full(error).then(|| "free some disk space, and run this again".to_owned())
        }
    }
}

fn is_storage_full(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    matches!(kind, Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}
