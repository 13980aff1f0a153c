//! Downloads skills from the server into a store.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;
use skillshelf_api_types::{BundleQuery, Version};
use skillshelf_format::{Digest, Manifest, Name};

use crate::{
    connection::{Revision, Session},
    disk::{SkillDirectory, canonicalize_lenient, display_path, run_blocking},
    error::error_with_hint,
    installer::Installer,
    last_proposal::LastProposal,
    outcome::{Outcome, SkillResult},
    skill_ref::SkillRef,
    store::{InstallState, LockEntry, LockedStore, claude},
};

#[derive(Clone, Copy, Default)]
pub struct PullOptions {
    /// Whether to replace local changes, after backing them up.
    pub force: bool,
    /// Whether to give Claude Code a copy instead of a symlink.
    pub prefer_copy: bool,
}

/// Pulls skills into one store. Call [`LockedStore::write_lock_file`] afterwards.
pub struct Puller<'a> {
    session: &'a Session,
    store: Arc<LockedStore>,
    options: PullOptions,
}

impl<'a> Puller<'a> {
    pub fn new(session: &'a Session, store: LockedStore, options: PullOptions) -> Self {
        Self { session, store: Arc::new(store), options }
    }

    pub fn store(&self) -> &LockedStore {
        &self.store
    }

    /// Pulls `version` from the default workspace, or the pinned revision if the skill is pinned.
    pub async fn pull_unless_pinned(&self, version: &Version) -> Result<SkillResult> {
        let name = &version.name;
        match self.store.lock_entries.get(name) {
            Some(entry) if entry.pinned && entry.is_from(&self.session.origin, &version.owner) => {
                self.pull_locked_revision(name, entry).await
            }
            _ => {
                let skill_ref = SkillRef::new(&self.session.workspace, name);
                self.pull_version(skill_ref, version, false).await
            }
        }
    }

    /// Pulls the revision of the skill `name` that its lock file `entry` has.
    pub async fn pull_locked_revision(
        &self,
        name: &Name,
        entry: &LockEntry,
    ) -> Result<SkillResult> {
        let version = Version {
            name: name.clone(),
            owner: entry.owner.clone(),
            hash: entry.hash,
            enabled: true,
        };
        self.pull_version(entry.get_skill_ref(name), &version, entry.pinned).await
    }

    /// Updates the skill `name` from its lock file `entry` to `current`. It is an error if a
    /// different skill has taken the name on the server.
    pub async fn pull_update(
        &self,
        name: &Name,
        entry: &LockEntry,
        current: &Version,
    ) -> Result<SkillResult> {
        let skill_ref = entry.get_skill_ref(name);
        if !entry.is_from(&self.session.origin, &current.owner) {
            let query = BundleQuery { hash: Some(current.hash), since: Some(entry.hash) };
            if !Revision::fetch(self.session, &skill_ref, query).await?.has_base {
                return Err(self.create_source_mismatch_error(name, entry));
            }
        }
        self.pull_version(skill_ref, current, false).await
    }

    /// Pulls `version` of the skill `skill_ref`, and marks it as `pinned` or not.
    pub async fn pull_version(
        &self,
        skill_ref: SkillRef,
        version: &Version,
        pinned: bool,
    ) -> Result<SkillResult> {
        let name = &skill_ref.name;
        let base = self.resolve_base(name).await?;
        // The lock file still reserves the name for a skill whose directory is missing.
        if base.is_none()
            && let Some(entry) = self.store.lock_entries.get(name)
            && entry.owner != version.owner
            && entry.workspace != skill_ref.workspace
        {
            return Err(self.create_source_mismatch_error(name, entry));
        }
        let is_same_source =
            base.as_ref().is_none_or(|base| base.is_from(&self.session.origin, &version.owner));
        let revision = match &base {
            Some(base) if is_same_source && base.hash == version.hash && !self.options.force => {
                Revision { files: base.files.clone(), contents: HashMap::new(), has_base: true }
            }
            _ => self.fetch_revision(&skill_ref, version.hash, base.as_ref()).await?,
        };
        if let Some(base) = &base {
            // A skill with the same reference and history has only changed its owner or server.
            let is_moved = base.workspace == skill_ref.workspace && revision.has_base;
            if !is_same_source && !is_moved {
                return Err(self.create_source_mismatch_error(name, base));
            }
            if !revision.has_base && !self.options.force {
                self.check_is_unmodified(name, base, &revision)?;
            }
        }

        let entry = LockEntry {
            server: self.session.origin.clone(),
            workspace: skill_ref.workspace,
            owner: version.owner.clone(),
            hash: version.hash,
            pinned,
            files: revision.files.clone(),
        };
        let store = Arc::clone(&self.store);
        let options = self.options;
        let mut result = run_blocking(move || {
            let base_files = base.as_ref().map(|base| &base.files);
            install_skill(&store, &skill_ref.name, base_files, &revision, entry, options)
        })
        .await?;
        if !version.enabled {
            result.notes.push("it is switched off on the server".to_owned());
        }
        Ok(result)
    }

