//! Routes for a workspace's audit log, usage statistics and version.

use std::sync::Arc;

use axum::Json;
use skillshelf_api_types::{EventQuery, Events, Usage, WorkspaceVersion};
use skillshelf_core::{Access, Services, permission::ReadMetadata};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{AppState, extract::Query, problem::Result};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_events))
        .routes(routes!(get_usage))
        .routes(routes!(get_workspace_version))
}

/// Read the audit log
#[utoipa::path(get, path = "/workspaces/{workspace}/events", params(EventQuery), responses((status = 200, body = Events)))]
async fn list_events(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
    Query(query): Query<EventQuery>,
) -> Result<Json<Events>> {
    Ok(Json(services.activity.list_events(&access, &query).await?))
}

/// Get a workspace's usage statistics
#[utoipa::path(get, path = "/workspaces/{workspace}/usage", responses((status = 200, body = Usage)))]
async fn get_usage(services: Arc<Services>, access: Access<ReadMetadata>) -> Result<Json<Usage>> {
    Ok(Json(services.activity.get_usage(&access).await?))
}

/// Get a workspace's version, to poll for changes
#[utoipa::path(get, path = "/workspaces/{workspace}/pulse", operation_id = "get_pulse", responses((status = 200, body = WorkspaceVersion)))]
async fn get_workspace_version(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
) -> Result<Json<WorkspaceVersion>> {
    Ok(Json(services.activity.get_workspace_version(&access).await?))
}
