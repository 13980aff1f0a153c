//! A workspace's event log and usage statistics.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skillshelf_format::Name;
use utoipa::{IntoParams, ToSchema};

use crate::Author;

/// The number of days that usage statistics cover.
pub const USAGE_DAYS: usize = 30;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Event {
    pub id: String,
    pub actor: Author,
    /// A description of the action, such as "shared deploy with web".
    pub action: String,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Events {
    /// The events, newest first.
    pub events: Vec<Event>,
    /// Whether older events exist.
    #[serde(rename = "more")]
    pub has_more: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EventQuery {
    /// Returns only events older than the event with this id.
    pub before: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    /// The load counts, highest first. For a skill that the workspace owns, they include loads
    /// through shares and grants.
    pub loads: Vec<SkillLoadCounts>,
    /// The skills that no agent has loaded in the last 30 days.
    pub unused: Vec<Name>,
    pub agents: Vec<AgentActivity>,
    /// The searches by agents that had no results, newest first.
    #[serde(rename = "misses")]
    pub empty_searches: Vec<EmptySearch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Loads)]
pub struct SkillLoadCounts {
    pub name: Name,
    /// The load count for each of the last 30 days in UTC, ending with today.
    pub daily: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = AgentSighting)]
pub struct AgentActivity {
    pub name: String,
    pub created_by: Name,
    #[schema(value_type = Option<String>, format = DateTime)]
    pub last_call: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Miss)]
pub struct EmptySearch {
    pub query: String,
    pub count: i64,
}

/// The state that a page polls to detect changes in a workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Pulse)]
pub struct WorkspaceVersion {
    /// A counter that increases with every change in the workspace.
    #[serde(rename = "beat")]
    pub event_sequence: i64,
    /// The number of open proposals. Present only if the caller is a manager.
    #[serde(rename = "proposals")]
    pub open_proposal_count: Option<i64>,
}
