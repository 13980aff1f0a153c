//! Routes that download files and archives. The content is untrusted, so the response headers stop a
//! browser from executing it or displaying it as a page.

use std::sync::Arc;

use axum::{
    body::Body,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use http::{HeaderMap, header};
use skillshelf_core::{
    Access, Services, SkillAccess,
    permission::{Load, ReadMetadata},
};
use skillshelf_format::{FilePath, as_text};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{AppState, extract::PathParams, problem::Result, render::get_image_type};

const CONTENT_SECURITY_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'";

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(get_file))
        .routes(routes!(export_skill))
        .routes(routes!(export_workspace))
}

/// Download a file
#[utoipa::path(
    get,
    path = "/workspaces/{workspace}/skills/{name}/files/{*path}",
    responses(
        (status = 200, description = "The exact bytes", content_type = "application/octet-stream"),
        (status = 304, description = "If-None-Match has the file's ETag, which is its SHA-256"),
    )
)]
async fn get_file(
    services: Arc<Services>,
    access: SkillAccess<Load>,
    params: PathParams,
    headers: HeaderMap,
) -> Result<Response> {
    let skill = services.catalog.get_skill(&access).await?;
    let path = params.parse_file_path()?;
    let download = async {
        let bytes = services.skills.download_file(&access, &skill, &path).await?;
        let fallback_type =
            as_text(&bytes).map_or("application/octet-stream", |_| "text/plain; charset=utf-8");
        Ok(create_attachment(&path, get_image_type(&path).unwrap_or(fallback_type), bytes))
    };
    super::respond_with_etag(&headers, skill.get_file(&path)?.sha256, download).await
}

/// Download a skill as a zip
#[utoipa::path(get, path = "/workspaces/{workspace}/skills/{name}/export", responses((status = 200, content_type = "application/zip")))]
async fn export_skill(services: Arc<Services>, access: SkillAccess<Load>) -> Result<Response> {
    let zip = services
        .skills
        .export_zip(&access, vec![services.catalog.get_skill(&access).await?])
        .await?;
    Ok(create_attachment(
        &format!("{}.zip", access.name()).parse()?,
        "application/zip",
        Body::from_stream(zip),
    ))
}

/// Download all of a workspace's skills as a zip
#[utoipa::path(get, path = "/workspaces/{workspace}/export", responses((status = 200, content_type = "application/zip")))]
async fn export_workspace(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
) -> Result<Response> {
    let zip = services
        .skills
        .export_zip(
            &access,
            services.catalog.get_catalog(&access).await?.skills().cloned().collect(),
        )
        .await?;
    Ok(create_attachment(
        &format!("{}.zip", access.slug()).parse()?,
        "application/zip",
        Body::from_stream(zip),
    ))
}

/// Returns `body` as a download with the file name of `path`.
fn create_attachment(path: &FilePath, content_type: &str, body: impl IntoResponse) -> Response {
    let encoded_path = path.to_url_encoded().to_string();
    let disposition = format!(
        "attachment; filename*=UTF-8''{}",
        encoded_path.rsplit('/').next().unwrap_or_default()
    );
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_DISPOSITION, &disposition),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
    ];
    (headers, body).into_response()
}

pub(super) fn create_patch_response(patch: Bytes) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/plain; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
    ];
    (headers, patch).into_response()
}
