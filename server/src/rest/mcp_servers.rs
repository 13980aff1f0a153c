//! Routes for the account's list of third-party MCP servers.

use std::sync::Arc;

use axum::Json;
use http::StatusCode;
use skillshelf_api_types::{McpDefinition, McpServers};
use skillshelf_core::{
    Access, AccountAccess, Services,
    permission::{Load, ManageUsers},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::respond_no_content;
use crate::{AppState, body::JsonBody, extract::PathParams, problem::Result};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_mcp_servers))
        .routes(routes!(put_mcp_server, delete_mcp_server))
}

/// List the MCP servers that agents may suggest
#[utoipa::path(get, path = "/workspaces/{workspace}/mcp-servers", responses((status = 200, body = McpServers)))]
async fn list_mcp_servers(
    services: Arc<Services>,
    access: Access<Load>,
) -> Result<Json<McpServers>> {
    Ok(Json(McpServers { servers: services.mcp_servers.list_servers(&access).await? }))
}

/// Add an MCP server to the account's list, or replace one
#[utoipa::path(put, path = "/mcp-servers/{name}", request_body = McpDefinition, responses((status = 204)))]
async fn put_mcp_server(
    services: Arc<Services>,
    access: AccountAccess<ManageUsers>,
    params: PathParams,
    JsonBody(definition): JsonBody<McpDefinition>,
) -> Result<StatusCode> {
    respond_no_content(services.mcp_servers.save_server(&access, &params.name, definition).await)
}

/// Remove an MCP server from the account's list
#[utoipa::path(delete, path = "/mcp-servers/{name}", responses((status = 204)))]
async fn delete_mcp_server(
    services: Arc<Services>,
    access: AccountAccess<ManageUsers>,
    params: PathParams,
) -> Result<StatusCode> {
    respond_no_content(services.mcp_servers.delete_server(&access, &params.name).await)
}
