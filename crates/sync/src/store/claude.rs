//! Makes pulled skills visible to Claude Code, which reads only `.claude/skills`.

use std::{
    fs,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use skillshelf_format::{Digest, Name};

use super::install_root::InstallRoot;
use crate::{
    disk::{
        StagingDirectory, TreeSnapshot, canonicalize_lenient, display_path, file, shell_quote_path,
    },
    error::error_with_hint,
};

/// The kind of entry that has a skill's name in Claude Code's directory.
#[derive(PartialEq)]
pub enum EntryKind {
    Absent,
    /// The entry is a symlink to the skill, or both paths resolve to the same directory.
    Linked,
    /// The entry is an unmodified copy that [`link_skill`] made.
    Copy,
    /// The user created or modified the entry.
    Unmanaged,
}

/// Returns the path at which Claude Code looks for the skill `name` under `root`.
pub fn get_entry_path(root: &InstallRoot, name: &Name) -> PathBuf {
    root.get_claude_skills_directory().join(name.as_str())
}

/// Classifies Claude Code's entry for the skill `name`. `copy_fingerprint` is the fingerprint of
/// the last copy that was made, if there was one.
pub fn classify_entry(
    root: &InstallRoot,
    name: &Name,
    copy_fingerprint: Option<Digest>,
) -> Result<EntryKind> {
    let path = get_entry_path(root, name);
    let Ok(metadata) = path.symlink_metadata() else { return Ok(EntryKind::Absent) };
    if canonicalize_lenient(&path) == canonicalize_lenient(&root.get_skill_path(name))
        || fs::read_link(&path).is_ok_and(|target| target == get_symlink_target(root, name))
    {
        return Ok(EntryKind::Linked);
    }
    if metadata.is_dir()
        && let Some(fingerprint) = copy_fingerprint
        && fingerprint == TreeSnapshot::compute_fingerprint(&path)?
    {
        return Ok(EntryKind::Copy);
    }
    Ok(EntryKind::Unmanaged)
}

/// Creates or updates Claude Code's entry for the skill `name`. A new entry is a symlink, unless
/// `prefer_copy` is set or symlinks are unsupported. Returns the fingerprint if it is a copy.
pub fn link_skill(
    root: &InstallRoot,
    name: &Name,
    copy_fingerprint: Option<Digest>,
    prefer_copy: bool,
) -> Result<Option<Digest>> {
    let entry_path = get_entry_path(root, name);
    let skill_path = root.get_skill_path(name);
    match classify_entry(root, name, copy_fingerprint)? {
        EntryKind::Linked => Ok(None),
        EntryKind::Copy
            if copy_fingerprint == Some(TreeSnapshot::compute_fingerprint(&skill_path)?) =>
        {
            Ok(copy_fingerprint)
        }
        EntryKind::Copy => copy_skill(&skill_path, &entry_path).map(Some),
        EntryKind::Absent if prefer_copy => copy_skill(&skill_path, &entry_path).map(Some),
        EntryKind::Absent => match create_symlink(root, name) {
            Ok(()) => Ok(None),
            Err(error) if is_symlink_unsupported(&error) => {
                copy_skill(&skill_path, &entry_path).map(Some)
            }
            Err(error) => {
                Err(error).with_context(|| format!("could not link {}", display_path(&entry_path)))
            }
        },
        EntryKind::Unmanaged => {
            let entry_path = shell_quote_path(&entry_path);
            let skill_path = display_path(&skill_path);
            Err(error_with_hint(
                format!(
                    "Claude Code will not see {skill_path}, because {entry_path} is your own work, which is left as it is"
                ),
                format!(
                    "publish any changes with `skillshelf push {entry_path}`, set it aside with `skillshelf remove {entry_path}`, and pull again"
                ),
            ))
        }
    }
}

fn create_symlink(root: &InstallRoot, name: &Name) -> io::Result<()> {
    fs::create_dir_all(root.get_claude_skills_directory())?;
    file::create_symlink(&get_symlink_target(root, name), &get_entry_path(root, name))
}

fn is_symlink_unsupported(error: &io::Error) -> bool {
    cfg!(windows) || matches!(error.kind(), ErrorKind::Unsupported | ErrorKind::PermissionDenied)
}

/// Returns the relative path to the skill `name`. It starts from the canonical path of Claude
/// Code's directory, because that directory can itself be a symlink, as in a dotfiles setup.
fn get_symlink_target(root: &InstallRoot, name: &Name) -> PathBuf {
    let skill_path = root.get_skill_path(name);
    let symlink_parent = canonicalize_lenient(&root.get_claude_skills_directory());
    pathdiff::diff_paths(&skill_path, symlink_parent).unwrap_or(skill_path)
}

/// Atomically replaces `destination` with a copy of `source`, and returns its fingerprint.
fn copy_skill(source: &Path, destination: &Path) -> Result<Digest> {
    let staging = StagingDirectory::create_for(destination)?;
    TreeSnapshot::read(source)?.copy(source, &staging.path)?;
    let fingerprint = TreeSnapshot::compute_fingerprint(&staging.path)?;
    staging.swap_in()?;
    Ok(fingerprint)
}
