//! Limits the time that a request may take.

use std::time::Duration;

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use skillshelf_api_types::ErrorCode;

use crate::problem::{ApiError, Result};

/// Cancels `request` after `timeout`, and responds with a problem document. The `TimeoutLayer` of
/// tower-http can only respond with an empty body.
pub async fn enforce_timeout(
    State(timeout): State<Duration>,
    request: Request,
    next: Next,
) -> Result<Response> {
    tokio::time::timeout(timeout, next.run(request)).await.map_err(|_| {
        let detail = format!(
            "The request took longer than the limit of {timeout:?}. Try again, or send less at once."
        );
        ApiError::new(ErrorCode::TimedOut, detail)
    })
}
