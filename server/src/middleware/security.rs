//! The request checks and response headers of every route except the health probes.

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use http::{HeaderMap, HeaderValue, header};
use skillshelf_api_types::ErrorCode;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::{
    AppState, PublicUrl,
    extract::read_bearer_token,
    problem::{ApiError, Result},
};

type HeaderLayer = SetResponseHeaderLayer<HeaderValue>;

/// Returns the layers that set the security headers and the default `Cache-Control`.
pub fn create_header_layers() -> (HeaderLayer, HeaderLayer, HeaderLayer) {
    let to_value = HeaderValue::from_static;
    (
        HeaderLayer::overriding(header::X_CONTENT_TYPE_OPTIONS, to_value("nosniff")),
        HeaderLayer::overriding(header::REFERRER_POLICY, to_value("same-origin")),
        HeaderLayer::if_not_present(header::CACHE_CONTROL, to_value("no-store")),
    )
}

/// Rejects `request` if its Host or Origin is not the public URL, or if its bearer token has
/// exceeded the rate limit.
pub async fn check_request(
    State(state): State<AppState>,
    request: Request,
    next: Next,
) -> Result<Response> {
    check_host_and_origin(&state.settings.public_url, request.headers())?;
    if let Some(rate_limiter) = &state.rate_limiter
        && let Ok(token) = read_bearer_token(request.headers())
    {
        rate_limiter.check_token(&token)?;
    }
    Ok(next.run(request).await)
}

fn check_host_and_origin(public_url: &PublicUrl, headers: &HeaderMap) -> Result<()> {
    let get_header = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    if !get_header(header::HOST).is_some_and(|host| public_url.accepts_host(host)) {
        let detail = "This server does not answer to that host name. Use its public address, or set \
                      SKILLSHELF_PUBLIC_URL to the one that you use.";
        return Err(ApiError::new(ErrorCode::WrongHost, detail));
    }
    if get_header(header::ORIGIN).is_some_and(|origin| !public_url.accepts_origin(origin)) {
        let detail = "Pages of other sites may not call this server.";
        return Err(ApiError::new(ErrorCode::WrongOrigin, detail));
    }
    Ok(())
}
