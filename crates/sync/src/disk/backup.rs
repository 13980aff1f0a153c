//! Backs up content that cannot be restored from a server.
//!
//! Backups are outside every project and skills directory, so that neither git nor an agent finds
//! them. They are never deleted.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::{
    paths::{display_path, get_state_directory},
    tree::TreeSnapshot,
};

/// Copies `directory` to a new backup called `name`. Returns a note with the backup's path.
pub fn back_up_directory(directory: &Path, name: &str) -> Result<String> {
    create_backup(name, |destination| TreeSnapshot::read(directory)?.copy(directory, destination))
}

/// Copies `file` into a new backup called `name`. Returns a note with the backup's path.
pub fn back_up_file(file: &Path, name: &str) -> Result<String> {
    create_backup(name, |destination| {
        fs::create_dir(destination)?;
        fs::copy(file, destination.join(file.file_name().unwrap_or_default()))?;
        Ok(())
    })
}

fn create_backup(name: &str, copy_to: impl FnOnce(&Path) -> Result<()>) -> Result<String> {
    let path = write_backup(name, copy_to).context("could not make a backup")?;
    Ok(format!("a backup is in {}", display_path(&path)))
}

/// Calls `copy_to` with a path ending in `name` in a new private directory, and returns that path.
/// The directory is removed if `copy_to` fails.
fn write_backup(name: &str, copy_to: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let backups_directory = get_state_directory()?.join("backups");
    fs::create_dir_all(&backups_directory)?;
    let timestamp = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-").to_string();
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let directory = builder.prefix(&timestamp).tempdir_in(backups_directory)?;
    copy_to(&directory.path().join(name))?;
    Ok(directory.keep().join(name))
}
