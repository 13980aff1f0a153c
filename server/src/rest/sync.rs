//! Routes that clients use to keep local copies of skills current: versions, bundles and feeds.

use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use http::{HeaderMap, StatusCode, header};
use skillshelf_api_types::{AccountChange, Bundle, BundleQuery, Feed, Versions};
use skillshelf_core::{
    Access, AccountAccess, Services, SkillAccess,
    permission::{Load, Manage, ManageAccount, ReadAdmin},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{respond_no_content, respond_with_etag};
use crate::{
    AppState,
    body::{EmptyBody, JsonBody},
    extract::Query,
    feed,
    problem::Result,
};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_versions))
        .routes(routes!(get_bundle))
        .routes(routes!(get_feed, enable_feed, disable_feed))
        .routes(routes!(update_account))
}

/// List the current hash of every skill
#[utoipa::path(
    get,
    path = "/workspaces/{workspace}/versions",
    responses((status = 200, body = Versions), (status = 304, description = "Nothing has changed since the ETag in If-None-Match"))
)]
async fn list_versions(
    services: Arc<Services>,
    access: Access<Load>,
    headers: HeaderMap,
) -> Result<Response> {
    let versions =
        async { Ok(Json(services.catalog.list_versions(&access).await?).into_response()) };
    respond_with_etag(&headers, access.format_version_tag(), versions).await
}

/// Download a revision with its contents
#[utoipa::path(get, path = "/workspaces/{workspace}/skills/{name}/bundle", params(BundleQuery), responses((status = 200, body = Bundle)))]
async fn get_bundle(
    services: Arc<Services>,
    access: SkillAccess<Load>,
    Query(query): Query<BundleQuery>,
) -> Result<Response> {
    let json = services.skills.export_bundle(&access, query).await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
}

/// Get the URL of a workspace's feed
#[utoipa::path(get, path = "/workspaces/{workspace}/feed", responses((status = 200, body = Feed)))]
async fn get_feed(State(state): State<AppState>, access: Access<ReadAdmin>) -> Result<Json<Feed>> {
    let secret = state.services.feeds.get_feed_secret(&access).await?;
    Ok(Json(Feed {
        url: secret.map(|secret| feed::format_url(&state.settings.public_url, &secret)),
    }))
}

/// Enable a workspace's feed
///
/// Anyone with its URL can read the workspace's own skills. Only an owner of the account can do
/// this, until the account allows feeds.
#[utoipa::path(put, path = "/workspaces/{workspace}/feed", operation_id = "switch_feed_on", responses((status = 200, body = Feed)))]
async fn enable_feed(
    State(state): State<AppState>,
    access: Access<Manage>,
    _: EmptyBody,
) -> Result<Json<Feed>> {
    let secret = state.services.feeds.enable_feed(&access).await?;
    Ok(Json(Feed { url: Some(feed::format_url(&state.settings.public_url, &secret)) }))
}

/// Disable a workspace's feed
///
/// Its URL is permanently revoked.
#[utoipa::path(delete, path = "/workspaces/{workspace}/feed", operation_id = "switch_feed_off", responses((status = 204)))]
async fn disable_feed(services: Arc<Services>, access: Access<Manage>) -> Result<StatusCode> {
    respond_no_content(services.feeds.disable_feed(&access).await)
}

/// Allow or forbid feeds in the account
#[utoipa::path(patch, path = "/account", operation_id = "change_account", request_body = AccountChange, responses((status = 204)))]
async fn update_account(
    services: Arc<Services>,
    access: AccountAccess<ManageAccount>,
    JsonBody(change): JsonBody<AccountChange>,
) -> Result<StatusCode> {
    respond_no_content(services.feeds.set_feeds_allowed(&access, change.allows_feeds).await)
}
