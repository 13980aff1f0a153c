//! Errors as RFC 9457 problem documents.

use std::time::Duration;

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use http::{HeaderValue, StatusCode, header};
use skillshelf_api_types::{ErrorCode, Problem};
use skillshelf_core::Error;

pub type Result<T, E = ApiError> = std::result::Result<T, E>;

/// The `Retry-After` of a response to a database or storage outage.
const OUTAGE_RETRY_DELAY: Duration = Duration::from_secs(5);

pub struct ApiError {
    code: ErrorCode,
    detail: String,
    retry_after: Option<Duration>,
}

impl ApiError {
    pub fn new(code: ErrorCode, detail: impl ToString) -> Self {
        Self { code, detail: detail.to_string(), retry_after: None }
    }

    /// Returns the error for a request that does not match the documented schema.
    pub fn malformed(detail: impl ToString) -> Self {
        Self::new(ErrorCode::MalformedRequest, detail)
    }

    /// Appends the sentence `hint` to the error's detail.
    pub fn with_hint(self, hint: &str) -> Self {
        Self { detail: format!("{} {hint}", self.detail), ..self }
    }
}

impl<E: Into<Error>> From<E> for ApiError {
    fn from(error: E) -> Self {
        let error = error.into();
        let retry_after = match error {
            Error::Client { retry_after, .. } => retry_after,
            _ => (error.code() == ErrorCode::Unavailable).then_some(OUTAGE_RETRY_DELAY),
        };
        Self { code: error.code(), detail: error.log_and_get_message(), retry_after }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = self.code.status();
        let content_type = [(header::CONTENT_TYPE, "application/problem+json")];
        let problem = Json(Problem::new(self.code, self.detail));
        let mut response = (status, content_type, problem).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        if let Some(delay) = self.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, delay.as_secs().max(1).into());
        }
        response
    }
}
