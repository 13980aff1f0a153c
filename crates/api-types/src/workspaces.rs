//! Workspaces and their members.

use serde::{Deserialize, Serialize};
use skillshelf_format::Name;
use utoipa::ToSchema;

use crate::string_enum;

string_enum! {
    /// A user's role in a workspace, in increasing order of privilege.
    pub enum Role { Viewer, Editor, Manager }
}

string_enum! {
    /// Whether an agent's writes await a manager's review, or are published immediately.
    pub enum AgentWrites { Review, Direct }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Workspace {
    pub slug: Name,
    pub personal: bool,
    /// The caller's role.
    pub role: Role,
    pub agent_writes: AgentWrites,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Workspaces {
    pub workspaces: Vec<Workspace>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewWorkspace {
    pub slug: String,
    /// The default is `review`.
    pub agent_writes: Option<AgentWrites>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WorkspaceChange {
    pub slug: Option<String>,
    pub agent_writes: Option<AgentWrites>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub handle: Name,
    pub role: Role,
    /// Whether the user is a manager because they are an owner or admin of the account.
    pub by_account: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Members {
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Membership {
    pub role: Role,
}
