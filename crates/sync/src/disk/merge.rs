//! Plans a three-way merge of whole files. It does no I/O.

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
};

use skillshelf_format::{FileEntry, FilePath, Manifest};

use super::skill_directory::SkillDirectory;

/// The changes that merge a remote revision into a directory. Other files stay unchanged.
#[derive(Default)]
pub struct MergePlan {
    /// The files to write from the remote revision.
    pub writes: Vec<FileEntry>,
    /// The unmodified local files that are deleted or overwritten.
    pub removals: BTreeSet<PathBuf>,
    /// The new executable bit of each file whose content does not change.
    pub mode_changes: HashMap<PathBuf, bool>,
    /// The paths that changed both locally and remotely.
    pub conflicts: Vec<FilePath>,
}

/// The local and the remote change to a path are incompatible.
struct Conflict;

impl MergePlan {
    /// Plans to apply the changes from `base` to `remote` to `local`, which is based on `base`.
    pub fn new(base: &Manifest, local: &SkillDirectory, remote: &Manifest) -> Self {
        let mut plan = Self::default();
        for path in base.paths().chain(remote.paths()).collect::<BTreeSet<_>>() {
            let base_entry = base.get(path.as_str());
            let remote_entry = remote.get(path.as_str());
            if plan.merge_path(local, path, base_entry, remote_entry).is_err() {
                plan.conflicts.push(path.clone());
            }
        }
        let blocked_paths: Vec<_> = plan
            .writes
            .iter()
            .filter(|entry| plan.is_blocked(local, &entry.path))
            .map(|entry| entry.path.clone())
            .collect();
        plan.conflicts.extend(blocked_paths);
        plan
    }

    /// Returns whether the plan changes no file.
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty() && self.removals.is_empty() && self.mode_changes.is_empty()
    }

    /// Adds the change that `path` needs, given its entries in the `base` and `remote` revisions.
    fn merge_path(
        &mut self,
        local: &SkillDirectory,
        path: &FilePath,
        base: Option<&FileEntry>,
        remote: Option<&FileEntry>,
    ) -> Result<(), Conflict> {
        let has_new_content = base.map(|base| base.sha256) != remote.map(|remote| remote.sha256);
        let new_executable = base
            .zip(remote)
            .filter(|(base, remote)| base.executable != remote.executable)
            .map(|(_, remote)| remote.executable);
        if !has_new_content && new_executable.is_none() {
            return Ok(());
        }
        let Some(file) = local.files.get(path) else {
            self.writes.extend(remote.cloned());
            let is_deleted_and_modified = base.is_some() && remote.is_some();
            return if is_deleted_and_modified { Err(Conflict) } else { Ok(()) };
        };

        let executable = new_executable.unwrap_or(file.executable);
        let is_unmodified = base.is_some_and(|base| match remote {
            Some(_) => file.has_content(base.sha256),
            None => file.matches_entry(base),
        });
        if has_new_content && is_unmodified && !file.is_linked {
            self.removals.insert(file.relative_path.clone());
            self.writes.extend(remote.map(|remote| FileEntry { executable, ..remote.clone() }));
        } else if has_new_content && !remote.is_some_and(|remote| file.has_content(remote.sha256)) {
            // A remote deletion leaves the unmodified target of a symlink alone, with no conflict.
            if !is_unmodified || remote.is_some() {
                return Err(Conflict);
            }
        } else if executable != file.executable {
            self.mode_changes.insert(file.relative_path.clone(), executable);
            if file.is_linked {
                return Err(Conflict);
            }
        }
        Ok(())
    }

    /// Returns whether a symlink or a remaining file prevents a write to `path`. A file does so if
    /// it is where `path` needs a directory, or if it is under `path`.
    fn is_blocked(&self, local: &SkillDirectory, path: &FilePath) -> bool {
        let path = path.as_str();
        let collides = |other: &str| is_under(other, path) || is_under(path, other);
        let mut remaining_files =
            local.files.iter().filter(|(_, file)| !self.removals.contains(&file.relative_path));
        remaining_files.any(|(other, _)| collides(other.as_str()))
            || local.symlinks.iter().any(|symlink| symlink == path || collides(symlink))
    }
}

fn is_under(path: &str, directory: &str) -> bool {
    path.strip_prefix(directory).is_some_and(|rest| rest.starts_with('/'))
}
