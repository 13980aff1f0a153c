//! Checking imported skills for upstream updates, and applying them. Updates are never automatic.

use serde::{Deserialize, Serialize};
use skillshelf_format::{Digest, FilePath, Name};
use utoipa::{IntoParams, ToSchema};

use crate::{Diff, FileFilter, Note, SkippedEntry, Source, string_enum};

/// A repository branch that skills were imported from, with the options of that import.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Upstream {
    pub repository: String,
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The directory of the plugin manifest that lists the skills, or "".
    #[serde(default)]
    pub base: String,
    /// The file filter of the import.
    pub keep: FileFilter,
}

impl From<&Source> for Upstream {
    fn from(source: &Source) -> Self {
        Self {
            repository: source.repository.clone(),
            reference: source.reference.clone(),
            base: source.base.clone(),
            keep: source.keep,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Upstreams {
    /// The branches, each as the `upstream` value that a request to check or apply updates takes.
    pub upstreams: Vec<Upstream>,
    /// The same branches, with their skills.
    pub details: Vec<UpstreamDetail>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct UpstreamQuery {
    /// An import link. If set, only the branches that have skills from that link are listed.
    pub url: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct UpstreamDetail {
    #[serde(flatten)]
    pub upstream: Upstream,
    /// The repository's web page.
    pub repository_url: String,
    /// The commit of the most recently updated skill.
    pub commit: String,
    /// The workspace's own skills from this branch, by name.
    pub skills: Vec<UpstreamSkill>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct UpstreamSkill {
    pub name: Name,
    /// The skill's directory in the repository.
    pub path: String,
    /// The commit from which it was last imported.
    pub commit: String,
    /// Whether it was edited or renamed after that import.
    pub edited: bool,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct UpdateCheck {
    pub upstream: Upstream,
    /// A GitHub token for a private repository. It is not stored.
    pub token: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Updates {
    pub commit: String,
    /// The workspace's skills that were changed, renamed or moved in the repository.
    pub updates: Vec<Update>,
    pub up_to_date: usize,
    /// The skills that were removed from the repository, or that now fail to import.
    #[serde(rename = "stuck")]
    pub failures: Vec<UpdateFailure>,
    /// The skills that were added to the repository after the import.
    pub added: Vec<AddedSkill>,
    /// The directories of the repository's other skills, which were not imported or were deleted here.
    pub not_imported: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Update {
    #[serde(flatten)]
    pub skill: SkillVersionRef,
    /// The skill's directory in the repository now.
    pub path: String,
    /// Its previous directory, if it was moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub old_path: Option<String>,
    /// Its name in the repository now, if it was renamed there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new_name: Option<Name>,
    /// Whether the skill was edited after its import. Applying the update merges that edit.
    pub edited: bool,
    /// The diff from the current revision to the merge result, with the upstream lines in each conflict.
    pub diff: Diff,
    /// For an edited skill, the diff from the imported version to the upstream version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream_diff: Option<Diff>,
    /// For an edited skill, the diff from the imported version to the current revision.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub local_diff: Option<Diff>,
    /// The changes that overlap. If there are any, applying the update needs `onConflict`.
    pub conflicts: Vec<MergeConflict>,
    /// The scan findings in the changed files, new permissions, and broken references.
    pub notes: Vec<Note>,
    /// The files in the repository that the update leaves out.
    pub skipped: Vec<SkippedEntry>,
}

/// A file or a range of lines that both a local edit and the repository changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct MergeConflict {
    pub path: FilePath,
    /// The 1-based line of the local file. Absent if the conflict concerns the whole file, which is
    /// binary or was deleted on one side. `local` and `upstream` then describe each side's change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    pub local: String,
    pub upstream: String,
}

string_enum! {
    /// The side whose lines are used where changes overlap.
    pub enum MergeSide { Local, Upstream }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct UpdateFailure {
    #[serde(flatten)]
    pub skill: SkillVersionRef,
    pub reason: String,
    /// If the skill was removed from the repository, the diff that deletes it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub removal: Option<Diff>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct AddedSkill {
    pub name: String,
    /// The skill's directory in the repository.
    pub path: String,
    /// Whether the workspace already has a skill with this name.
    pub in_use: bool,
    /// The reason that the skill cannot be imported, if any.
    #[serde(rename = "blocked", default, skip_serializing_if = "Option::is_none")]
    pub blocked_reason: Option<String>,
    /// The diff that creates the skill. Only the first 50 added skills have one, with `notes` and `skipped`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
    pub notes: Vec<Note>,
    pub skipped: Vec<SkippedEntry>,
}

/// A skill's name and the hash of one of its revisions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Seen)]
pub struct SkillVersionRef {
    pub name: Name,
    pub hash: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Stuck)]
pub struct SkillFailure {
    pub name: Name,
    pub reason: String,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = ChosenUpdates)]
pub struct UpdateSelection {
    pub upstream: Upstream,
    /// A GitHub token for a private repository. It is not stored.
    pub token: Option<String>,
    /// The commit that the update check returned.
    pub commit: String,
    pub skills: Vec<SelectedUpdate>,
    /// The directories of further skills to import.
    #[serde(default)]
    pub add: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct SelectedUpdate {
    #[serde(flatten)]
    pub skill: SkillVersionRef,
    /// The skill's directory in the repository, if it was moved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The name to give the skill here. By default it keeps its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new_name: Option<Name>,
    /// The side that wins where changes overlap. Without it, a skill with conflicts is skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_conflict: Option<MergeSide>,
}
