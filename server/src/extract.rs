//! axum extractors. A handler that takes an [`Access`], an [`AccountAccess`] or a [`SkillAccess`]
//! runs only if the caller is authorized. Every rejection is a problem document.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum_extra::headers::{Authorization, HeaderMapExt, authorization::Bearer};
use http::{HeaderMap, header, request::Parts};
use serde::{Deserialize, de::DeserializeOwned};
use skillshelf_api_types::{Channel, ErrorCode};
use skillshelf_core::{
    Access, AccountAccess, Credential, Error, Secret, Services, SkillAccess,
    permission::{AccountPermission, Permission},
};
use skillshelf_format::FilePath;

use crate::{
    AppState, cookies,
    problem::{ApiError, Result},
};

/// Returns the bearer token in the Authorization header of `headers`.
pub fn read_bearer_token(headers: &HeaderMap) -> skillshelf_core::Result<Secret> {
    let token = headers.typed_get::<Authorization<Bearer>>().map(|bearer| bearer.token().into());
    let detail = "Sign in, or send a token in the header \"Authorization: Bearer TOKEN\".";
    token.ok_or_else(|| Error::new(ErrorCode::Unauthenticated, detail))
}

/// Returns the credential in `headers`. An Authorization header takes precedence over a cookie.
pub fn read_credential(headers: &HeaderMap) -> skillshelf_core::Result<Credential> {
    match cookies::read_session(headers).filter(|_| !headers.contains_key(header::AUTHORIZATION)) {
        Some(secret) => Ok(Credential { secret, channel: Channel::Browser }),
        None => Ok(Credential { secret: read_bearer_token(headers)?, channel: Channel::Api }),
    }
}

impl FromRequestParts<AppState> for Arc<Services> {
    type Rejection = ApiError;

    async fn from_request_parts(_: &mut Parts, state: &AppState) -> Result<Self> {
        Ok(state.services.clone())
    }
}

impl<P: AccountPermission> FromRequestParts<AppState> for AccountAccess<P> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self> {
        Ok(state.services.authorizer.authorize_account(&read_credential(&parts.headers)?).await?)
    }
}

/// The path parameters of all routes. A parameter that the matched route lacks is an empty string.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PathParams {
    pub workspace: String,
    pub name: String,
    #[serde(rename = "borrower")]
    pub share_target: String,
    pub handle: String,
    pub id: String,
    path: String,
}

impl PathParams {
    /// Parses the `path` parameter. An invalid path is reported as not found.
    pub fn parse_file_path(&self) -> Result<FilePath> {
        Ok(self.path.parse().map_err(Error::not_found)?)
    }
}

impl FromRequestParts<AppState> for PathParams {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self> {
        let params = axum::extract::Path::from_request_parts(parts, state).await;
        Ok(params.map_err(|rejection| Error::not_found(rejection.body_text()))?.0)
    }
}

impl<P: Permission> FromRequestParts<AppState> for Access<P> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self> {
        let credential = read_credential(&parts.headers)?;
        let params = PathParams::from_request_parts(parts, state).await?;
        Ok(state.services.authorizer.authorize(&credential, &params.workspace).await?)
    }
}

impl<P: Permission> FromRequestParts<AppState> for SkillAccess<P> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self> {
        let credential = read_credential(&parts.headers)?;
        let params = PathParams::from_request_parts(parts, state).await?;
        Ok(state
            .services
            .authorizer
            .authorize_skill(&credential, &params.workspace, &params.name)
            .await?)
    }
}

/// A deserialized query string, in which a repeated key is a sequence.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<AppState> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &AppState) -> Result<Self> {
        let query = serde_html_form::from_str(parts.uri.query().unwrap_or_default());
        query.map(Self).map_err(|error| {
            ApiError::malformed(format!("The query string is not valid: {error}."))
        })
    }
}
