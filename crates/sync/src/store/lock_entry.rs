//! The record of one revision of one skill, as the lock file and the state files store it.

use serde::{Deserialize, Serialize};
use skillshelf_format::{Digest, Manifest, Name};

use crate::skill_ref::SkillRef;

/// The source and the revision of a skill. The skill's name is the key under which this is stored.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LockEntry {
    /// The origin of the server.
    pub server: String,
    /// The workspace through which the skill is accessed. It differs from `owner` for a share.
    pub workspace: Name,
    pub owner: Name,
    pub hash: Digest,
    /// Whether `sync` keeps the skill at this revision.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
    /// The revision's files. Their sizes are not stored, and are 0 after deserialization.
    #[serde(with = "manifest_as_map")]
    pub files: Manifest,
}

impl LockEntry {
    /// Returns the reference to the skill `name` in the workspace through which it is accessed.
    pub fn get_skill_ref(&self, name: &Name) -> SkillRef {
        SkillRef::new(&self.workspace, name)
    }

    /// Returns the reference to the skill `name` in the workspace that owns it.
    pub fn get_owner_ref(&self, name: &Name) -> SkillRef {
        SkillRef::new(&self.owner, name)
    }

    /// Returns whether the entry is for the skill that `owner` owns on `server`.
    pub fn is_from(&self, server: &str, owner: &Name) -> bool {
        self.server == server && self.owner == *owner
    }

    /// Returns whether `workspace` owns the skill or is the one through which it is accessed.
    pub fn is_in_workspace(&self, workspace: &Name) -> bool {
        self.owner == *workspace || self.workspace == *workspace
    }

    /// Returns whether `hash` is the hash of `files`.
    pub fn is_hash_valid(&self) -> bool {
        self.files.compute_hash() == self.hash
    }
}

/// `files` is not compared: `hash` identifies it, and its sizes may be missing.
impl PartialEq for LockEntry {
    fn eq(&self, other: &Self) -> bool {
        self.is_from(&other.server, &other.owner)
            && self.workspace == other.workspace
            && self.hash == other.hash
            && self.pinned == other.pinned
    }
}

/// Serializes a manifest as a map from path to hash, such as `{"run.sh": "<sha256>:x"}`.
mod manifest_as_map {
    use std::collections::BTreeMap;

    use serde::{Deserialize, Deserializer, Serializer, de::Error};
    use skillshelf_format::{FileEntry, FilePath, Manifest};

    const EXECUTABLE_SUFFIX: &str = ":x";

    pub fn serialize<S: Serializer>(files: &Manifest, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(files.files().iter().map(|file| {
            let suffix = if file.executable { EXECUTABLE_SUFFIX } else { "" };
            (&file.path, format!("{}{suffix}", file.sha256))
        }))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Manifest, D::Error> {
        let mut files = Vec::new();
        for (path, value) in BTreeMap::<FilePath, String>::deserialize(deserializer)? {
            let sha256 =
                value.trim_end_matches(EXECUTABLE_SUFFIX).parse().map_err(Error::custom)?;
            let executable = value.ends_with(EXECUTABLE_SUFFIX);
            files.push(FileEntry { path, size: 0, sha256, executable });
        }
        files.try_into().map_err(Error::custom)
    }
}
