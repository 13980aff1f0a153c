//! Routes that list, search, read and write whole skills.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64};
use http::StatusCode;
use skillshelf_api_types::{
    self as api, BaseHash, HintQuery, Hints, ProposalResponse, RenameRequest, SaveSkillRequest,
    SkillDetail, SkillQuery, Skills, TransferRequest,
};
use skillshelf_concurrency::run_blocking;
use skillshelf_core::{
    Access, AuthContext, FileContent, NewFile, SaveOutcome, Services, SkillAccess, WriteResult,
    permission::{Load, Manage, ManageSkills, Save},
};
use skillshelf_format::FilePath;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::respond_no_content;
use crate::{
    AppState,
    body::{JsonBody, read_skill_json},
    extract::Query,
    problem::{ApiError, Result},
};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_skills))
        .routes(routes!(get_hints))
        .routes(routes!(get_skill, save_skill, delete_skill))
        .routes(routes!(rename_skill))
        .routes(routes!(transfer_skill))
}

/// List or search a workspace's skills
#[utoipa::path(get, path = "/workspaces/{workspace}/skills", params(SkillQuery), responses((status = 200, body = Skills)))]
async fn list_skills(
    services: Arc<Services>,
    access: Access<Load>,
    Query(query): Query<SkillQuery>,
) -> Result<Json<Skills>> {
    let page = services.search.list_skills(&access, &query).await?;
    let skills = page.skills.iter().map(|skill| skill.to_summary(&access)).collect();
    Ok(Json(Skills { skills, total: page.total, semantic: page.semantic }))
}

/// Suggest skills for a task
#[utoipa::path(post, path = "/workspaces/{workspace}/hints", operation_id = "hints", request_body = HintQuery, responses((status = 200, body = Hints)))]
async fn get_hints(
    services: Arc<Services>,
    access: Access<Load>,
    JsonBody(query): JsonBody<HintQuery>,
) -> Result<Json<Hints>> {
    Ok(Json(services.search.get_hints(&access, &query).await?))
}

/// Describe a skill and its files
#[utoipa::path(get, path = "/workspaces/{workspace}/skills/{name}", responses((status = 200, body = SkillDetail)))]
async fn get_skill(
    services: Arc<Services>,
    access: SkillAccess<Load>,
) -> Result<Json<SkillDetail>> {
    Ok(Json(services.catalog.get_skill(&access).await?.to_detail(&access)))
}

/// Create or replace a whole skill
///
/// The response is 409 if `baseHash` is stale, or absent for a name in use.
#[utoipa::path(
    put,
    path = "/workspaces/{workspace}/skills/{name}",
    request_body = SaveSkillRequest,
    responses(
        (status = 200, description = "Replaced", body = SkillDetail),
        (status = 201, description = "Created", body = SkillDetail),
        (status = 202, description = "The write waits for review", body = ProposalResponse),
    )
)]
async fn save_skill(
    State(state): State<AppState>,
    access: SkillAccess<Save>,
    request: Request,
) -> Result<Response> {
    let services = &state.services;
    let (SaveSkillRequest { files, base_hash, allow_credentials }, _reservation) =
        read_skill_json(services, &access, request).await?;
    let files =
        run_blocking(move || files.into_iter().map(decode_file).collect::<Result<_>>()).await?;
    let write_result = services
        .editing
        .save_skill(&access, files, base_hash.as_deref(), allow_credentials)
        .await?;
    Ok(create_write_response(&state, &access, write_result))
}

/// Returns the response to a write whose result is `write_result`.
pub(super) fn create_write_response(
    state: &AppState,
    access: &AuthContext,
    write_result: WriteResult,
) -> Response {
    match write_result {
        WriteResult::Saved(saved) => {
            let status = if saved.outcome == SaveOutcome::Created {
                StatusCode::CREATED
            } else {
                StatusCode::OK
            };
            (status, Json(saved.skill.to_detail(access))).into_response()
        }
        WriteResult::Deleted => StatusCode::NO_CONTENT.into_response(),
        WriteResult::Proposed { proposal, .. } => {
            let url = state.settings.public_url.format_proposal_url(access.slug(), &proposal.id);
            (StatusCode::ACCEPTED, Json(api::ProposalResponse { proposal: *proposal, url }))
                .into_response()
        }
    }
}

/// Validates the path of `file`, and decodes its content.
fn decode_file(file: api::NewFile) -> Result<NewFile> {
    let path: FilePath = file.path.parse()?;
    let content = match (file.text, file.base64, file.sha256) {
        (Some(text), None, None) => FileContent::Bytes(text.into()),
        (None, Some(mut base64), None) => {
            // Command-line encoders wrap base64 into lines.
            base64.retain(|c| !c.is_ascii_whitespace());
            let to_api_error =
                |error| ApiError::malformed(format!("The base64 of {path} is not valid: {error}"));
            FileContent::Bytes(BASE64.decode(base64).map_err(to_api_error)?.into())
        }
        (None, None, Some(sha256)) => FileContent::Existing(sha256),
        _ => {
            return Err(ApiError::malformed(format!(
                "Give {path} exactly one of text, base64 and sha256."
            )));
        }
    };
    Ok(NewFile { path, content, executable: file.executable })
}

/// Delete a skill
///
/// It can be restored for 30 days. Until then, its shares and grants give no access.
#[utoipa::path(
    delete,
    path = "/workspaces/{workspace}/skills/{name}",
    params(BaseHash),
    responses((status = 204), (status = 202, description = "The deletion waits for review", body = ProposalResponse))
)]
async fn delete_skill(
    State(state): State<AppState>,
    access: SkillAccess<Save>,
    Query(base): Query<BaseHash>,
) -> Result<Response> {
    Ok(create_write_response(
        &state,
        &access,
        state.services.editing.delete_skill(&access, base.base_hash.as_deref()).await?,
    ))
}

/// Rename a skill
///
/// Its history, shares and grants follow.
#[utoipa::path(post, path = "/workspaces/{workspace}/skills/{name}/rename", request_body = RenameRequest, responses((status = 204)))]
async fn rename_skill(
    services: Arc<Services>,
    access: SkillAccess<ManageSkills>,
    JsonBody(rename): JsonBody<RenameRequest>,
) -> Result<StatusCode> {
    respond_no_content(services.editing.rename_skill(&access, &rename).await)
}

/// Transfer a skill to another workspace
///
/// The previous owner keeps access through a share.
#[utoipa::path(post, path = "/workspaces/{workspace}/skills/{name}/transfer", request_body = TransferRequest, responses((status = 204)))]
async fn transfer_skill(
    services: Arc<Services>,
    access: SkillAccess<Manage>,
    JsonBody(transfer): JsonBody<TransferRequest>,
) -> Result<StatusCode> {
    respond_no_content(services.sharing.transfer_skill(&access, &transfer.workspace).await)
}
