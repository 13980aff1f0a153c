//! Chooses the server, the token and the workspace from explicit options and the saved login.

use std::env;

use anyhow::Result;
use skillshelf_format::Name;
use url::Url;

use super::{credentials::Credentials, server::Server, session::Session};
use crate::error::fatal_error_with_hint;

const DEFAULT_ORIGIN: &str = "http://127.0.0.1:7450";

/// Values that override the saved login. They are parsed on use, and a blank one counts as unset.
#[derive(Clone)]
pub struct ConnectionOptions {
    pub url: Option<String>,
    pub token: Option<String>,
    pub workspace: Option<String>,
}

impl ConnectionOptions {
    /// Returns the origin from `url`, or from the last login in `credentials`, or the default.
    pub fn resolve_origin(&self, credentials: &Credentials) -> Result<String> {
        let url = trim_non_blank(&self.url).or(credentials.current_origin.as_deref());
        normalize_origin(url.unwrap_or(DEFAULT_ORIGIN))
    }

    /// Returns `token` if it can be sent to `origin`. A token from `SKILLSHELF_TOKEN` is only for
    /// the server in `SKILLSHELF_URL`, if that is set.
    pub fn get_token_for(&self, origin: &str) -> Result<Option<&str>> {
        let is_from_environment = env::var("SKILLSHELF_TOKEN").ok() == self.token;
        let environment_url = env::var("SKILLSHELF_URL").ok();
        if is_from_environment
            && let Some(url) = trim_non_blank(&environment_url)
            && normalize_origin(url)? != origin
        {
            return Ok(None);
        }
        Ok(trim_non_blank(&self.token))
    }

    /// Parses `workspace`, if it is set.
    pub fn parse_workspace(&self) -> Result<Option<Name>> {
        Ok(trim_non_blank(&self.workspace).map(str::parse).transpose()?)
    }

    /// Opens a session. It is a fatal error if there is no token for the server.
    pub async fn open_session(&self) -> Result<Session> {
        match self.open_session_if_signed_in().await? {
            Some(session) => Ok(session),
            None => Err(fatal_error_with_hint(
                format!("you are not signed in to {}", self.resolve_origin(&Credentials::load()?)?),
                "run `skillshelf login URL`, or set SKILLSHELF_TOKEN",
            )),
        }
    }

    /// Opens a session, or returns `None` if there is no token for the server. It sends a request
    /// only if neither the options nor the saved login give the workspace.
    pub async fn open_session_if_signed_in(&self) -> Result<Option<Session>> {
        let credentials = Credentials::load()?;
        let origin = self.resolve_origin(&credentials)?;
        let explicit_token = self.get_token_for(&origin)?;
        let login = credentials.logins_by_origin.get(&origin).filter(|_| explicit_token.is_none());
        let Some(token) = explicit_token.or(login.map(|login| login.token.as_str())) else {
            return Ok(None);
        };
        let server = Server::new(&origin, Some(token))?;
        let saved_workspace = login.map(|login| login.workspace.clone());
        let workspace = match self.parse_workspace()?.or(saved_workspace) {
            Some(workspace) => workspace,
            None => server.api.get_current_token().await?.workspace,
        };
        Ok(Some(Session { server, workspace }))
    }
}

/// Returns the canonical origin of the URL `text`. Saved logins and lock files identify a server
/// by this string.
pub fn normalize_origin(text: &str) -> Result<String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or_else(|| {
        fatal_error_with_hint(
            format!("{text} is not a server's address"),
            "write it in full, as in https://skills.example.com",
        )
    })?;
    if url.scheme() == "http" && url.host_str() == Some("localhost") {
        url.set_host(Some("127.0.0.1"))?;
    }
    Ok(url.origin().ascii_serialization())
}

fn trim_non_blank(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|value| !value.is_empty())
}