    /// Returns the base of the skill `name`, after advancing it to an approved proposal.
    async fn resolve_base(&self, name: &Name) -> Result<Option<LockEntry>> {
        let Some(base) = self.store.read_base(name)? else { return Ok(None) };
        let directory = canonicalize_lenient(&self.store.get_skill_path(name));
        let owner_ref = base.get_owner_ref(name);
        let approved =
            LastProposal::find_approved(self.session, &directory, &owner_ref, Some(&base)).await?;
        let Some(approved) = approved else { return Ok(Some(base)) };
        let base = LockEntry { hash: approved.hash, files: approved.files, ..base };
        self.store.set_base(name, base.clone())?;
        LastProposal::remove(&directory, &owner_ref)?;
        Ok(Some(base))
    }

    /// Downloads the revision `hash`. Files unchanged since `base` are omitted, unless `force` is set.
    async fn fetch_revision(
        &self,
        skill_ref: &SkillRef,
        hash: Digest,
        base: Option<&LockEntry>,
    ) -> Result<Revision> {
        let query = BundleQuery { hash: Some(hash), since: base.map(|base| base.hash) };
        let mut revision = Revision::fetch(self.session, skill_ref, query).await?;
        if self.options.force && revision.has_base {
            let query = BundleQuery { since: None, ..query };
            revision.contents = Revision::fetch(self.session, skill_ref, query).await?.contents;
        }
        Ok(revision)
    }

    /// Fails if the skill `name` has local changes. Call it when the history of `revision` lacks
    /// `base`: a merge could move one skill's changes into another, and a push would publish them.
    fn check_is_unmodified(
        &self,
        name: &Name,
        base: &LockEntry,
        revision: &Revision,
    ) -> Result<()> {
        let directory = SkillDirectory::read(&self.store.get_skill_path(name), Some(&base.files))?;
        if directory.matches_revision(&base.files) || directory.matches_revision(&revision.files) {
            return Ok(());
        }
        Err(error_with_hint(
            "the version that you edited is not in this skill's history, so another skill may have its name now, and nothing was updated",
            format!(
                "`skillshelf history {}` shows what it is, and --force takes it and keeps a backup of yours",
                base.get_skill_ref(name)
            ),
        ))
    }

    /// Returns the error for a pull that would replace `existing` with a different skill.
    fn create_source_mismatch_error(&self, name: &Name, existing: &LockEntry) -> anyhow::Error {
        let server_suffix = if existing.server == self.session.origin {
            String::new()
        } else {
            format!(" on {}", existing.server)
        };
        error_with_hint(
            format!(
                "{} came from {}{server_suffix}, and another skill never replaces it",
                display_path(&self.store.get_skill_path(name)),
                existing.get_owner_ref(name)
            ),
            format!(
                "pull to the other of --local and --global, or first run `skillshelf remove {name} --{}`",
                self.store.root.scope
            ),
        )
    }
}

/// Installs `revision` as the skill `name`, links it for Claude Code, and records `entry` for it.
fn install_skill(
    store: &LockedStore,
    name: &Name,
    base: Option<&Manifest>,
    revision: &Revision,
    entry: LockEntry,
    options: PullOptions,
) -> Result<SkillResult> {
    let old_state = store.read_install_state(name);
    let result = Installer {
        store,
        name,
        base,
        revision,
        swap_in: &|staging| store.get_journal(name).swap_in(&entry, staging),
        force: options.force,
    }
    .install_revision()?;

    // The install is recorded even if linking fails.
    let old_fingerprint = old_state.as_ref().and_then(|state| state.copy_fingerprint);
    let link_result = claude::link_skill(&store.root, name, old_fingerprint, options.prefer_copy);
    let copy_fingerprint = *link_result.as_ref().unwrap_or(&old_fingerprint);
    let new_state = InstallState { entry, copy_fingerprint };
    if result.outcome != Outcome::Unchanged
        || old_state.as_ref() != Some(&new_state)
        || store.lock_entries.get(name) != Some(&new_state.entry)
    {
        store.record_install(name, &new_state)?;
    }
    match link_result {
        Ok(_) => Ok(result),
        Err(error) if result.notes.is_empty() => Err(error),
        Err(error) => Err(error.context(result.notes.join("; "))),
    }
}
