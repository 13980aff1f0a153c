//! The REST API. Routes and the OpenAPI document come from the same definitions.
//!
//! A handler's doc comment is its OpenAPI summary and description. Its name is the `operationId`,
//! unless `operation_id` sets another. Generated clients depend on those IDs and on the tags.

mod activity;
mod device_authorizations;
mod examples;
mod files;
mod history;
mod imports;
mod mcp_servers;
mod openapi;
mod rendering;
mod review;
mod session;
mod sharing;
mod skills;
mod sync;
mod tokens;
mod users;
mod workspaces;

use std::fmt::Display;

use axum::{
    Router,
    response::{IntoResponse, Response},
    routing::{any, get},
};
use axum_extra::headers::{ETag, HeaderMapExt, IfNoneMatch};
use bytes::Bytes;
use http::{HeaderMap, StatusCode, header};
use skillshelf_api_types::{self as api, ErrorCode};
use skillshelf_core::Error;
use utoipa_axum::router::OpenApiRouter;

use crate::{
    AppState,
    problem::{ApiError, Result},
};

pub fn router() -> Router<AppState> {
    let routes_by_tag = [
        ("Signing in", session::routes()),
        ("People", users::routes()),
        ("Workspaces", workspaces::routes()),
        ("Tokens", tokens::routes()),
        ("Logins", device_authorizations::routes()),
        ("Skills", skills::routes()),
        ("Files", files::routes()),
        ("Pulling", sync::routes()),
        ("History", history::routes()),
        ("Sharing", sharing::routes()),
        ("Review", review::routes()),
        ("Activity", activity::routes()),
        ("Reading", rendering::routes()),
        ("Examples", examples::routes()),
        ("Imports", imports::routes()),
        ("MCP servers", mcp_servers::routes()),
    ];
    let (routes, document) = routes_by_tag
        .into_iter()
        .map(|(tag, routes)| openapi::add_tag(tag, routes))
        .fold(OpenApiRouter::new(), OpenApiRouter::merge)
        .split_for_parts();
    // All responses share one buffer, so that unauthenticated requests cannot each allocate a copy.
    let document = serde_json::to_vec(&openapi::complete_document(document))
        .expect("an OpenAPI document has only string keys");
    let document_response = ([(header::CONTENT_TYPE, "application/json")], Bytes::from(document));

    let routes = routes
        .route("/openapi.json", get(document_response))
        .method_not_allowed_fallback(reject_method);
    Router::new()
        .nest(api::rest::BASE_PATH, routes)
        .route("/api/{*unknown}", any(reject_unknown_route))
}

/// Returns 204 No Content if `result` is a success.
fn respond_no_content(result: skillshelf_core::Result<()>) -> Result<StatusCode> {
    Ok(result.map(|()| StatusCode::NO_CONTENT)?)
}

/// Returns 304 Not Modified if the If-None-Match header in `request_headers` matches `etag`, and
/// otherwise awaits `full_response`.
async fn respond_with_etag(
    request_headers: &HeaderMap,
    etag: impl Display,
    full_response: impl Future<Output = Result<Response>>,
) -> Result<Response> {
    let etag: ETag =
        format!("\"{etag}\"").parse().expect("etag has only characters that are valid in an ETag");
    let mut response = match request_headers.typed_get::<IfNoneMatch>() {
        Some(cached) if !cached.precondition_passes(&etag) => {
            StatusCode::NOT_MODIFIED.into_response()
        }
        _ => full_response.await?,
    };
    response.headers_mut().typed_insert(etag);
    Ok(([(header::CACHE_CONTROL, "private, no-cache")], response).into_response())
}

async fn reject_method() -> ApiError {
    let detail = "This address does not take that method. See /api/v1/openapi.json.";
    ApiError::new(ErrorCode::MethodNotAllowed, detail)
}

async fn reject_unknown_route() -> ApiError {
    Error::not_found("The API has no such address. See /api/v1/openapi.json.").into()
}
