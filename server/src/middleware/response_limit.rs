//! Limits the number of buffered responses that one credential has in flight.
//!
//! Most responses are not paginated, and a client that does not read one keeps it in memory. A
//! request therefore takes a permit before its handler runs, and the response body holds that permit
//! until it has been sent or dropped.

use axum::{
    body::{Body, to_bytes},
    extract::{MatchedPath, Path, Request, State},
    middleware::Next,
    response::Response,
};
use http::Method;
use skillshelf_api_types::{Channel, rest::BASE_PATH};
use skillshelf_core::{Credential, Reservation};

use crate::{AppState, extract::read_credential, feed::FeedPath, problem::Result};

/// The routes under `/workspaces/{workspace}` that take no permit. Each one reserves memory by size,
/// or has a response that is bounded by the size limits of a skill. A route that streams its response
/// must be listed, or the response is buffered.
const EXEMPT_ROUTES: [(Method, &str); 9] = [
    (Method::GET, "/skills"),
    (Method::POST, "/hints"),
    (Method::GET, "/skills/{name}"),
    (Method::PUT, "/skills/{name}"),
    (Method::GET, "/skills/{name}/files/{*path}"),
    (Method::GET, "/skills/{name}/bundle"),
    (Method::GET, "/skills/{name}/export"),
    (Method::GET, "/export"),
    (Method::POST, "/imports"),
];

/// Applies the limit to a REST request, by its token or session cookie.
pub async fn limit_rest_responses(
    State(state): State<AppState>,
    request: Request,
    next: Next,
) -> Result<Response> {
    if !is_exempt(&request)
        && let Ok(credential) = read_credential(request.headers())
    {
        return run_with_permit(&state, &credential, request, next).await;
    }
    Ok(next.run(request).await)
}

/// Applies the limit to a feed request, by the secret in its `path`.
pub async fn limit_feed_responses(
    State(state): State<AppState>,
    Path(path): Path<FeedPath>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let credential = Credential { secret: path.to_secret(), channel: Channel::Api };
    run_with_permit(&state, &credential, request, next).await
}

/// Buffers the body of `response`, and makes it hold `reservations` until it is sent or dropped.
pub async fn attach_reservations(
    response: Response,
    reservations: impl IntoIterator<Item = Reservation>,
) -> Result<Response> {
    let (parts, body) = response.into_parts();
    let bytes = to_bytes(body, usize::MAX).await.map_err(std::io::Error::other)?;
    // `reservations` are attached to the buffer and not to the `Body`, because hyper drops the
    // `Body` as soon as it has queued the last chunk.
    let bytes =
        reservations.into_iter().fold(bytes, |bytes, reservation| reservation.attach_to(bytes));
    Ok(Response::from_parts(parts, Body::from(bytes)))
}

async fn run_with_permit(
    state: &AppState,
    credential: &Credential,
    request: Request,
    next: Next,
) -> Result<Response> {
    let reservation = state.services.memory_budget.reserve_response(credential).await;
    attach_reservations(next.run(request).await, [reservation]).await
}

fn is_exempt(request: &Request) -> bool {
    let route = request.extensions().get::<MatchedPath>().and_then(|path| {
        path.as_str().strip_prefix(BASE_PATH)?.strip_prefix("/workspaces/{workspace}")
    });
    // axum runs the GET handler for a HEAD request.
    let method = if request.method() == Method::HEAD { &Method::GET } else { request.method() };
    EXEMPT_ROUTES.iter().any(|(exempt_method, exempt_route)| {
        exempt_method == method && Some(*exempt_route) == route
    })
}
