//! Makes a directory swap atomic with the record of what the directory is based on.
//!
//! A journal entry is written before the swap, and removed after the record is written. If the
//! process is killed in between, the entry says which revision the directory has.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use skillshelf_format::Manifest;

use crate::disk::{SkillDirectory, StagingDirectory, file};

/// The journal of one record file.
pub struct Journal {
    path: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct JournalEntry<R> {
    record: R,
    /// The inode of the staged directory, which a rename preserves.
    staged_inode: Option<u64>,
}

impl Journal {
    pub const EXTENSION: &str = "journal";

    /// Returns the journal of the record file at `record_path`.
    pub fn for_record(record_path: &Path) -> Self {
        Self { path: record_path.with_extension(Self::EXTENSION) }
    }

    /// Writes an entry with `record`, and then swaps `staging` in.
    pub fn swap_in(&self, record: &impl Serialize, staging: &StagingDirectory) -> io::Result<()> {
        if let Some(parent) = self.path.parent() {
            fs::create_dir_all(parent)?;
        }
        let entry = JournalEntry { record, staged_inode: get_inode(&staging.path) };
        fs::write(&self.path, file::serialize_json(&entry))?;
        staging.swap_in()
    }

    /// Returns the entry's record, if there is one and its swap into `directory` happened.
    /// `get_files` returns the manifest of a record.
    pub fn read_if_swapped<R: DeserializeOwned>(
        &self,
        directory: &Path,
        get_files: fn(&R) -> &Manifest,
    ) -> Option<R> {
        let JournalEntry { record, staged_inode } =
            serde_json::from_slice(&fs::read(&self.path).ok()?).ok()?;
        let files = get_files(&record);
        let is_swapped = staged_inode.is_some() && staged_inode == get_inode(directory)
            || SkillDirectory::read(directory, Some(files)).ok()?.matches_revision(files);
        is_swapped.then_some(record)
    }

    /// Removes the entry. Call it after the record has been written.
    pub fn clear(&self) -> io::Result<()> {
        file::ignore_missing(fs::remove_file(&self.path)).map(drop)
    }
}

fn get_inode(path: &Path) -> Option<u64> {
    cfg_select! {
        unix => Some(std::os::unix::fs::MetadataExt::ino(&path.metadata().ok()?)),
        _ => None,
    }
}
