//! Obtains, saves and revokes the token for a server.

use std::time::Duration;

use anyhow::Result;
use skillshelf_api_types::{
    AccessLevel, CreatedToken, CurrentToken, DeviceAuthorization, ErrorCode, NewToken,
    StartedDeviceAuthorization,
};

use crate::{
    connection::{ConnectionOptions, Credentials, SavedLogin, Server},
    error::{error_with_hint, format_error, get_error_code},
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
const MAX_HOST_NAME_CHARS: usize = 40;

/// A token that is ready to be saved.
pub struct LoginToken {
    secret: String,
    /// The token's id, if it was created for this login and not supplied by the user.
    pub created_token_id: Option<String>,
}

/// A device authorization that the user has to approve in a browser.
pub struct DeviceLogin {
    server: Server,
    pub authorization: StartedDeviceAuthorization,
}

impl From<CreatedToken> for LoginToken {
    fn from(created: CreatedToken) -> Self {
        Self { secret: created.token, created_token_id: Some(created.id) }
    }
}

impl DeviceLogin {
    /// Requests a token from `origin`, with management rights if `can_manage` is set.
    pub async fn start(origin: &str, can_manage: bool) -> Result<Self> {
        let server = Server::new(origin, None)?;
        let request = DeviceAuthorization { name: format_token_name(), manage: can_manage };
        let authorization = server.api.start_device_authorization(&request).await?;
        Ok(Self { server, authorization })
    }

    /// Polls the server until the authorization is approved, is denied or expires.
    pub async fn wait_for_token(self) -> Result<LoginToken> {
        loop {
            match self.server.api.claim_device_token(&self.authorization.device_code).await {
                Ok(Some(created)) => return Ok(created.into()),
                Ok(None) => tokio::time::sleep(POLL_INTERVAL).await,
                Err(error) if get_error_code(&error) == Some(ErrorCode::NotFound) => {
                    return Err(error_with_hint(
                        "the login was denied, or took over ten minutes",
                        "run it again",
                    ));
                }
                Err(error) => return Err(error),
            }
        }
    }
}

/// Checks the user-supplied `token` for `origin`. Agents can read the saved token, so one with
/// management rights is exchanged for a new one without them, unless `can_manage` is set.
pub async fn restrict_token(origin: &str, token: String, can_manage: bool) -> Result<LoginToken> {
    let server = Server::new(origin, Some(&token))?;
    let has_management_rights = server.api.get_current_token().await?.manage;
    if can_manage && !has_management_rights {
        return Err(error_with_hint(
            "that token cannot manage",
            "leave --manage out, or log in through the browser",
        ));
    }
    if has_management_rights && !can_manage {
        let request =
            NewToken { name: format_token_name(), access: AccessLevel::Write, manage: Some(false) };
        return Ok(server.api.create_personal_token(&request).await?.into());
    }
    Ok(LoginToken { secret: token, created_token_id: None })
}

/// Saves `token` as the current login, for `origin`, and revokes the token of the login that it
/// replaces. `connection` can override the default workspace. Returns the token's details.
pub async fn save_login(
    origin: &str,
    token: LoginToken,
    connection: &ConnectionOptions,
) -> Result<CurrentToken> {
    let LoginToken { secret, created_token_id } = token;
    let details = Server::new(origin, Some(&secret))?.api.get_current_token().await?;
    let workspace = connection.parse_workspace()?.unwrap_or_else(|| details.workspace.clone());
    let login = SavedLogin { token: secret.clone(), workspace, created_token_id };
    let mut credentials = Credentials::load()?;
    let replaced_login = credentials.logins_by_origin.insert(origin.to_owned(), login);
    credentials.current_origin = Some(origin.to_owned());
    credentials.save()?;
    if let Some(replaced_login) = replaced_login.filter(|login| login.token != secret) {
        revoke_created_token(origin, &replaced_login).await.ok();
    }
    Ok(details)
}

/// Removes the saved login for `origin` and revokes its token. Returns whether there was one.
pub async fn remove_login(origin: &str) -> Result<bool> {
    let mut credentials = Credentials::load()?;
    let Some(login) = credentials.logins_by_origin.remove(origin) else { return Ok(false) };
    credentials.save()?;
    revoke_created_token(origin, &login).await.map_err(|error| {
        error_with_hint(
            format!("the token is forgotten here, but was not revoked: {}", format_error(&error)),
            "if it is still listed under \"Password and tokens\" in the web app, revoke it there",
        )
    })?;
    Ok(true)
}

/// Returns this machine's host name, truncated for use in a token's name.
pub(crate) fn get_host_name() -> String {
    gethostname::gethostname().to_string_lossy().chars().take(MAX_HOST_NAME_CHARS).collect()
}

fn format_token_name() -> String {
    format!("The command line on {}", get_host_name())
}

/// Revokes the token of `login`, unless the user supplied it.
async fn revoke_created_token(origin: &str, login: &SavedLogin) -> Result<()> {
    let Some(token_id) = &login.created_token_id else { return Ok(()) };
    Server::new(origin, Some(&login.token))?.api.revoke_token(token_id).await
}
