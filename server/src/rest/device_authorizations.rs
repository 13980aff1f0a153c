//! Routes for the device authorization flow of `skillshelf login`.

use std::sync::Arc;

use axum::{Json, extract::State};
use http::StatusCode;
use skillshelf_api_types::{
    CreatedToken, DeviceAuthorization, DeviceCode, StartedDeviceAuthorization, pages,
};
use skillshelf_core::{
    AccountAccess, Services,
    permission::{ManageSelf, ReadAccount},
};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::respond_no_content;
use crate::{
    AppState,
    body::{EmptyBody, JsonBody},
    extract::PathParams,
    problem::Result,
};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(start_authorization))
        .routes(routes!(get_authorization, approve_authorization, deny_authorization))
        .routes(routes!(exchange_device_code))
}

/// Request a personal token, which a user must approve within ten minutes
#[utoipa::path(post, path = "/logins", operation_id = "start_login", security(()), request_body = DeviceAuthorization, responses((status = 200, body = StartedDeviceAuthorization)))]
async fn start_authorization(
    State(state): State<AppState>,
    JsonBody(authorization): JsonBody<DeviceAuthorization>,
) -> Result<Json<StartedDeviceAuthorization>> {
    let (code, secret) = state.services.tokens.start_device_authorization(&authorization).await?;
    let url =
        format!("{}{}", state.settings.public_url, pages::build_device_authorization_path(&code));
    Ok(Json(StartedDeviceAuthorization {
        code,
        url,
        device_code: DeviceCode { secret: secret.expose().to_owned() },
    }))
}

/// Get the access that a login requests
#[utoipa::path(get, path = "/logins/{id}", operation_id = "get_login", responses((status = 200, body = DeviceAuthorization)))]
async fn get_authorization(
    services: Arc<Services>,
    access: AccountAccess<ReadAccount>,
    params: PathParams,
) -> Result<Json<DeviceAuthorization>> {
    Ok(Json(services.tokens.get_device_authorization(&access, &params.id).await?))
}

/// Approve a login, which then acts as the caller
#[utoipa::path(put, path = "/logins/{id}", operation_id = "approve_login", responses((status = 204)))]
async fn approve_authorization(
    services: Arc<Services>,
    access: AccountAccess<ManageSelf>,
    params: PathParams,
    _: EmptyBody,
) -> Result<StatusCode> {
    respond_no_content(services.tokens.approve_device_authorization(&access, &params.id).await)
}

/// Deny a login
#[utoipa::path(delete, path = "/logins/{id}", operation_id = "deny_login", responses((status = 204)))]
async fn deny_authorization(
    services: Arc<Services>,
    access: AccountAccess<ManageSelf>,
    params: PathParams,
) -> Result<StatusCode> {
    respond_no_content(services.tokens.deny_device_authorization(&access, &params.id).await)
}

/// Get a login's token
///
/// The response is `null` until a user has approved the login.
#[utoipa::path(post, path = "/logins/claim", operation_id = "claim_login", security(()), request_body = DeviceCode, responses((status = 200, body = Option<CreatedToken>)))]
async fn exchange_device_code(
    services: Arc<Services>,
    JsonBody(device_code): JsonBody<DeviceCode>,
) -> Result<Json<Option<CreatedToken>>> {
    Ok(Json(services.tokens.exchange_device_code(&device_code.secret.as_str().into()).await?))
}
