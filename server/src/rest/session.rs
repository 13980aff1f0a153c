//! Routes for server setup, sessions, passwords and single sign-on.

use std::sync::Arc;

use axum::{Json, extract::State};
use axum_extra::extract::CookieJar;
use http::StatusCode;
use skillshelf_api_types::{
    CurrentUser, OneTimeLink, PasswordChange, PasswordReset, ServerInfo, SetupRequest,
    SignInRequest, SingleSignOn,
};
use skillshelf_core::{
    AccountAccess, Error, Services,
    permission::{ManageSelf, ReadAccount},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::respond_no_content;
use crate::{AppState, body::JsonBody, cookies, problem::Result};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(get_server_info))
        .routes(routes!(set_up_server))
        .routes(routes!(sign_in, sign_out))
        .routes(routes!(start_single_sign_on, disconnect_identity))
        .routes(routes!(get_current_user))
        .routes(routes!(change_password))
        .routes(routes!(finish_password_reset))
}

/// Describe the server
#[utoipa::path(get, path = "/server", operation_id = "server_info", security(()), responses((status = 200, body = ServerInfo)))]
async fn get_server_info(State(state): State<AppState>) -> Result<Json<ServerInfo>> {
    let account_count = state.services.accounts.count_accounts().await?;
    Ok(Json(ServerInfo {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        public_url: state.settings.public_url.to_string(),
        needs_setup: account_count == 0,
        has_multiple_accounts: account_count > 1,
        single_sign_on: state.settings.oidc.is_some(),
        limits: state.services.limits,
    }))
}

/// Create the first account, and sign in
#[utoipa::path(post, path = "/setup", operation_id = "set_up", security(()), request_body = SetupRequest, responses((status = 204)))]
async fn set_up_server(
    State(state): State<AppState>,
    JsonBody(setup): JsonBody<SetupRequest>,
) -> Result<(StatusCode, CookieJar)> {
    let session = state.services.accounts.create_first_account(setup).await?;
    Ok((StatusCode::NO_CONTENT, cookies::set_session(&session, &state)))
}

/// Sign in with a password
#[utoipa::path(post, path = "/session", security(()), request_body = SignInRequest, responses((status = 204)))]
async fn sign_in(
    State(state): State<AppState>,
    JsonBody(form): JsonBody<SignInRequest>,
) -> Result<(StatusCode, CookieJar)> {
    let session = state.services.sessions.sign_in(form).await?;
    Ok((StatusCode::NO_CONTENT, cookies::set_session(&session, &state)))
}

/// Begin single sign-on
///
/// Redirect the browser to the URL in the response.
#[utoipa::path(post, path = "/oidc", security(()), request_body = SingleSignOn, responses((status = 200, body = OneTimeLink)))]
async fn start_single_sign_on(
    State(state): State<AppState>,
    JsonBody(purpose): JsonBody<SingleSignOn>,
) -> Result<(CookieJar, Json<OneTimeLink>)> {
    let oidc = state.settings.oidc.as_ref();
    let oidc = oidc.ok_or_else(|| Error::not_found("This server has no single sign-on."))?;
    let (url, flow) = oidc.start_flow(&state.settings.public_url, purpose).await?;
    Ok((cookies::set_oidc_flow(&flow, &state), Json(OneTimeLink { url: url.into() })))
}

/// Disconnect the caller from single sign-on
#[utoipa::path(delete, path = "/oidc", responses((status = 204)))]
async fn disconnect_identity(
    services: Arc<Services>,
    access: AccountAccess<ManageSelf>,
) -> Result<StatusCode> {
    respond_no_content(services.accounts.disconnect_identity(&access).await)
}

/// Sign out
#[utoipa::path(delete, path = "/session", responses((status = 204)))]
async fn sign_out(
    State(state): State<AppState>,
    access: AccountAccess<ReadAccount>,
) -> Result<(StatusCode, CookieJar)> {
    state.services.sessions.sign_out(&access).await?;
    Ok((StatusCode::NO_CONTENT, cookies::clear_session(&state)))
}

/// Describe the caller
#[utoipa::path(get, path = "/me", operation_id = "me", responses((status = 200, body = CurrentUser)))]
async fn get_current_user(
    services: Arc<Services>,
    access: AccountAccess<ReadAccount>,
) -> Result<Json<CurrentUser>> {
    Ok(Json(services.accounts.get_current_user(&access).await?))
}

/// Set the caller's password
///
/// Other browsers are signed out.
#[utoipa::path(put, path = "/me/password", request_body = PasswordChange, responses((status = 204)))]
async fn change_password(
    services: Arc<Services>,
    access: AccountAccess<ManageSelf>,
    JsonBody(change): JsonBody<PasswordChange>,
) -> Result<StatusCode> {
    respond_no_content(services.sessions.change_password(&access, change).await)
}

/// Set a password by a reset link, and sign in
#[utoipa::path(post, path = "/reset", operation_id = "finish_reset", security(()), request_body = PasswordReset, responses((status = 204)))]
async fn finish_password_reset(
    State(state): State<AppState>,
    JsonBody(reset): JsonBody<PasswordReset>,
) -> Result<(StatusCode, CookieJar)> {
    let session = state.services.sessions.complete_password_reset(reset).await?;
    Ok((StatusCode::NO_CONTENT, cookies::set_session(&session, &state)))
}
