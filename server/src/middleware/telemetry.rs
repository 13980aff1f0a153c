//! Records a tracing span, a log line and a latency metric for each request.
//!
//! Only the route pattern is recorded, because the URL may contain a sign-in code or a search query.

use std::time::Instant;

use axum::{
    extract::{MatchedPath, Request},
    middleware::Next,
    response::Response,
};
use http::Method;
use tracing::Instrument;

use super::request_id::X_REQUEST_ID;

/// Runs `request` in a span that has its ID, then records its status and duration.
pub async fn trace_request(request: Request, next: Next) -> Response {
    let start_time = Instant::now();
    let method = get_method_label(request.method());
    let matched_path = request.extensions().get::<MatchedPath>().cloned();
    let route = matched_path.as_ref().map_or("page", MatchedPath::as_str);
    let id = request.headers().get(X_REQUEST_ID).and_then(|id| id.to_str().ok());
    // The span has the error level so that log lines include the ID under any log filter.
    let span = tracing::error_span!("request", id = id.unwrap_or_default());
    let response = next.run(request).instrument(span.clone()).await;

    let duration = start_time.elapsed();
    let status = response.status().as_u16();
    let ms = duration.as_micros() as f64 / 1000.0;
    let _span_guard = span.enter();
    if status < 400 && (method == "GET" || route.starts_with("/mcp/")) {
        tracing::debug!(method, route, status, ms, "request completed");
    } else {
        tracing::info!(method, route, status, ms, "request completed");
    }
    metrics::histogram!(
        "skillshelf_request_seconds",
        "method" => method,
        "route" => route.to_owned(),
        "status" => status.to_string(),
    )
    .record(duration);
    response
}

/// Returns the metric label for `method`. Nonstandard methods share one label, because a client can
/// send any number of them and a label's memory is never freed.
fn get_method_label(method: &Method) -> &'static str {
    let labels = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];
    labels.into_iter().find(|label| *label == method.as_str()).unwrap_or("other")
}
