//! Writes one revision into a store. Content that cannot be restored from the server is backed up.

use std::{io, path::Path};

use anyhow::{Context, Result};
use skillshelf_format::{FileEntry, Manifest, Name};

use crate::{
    connection::Revision,
    disk::{
        MergePlan, SkillDirectory, StagingDirectory, TreeSnapshot, backup, display_path,
        shell_quote_path,
    },
    error::error_with_hint,
    outcome::{Outcome, SkillResult},
    store::LockedStore,
    text::format_list,
};

pub struct Installer<'a> {
    pub store: &'a LockedStore,
    pub name: &'a Name,
    /// The files of the revision on which the directory is based.
    pub base: Option<&'a Manifest>,
    pub revision: &'a Revision,
    /// Swaps the staged directory in, through the caller's [`Journal`](crate::store::Journal).
    pub swap_in: &'a dyn Fn(&StagingDirectory) -> io::Result<()>,
    /// Whether to replace local changes instead of merging them.
    pub force: bool,
}

impl Installer<'_> {
    /// Creates or updates the skill's directory.
    pub fn install_revision(self) -> Result<SkillResult> {
        let path = self.store.get_skill_path(self.name);
        let hash = self.revision.files.compute_hash();
        let mut notes = Vec::new();
        let outcome = if path.symlink_metadata().is_err() {
            let staging = self.stage_files(&path, self.revision.files.files())?;
            (self.swap_in)(&staging)?;
            Outcome::Installed
        } else if self.base.map(Manifest::compute_hash) == Some(hash) && !self.force {
            Outcome::Unchanged
        } else {
            self.update_directory(&path, &mut notes)?
        };
        let destination = format!("in {}", display_path(&path));
        Ok(SkillResult { outcome, hash: Some(hash), destination, notes })
    }

    /// Merges the revision into the existing directory at `path`, or replaces it if forced.
    fn update_directory(&self, path: &Path, notes: &mut Vec<String>) -> Result<Outcome> {
        if !path.is_dir() {
            return Err(error_with_hint(
                format!("{} is not a folder", display_path(path)),
                "move it out of the way, and pull again",
            ));
        }
        let remote = &self.revision.files;
        let snapshot = TreeSnapshot::read(path)?;
        let local = SkillDirectory::read(path, self.base.or(Some(remote)))?;
        // Without a merge plan, the whole directory is replaced.
        let plan = match self.base {
            Some(base) if !self.force => Some(MergePlan::new(base, &local, remote)),
            _ if local.list_changed_paths(remote).is_empty() => return Ok(Outcome::Unchanged),
            _ if self.force => None,
            _ => return Err(self.create_untracked_error(path, &local)),
        };
        match &plan {
            Some(plan) if !plan.conflicts.is_empty() => {
                return Err(self.create_conflict_error(plan));
            }
            Some(plan) if plan.is_empty() => return Ok(Outcome::Unchanged),
            _ if path.is_symlink() => return Err(create_symlink_error(path)),
            _ => {}
        }

        let writes = plan.as_ref().map_or(remote.files(), |plan| &plan.writes);
        let staging = self.stage_files(path, writes)?;
        let is_restorable = match &plan {
            Some(plan) => {
                snapshot.copy_retained(path, &staging.path, plan)?;
                plan.removals.is_empty() || self.revision.has_base
            }
            None => {
                self.revision.has_base
                    && self.base.is_some_and(|base| local.is_restorable_from(base))
            }
        };
        if !is_restorable {
            notes.push(backup::back_up_directory(path, self.name.as_str())?);
        }
        (self.swap_in)(&staging)?;
        // After the swap, the staging directory has the old contents.
        if TreeSnapshot::read(&staging.path)? != snapshot {
            let backup_note = backup::back_up_directory(&staging.path, self.name.as_str())?;
            notes.push(format!("it was written to during the pull, and {backup_note}"));
        }
        let has_local_changes =
            self.base.is_some_and(|base| !local.list_changed_paths(base).is_empty());
        if plan.is_some() && has_local_changes {
            notes.push("your own changes are kept".to_owned());
        }
        Ok(Outcome::Updated)
    }

    /// Writes `files` from the revision to a staging directory for `target`.
    fn stage_files(&self, target: &Path, files: &[FileEntry]) -> Result<StagingDirectory> {
        let describe_failure = || {
            format!("could not write in {}", display_path(&self.store.root.get_skills_directory()))
        };
        let staging = StagingDirectory::create_for(target).with_context(describe_failure)?;
        for file in files {
            let content = self.revision.get_content(file)?;
            staging.write_file(file, content).with_context(describe_failure)?;
        }
        Ok(staging)
    }

    fn create_conflict_error(&self, plan: &MergePlan) -> anyhow::Error {
        error_with_hint(
            format!(
                "in conflict: {} changed both here and on the server, so nothing was updated",
                format_list(&plan.conflicts)
            ),
            format!(
                "`skillshelf diff {} --{}` shows both sides, and --force takes the server's and keeps a backup of yours",
                self.name, self.store.root.scope
            ),
        )
    }

    fn create_untracked_error(&self, path: &Path, local: &SkillDirectory) -> anyhow::Error {
        let path = shell_quote_path(path);
        let changed_paths = format_list(&local.list_changed_paths(&self.revision.files));
        error_with_hint(
            format!(
                "{path} was not pulled from the server, and differs from it in {changed_paths}"
            ),
            format!(
                "`skillshelf diff {path}` compares them; publish yours with `skillshelf push {path} --force`, or add --force here to take the server's and keep a backup"
            ),
        )
    }
}

fn create_symlink_error(path: &Path) -> anyhow::Error {
    error_with_hint(
        format!("{} is a link, and a pull never writes through one", display_path(path)),
        format!(
            "update what it leads to yourself, or take the link away with `skillshelf remove {}`",
            shell_quote_path(path)
        ),
    )
}
