//! Routes for an account's users, their roles, and invites.

use std::sync::Arc;

use axum::{Json, extract::State};
use axum_extra::extract::CookieJar;
use http::StatusCode;
use skillshelf_api_types::{
    AgentTokens, FeedOptions, JoinRequest, OneTimeLink, ResetLink, ResetOptions, RoleRequest,
    UserRemovalOptions, Users, pages,
};
use skillshelf_core::{
    AccountAccess, Services,
    permission::{ManageSelf, ManageUsers, ReadAccount},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::respond_no_content;
use crate::{
    AppState,
    body::{EmptyBody, JsonBody},
    cookies,
    extract::{PathParams, Query},
    problem::Result,
};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_users))
        .routes(routes!(set_account_role, remove_user))
        .routes(routes!(list_user_agent_tokens))
        .routes(routes!(reset_password))
        .routes(routes!(create_invite))
        .routes(routes!(revoke_invite))
        .routes(routes!(accept_invite))
}

/// List the account's people
#[utoipa::path(get, path = "/people", operation_id = "list_people", responses((status = 200, body = Users)))]
async fn list_users(
    services: Arc<Services>,
    access: AccountAccess<ReadAccount>,
) -> Result<Json<Users>> {
    Ok(Json(services.accounts.list_users(&access).await?))
}

/// Set a person's role in the account
#[utoipa::path(put, path = "/people/{handle}", params(FeedOptions), request_body = RoleRequest, responses((status = 204)))]
async fn set_account_role(
    services: Arc<Services>,
    access: AccountAccess<ManageUsers>,
    params: PathParams,
    Query(options): Query<FeedOptions>,
    JsonBody(request): JsonBody<RoleRequest>,
) -> Result<StatusCode> {
    respond_no_content(
        services.accounts.set_account_role(&access, &params.handle, request.role, options).await,
    )
}

/// Remove a person from the account, or leave it
///
/// The response lists the agent tokens and the feed URLs that were revoked.
#[utoipa::path(delete, path = "/people/{handle}", operation_id = "remove_person", params(UserRemovalOptions), responses((status = 200, body = AgentTokens)))]
async fn remove_user(
    services: Arc<Services>,
    access: AccountAccess<ManageSelf>,
    params: PathParams,
    Query(removal): Query<UserRemovalOptions>,
) -> Result<Json<AgentTokens>> {
    Ok(Json(services.accounts.remove_user(&access, &params.handle, &removal).await?))
}

/// List the agent tokens that a person created
#[utoipa::path(get, path = "/people/{handle}/tokens", operation_id = "list_their_tokens", responses((status = 200, body = AgentTokens)))]
async fn list_user_agent_tokens(
    services: Arc<Services>,
    access: AccountAccess<ManageSelf>,
    params: PathParams,
) -> Result<Json<AgentTokens>> {
    Ok(Json(services.accounts.preview_user_removal(&access, &params.handle).await?))
}

/// Clear a person's password, and get a link that sets a new one
///
/// Their sessions and personal tokens are revoked, and so are their agent tokens, except those in `keep`.
#[utoipa::path(post, path = "/people/{handle}/reset", params(ResetOptions), responses((status = 201, body = ResetLink)))]
async fn reset_password(
    State(state): State<AppState>,
    access: AccountAccess<ManageUsers>,
    params: PathParams,
    Query(options): Query<ResetOptions>,
    _: EmptyBody,
) -> Result<(StatusCode, Json<ResetLink>)> {
    let (code, revoked) =
        state.services.accounts.reset_password(&access, &params.handle, &options).await?;
    let url = format!("{}{}", state.settings.public_url, pages::build_reset_path(code.expose()));
    Ok((StatusCode::CREATED, Json(ResetLink { url, revoked })))
}

/// Get a link by which one person can join the account
#[utoipa::path(post, path = "/invites", operation_id = "invite", request_body = RoleRequest, responses((status = 201, body = OneTimeLink)))]
async fn create_invite(
    State(state): State<AppState>,
    access: AccountAccess<ManageUsers>,
    JsonBody(request): JsonBody<RoleRequest>,
) -> Result<(StatusCode, Json<OneTimeLink>)> {
    let code = state.services.accounts.create_invite(&access, request.role).await?;
    let url = format!("{}{}", state.settings.public_url, pages::build_join_path(code.expose()));
    Ok((StatusCode::CREATED, Json(OneTimeLink { url })))
}

/// Revoke an invite
#[utoipa::path(delete, path = "/invites/{id}", operation_id = "withdraw_invite", responses((status = 204)))]
async fn revoke_invite(
    services: Arc<Services>,
    access: AccountAccess<ManageUsers>,
    params: PathParams,
) -> Result<StatusCode> {
    respond_no_content(services.accounts.delete_invite(&access, &params.id).await)
}

/// Join an account by an invite, and sign in
#[utoipa::path(post, path = "/join", operation_id = "join", security(()), request_body = JoinRequest, responses((status = 204)))]
async fn accept_invite(
    State(state): State<AppState>,
    JsonBody(request): JsonBody<JoinRequest>,
) -> Result<(StatusCode, CookieJar)> {
    let session = state.services.accounts.accept_invite(request).await?;
    Ok((StatusCode::NO_CONTENT, cookies::set_session(&session, &state)))
}
