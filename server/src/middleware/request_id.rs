//! Validates and generates the `X-Request-Id` header for the request ID layers of tower-http.

use axum::extract::Request;
use http::{HeaderName, HeaderValue};
use tower_http::request_id::{MakeRequestId, RequestId};

pub const X_REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_REQUEST_ID_BYTES: usize = 64;

/// Generates request IDs of 16 random hexadecimal digits.
#[derive(Clone)]
pub struct RandomRequestId;

impl MakeRequestId for RandomRequestId {
    fn make_request_id<B>(&mut self, _: &Request<B>) -> Option<RequestId> {
        HeaderValue::try_from(format!("{:016x}", rand::random::<u64>())).ok().map(RequestId::new)
    }
}

/// Removes the ID of `request` unless it is safe to log. A valid ID from a reverse proxy is kept, so
/// that the proxy's log and this server's log can be correlated.
pub fn remove_invalid_request_id(mut request: Request) -> Request {
    if request.headers().get(X_REQUEST_ID).is_some_and(|id| !is_valid_request_id(id)) {
        request.headers_mut().remove(X_REQUEST_ID);
    }
    request
}

fn is_valid_request_id(id: &HeaderValue) -> bool {
    (1..=MAX_REQUEST_ID_BYTES).contains(&id.len())
        && id.as_bytes().iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
}
