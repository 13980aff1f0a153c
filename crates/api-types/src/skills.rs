//! Skills, their revisions, and search queries.

use std::{fmt, ops::Range};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use skillshelf_format::{Count, Digest, FileEntry, FilePath, Name, Notice};
use utoipa::{IntoParams, ToSchema};

use crate::{FileFilter, SemanticStatus, string_enum};

string_enum! {
    /// How a skill was created. Later edits do not change it.
    pub enum Origin { Custom, Imported, Generated }
}

string_enum! {
    /// The sort order: by name, or most recently updated first.
    pub enum Sort { Name, Updated }
}

string_enum! {
    /// The interface through which a revision was written.
    #[schema(as = Via)]
    pub enum Channel { Browser, Api, Mcp, Import }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Skill {
    pub name: Name,
    pub description: String,
    /// The hash of the current revision.
    pub hash: Digest,
    /// The owning workspace.
    pub owner: Name,
    /// Whether the caller is unable to change the skill through this workspace.
    pub read_only: bool,
    /// Whether agents in this workspace can find and load the skill.
    pub enabled: bool,
    /// Whether the owning workspace has disabled the skill in every workspace.
    #[serde(rename = "offEverywhere")]
    pub globally_disabled: bool,
    pub origin: Origin,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    #[schema(value_type = String, format = DateTime)]
    pub updated_at: Timestamp,
    pub updated_by: Author,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SkillDetail {
    #[serde(flatten)]
    pub skill: Skill,
    pub files: Vec<FileEntry>,
    /// The repairs that were applied on save, and any warnings.
    pub warnings: Vec<Notice>,
}

/// The GitHub location from which a skill was last imported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Source {
    /// The repository, as `owner/name`.
    pub repository: String,
    /// The branch or tag in the import URL. Null means the default branch.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The skill's directory in the repository.
    pub path: String,
    pub commit: String,
    /// The commit of the skill's first import. Absent if release 0.1.0 made the last import, which
    /// did not store files from outside the skill's directory.
    #[serde(rename = "firstCommit", default, skip_serializing_if = "Option::is_none")]
    pub first_commit: Option<String>,
    /// The URL of the directory's page at `commit`.
    pub url: String,
    /// The directory of the plugin manifest that listed the skill, or "".
    pub base: String,
    pub keep: FileFilter,
    /// The hash of the skill as it was imported, without local edits.
    pub hash: Digest,
    /// The skill's name in the repository, if it was imported under another one.
    #[serde(rename = "name", default, skip_serializing_if = "Option::is_none")]
    pub original_name: Option<Name>,
    /// The skill's files that were imported on request although a rule would skip them.
    #[serde(rename = "keptFiles", default, skip_serializing_if = "Vec::is_empty")]
    pub kept_files: Vec<FilePath>,
}

impl Source {
    pub fn get_first_commit(&self) -> &str {
        self.first_commit.as_deref().unwrap_or(&self.commit)
    }

    /// Returns the repository paths of `kept_files` if the skill is in `directory`.
    pub fn list_kept_paths(&self, directory: &str) -> Vec<String> {
        let to_path = |file| format!("{directory}/{file}").trim_start_matches('/').to_owned();
        self.kept_files.iter().map(to_path).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Author {
    pub handle: Name,
    /// The name of the agent token that was used, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    pub via: Channel,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<Name>,
    /// A description of the proposal's author, if `handle` edited a proposal before approving it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposed_by: Option<String>,
}

impl Author {
    /// Returns whether the write came from an agent token, or over MCP.
    pub fn is_agent(&self) -> bool {
        self.agent.is_some() || self.via == Channel::Mcp
    }
}

impl fmt::Display for Author {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.agent, self.via) {
            (Some(agent), _) => write!(f, "the agent “{agent}” of {}", self.handle)?,
            (None, Channel::Mcp) => write!(f, "an agent of {}", self.handle)?,
            (None, _) => write!(f, "{}", self.handle)?,
        }
        if let Some(proposer) = &self.proposed_by {
            write!(f, ", editing a proposal by {proposer}")?;
        }
        self.approved_by.iter().try_for_each(|manager| write!(f, ", approved by {manager}"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SkillQuery {
    /// Keywords or a task description. If set, skills are sorted by relevance.
    pub q: Option<String>,
    /// The page size: at most 100, and 50 by default.
    pub limit: Option<usize>,
    pub offset: Option<usize>,
    pub origin: Option<Origin>,
    /// The sort order if `q` is absent.
    pub sort: Option<Sort>,
}

impl SkillQuery {
    pub const MAX_LIMIT: usize = 100;

    /// Returns the range of result indexes that `offset` and `limit` select. Fails with a message
    /// if `limit` exceeds [`Self::MAX_LIMIT`].
    pub fn get_rank_range(&self) -> Result<Range<usize>, String> {
        let limit = self.limit.unwrap_or(50);
        let offset = self.offset.unwrap_or(0);
        if limit > Self::MAX_LIMIT {
            return Err(format!(
                "A page of {limit} skills is over the limit of {}. Use offset to get more pages.",
                Self::MAX_LIMIT
            ));
        }
        Ok(offset..offset.saturating_add(limit))
    }
}

/// Fails with a message if `text` exceeds the maximum length of a search query.
pub fn check_query(text: &str) -> Result<(), String> {
    const MAX_CHARS: u64 = 50_000;
    match text.chars().count() as u64 {
        ..=MAX_CHARS => Ok(()),
        char_count => Err(format!(
            "The query has {} characters, and the limit is {}. Shorten it.",
            Count(char_count),
            Count(MAX_CHARS)
        )),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Skills {
    pub skills: Vec<Skill>,
    /// The number of matching skills across all pages.
    pub total: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub semantic: Option<SemanticStatus>,
}

/// A request to save a whole skill. Existing files that are not in `files` are removed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = SaveSkill)]
pub struct SaveSkillRequest {
    pub files: Vec<NewFile>,
    /// The hash of the revision to replace. Omit it to create the skill.
    pub base_hash: Option<String>,
    /// Whether a browser session may save a file that appears to contain a token or a key.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub allow_credentials: bool,
}

/// A file, with exactly one of `text`, `base64` and `sha256`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct NewFile {
    pub path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    /// The digest of content that the replaced revision has at any path, which avoids uploading it
    /// again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sha256: Option<Digest>,
    #[serde(default)]
    pub executable: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
pub struct BaseHash {
    /// The skill's current hash.
    pub base_hash: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Revision {
    /// The 1-based revision number within the skill.
    pub number: i64,
    pub hash: Digest,
    pub author: Author,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Revisions {
    /// The revisions, newest first.
    pub revisions: Vec<Revision>,
}

/// An example skill that is bundled with the server and can be added to a workspace.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Example {
    pub name: Name,
    pub description: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Examples {
    pub examples: Vec<Example>,
}
