//! Handles sign-in by a one-time link, and the OpenID Connect callback.

use axum::{
    extract::{Path, State},
    response::{IntoResponse, Redirect, Response},
};
use http::HeaderMap;
use serde::Deserialize;
use skillshelf_api_types::{
    SingleSignOn,
    pages::{self, ACCOUNT, SIGN_IN},
    rest::append_query,
};
use skillshelf_core::{Error, SignupPolicy};

use crate::{
    AppState, cookies,
    extract::{self, Query},
    oidc::{OidcFlow, OidcSettings},
    problem::Result,
};

/// Consumes the one-time `code`, and starts a session.
pub async fn sign_in_with_link(
    State(state): State<AppState>,
    Path(code): Path<String>,
) -> Result<Response> {
    Ok(match state.services.sessions.sign_in_with_link(&code.as_str().into()).await? {
        Some(session) => {
            (cookies::set_session(&session, &state), Redirect::to("/")).into_response()
        }
        None => redirect_with_error(SIGN_IN, "link_expired"),
    })
}

/// The query parameters of the callback. `code` is absent if the provider denied access.
#[derive(Deserialize)]
pub struct CallbackQuery {
    #[serde(default)]
    state: String,
    code: Option<String>,
}

pub async fn handle_oidc_callback(
    State(state): State<AppState>,
    headers: HeaderMap,
    Query(query): Query<CallbackQuery>,
) -> Result<Response> {
    let flow = cookies::read_oidc_flow(&headers).filter(|flow| flow.matches_state(&query.state));
    let Some((oidc, flow)) = state.settings.oidc.as_ref().zip(flow) else {
        return Ok(redirect_with_error(SIGN_IN, "trip_expired"));
    };
    let error_page = if matches!(flow.purpose, SingleSignOn::Connect) { ACCOUNT } else { SIGN_IN };
    let response = match query.code {
        None => redirect_with_error(error_page, "turned_away"),
        Some(code) => match complete_flow(&state, oidc, &headers, flow, code).await {
            Err(Error::Client { code, .. }) => redirect_with_error(error_page, &code.to_string()),
            result => result?,
        },
    };
    Ok((cookies::clear_oidc_flow(&state), response).into_response())
}

/// Exchanges `code` for an identity, then links it to the current user or signs in with it.
async fn complete_flow(
    state: &AppState,
    oidc: &OidcSettings,
    headers: &HeaderMap,
    flow: OidcFlow,
    code: String,
) -> skillshelf_core::Result<Response> {
    let purpose = flow.purpose.clone();
    let identity = oidc.finish_flow(&state.settings.public_url, flow, code).await?;
    let (policy, next) = match purpose {
        SingleSignOn::Connect => {
            let access = state
                .services
                .authorizer
                .authorize_account(&extract::read_credential(headers)?)
                .await?;
            state.services.accounts.connect_identity(&access, &identity).await?;
            return Ok(Redirect::to(ACCOUNT).into_response());
        }
        SingleSignOn::Join { code } => (SignupPolicy::Invite(code.as_str().into()), None),
        SingleSignOn::SignIn { next } => {
            (oidc.account.as_deref().map_or(SignupPolicy::Deny, SignupPolicy::Account), next)
        }
    };
    let session = state.services.accounts.sign_in_with_identity(&identity, policy).await?;
    let next = Redirect::to(pages::sanitize_redirect_path(&next.unwrap_or_default()));
    Ok((cookies::set_session(&session, state), next).into_response())
}

/// Redirects to `page` with the error `code`. The page maps codes to messages, so a crafted link
/// cannot make it display arbitrary text.
fn redirect_with_error(page: &str, code: &str) -> Response {
    Redirect::to(&append_query(page, &[("failed", code)])).into_response()
}
