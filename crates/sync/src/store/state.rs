//! Per-directory state that belongs to this machine, such as the last revision that was pushed.
//!
//! The files are outside the directory that they describe, so a git clone can neither leak nor
//! forge them. They are keyed by path, so every `directory` argument must be canonical.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Serialize, de::DeserializeOwned};
use skillshelf_format::Digest;

use super::journal::Journal;
use crate::{
    disk::{
        file::{self, FileMode},
        get_state_directory,
    },
    skill_ref::SkillRef,
};

/// Selects one of a directory's state files.
pub enum StateKey<'a> {
    /// The revision that the next push to this skill expects to replace.
    Pushed(&'a SkillRef),
    /// The last push to this skill that became a proposal.
    Proposed(&'a SkillRef),
    /// The repository from which the directory was downloaded.
    Upstream,
    /// The skills that the agents of the project in the directory are given without a search.
    Loaded,
}

/// Returns the value that is stored for `directory` under `key`.
pub fn read<T: DeserializeOwned>(directory: &Path, key: StateKey) -> Result<Option<T>> {
    file::read_json(&get_file_path(directory, key)?, "delete it")
}

/// Stores `value` for `directory` under `key`.
pub fn write(directory: &Path, key: StateKey, value: &impl Serialize) -> Result<()> {
    let path = get_file_path(directory, key)?;
    file::write_atomically(&path, &file::serialize_json(value), FileMode::Private)
}

/// Removes the value that is stored for `directory` under `key`, if there is one.
pub fn remove(directory: &Path, key: StateKey) -> Result<()> {
    file::ignore_missing(fs::remove_file(get_file_path(directory, key)?))?;
    Ok(())
}

/// Removes all state of `directory`. Call it when the directory is removed or newly created.
pub fn remove_all(directory: &Path) -> Result<()> {
    file::ignore_missing(fs::remove_dir_all(get_storage_path(directory)?))?;
    Ok(())
}

/// Returns the journal of the value that is stored for `directory` under `key`.
pub fn get_journal(directory: &Path, key: StateKey) -> Result<Journal> {
    Ok(Journal::for_record(&get_file_path(directory, key)?))
}

fn get_file_path(directory: &Path, key: StateKey) -> Result<PathBuf> {
    let file_name = match key {
        StateKey::Pushed(skill) => format!("pushed.{}.{}.json", skill.workspace, skill.name),
        StateKey::Proposed(skill) => format!("proposed.{}.{}.json", skill.workspace, skill.name),
        StateKey::Upstream => "upstream.json".to_owned(),
        StateKey::Loaded => "loaded.json".to_owned(),
    };
    Ok(get_storage_path(directory)?.join(file_name))
}

/// Returns the directory that contains the state files of `directory`.
fn get_storage_path(directory: &Path) -> Result<PathBuf> {
    let path_hash = Digest::sha256(directory.as_os_str().as_encoded_bytes());
    Ok(get_state_directory()?.join(format!("folders/{path_hash}")))
}
