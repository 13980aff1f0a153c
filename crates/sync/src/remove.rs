//! Removes a skill from this machine. Content that the server cannot restore is backed up first.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::Result;
use skillshelf_api_types::BundleQuery;
use skillshelf_format::Name;

use crate::{
    catalog::InstalledSkill,
    connection::{ConnectionOptions, Revision},
    disk::{
        SkillDirectory, StagingDirectory, backup, canonicalize_lenient, display_path, get_file_name,
    },
    error::error_with_hint,
    outcome::{Outcome, SkillResult},
    skill_ref::SkillSpec,
    store::{
        InstallRoot, LockWaitCallback, LockedStore, Scope, Store,
        claude::{self, EntryKind},
        state,
    },
};

/// An entry directly under a search directory of an install root. The fields are private, so no
/// other path can be removed.
pub struct RemovalTarget {
    root: InstallRoot,
    path: PathBuf,
}

impl From<&InstalledSkill> for RemovalTarget {
    fn from(skill: &InstalledSkill) -> Self {
        Self { root: skill.root.clone(), path: skill.path.clone() }
    }
}

impl RemovalTarget {
    /// Resolves `argument`, which is a [`SkillSpec`] or a path, to exactly one entry in `scope`.
    pub fn find(argument: &str, scope: Option<Scope>) -> Result<Self> {
        let mut matches = Vec::new();
        for root in InstallRoot::resolve_all(scope)? {
            let path = match argument.parse::<SkillSpec>() {
                Ok(spec) => find_by_spec(&root, &spec)?,
                Err(_) => find_by_path(&root, Path::new(argument)),
            };
            matches.extend(path.map(|path| Self { root, path }));
        }
        match matches.len() {
            1 => Ok(matches.remove(0)),
            0 => Err(error_with_hint(
                format!("{argument} is no folder directly under a skills folder"),
                "`skillshelf status` lists what is there",
            )),
            _ => Err(error_with_hint(
                format!("{argument} is both in the project and in the home folder"),
                "add --local or --global",
            )),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes the entry with its state, its lock file entry and its link for Claude Code.
    /// `connection` is used to check whether a backup is needed.
    pub async fn remove_skill(
        self,
        connection: &ConnectionOptions,
        on_lock_wait: LockWaitCallback,
    ) -> Result<SkillResult> {
        let Self { root, path } = self;
        let store = LockedStore::open(root, on_lock_wait)?;
        let file_name = get_file_name(&path);
        // Only an entry in `.agents/skills` can have a lock file entry and a link.
        let store_name =
            file_name.parse::<Name>().ok().filter(|name| store.get_skill_path(name) == path);
        let claude_entry = store_name
            .as_ref()
            .map(|name| {
                claude::classify_entry(&store.root, name, store.read_copy_fingerprint(name))
            })
            .transpose()?;
        if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            return Err(error_with_hint(
                format!("{} is a file, and no skill", display_path(&path)),
                "delete it yourself",
            ));
        }

        let mut notes = Vec::new();
        if !path.is_symlink() {
            if path.is_dir() && !is_restorable(&store, store_name.as_ref(), connection).await? {
                notes.push(backup::back_up_directory(&path, &file_name)?);
            }
            state::remove_all(&canonicalize_lenient(&path))?;
        }
        remove_entry(&path)?;
        if let Some(name) = &store_name {
            let claude_path = claude::get_entry_path(&store.root, name);
            // If the removed entry was a symlink to Claude Code's directory, that directory stays.
            let is_symlink = claude_entry == Some(EntryKind::Linked) && claude_path.is_symlink();
            if is_symlink || claude_entry == Some(EntryKind::Copy) {
                remove_entry(&claude_path)?;
            }
            store.record_removal(name)?;
            store.write_lock_file()?;
        }
        let destination = format!("from {}", display_path(path.parent().unwrap_or(&path)));
        Ok(SkillResult { outcome: Outcome::Removed, hash: None, destination, notes })
    }
}

/// Returns the path of the skill `spec` under `root`. A workspace in `spec` must match the lock
/// file. A skill with a lock file entry is found even if its directory is missing.
fn find_by_spec(root: &InstallRoot, spec: &SkillSpec) -> Result<Option<PathBuf>> {
    let store = Store::read(root.clone())?;
    Ok(match (store.lock_entries.get(&spec.name), &spec.workspace) {
        (Some(entry), Some(workspace)) if !entry.is_in_workspace(workspace) => None,
        (Some(_), _) => Some(store.get_skill_path(&spec.name)),
        (None, Some(_)) => None,
        (None, None) => root.find_entry(&spec.name),
    })
}

/// Returns `path` as a child of a search directory of `root`, if it is a directory or a symlink.
fn find_by_path(root: &InstallRoot, path: &Path) -> Option<PathBuf> {
    // Only the parent is resolved, so that a symlink is removed instead of its target.
    let parent = std::path::absolute(Path::new(".").join(path.parent()?)).ok()?;
    let parent = canonicalize_lenient(&parent);
    let search_directory = root
        .list_search_directories()
        .into_iter()
        .find(|directory| canonicalize_lenient(directory) == parent)?;
    Some(search_directory.join(path.file_name()?)).filter(|path| path.is_dir() || path.is_symlink())
}

/// Returns whether the skill `name` is exactly a revision that can be downloaded right now.
async fn is_restorable(
    store: &Store,
    name: Option<&Name>,
    connection: &ConnectionOptions,
) -> Result<bool> {
    let Some(name) = name else { return Ok(false) };
    let Some(base) = store.read_base(name)? else { return Ok(false) };
    let directory = SkillDirectory::read(&store.get_skill_path(name), Some(&base.files))?;
    if !directory.is_restorable_from(&base.files) {
        return Ok(false);
    }
    let Ok(session) = connection.open_session().await else { return Ok(false) };
    let query = BundleQuery { hash: Some(base.hash), since: None };
    Ok(Revision::fetch(&session, &base.get_skill_ref(name), query).await.is_ok())
}

/// Atomically removes the directory or symlink at `path`, if it exists. It never follows a symlink.
fn remove_entry(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_symlink() => fs::remove_file(path),
        Ok(_) => StagingDirectory::create_for(path)?.remove_target(),
        Err(_) => Ok(()),
    }
}
