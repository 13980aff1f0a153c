//! The users of an account, and their invites.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skillshelf_format::Name;
use utoipa::{IntoParams, ToSchema};

use crate::AccountRole;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Person)]
pub struct User {
    pub handle: Name,
    pub role: AccountRole,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = People)]
pub struct Users {
    #[serde(rename = "people")]
    pub users: Vec<User>,
    /// The unused invites. Empty unless the caller is an admin.
    pub invites: Vec<Invite>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = WithRole)]
pub struct RoleRequest {
    pub role: AccountRole,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Invite {
    pub id: String,
    pub role: AccountRole,
    pub created_by: Name,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

/// A single-use link that expires after seven days. It is returned only once.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct OneTimeLink {
    pub url: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Join)]
pub struct JoinRequest {
    /// The code from the invite link.
    pub code: String,
    pub handle: String,
    pub password: String,
}

/// The agent tokens that a user created.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AgentTokens {
    pub tokens: Vec<AgentToken>,
    /// The workspaces whose feed URL the user can read. In the response to a removal, the
    /// workspaces whose feed URL was rotated.
    pub feeds: Vec<Name>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct AgentToken {
    pub id: String,
    pub name: String,
    pub workspace: Name,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
pub struct UserRemovalOptions {
    /// The id of an agent token to reassign to the caller. May be repeated.
    #[serde(default)]
    #[param(required = false)]
    pub reassign: Vec<String>,
    /// Whether to keep the feed URLs that the user could read. By default they are rotated.
    #[serde(default)]
    #[param(required = false)]
    pub keep_feeds: bool,
}

/// The options of a role change.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
pub struct FeedOptions {
    /// Whether to keep the feed URLs of the workspaces that the user no longer manages. By default
    /// they are rotated.
    #[serde(default)]
    #[param(required = false)]
    pub keep_feeds: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ResetOptions {
    /// The id of an agent token to keep. May be repeated. All other agent tokens are revoked.
    #[serde(default)]
    #[param(required = false)]
    pub keep: Vec<String>,
}

/// The result of a password reset.
#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ResetLink {
    /// A single-use link that expires after seven days.
    pub url: String,
    pub revoked: Vec<AgentToken>,
}
