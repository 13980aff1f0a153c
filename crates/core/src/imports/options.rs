//! The stored options of an import, with which it can be continued or partly repeated.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use skillshelf_api_types::{FileFilter, MergeSide, SkillVersionRef};
use skillshelf_format::{Digest, Name};
use skillshelf_import::PinnedCommit;

use crate::{
    catalog::Skill,
    stored::{store_structs, store_unchanged},
};

#[derive(Clone)]
pub struct ImportOptions {
    /// The GitHub link, which a retry resolves again if `pinned_commit` is absent.
    pub link: Option<String>,
    /// The commit to import, once the link has been resolved.
    pub pinned_commit: Option<PinnedCommit>,
    /// The directory of the manifest file that declares the source's skills, once the source is listed.
    pub base_directory: Option<String>,
    /// Whether the repository was public when the commit was listed.
    pub is_public: bool,
    pub needs_token: bool,
    /// The object key of the upload, while it is stored.
    pub upload_key: Option<String>,
    /// The selection to repeat if a run ends before it has listed its skills.
    pub selection: SkillSelection,
    pub file_filter: FileFilter,
    pub overwrite_policy: OverwritePolicy,
    /// Whether an upload may add what looks like a credential to a skill.
    pub allow_credentials: bool,
    /// The directories of skills for which `allow_credentials` was chosen individually.
    pub credential_directories: BTreeSet<String>,
    /// The names under which skills are stored, keyed by directory. A skill with no entry keeps the
    /// name that it has in the source.
    pub target_names: BTreeMap<String, Name>,
    /// The source paths of files to store although a rule would skip them.
    pub kept_paths: BTreeSet<String>,
    pub updates: Vec<PlannedUpdate>,
    /// Maps the directory of each skill that was not stored to the directories of the stored skills
    /// that refer to it.
    pub referrers: BTreeMap<String, BTreeSet<String>>,
}

/// The skills that an import was asked for. With no paths and no names, that is all of them.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SkillSelection {
    pub paths: Option<Vec<String>>,
    pub names: Vec<String>,
    /// Whether to list all skills and wait for the user to choose.
    pub should_prompt: bool,
}

/// An existing skill into which an import merges the skill in `directory`.
#[derive(Clone)]
pub struct PlannedUpdate {
    pub directory: String,
    pub skill: SkillVersionRef,
    pub on_conflict: Option<MergeSide>,
    /// The name to give the skill after the merge.
    pub new_name: Option<Name>,
    /// The revision that is the merge's base. `None` means the revision that was imported last.
    pub base_hash: Option<Digest>,
}

store_unchanged!(BTreeMap<String, BTreeSet<String>>, BTreeMap<String, Name>, BTreeSet<String>, OverwritePolicy, SkillSelection);

store_structs! {
    ImportOptions as StoredImportOptions {
        link: Option<String>,
        #[serde(rename = "pin")]
        pinned_commit: Option<PinnedCommit>,
        base_directory: Option<String>,
        #[serde(default)]
        is_public: bool,
        #[serde(default)]
        needs_token: bool,
        #[serde(rename = "upload")]
        upload_key: Option<String>,
        #[serde(default)]
        selection: SkillSelection,
        #[serde(rename = "keep")]
        file_filter: FileFilter,
        #[serde(rename = "replace")]
        overwrite_policy: OverwritePolicy,
        #[serde(rename = "allow_credentials", default)]
        allow_credentials: bool,
        #[serde(default)]
        credential_directories: BTreeSet<String>,
        #[serde(default)]
        target_names: BTreeMap<String, Name>,
        #[serde(default)]
        kept_paths: BTreeSet<String>,
        #[serde(default)]
        updates: Vec<PlannedUpdate>,
        #[serde(default)]
        referrers: BTreeMap<String, BTreeSet<String>>,
    }

    PlannedUpdate as StoredPlannedUpdate {
        directory: String,
        skill: SkillVersionRef,
        on_conflict: Option<MergeSide>,
        new_name: Option<Name>,
        base_hash: Option<Digest>,
    }
}

impl ImportOptions {
    pub fn new(
        selection: SkillSelection,
        file_filter: FileFilter,
        overwrite_policy: OverwritePolicy,
    ) -> Self {
        Self {
            link: None,
            pinned_commit: None,
            base_directory: None,
            is_public: false,
            needs_token: false,
            upload_key: None,
            selection,
            file_filter,
            overwrite_policy,
            allow_credentials: false,
            credential_directories: BTreeSet::new(),
            target_names: BTreeMap::new(),
            kept_paths: BTreeSet::new(),
            updates: Vec::new(),
            referrers: BTreeMap::new(),
        }
    }

    pub fn is_upload(&self) -> bool {
        self.link.is_none() && self.pinned_commit.is_none()
    }
}

impl SkillSelection {
    pub fn from_paths(paths: Vec<String>) -> Self {
        Self { paths: Some(paths), ..Self::default() }
    }

    /// Returns whether it names the skills to import.
    pub fn is_explicit(&self) -> bool {
        self.paths.is_some() || !self.names.is_empty()
    }
}

/// Which of the workspace's own skills an import may overwrite.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OverwritePolicy {
    None,
    Any,
    /// Only these skills, and only while they have these hashes.
    #[serde(rename = "seen")]
    Versions(BTreeMap<Name, Digest>),
}

impl OverwritePolicy {
    pub fn from_flag(overwrite: bool) -> Self {
        if overwrite { Self::Any } else { Self::None }
    }

    /// Adds `versions` to the skills that may be overwritten. [`Self::Any`] becomes a policy that
    /// allows only `versions`.
    pub fn add_versions(&mut self, versions: impl IntoIterator<Item = SkillVersionRef>) {
        let versions = versions.into_iter().map(|version| (version.name, version.hash));
        match self {
            Self::Versions(hashes) => hashes.extend(versions),
            Self::None | Self::Any => *self = Self::Versions(versions.collect()),
        }
    }

    /// Returns whether `skill` may be overwritten.
    pub fn allows(&self, skill: &Skill) -> bool {
        match self {
            Self::None => false,
            Self::Any => true,
            Self::Versions(hashes) => hashes.get(skill.name()) == Some(&skill.hash()),
        }
    }

    /// Returns whether the policy names a specific version of the skill `name`.
    pub fn has_version_of(&self, name: &Name) -> bool {
        matches!(self, Self::Versions(hashes) if hashes.contains_key(name))
    }
}
