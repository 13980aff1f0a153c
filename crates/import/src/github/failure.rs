//! Classifies the failures of requests to GitHub.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::{StatusCode, header::HeaderMap};

use crate::Error;

/// The longest `retry-after` for which an import waits.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(10);
/// The delay that GitHub documents for a secondary rate limit without `retry-after`.
const SECONDARY_LIMIT_DELAY: Duration = Duration::from_secs(60);

pub(super) enum Failure {
    /// A retry may succeed after `min_delay`.
    Transient {
        error: Error,
        min_delay: Duration,
    },
    /// GitHub rejected the token, or requires one.
    Denied(StatusCode),
    Permanent(Error),
}

impl Failure {
    /// Classifies an unsuccessful response.
    pub fn from_response(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let get_number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u32>().ok();
        let retry_after =
            get_number("retry-after").map(|seconds| Duration::from_secs(seconds.into()));
        let is_exhausted = get_number("x-ratelimit-remaining") == Some(0);
        let message = String::from_utf8_lossy(body).to_lowercase();
        let mentions_limit = message.contains("rate limit") || message.contains("abuse detection");

        let error = match status {
            StatusCode::FORBIDDEN if !is_exhausted && retry_after.is_none() && !mentions_limit => {
                return Self::Denied(status);
            }
            StatusCode::UNAUTHORIZED => return Self::Denied(status),
            StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS if is_exhausted => {
                let seconds = get_number("x-ratelimit-reset");
                let reset = seconds.and_then(|seconds| Timestamp::from_second(seconds.into()).ok());
                return Self::Permanent(Error::RateLimited { reset });
            }
            StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS => Error::SecondaryRateLimited {
                delay_seconds: retry_after.unwrap_or(SECONDARY_LIMIT_DELAY).as_secs().max(1),
            },
            _ if status.is_redirection() => Error::UntrustedRedirect,
            _ => Error::UnexpectedResponse(status.to_string()),
        };
        let is_transient = status.is_server_error()
            || status == StatusCode::TOO_MANY_REQUESTS
            || status == StatusCode::FORBIDDEN && retry_after.is_some();
        match retry_after.unwrap_or_default() {
            min_delay if is_transient && min_delay <= MAX_RETRY_AFTER => {
                Self::Transient { error, min_delay }
            }
            _ => Self::Permanent(error),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Transient { error, .. } | Failure::Permanent(error) => error,
            Failure::Denied(status) => Self::UnexpectedResponse(status.to_string()),
        }
    }
}
