//! Builds a directory at a temporary path, and then swaps it with its target atomically.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use skillshelf_format::FileEntry;

use super::file;

/// This directory is beside the target, because a rename cannot cross file systems.
const STAGING_DIRECTORY_NAME: &str = ".skillshelf-staging";
/// The extension of a target that has been moved away during a non-atomic swap.
const DISPLACED_EXTENSION: &str = "old";

/// The replacement for a directory. After the swap it has the old contents, until it is dropped.
pub struct StagingDirectory {
    pub path: PathBuf,
    target: PathBuf,
}

impl StagingDirectory {
    /// Creates an empty directory that is to replace `target`.
    pub fn create_for(target: &Path) -> io::Result<Self> {
        let parent = target.parent().ok_or(ErrorKind::InvalidInput)?;
        let name = target.file_name().ok_or(ErrorKind::InvalidInput)?;
        let path = parent.join(STAGING_DIRECTORY_NAME).join(name);
        fs::create_dir_all(&path)?;
        Ok(Self { path, target: target.to_owned() })
    }

    /// Writes `bytes` as the file `entry`. Call it before any local entries are copied in, while
    /// there is no symlink that it could write through.
    pub fn write_file(&self, entry: &FileEntry, bytes: &[u8]) -> io::Result<()> {
        let path = self.path.join(entry.path.as_str());
        if !entry.path.parent().is_empty() {
            fs::create_dir_all(self.path.join(entry.path.parent()))?;
        }
        File::create_new(&path)?.write_all(bytes)?;
        if entry.executable { file::set_executable(&path, true) } else { Ok(()) }
    }

    /// Exchanges this directory with the target, or renames it if the target does not exist.
    pub fn swap_in(&self) -> io::Result<()> {
        if !self.target.exists() {
            return fs::rename(&self.path, &self.target);
        }
        #[cfg(any(target_os = "linux", target_os = "macos"))]
        {
            use rustix::fs::{CWD, RenameFlags, renameat_with};
            if renameat_with(CWD, &self.path, CWD, &self.target, RenameFlags::EXCHANGE).is_ok() {
                return Ok(());
            }
        }
        // If the process is killed between these renames, `clean_up` restores the old directory.
        let displaced_path = self.path.with_extension(DISPLACED_EXTENSION);
        fs::rename(&self.target, &displaced_path)?;
        fs::rename(&self.path, &self.target)?;
        fs::rename(&displaced_path, &self.path)
    }

    /// Removes the target atomically, by moving it into this directory.
    pub fn remove_target(&self) -> io::Result<()> {
        fs::rename(&self.target, self.path.join("removed"))
    }

    /// Removes all staging directories in `skills_directory`, after restoring any target that an
    /// interrupted swap left displaced.
    pub fn clean_up(skills_directory: &Path) -> io::Result<()> {
        let staging_root = skills_directory.join(STAGING_DIRECTORY_NAME);
        let Some(entries) = file::ignore_missing(fs::read_dir(&staging_root))? else {
            return Ok(());
        };
        for entry in entries {
            let entry = entry?;
            let path = entry.path();
            let target = skills_directory.join(entry.file_name()).with_extension("");
            let is_displaced =
                path.extension().is_some_and(|extension| extension == DISPLACED_EXTENSION);
            if is_displaced && !target.exists() {
                fs::rename(path, target)?;
            }
        }
        fs::remove_dir_all(staging_root)
    }
}

impl Drop for StagingDirectory {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.path).ok();
    }
}
