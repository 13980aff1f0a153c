//! Routes for imports, and for updates from upstream repositories.

use std::sync::Arc;

use axum::{Json, body::Body};
use http::{HeaderMap, StatusCode, header};
use skillshelf_api_types::{
    CandidatePreview, CandidatePreviewRequest, DescriptionRequest, Descriptions, Import,
    ImportQuery, ImportSelection, Imports, NewImport, StartedImport, UpdateCheck, UpdateSelection,
    Updates, UploadOptions, UpstreamQuery, Upstreams,
};
use skillshelf_core::{
    Access, Services, SkillAccess,
    permission::{ManageSkills, ReadMetadata},
};
use skillshelf_import::{MAX_UPLOAD_BYTES, UPLOAD_PREFIX_BYTES, get_upload_limit};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::respond_no_content;
use crate::{
    AppState,
    body::{BodyReader, EmptyBody, JsonBody, MAX_JSON_BYTES, parse_json},
    extract::{PathParams, Query},
    problem::Result,
};

/// An upload is streamed to a temporary file, so its reservation from the memory budget only limits
/// the disk space of one credential's concurrent uploads.
const UPLOAD_BYTES_PER_RESERVED_BYTE: u64 = 8;

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_imports, start_import))
        .routes(routes!(get_import, select_skills))
        .routes(routes!(repeat_import))
        .routes(routes!(retry_import))
        .routes(routes!(get_descriptions))
        .routes(routes!(preview_candidate))
        .routes(routes!(cancel_import))
        .routes(routes!(list_upstreams))
        .routes(routes!(check_for_updates))
        .routes(routes!(apply_updates))
        .routes(routes!(remove_source))
}

/// List a workspace's imports
#[utoipa::path(get, path = "/workspaces/{workspace}/imports", params(ImportQuery), responses((status = 200, body = Imports)))]
async fn list_imports(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
    Query(query): Query<ImportQuery>,
) -> Result<Json<Imports>> {
    Ok(Json(services.imports.list_imports(&access, &query).await?))
}

/// Start an import
///
/// If Content-Type is JSON, or the default of `curl -d`, the body is JSON with a GitHub URL. Otherwise
/// it is a zip or tar.gz archive, and the query holds the options.
#[utoipa::path(
    post,
    path = "/workspaces/{workspace}/imports",
    params(UploadOptions),
    request_body(content((NewImport = "application/json"), ("application/zip"), ("application/gzip"))),
    responses((status = 202, body = StartedImport))
)]
async fn start_import(
    services: Arc<Services>,
    access: Access<ManageSkills>,
    Query(options): Query<UploadOptions>,
    headers: HeaderMap,
    body: Body,
) -> Result<AcceptedResponse> {
    if has_json_body(&headers) {
        let json = BodyReader::new(&headers, body, MAX_JSON_BYTES).read_all().await?;
        let request = parse_json(&json).map_err(|error| {
            error.with_hint(
                "To upload an archive, send Content-Type: application/zip or application/gzip.",
            )
        })?;
        return Ok(respond_accepted(services.imports.import_link(&access, request).await?));
    }
    let mut reader = BodyReader::new(&headers, body, MAX_UPLOAD_BYTES);
    let max_size = reader.select_limit(UPLOAD_PREFIX_BYTES, get_upload_limit).await?;
    let reserved_size =
        reader.declared_size().unwrap_or(max_size).clamp(MAX_UPLOAD_BYTES, max_size)
            / UPLOAD_BYTES_PER_RESERVED_BYTE;
    let _reservation = services.memory_budget.reserve_bytes(&access, reserved_size).await;
    let file = reader.write_to_file().await?;
    Ok(respond_accepted(services.imports.import_upload(&access, file, options).await?))
}

/// Returns whether the Content-Type in `headers` denotes JSON. The form type counts, because
/// `curl -d` sends it by default and every other route accepts JSON with it.
fn has_json_body(headers: &HeaderMap) -> bool {
    let content_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let content_type = content_type.unwrap_or_default().to_ascii_lowercase();
    content_type.contains("json") || content_type.starts_with("application/x-www-form-urlencoded")
}

/// Continue an import that is waiting for a selection
#[utoipa::path(post, path = "/workspaces/{workspace}/imports/{id}", operation_id = "choose_skills", request_body = ImportSelection, responses((status = 202, body = StartedImport)))]
async fn select_skills(
    services: Arc<Services>,
    access: Access<ManageSkills>,
    params: PathParams,
    JsonBody(selection): JsonBody<ImportSelection>,
) -> Result<AcceptedResponse> {
    services.imports.continue_import(&access, &params.id, selection).await?;
    Ok(respond_accepted(params.id))
}

