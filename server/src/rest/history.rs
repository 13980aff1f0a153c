//! Routes for revisions, diffs and deleted skills.

use std::sync::Arc;

use axum::{Json, extract::State, response::Response};
use http::{HeaderMap, StatusCode};
use skillshelf_api_types::{
    BulkShareResult, DeletedSkills, Diff, DiffQuery, ProposalResponse, RestoreRequest, Revisions,
    SkillDetail,
};
use skillshelf_core::{
    Access, Error, Services, Skill, SkillAccess,
    permission::{Manage, ManageSkills, ReadMetadata, Revert},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{files::create_patch_response, respond_no_content};
use crate::{
    AppState,
    body::{EmptyBody, JsonBody},
    extract::{PathParams, Query, read_credential},
    problem::Result,
};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_revisions))
        .routes(routes!(diff_revisions))
        .routes(routes!(get_patch))
        .routes(routes!(find_skill_by_revision))
        .routes(routes!(restore_revision))
        .routes(routes!(purge_revision))
        .routes(routes!(list_deleted_skills))
        .routes(routes!(restore_deleted_skill))
        .routes(routes!(purge_deleted_skill))
}

/// List a skill's revisions
///
/// Borrowers and read grantees do not see revisions from before they had access.
#[utoipa::path(get, path = "/workspaces/{workspace}/skills/{name}/revisions", responses((status = 200, body = Revisions)))]
async fn list_revisions(
    services: Arc<Services>,
    access: SkillAccess<ReadMetadata>,
) -> Result<Json<Revisions>> {
    Ok(Json(Revisions { revisions: services.skills.list_revisions(&access).await? }))
}

/// Compare two revisions of a skill
#[utoipa::path(get, path = "/workspaces/{workspace}/skills/{name}/diff", params(DiffQuery), responses((status = 200, body = Diff)))]
async fn diff_revisions(
    services: Arc<Services>,
    access: SkillAccess<ReadMetadata>,
    Query(query): Query<DiffQuery>,
) -> Result<Json<Diff>> {
    let (old, new) = get_revision_pair(&services, &access, query).await?;
    Ok(Json(services.skills.get_diff(&access, &old, &new).await?))
}

/// Get all changes between two revisions, as a unified diff
#[utoipa::path(get, path = "/workspaces/{workspace}/skills/{name}/patch", params(DiffQuery), responses((status = 200, content_type = "text/plain")))]
async fn get_patch(
    services: Arc<Services>,
    access: SkillAccess<ReadMetadata>,
    Query(query): Query<DiffQuery>,
) -> Result<Response> {
    let (old, new) = get_revision_pair(&services, &access, query).await?;
    Ok(create_patch_response(services.skills.get_patch(&access, &old, &new).await?))
}

/// Returns the old and the new revision that `query` names. The new one defaults to the current one.
async fn get_revision_pair(
    services: &Services,
    access: &SkillAccess<ReadMetadata>,
    query: DiffQuery,
) -> Result<(Skill, Skill)> {
    let to = query.to.unwrap_or(services.catalog.get_skill(access).await?.hash());
    Ok((
        services.skills.get_revision(access, query.from).await?,
        services.skills.get_revision(access, to).await?,
    ))
}

/// Find a skill by the hash of any of its revisions, as after a rename
#[utoipa::path(get, path = "/workspaces/{workspace}/revisions/{id}", responses((status = 200, body = SkillDetail)))]
async fn find_skill_by_revision(
    services: Arc<Services>,
    headers: HeaderMap,
    params: PathParams,
) -> Result<Json<SkillDetail>> {
    Ok(Json(
        services
            .skills
            .find_skill_by_revision(&read_credential(&headers)?, &params.workspace, &params.id)
            .await?,
    ))
}

/// Restore an earlier revision
#[utoipa::path(
    post,
    path = "/workspaces/{workspace}/skills/{name}/restore",
    request_body = RestoreRequest,
    responses((status = 200, body = SkillDetail), (status = 202, description = "The write waits for review", body = ProposalResponse))
)]
async fn restore_revision(
    State(state): State<AppState>,
    access: SkillAccess<Revert>,
    JsonBody(restore): JsonBody<RestoreRequest>,
) -> Result<Response> {
    let write_result = state.services.editing.restore_revision(&access, &restore).await?;
    Ok(super::skills::create_write_response(&state, &access, write_result))
}

/// Erase a revision, by its number
#[utoipa::path(delete, path = "/workspaces/{workspace}/skills/{name}/revisions/{id}", responses((status = 204)))]
async fn purge_revision(
    services: Arc<Services>,
    access: SkillAccess<Manage>,
    params: PathParams,
) -> Result<StatusCode> {
    let number =
        params.id.parse().map_err(|_| Error::not_found("Name a revision by its number."))?;
    respond_no_content(services.trash.purge_revision(&access, number).await)
}

/// List the skills deleted in the last 30 days
#[utoipa::path(get, path = "/workspaces/{workspace}/deleted", operation_id = "list_deleted", responses((status = 200, body = DeletedSkills)))]
async fn list_deleted_skills(
    services: Arc<Services>,
    access: Access<ManageSkills>,
) -> Result<Json<DeletedSkills>> {
    Ok(Json(DeletedSkills { skills: services.trash.list_deleted_skills(&access).await? }))
}

/// Restore a deleted skill
///
/// Its grants are restored, and so is each share that the caller could create now. The response
/// lists the workspaces whose shares were not restored.
#[utoipa::path(post, path = "/workspaces/{workspace}/deleted/{id}/restore", operation_id = "restore_deleted", responses((status = 200, body = BulkShareResult)))]
async fn restore_deleted_skill(
    services: Arc<Services>,
    access: Access<ManageSkills>,
    params: PathParams,
    _: EmptyBody,
) -> Result<Json<BulkShareResult>> {
    Ok(Json(BulkShareResult { failures: services.trash.restore_skill(&access, &params.id).await? }))
}

/// Erase a deleted skill now
#[utoipa::path(delete, path = "/workspaces/{workspace}/deleted/{id}", operation_id = "purge_deleted", responses((status = 204)))]
async fn purge_deleted_skill(
    services: Arc<Services>,
    access: Access<Manage>,
    params: PathParams,
) -> Result<StatusCode> {
    respond_no_content(services.trash.purge_skill(&access, &params.id).await)
}
