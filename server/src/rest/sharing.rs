//! Routes for shares and grants, and for enabling and disabling skills.

use std::sync::Arc;

use axum::Json;
use http::StatusCode;
use skillshelf_api_types::{
    BulkShareRequest, BulkShareResult, NewGrant, SetEnabledRequest, SharingGrid, SkillAccessList,
    Skills,
};
use skillshelf_core::{
    Access, AccountAccess, Services, SkillAccess,
    permission::{ManageSkills, ReadAccount, ReadMetadata},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::respond_no_content;
use crate::{
    AppState,
    body::{EmptyBody, JsonBody},
    extract::PathParams,
    problem::Result,
};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(get_access_list))
        .routes(routes!(create_share, delete_share))
        .routes(routes!(set_grant, delete_grant))
        .routes(routes!(set_skill_enabled))
        .routes(routes!(get_sharing_grid, set_shares))
        .routes(routes!(list_granted_skills))
}

/// List a skill's current and possible shares and grants
#[utoipa::path(get, path = "/workspaces/{workspace}/skills/{name}/audience", operation_id = "get_audience", responses((status = 200, body = SkillAccessList)))]
async fn get_access_list(
    services: Arc<Services>,
    access: SkillAccess<ManageSkills>,
) -> Result<Json<SkillAccessList>> {
    Ok(Json(services.sharing.get_access_list(&access).await?))
}

/// Share a skill with another workspace
///
/// The caller needs the editor role in both workspaces.
#[utoipa::path(put, path = "/workspaces/{workspace}/skills/{name}/shares/{borrower}", operation_id = "share", responses((status = 204)))]
async fn create_share(
    services: Arc<Services>,
    access: SkillAccess<ManageSkills>,
    params: PathParams,
    _: EmptyBody,
) -> Result<StatusCode> {
    respond_no_content(services.sharing.create_share(&access, &params.share_target).await)
}

/// Remove a share
///
/// A borrower removes its own share by naming itself as both the workspace and the borrower.
#[utoipa::path(delete, path = "/workspaces/{workspace}/skills/{name}/shares/{borrower}", operation_id = "unshare", responses((status = 204)))]
async fn delete_share(
    services: Arc<Services>,
    access: SkillAccess<ManageSkills>,
    params: PathParams,
) -> Result<StatusCode> {
    respond_no_content(services.sharing.remove_share(&access, &params.share_target).await)
}

/// Let one person read or write a skill
#[utoipa::path(put, path = "/workspaces/{workspace}/skills/{name}/grants/{handle}", operation_id = "grant", request_body = NewGrant, responses((status = 204)))]
async fn set_grant(
    services: Arc<Services>,
    access: SkillAccess<ManageSkills>,
    params: PathParams,
    JsonBody(request): JsonBody<NewGrant>,
) -> Result<StatusCode> {
    respond_no_content(
        services.sharing.set_grant(&access, &params.handle, Some(request.access)).await,
    )
}

/// Remove a grant
#[utoipa::path(delete, path = "/workspaces/{workspace}/skills/{name}/grants/{handle}", operation_id = "end_grant", responses((status = 204)))]
async fn delete_grant(
    services: Arc<Services>,
    access: SkillAccess<ManageSkills>,
    params: PathParams,
) -> Result<StatusCode> {
    respond_no_content(services.sharing.set_grant(&access, &params.handle, None).await)
}

/// Enable or disable a skill
#[utoipa::path(put, path = "/workspaces/{workspace}/skills/{name}/switch", operation_id = "switch_skill", request_body = SetEnabledRequest, responses((status = 204)))]
async fn set_skill_enabled(
    services: Arc<Services>,
    access: SkillAccess<ManageSkills>,
    JsonBody(request): JsonBody<SetEnabledRequest>,
) -> Result<StatusCode> {
    respond_no_content(services.sharing.set_skill_enabled(&access, &request).await)
}

/// List a workspace's outgoing and incoming shares
#[utoipa::path(get, path = "/workspaces/{workspace}/sharing", operation_id = "get_grid", responses((status = 200, body = SharingGrid)))]
async fn get_sharing_grid(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
) -> Result<Json<SharingGrid>> {
    Ok(Json(services.sharing.get_sharing_grid(&access).await?))
}

/// Create or remove the shares of many skills
#[utoipa::path(post, path = "/workspaces/{workspace}/sharing", operation_id = "share_in_bulk", request_body = BulkShareRequest, responses((status = 200, body = BulkShareResult)))]
async fn set_shares(
    services: Arc<Services>,
    access: Access<ManageSkills>,
    JsonBody(request): JsonBody<BulkShareRequest>,
) -> Result<Json<BulkShareResult>> {
    Ok(Json(BulkShareResult { failures: services.sharing.update_shares(&access, &request).await? }))
}

/// List the skills that the caller has a grant on
#[utoipa::path(get, path = "/me/granted", operation_id = "list_granted", responses((status = 200, body = Skills)))]
async fn list_granted_skills(
    services: Arc<Services>,
    access: AccountAccess<ReadAccount>,
) -> Result<Json<Skills>> {
    let skills = services.sharing.list_granted_skills(&access).await?;
    Ok(Json(Skills { total: skills.len(), skills, semantic: None }))
}
