//! Proposals: changes by agents that await a manager's review.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skillshelf_format::{Digest, Finding, Name};
use utoipa::ToSchema;

use crate::{Author, Diff, TextFile, string_enum};

string_enum! {
    pub enum ProposalKind { Create, Change, Delete }
}

string_enum! {
    pub enum ProposalState { Open, Approved, Rejected }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    pub id: String,
    pub name: Name,
    pub kind: ProposalKind,
    pub state: ProposalState,
    /// The proposal's hash, which changes whenever the agent updates the proposal.
    pub hash: Digest,
    pub description: String,
    pub findings: Vec<Finding>,
    pub author: Author,
    /// The reason for the rejection, if any.
    pub reason: Option<String>,
    #[schema(value_type = String, format = DateTime)]
    pub updated_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Proposals {
    /// The open proposals, oldest first.
    pub proposals: Vec<Proposal>,
}

/// The response to a write that awaits review.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Proposed)]
pub struct ProposalResponse {
    pub proposal: Proposal,
    /// The URL of the review page.
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposalDetail {
    #[serde(flatten)]
    pub proposal: Proposal,
    /// Whether the skill has changed since the agent read it. A stale proposal cannot be approved.
    pub stale: bool,
    /// The diff from the skill's current revision to the proposal.
    pub diff: Diff,
    /// The text files that the proposal adds or changes, up to a total of 1 MiB.
    pub texts: Vec<TextFile>,
    /// The workspaces that the skill is shared with, and the users who have a grant on it.
    #[serde(default)]
    pub shared_with: Vec<Name>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    /// The hash of the proposal that was reviewed.
    pub hash: String,
    /// The files to replace before the proposal is published.
    #[serde(default)]
    pub edits: Vec<TextFile>,
    /// Whether to accept `edits` whose text appears to contain a token or a key.
    #[serde(default)]
    pub allow_credentials: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Rejection {
    /// The hash of the proposal that was reviewed. If the hash has changed, the proposal stays
    /// open.
    pub hash: Option<String>,
    /// The reason for the rejection, which the agent can read.
    pub reason: Option<String>,
}
