//! Server information, account setup and sign-in.

use serde::{Deserialize, Serialize};
use skillshelf_format::{Limits, Name};
use utoipa::ToSchema;

use crate::{Workspace, string_enum};

string_enum! {
    /// A user's role in an account, in increasing order of privilege.
    pub enum AccountRole { Member, Admin, Owner }
}

/// Public information about a server, which needs no authentication.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ServerInfo {
    pub version: String,
    pub public_url: String,
    /// Whether no account exists yet.
    pub needs_setup: bool,
    /// Whether the server has several accounts, so that signing in may need the account's name.
    #[serde(rename = "severalAccounts")]
    pub has_multiple_accounts: bool,
    /// Whether users can sign in through an OpenID Connect provider.
    pub single_sign_on: bool,
    pub limits: Limits,
}

/// A request to create the first account.
#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Setup)]
pub struct SetupRequest {
    /// The code from the setup link that the server printed.
    pub code: String,
    pub account: String,
    pub handle: String,
    pub password: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = SignIn)]
pub struct SignInRequest {
    /// The account's name. Required only if several accounts have a user with this handle.
    pub account: Option<String>,
    pub handle: String,
    pub password: String,
}

/// The purpose of an OpenID Connect authorization flow.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", tag = "purpose", deny_unknown_fields)]
pub enum SingleSignOn {
    /// Signs in, then redirects to the page `next`.
    SignIn { next: Option<String> },
    /// Accepts the invite that has `code`.
    Join { code: String },
    /// Links the provider's identity to the signed-in user.
    Connect,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PasswordChange {
    /// The current password. Required if the user has one.
    pub current: Option<String>,
    pub new: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct PasswordReset {
    /// The code from the reset link that an admin created.
    pub code: String,
    pub password: String,
}

/// The authenticated user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Me)]
pub struct CurrentUser {
    pub handle: Name,
    pub account: String,
    pub role: AccountRole,
    pub has_password: bool,
    /// Whether the user has a linked single sign-on identity.
    pub has_identity: bool,
    /// Whether the account allows managers to enable feeds.
    pub allows_feeds: bool,
    /// The user's workspaces, starting with the personal workspace.
    pub workspaces: Vec<Workspace>,
}
