//! Routes for workspaces and their members.

use std::sync::Arc;

use axum::Json;
use http::StatusCode;
use skillshelf_api_types::{
    FeedOptions, Members, Membership, NewWorkspace, Workspace, WorkspaceChange, Workspaces,
};
use skillshelf_core::{
    Access, AccountAccess, Services,
    permission::{Manage, ReadAccount, ReadMetadata, WriteAccount},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::respond_no_content;
use crate::{
    AppState,
    body::JsonBody,
    extract::{PathParams, Query},
    problem::Result,
};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_workspaces, create_workspace))
        .routes(routes!(get_workspace, update_workspace, delete_workspace))
        .routes(routes!(list_members))
        .routes(routes!(set_member, remove_member))
}

/// List the caller's workspaces
#[utoipa::path(get, path = "/workspaces", responses((status = 200, body = Workspaces)))]
async fn list_workspaces(
    services: Arc<Services>,
    access: AccountAccess<ReadAccount>,
) -> Result<Json<Workspaces>> {
    Ok(Json(Workspaces { workspaces: services.workspaces.list_workspaces(&access).await? }))
}

/// Create a workspace, which the caller then manages
#[utoipa::path(post, path = "/workspaces", request_body = NewWorkspace, responses((status = 201, body = Workspace)))]
async fn create_workspace(
    services: Arc<Services>,
    access: AccountAccess<WriteAccount>,
    JsonBody(request): JsonBody<NewWorkspace>,
) -> Result<(StatusCode, Json<Workspace>)> {
    Ok((StatusCode::CREATED, Json(services.workspaces.create_workspace(&access, &request).await?)))
}

/// Describe a workspace
#[utoipa::path(get, path = "/workspaces/{workspace}", responses((status = 200, body = Workspace)))]
async fn get_workspace(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
) -> Result<Json<Workspace>> {
    Ok(Json(services.workspaces.get_workspace(&access).await?))
}

/// Rename a workspace, or set whether agents' writes wait for review
#[utoipa::path(patch, path = "/workspaces/{workspace}", operation_id = "change_workspace", request_body = WorkspaceChange, responses((status = 200, body = Workspace)))]
async fn update_workspace(
    services: Arc<Services>,
    access: Access<Manage>,
    JsonBody(change): JsonBody<WorkspaceChange>,
) -> Result<Json<Workspace>> {
    Ok(Json(services.workspaces.update_workspace(&access, &change).await?))
}

/// Delete a workspace
///
/// Its skills can be restored for 30 days, in the caller's personal workspace.
#[utoipa::path(delete, path = "/workspaces/{workspace}", responses((status = 204)))]
async fn delete_workspace(services: Arc<Services>, access: Access<Manage>) -> Result<StatusCode> {
    respond_no_content(services.trash.delete_workspace(&access).await)
}

/// List a workspace's members
#[utoipa::path(get, path = "/workspaces/{workspace}/members", responses((status = 200, body = Members)))]
async fn list_members(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
) -> Result<Json<Members>> {
    Ok(Json(Members { members: services.workspaces.list_members(&access).await? }))
}

/// Give a person a role
#[utoipa::path(put, path = "/workspaces/{workspace}/members/{handle}", params(FeedOptions), request_body = Membership, responses((status = 204)))]
async fn set_member(
    services: Arc<Services>,
    access: Access<Manage>,
    params: PathParams,
    Query(options): Query<FeedOptions>,
    JsonBody(membership): JsonBody<Membership>,
) -> Result<StatusCode> {
    respond_no_content(
        services
            .workspaces
            .set_member_role(&access, &params.handle, Some(membership.role), options)
            .await,
    )
}

/// Remove a person from a workspace
#[utoipa::path(delete, path = "/workspaces/{workspace}/members/{handle}", params(FeedOptions), responses((status = 204)))]
async fn remove_member(
    services: Arc<Services>,
    access: Access<Manage>,
    params: PathParams,
    Query(options): Query<FeedOptions>,
) -> Result<StatusCode> {
    respond_no_content(
        services.workspaces.set_member_role(&access, &params.handle, None, options).await,
    )
}