/// Start a new import from the same commit or upload
#[utoipa::path(post, path = "/workspaces/{workspace}/imports/{id}/again", operation_id = "import_again", request_body = ImportSelection, responses((status = 202, body = StartedImport)))]
async fn repeat_import(
    services: Arc<Services>,
    access: Access<ManageSkills>,
    params: PathParams,
    JsonBody(selection): JsonBody<ImportSelection>,
) -> Result<AcceptedResponse> {
    Ok(respond_accepted(services.imports.reimport(&access, &params.id, selection).await?))
}

/// Run a finished import again, and update its report
///
/// With no skills in the selection, it continues with those that the import did not reach.
#[utoipa::path(post, path = "/workspaces/{workspace}/imports/{id}/retry", request_body = ImportSelection, responses((status = 202, body = StartedImport)))]
async fn retry_import(
    services: Arc<Services>,
    access: Access<ManageSkills>,
    params: PathParams,
    JsonBody(selection): JsonBody<ImportSelection>,
) -> Result<AcceptedResponse> {
    services.imports.retry_import(&access, &params.id, selection).await?;
    Ok(respond_accepted(params.id))
}

/// Get the descriptions of an import's candidates
#[utoipa::path(post, path = "/workspaces/{workspace}/imports/{id}/descriptions", request_body = DescriptionRequest, responses((status = 200, body = Descriptions)))]
async fn get_descriptions(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
    params: PathParams,
    JsonBody(request): JsonBody<DescriptionRequest>,
) -> Result<Json<Descriptions>> {
    Ok(Json(services.imports.get_descriptions(&access, &params.id, request).await?))
}

/// Read one skill of an import's source, without importing it
#[utoipa::path(post, path = "/workspaces/{workspace}/imports/{id}/preview", request_body = CandidatePreviewRequest, responses((status = 200, body = CandidatePreview)))]
async fn preview_candidate(
    services: Arc<Services>,
    access: Access<ManageSkills>,
    params: PathParams,
    JsonBody(request): JsonBody<CandidatePreviewRequest>,
) -> Result<Json<CandidatePreview>> {
    Ok(Json(services.imports.preview_candidate(&access, &params.id, request).await?))
}

/// Cancel an import
///
/// Skills that have already been imported are kept.
#[utoipa::path(post, path = "/workspaces/{workspace}/imports/{id}/cancel", responses((status = 204)))]
async fn cancel_import(
    services: Arc<Services>,
    access: Access<ManageSkills>,
    params: PathParams,
    _: EmptyBody,
) -> Result<StatusCode> {
    respond_no_content(services.imports.cancel_import(&access, &params.id).await)
}

/// Get an import's state and report
#[utoipa::path(get, path = "/workspaces/{workspace}/imports/{id}", responses((status = 200, body = Import)))]
async fn get_import(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
    params: PathParams,
) -> Result<Json<Import>> {
    Ok(Json(services.imports.get_import(&access, &params.id).await?))
}

/// List the repositories that a workspace's skills came from
#[utoipa::path(get, path = "/workspaces/{workspace}/upstreams", params(UpstreamQuery), responses((status = 200, body = Upstreams)))]
async fn list_upstreams(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
    Query(query): Query<UpstreamQuery>,
) -> Result<Json<Upstreams>> {
    let details = services.imports.list_upstreams(&access, &query).await?;
    let upstreams = details.iter().map(|detail| detail.upstream.clone()).collect();
    Ok(Json(Upstreams { upstreams, details }))
}

/// List the skills that have changed in a repository
#[utoipa::path(post, path = "/workspaces/{workspace}/upstreams/check", request_body = UpdateCheck, responses((status = 200, body = Updates)))]
async fn check_for_updates(
    services: Arc<Services>,
    access: Access<ManageSkills>,
    JsonBody(check): JsonBody<UpdateCheck>,
) -> Result<Json<Updates>> {
    Ok(Json(services.imports.check_for_updates(&access, check).await?))
}

/// Apply updates, as an import
///
/// Local edits are merged. A skill that has changed in the workspace since the check is skipped.
#[utoipa::path(post, path = "/workspaces/{workspace}/upstreams/apply", request_body = UpdateSelection, responses((status = 202, body = StartedImport)))]
async fn apply_updates(
    services: Arc<Services>,
    access: Access<ManageSkills>,
    JsonBody(selection): JsonBody<UpdateSelection>,
) -> Result<AcceptedResponse> {
    Ok(respond_accepted(services.imports.apply_updates(&access, selection).await?))
}

/// Stop checking a skill for updates
#[utoipa::path(delete, path = "/workspaces/{workspace}/skills/{name}/source", responses((status = 204)))]
async fn remove_source(
    services: Arc<Services>,
    access: SkillAccess<ManageSkills>,
) -> Result<StatusCode> {
    respond_no_content(services.imports.remove_source(&access).await)
}

type AcceptedResponse = (StatusCode, Json<StartedImport>);

fn respond_accepted(id: String) -> AcceptedResponse {
    (StatusCode::ACCEPTED, Json(StartedImport { id }))
}
