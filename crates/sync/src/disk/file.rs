//! Reads and atomically replaces single files. Errors name the file's path.

use std::{
    fs::{self, Metadata},
    io::{self, ErrorKind, Write},
    path::Path,
};

use anyhow::{Context, Result};
use serde::{Serialize, de::DeserializeOwned};
use skillshelf_format::strip_bom;

use super::paths::{canonicalize_lenient, display_path};
use crate::error::fatal_error_with_hint;

/// The permissions of a file that [`write_atomically`] writes.
#[derive(Clone, Copy, PartialEq)]
pub enum FileMode {
    /// An existing file keeps its permissions, and a new one gets the default.
    Preserve,
    /// Only the owner can read and write the file.
    Private,
}

/// Maps a `NotFound` error in `result` to `Ok(None)`.
pub fn ignore_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

/// Returns the text of the file at `path`, or `None` if it does not exist.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    ignore_missing(fs::read_to_string(path))
        .with_context(|| format!("could not read {}", display_path(path)))
}

/// Parses the JSON file at `path`, or returns `None` if it does not exist. A parse error is fatal,
/// and has `recovery_hint` as its hint.
pub fn read_json<T: DeserializeOwned>(path: &Path, recovery_hint: &str) -> Result<Option<T>> {
    let Some(text) = read_text(path)? else { return Ok(None) };
    serde_json::from_str(strip_bom(&text)).map(Some).map_err(|error| {
        fatal_error_with_hint(format!("{} is damaged: {error}", display_path(path)), recovery_hint)
    })
}

/// Serializes `value` as indented JSON with a final newline.
pub fn serialize_json(value: &impl Serialize) -> Vec<u8> {
    let json = serde_json::to_string_pretty(value).expect("stored maps have string keys");
    (json + "\n").into()
}

/// Replaces the file at `path` with `bytes`. If `path` is a symlink, as in a dotfiles setup, its
/// target is replaced and the symlink is kept.
pub fn write_atomically(path: &Path, bytes: &[u8], mode: FileMode) -> Result<()> {
    write_and_rename(&canonicalize_lenient(path), bytes, mode)
        .with_context(|| format!("could not write {}", display_path(path)))
}

fn write_and_rename(path: &Path, bytes: &[u8], mode: FileMode) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    fs::create_dir_all(directory)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if mode == FileMode::Preserve {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut temporary_file = builder.tempfile_in(directory)?;
    if mode == FileMode::Preserve
        && let Ok(metadata) = path.metadata()
    {
        temporary_file.as_file().set_permissions(metadata.permissions())?;
    }
    temporary_file.write_all(bytes)?;
    temporary_file.as_file().sync_all()?;
    temporary_file.persist(path)?;
    Ok(())
}

/// Returns the owner's executable bit in `metadata`, or `None` if the platform has no such bit.
pub fn is_executable(metadata: &Metadata) -> Option<bool> {
    cfg_select! {
        unix => Some(std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0),
        _ => None,
    }
}

/// Sets or clears the executable bits of the file at `path`.
pub fn set_executable(path: &Path, executable: bool) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = path.metadata()?.permissions().mode();
        // Execute permission is granted only to the classes that have read permission.
        let mode = if executable { mode | (mode & 0o444) >> 2 } else { mode & !0o111 };
        fs::set_permissions(path, PermissionsExt::from_mode(mode))?;
    }
    Ok(())
}

/// Creates a symlink at `link` that points to `target`.
pub fn create_symlink(target: &Path, link: &Path) -> io::Result<()> {
    cfg_select! {
        unix => std::os::unix::fs::symlink(target, link),
        _ => std::os::windows::fs::symlink_dir(target, link),
    }
}
