//! Routes for personal tokens and agent tokens.

use std::sync::Arc;

use axum::Json;
use http::{HeaderMap, StatusCode};
use skillshelf_api_types::{CreatedToken, CurrentToken, NewToken, Tokens};
use skillshelf_core::{
    Access, AccountAccess, Services,
    permission::{CreateAgentToken, ManageSelf, ReadAccount, ReadMetadata, WriteAccount},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::respond_no_content;
use crate::{
    AppState,
    body::JsonBody,
    extract::{PathParams, read_credential},
    problem::Result,
};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_personal_tokens, create_personal_token))
        .routes(routes!(list_agent_tokens, create_agent_token))
        .routes(routes!(revoke_token))
        .routes(routes!(get_current_token))
}

/// List the caller's personal tokens
#[utoipa::path(get, path = "/tokens", responses((status = 200, body = Tokens)))]
async fn list_personal_tokens(
    services: Arc<Services>,
    access: AccountAccess<ReadAccount>,
) -> Result<Json<Tokens>> {
    Ok(Json(Tokens { tokens: services.tokens.list_personal_tokens(&access).await? }))
}

/// Create a token that acts as the caller
#[utoipa::path(post, path = "/tokens", request_body = NewToken, responses((status = 201, body = CreatedToken)))]
async fn create_personal_token(
    services: Arc<Services>,
    access: AccountAccess<ManageSelf>,
    JsonBody(request): JsonBody<NewToken>,
) -> Result<(StatusCode, Json<CreatedToken>)> {
    Ok((StatusCode::CREATED, Json(services.tokens.create_personal_token(&access, &request).await?)))
}

/// List a workspace's agent tokens
///
/// A manager sees all of them, and anyone else their own.
#[utoipa::path(get, path = "/workspaces/{workspace}/tokens", responses((status = 200, body = Tokens)))]
async fn list_agent_tokens(
    services: Arc<Services>,
    access: Access<ReadMetadata>,
) -> Result<Json<Tokens>> {
    Ok(Json(Tokens { tokens: services.tokens.list_agent_tokens(&access).await? }))
}

/// Create an agent token
///
/// It works in this workspace only, and never exceeds its creator's current permissions.
#[utoipa::path(post, path = "/workspaces/{workspace}/tokens", request_body = NewToken, responses((status = 201, body = CreatedToken)))]
async fn create_agent_token(
    services: Arc<Services>,
    access: Access<CreateAgentToken>,
    JsonBody(request): JsonBody<NewToken>,
) -> Result<(StatusCode, Json<CreatedToken>)> {
    Ok((StatusCode::CREATED, Json(services.tokens.create_agent_token(&access, &request).await?)))
}

/// Revoke a token
#[utoipa::path(delete, path = "/tokens/{id}", responses((status = 204)))]
async fn revoke_token(
    services: Arc<Services>,
    access: AccountAccess<WriteAccount>,
    params: PathParams,
) -> Result<StatusCode> {
    respond_no_content(services.tokens.revoke_token(&access, &params.id).await)
}

/// Describe the token that made this request
#[utoipa::path(get, path = "/token", operation_id = "current_token", responses((status = 200, body = CurrentToken)))]
async fn get_current_token(
    services: Arc<Services>,
    headers: HeaderMap,
) -> Result<Json<CurrentToken>> {
    let caller = services.authorizer.authenticate(&read_credential(&headers)?).await?;
    Ok(Json(services.tokens.get_current_token(caller).await?))
}
