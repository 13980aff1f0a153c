//! Read access to the skills under one install root.

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use skillshelf_format::{Digest, Name};

use super::{
    install_root::InstallRoot, journal::Journal, lock_entry::LockEntry, lock_file::read_lock_file,
};
use crate::disk::{SkillDirectory, git};

/// What this machine last installed in a skill directory.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct InstallState {
    #[serde(flatten)]
    pub entry: LockEntry,
    /// The fingerprint of Claude Code's copy, if it has a copy instead of a symlink.
    #[serde(rename = "copy")]
    pub copy_fingerprint: Option<Digest>,
}

/// An install root with its lock file.
pub struct Store {
    pub root: InstallRoot,
    /// The entries of the lock file at the time when it was read.
    pub lock_entries: BTreeMap<Name, LockEntry>,
}

impl Store {
    /// Reads the lock file under `root`.
    pub fn read(root: InstallRoot) -> Result<Self> {
        let lock_entries = read_lock_file(&root.get_lock_file_path())?;
        Ok(Self { root, lock_entries })
    }

    /// Returns the directory of the skill `name`, which might not exist.
    pub fn get_skill_path(&self, name: &Name) -> PathBuf {
        self.root.get_skill_path(name)
    }

    /// Returns the install state of the skill `name`. If an install replaced the skill's directory
    /// but was interrupted before it wrote the state file, the entry is read from the journal. A
    /// partially written state file is treated as missing.
    pub fn read_install_state(&self, name: &Name) -> Option<InstallState> {
        let bytes = fs::read(self.get_install_state_path(name)).unwrap_or_default();
        let state: Option<InstallState> = serde_json::from_slice(&bytes).ok();
        let journaled_entry = self
            .get_journal(name)
            .read_if_swapped(&self.get_skill_path(name), |entry: &LockEntry| &entry.files);
        match journaled_entry {
            Some(entry) => {
                let copy_fingerprint = state.and_then(|state| state.copy_fingerprint);
                Some(InstallState { entry, copy_fingerprint })
            }
            None => state,
        }
    }

    /// Returns the fingerprint of the copy of the skill `name` that was made for Claude Code.
    pub fn read_copy_fingerprint(&self, name: &Name) -> Option<Digest> {
        self.read_install_state(name)?.copy_fingerprint
    }

    /// Returns the revision on which the directory of the skill `name` is based. Returns `None`
    /// if the directory is missing or was not pulled.
    pub fn read_base(&self, name: &Name) -> Result<Option<LockEntry>> {
        let path = self.get_skill_path(name);
        if !path.is_dir() {
            return Ok(None);
        }
        let installed = self.read_install_state(name).map(|state| state.entry);
        let locked = self.lock_entries.get(name);
        let Some(locked) = locked.filter(|locked| installed.as_ref() != Some(locked)) else {
            return Ok(installed);
        };
        // Git may have updated the directory together with the lock file.
        let directory = SkillDirectory::read(&path, Some(&locked.files))?;
        let is_unmodified = directory.list_changed_paths(&locked.files).is_empty();
        let is_based_on_lock_entry = match &installed {
            None => is_unmodified || git::is_tracked(&directory.path),
            Some(installed) if installed.hash == locked.hash => installed.owner == locked.owner,
            Some(installed) => {
                is_unmodified || directory.contains_changes(&installed.files, &locked.files)
            }
        };
        Ok(if is_based_on_lock_entry { Some(locked.clone()) } else { installed })
    }

    /// Returns the journal of the install state of the skill `name`.
    pub fn get_journal(&self, name: &Name) -> Journal {
        Journal::for_record(&self.get_install_state_path(name))
    }

    pub(super) fn get_install_state_path(&self, name: &Name) -> PathBuf {
        self.root.get_metadata_directory().join(format!("{name}.json"))
    }
}
