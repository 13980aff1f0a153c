//! Shares between workspaces, and grants to users.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skillshelf_format::{Digest, Name};
use utoipa::ToSchema;

use crate::{AccessLevel, Skill, SkillFailure};

/// The current and possible share targets of one skill, and its grants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Audience)]
pub struct SkillAccessList {
    pub workspaces: Vec<ShareTarget>,
    pub grants: Vec<Grant>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Borrower)]
pub struct ShareTarget {
    pub slug: Name,
    pub shared: bool,
    /// The reason that the caller cannot share with this workspace, if any.
    #[serde(rename = "unavailable")]
    pub unavailable_reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Grant {
    pub handle: Name,
    pub access: AccessLevel,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct NewGrant {
    pub access: AccessLevel,
}

/// The matrix of a workspace's own skills and the account's other workspaces, and the skills that
/// are shared with the workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SharingGrid {
    pub workspaces: Vec<GridColumn>,
    pub skills: Vec<GridRow>,
    pub borrowed: Vec<Skill>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GridColumn {
    pub slug: Name,
    /// Whether the caller is an editor of this workspace, and so can share with it.
    #[serde(rename = "open")]
    pub can_share: bool,
}

/// One skill in the sharing grid. The numbers are indexes into the grid's `workspaces`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct GridRow {
    pub name: Name,
    pub shared: Vec<usize>,
    /// The workspaces in which another skill has this name.
    #[serde(rename = "taken")]
    pub name_conflicts: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = BulkShare)]
pub struct BulkShareRequest {
    pub skills: Vec<Name>,
    pub workspace: Name,
    /// True to create the shares, and false to remove them.
    pub shared: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = BulkShared)]
pub struct BulkShareResult {
    /// The skills for which the request failed. It succeeded for all others.
    #[serde(rename = "refused")]
    pub failures: Vec<SkillFailure>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Switch)]
pub struct SetEnabledRequest {
    pub enabled: bool,
    /// Whether the change applies to every workspace that has the skill, instead of only this one.
    /// Only the owning workspace can set it.
    #[serde(default)]
    pub everywhere: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Rename)]
pub struct RenameRequest {
    pub name: String,
    pub base_hash: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = Transfer)]
pub struct TransferRequest {
    /// The new owning workspace.
    pub workspace: Name,
}

/// A request to create a new revision with the files of an earlier revision.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Restore)]
pub struct RestoreRequest {
    pub hash: Digest,
    pub base_hash: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeletedSkill {
    pub id: String,
    pub name: Name,
    pub description: String,
    #[schema(value_type = String, format = DateTime)]
    pub deleted_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct DeletedSkills {
    pub skills: Vec<DeletedSkill>,
}
