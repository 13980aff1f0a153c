//! Routes that render stored files and unsaved drafts for the web app.

use std::sync::Arc;

use axum::{
    Json,
    extract::Request,
    response::{IntoResponse, Response},
};
use http::header;
use serde::Serialize;
use skillshelf_api_types::{
    self as api, Breadcrumbs, Draft, FileLocation, Preview, RenderQuery, RenderedFile,
};
use skillshelf_concurrency::run_blocking;
use skillshelf_core::{
    Access, AuthContext, Catalog, Reservation, Services, SkillAccess, permission::ReadMetadata,
};
use skillshelf_format::{
    Digest, FileEntry, FilePath, Limits, Manifest, Name, NamePolicy, SkillMd, ValidationError,
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    AppState,
    body::read_skill_json,
    extract::{PathParams, Query},
    problem::Result,
    render::{self, RenderContext},
};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(render_file))
        .routes(routes!(preview_new_skill))
        .routes(routes!(preview_edit))
}

/// Render a file or a directory for a page
#[utoipa::path(get, path = "/workspaces/{workspace}/skills/{name}/rendered/{*path}", params(RenderQuery), responses((status = 200, body = RenderedFile)))]
async fn render_file(
    services: Arc<Services>,
    access: SkillAccess<ReadMetadata>,
    params: PathParams,
    Query(query): Query<RenderQuery>,
) -> Result<Response> {
    let skill = services.catalog.get_skill(&access).await?;
    let path = params.parse_file_path()?;
    let files = skill.manifest().list_directory(&path).to_vec();
    if !files.is_empty() {
        return Ok(Json(RenderedFile::Directory { files }).into_response());
    }

    let reservation = services
        .memory_budget
        .reserve_bytes(&access, render::estimate_memory(skill.get_file(&path)?.size))
        .await;
    let bytes = services.skills.read_file(&skill, &path).await?;
    let context = RenderContext {
        workspace: access.slug().clone(),
        location: FileLocation { skill: skill.name().clone(), path },
        breadcrumbs: Breadcrumbs::parse(query.via.as_deref().unwrap_or_default()),
        paths: skill.manifest().paths().cloned().collect(),
        siblings: services.catalog.get_sibling_skills(&access).await?,
    };
    let render_json = move || {
        let rendered = if query.plain {
            context.render_plain(&bytes, query.limit)
        } else {
            context.render_file(&bytes)
        };
        create_json_response(&rendered, reservation)
    };
    Ok(run_blocking(render_json).await)
}

/// Check an unsaved skill, and render one of its files
#[utoipa::path(post, path = "/workspaces/{workspace}/preview", request_body = Draft, responses((status = 200, body = Preview)))]
async fn preview_new_skill(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
    request: Request,
) -> Result<Response> {
    create_preview(&services, &access, Some(&access), request).await
}

/// Check an unsaved edit of a skill, and render one of its files
///
/// A grant on the skill is enough.
#[utoipa::path(post, path = "/workspaces/{workspace}/skills/{name}/preview", request_body = Draft, responses((status = 200, body = Preview)))]
async fn preview_edit(
    services: Arc<Services>,
    access: SkillAccess<ReadMetadata>,
    request: Request,
) -> Result<Response> {
    create_preview(&services, &access, access.to_workspace(), request).await
}

/// Validates and renders the draft in `request`. Without `workspace_access`, the preview reveals
/// nothing about the workspace's other skills.
async fn create_preview(
    services: &Services,
    context: &AuthContext,
    workspace_access: Option<&Access<ReadMetadata>>,
    request: Request,
) -> Result<Response> {
    let (draft, body_reservation): (Draft, _) = read_skill_json(services, context, request).await?;
    let limits = services.limits;
    let (validation, mut draft) =
        run_blocking(move || (validate_draft(&draft, &limits), draft)).await;
    let mut preview = match validation {
        Ok(SkillMd { name, description, notices, .. }) => {
            let mut advice = Vec::new();
            if let Some(access) = workspace_access {
                advice = services
                    .search
                    .get_description_advice(access, name.as_str(), &description)
                    .await?;
            }
            Preview { warnings: notices, advice, ..Preview::default() }
        }
        Err(error) => Preview { error: Some(error.to_string()), ..Preview::default() },
    };
    let Some(mut file) = draft.selected_file.take() else {
        return Ok(Json(preview).into_response());
    };

    let render_context = RenderContext {
        workspace: context.slug().clone(),
        // The workspace slug is a placeholder while the draft has no valid name.
        location: FileLocation {
            skill: draft.name.parse().unwrap_or_else(|_| context.slug().clone()),
            path: file.path,
        },
        breadcrumbs: Breadcrumbs::default(),
        paths: draft
            .files
            .iter()
            .take(limits.file_count as usize)
            .filter_map(|file| file.path.parse().ok())
            .collect(),
        siblings: match workspace_access {
            Some(access) => services.catalog.get_catalog(access).await?,
            None => Arc::<Catalog>::default(),
        },
    };
    // One character over the limit is enough to mark the result as truncated.
    file.text.truncate(file.text.ceil_char_boundary(api::MAX_RENDERED_BYTES + 1));
    file.text.shrink_to_fit();
    drop((draft, body_reservation));
    let reservation = services
        .memory_budget
        .reserve_bytes(context, render::estimate_memory(file.text.len() as u64))
        .await;
    let render_json = move || {
        preview.rendered = Some(render_context.render_file(file.text.as_bytes()));
        create_json_response(&preview, reservation)
    };
    Ok(run_blocking(render_json).await)
}

fn create_json_response(value: &impl Serialize, reservation: Reservation) -> Response {
    let json = serde_json::to_vec(value).expect("wire types have string keys");
    ([(header::CONTENT_TYPE, "application/json")], reservation.attach_to(json)).into_response()
}

/// Validates `draft` against `limits` as a save would, using file paths and sizes without contents.
fn validate_draft(draft: &Draft, limits: &Limits) -> Result<SkillMd, ValidationError> {
    let name_policy = NamePolicy::Exact(draft.name.parse::<Name>()?);
    let skill_md = SkillMd::validate(draft.skill_md.as_bytes(), &name_policy, limits)?;
    let to_file_entry = |file: &api::DraftEntry| {
        let path: FilePath = file.path.parse()?;
        Ok(FileEntry { path, size: file.size, sha256: Digest::sha256(&[]), executable: false })
    };
    let files =
        draft.files.iter().map(to_file_entry).collect::<Result<Vec<_>, ValidationError>>()?;
    limits.check_sizes(files.iter().map(|file| (&file.path, file.size)))?;
    Manifest::try_from(files)?;
    Ok(skill_md)
}
