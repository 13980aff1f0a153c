//! Import requests, and the state of an import.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skillshelf_format::Name;
use utoipa::{IntoParams, ToSchema};

use crate::{Diff, Progress, Report, SkillVersionRef, Upstream, string_enum};

/// The vendor-specific tar type flag of an empty entry that represents a path that git ignores. A
/// client sends the entry so that the report lists the path.
pub const GIT_IGNORED_TAR_TYPE: u8 = b'G';

string_enum! {
    /// Selects which of a skill's files an import includes.
    #[schema(as = Keep)]
    pub enum FileFilter {
        /// Every file in the skill's directory.
        All,
        /// Markdown files, and the text files that they refer to.
        Referenced,
    }
}

string_enum! {
    pub enum ImportState { Running, Choose, Done, Failed }
}

string_enum! {
    /// The status of an import. It refines [`ImportState`].
    pub enum ImportOutcome {
        Running,
        /// It is waiting for a selection.
        Choose,
        /// Every requested skill was stored.
        Succeeded,
        /// It ran to the end, but some requested skills were not stored.
        Incomplete,
        /// An error ended it.
        Failed,
        Cancelled,
        /// A restart or an outage of the server ended it.
        Interrupted,
    }
}

impl From<ImportOutcome> for ImportState {
    fn from(outcome: ImportOutcome) -> Self {
        match outcome {
            ImportOutcome::Running => Self::Running,
            ImportOutcome::Choose => Self::Choose,
            ImportOutcome::Succeeded | ImportOutcome::Incomplete => Self::Done,
            ImportOutcome::Failed | ImportOutcome::Cancelled | ImportOutcome::Interrupted => {
                Self::Failed
            }
        }
    }
}

/// A request to import from GitHub.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct NewImport {
    /// The URL of a repository, a directory or a SKILL.md, or `owner/repo`.
    pub url: String,
    /// The skill directories to import. The default is every skill that is not a test fixture.
    pub skills: Option<Vec<String>>,
    /// The names of skills to import, in addition to `skills`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<String>,
    /// Whether to list the skills and wait for a selection.
    #[serde(default)]
    pub choose: bool,
    pub keep: Option<FileFilter>,
    /// Whether to replace the workspace's own skills that have the same names.
    #[serde(default)]
    pub overwrite: bool,
    /// A GitHub token for a private repository. It is not stored.
    pub token: Option<String>,
}

/// The options of an archive upload. They have the same meaning as in [`NewImport`].
#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
pub struct UploadOptions {
    /// The archive's file name. It appears in the report, and is the default name of a skill at the
    /// archive's root.
    pub name: Option<String>,
    /// A skill directory to import. May be repeated.
    #[serde(default)]
    #[param(required = false)]
    pub skills: Vec<String>,
    /// The name of a skill to import. May be repeated.
    #[serde(default)]
    #[param(required = false)]
    pub names: Vec<String>,
    pub choose: Option<bool>,
    pub keep: Option<FileFilter>,
    pub overwrite: Option<bool>,
    /// Whether to also import skills whose text appears to contain a token or a key.
    pub allow_credentials: Option<bool>,
}

/// The skills to import from the commit or upload that an import listed.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Selection)]
pub struct ImportSelection {
    /// The directories of the selected skills.
    pub skills: Vec<String>,
    /// Whether to replace skills that have the same names. Defaults to the import's own option.
    pub overwrite: Option<bool>,
    /// The only skills that may be replaced, each only if it still has the given hash. Overrides
    /// `overwrite`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replace: Option<Vec<SkillVersionRef>>,
    /// The names under which to import skills, keyed by directory.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub rename: BTreeMap<String, Name>,
    /// The paths of files to store although an exclusion rule skips them. Their skills must be in `skills`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keep_files: Vec<String>,
    /// Whether to import these skills of an upload even if their text appears to contain a token or a key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_credentials: bool,
    /// A GitHub token for a private repository. The token of the first request was not stored.
    pub token: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct StartedImport {
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImportSummary {
    pub id: String,
    pub state: ImportState,
    pub outcome: ImportOutcome,
    /// The source URL, or the file name of the upload.
    pub source: String,
    /// The repository's web page. Absent for an upload, and until the link has been resolved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repository_url: Option<String>,
    pub created_by: Name,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    /// The outcome in one sentence, such as "12 imported, 1 unchanged, 2 skipped".
    pub summary: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ImportQuery {
    /// Text that the source must contain, ignoring case.
    pub q: Option<String>,
    pub outcome: Option<ImportOutcome>,
    /// The page size. By default all imports are returned.
    pub limit: Option<usize>,
    pub offset: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Imports {
    /// The imports, newest first.
    pub imports: Vec<ImportListItem>,
    /// The number of matching imports across all pages.
    #[serde(default)]
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ImportListItem {
    #[serde(flatten)]
    pub metadata: ImportSummary,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Present while the import is running.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<Progress>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Import {
    #[serde(flatten)]
    pub metadata: ImportSummary,
    #[serde(flatten)]
    pub report: Report,
    /// The directories of the selected skills that the import did not reach before it stopped.
    #[serde(default)]
    pub pending: Vec<String>,
    /// The branch from which the imported skills can be updated. Absent for an upload.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upstream: Option<Upstream>,
    /// Whether the source is an upload, and not a GitHub repository.
    #[serde(default)]
    pub is_upload: bool,
    /// Whether reading the source again needs a GitHub token from the caller.
    #[serde(default)]
    pub needs_token: bool,
    /// Whether the source can be read again. An upload is stored for a day at most.
    #[serde(default)]
    pub can_retry: bool,
}

/// A request for the descriptions of listed skills.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct DescriptionRequest {
    /// The directories of at most 50 candidates.
    pub skills: Vec<String>,
    /// A GitHub token for a private repository. It is not stored.
    pub token: Option<String>,
}

impl DescriptionRequest {
    pub const MAX_SKILLS: usize = 50;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Descriptions {
    /// The descriptions, keyed by directory. A skill whose SKILL.md is invalid has no entry.
    pub descriptions: BTreeMap<String, String>,
}

/// A request to read one skill of an import's source without importing it.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct CandidatePreviewRequest {
    /// The skill's directory.
    pub path: String,
    /// Whether to also compare the whole skill with the one that has its name in the workspace.
    #[serde(default)]
    pub compare: bool,
    /// A GitHub token for a private repository. It is not stored.
    pub token: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CandidatePreview {
    /// The text of SKILL.md.
    pub skill_md: String,
    /// Present if `compare` was set and the name is in use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub conflict: Option<NameConflict>,
}

/// The skill that currently has a candidate's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NameConflict {
    pub existing: SkillVersionRef,
    /// The owning workspace, if the skill is borrowed. A borrowed skill cannot be replaced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub borrowed_from: Option<Name>,
    /// The diff from `existing` to the candidate.
    pub diff: Diff,
}
