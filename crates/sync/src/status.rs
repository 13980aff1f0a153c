//! Determines whether each installed skill is ahead of the server, behind it or in conflict.

use std::{collections::BTreeSet, path::PathBuf};

use anyhow::Result;
use serde::Serialize;
use skillshelf_api_types::Version;
use skillshelf_format::{FilePath, Name};

use crate::{
    connection::{ConnectionOptions, Server, VersionCache},
    disk::{MergePlan, SkillDirectory, list_skill_directories},
    last_proposal::LastProposal,
    store::{
        InstallRoot, LockEntry, Scope, Store,
        claude::{self, EntryKind},
    },
};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SyncState {
    /// Neither side has changed.
    Current,
    /// Only the server has changed.
    Behind,
    /// Only the directory has changed.
    Ahead,
    /// Both sides have changed, in different files.
    Diverged,
    /// Both sides have changed the same file.
    Conflict,
    /// The skill is in the lock file, but not on disk.
    Missing,
    /// The skill is deleted on the server, or is hidden from the token.
    Gone,
    /// The directory was not pulled.
    Untracked,
    /// The skill's server was not queried, or did not respond.
    Unknown,
}

#[derive(Serialize)]
pub struct SkillStatus {
    pub name: Name,
    pub scope: Scope,
    pub path: PathBuf,
    pub state: SyncState,
    /// The skill on the server that the directory tracks, as `workspace:name`.
    pub source: Option<String>,
    pub pinned: bool,
    #[serde(rename = "edited")]
    pub changed_paths: Vec<FilePath>,
    pub conflicts: Vec<FilePath>,
    /// The path of Claude Code's copy, if the user has modified it.
    #[serde(skip)]
    pub modified_copy_path: Option<PathBuf>,
    /// The data that [`compare_with_server`] needs. Only a pulled directory has it.
    #[serde(skip)]
    tracked: Option<TrackedDirectory>,
}

struct TrackedDirectory {
    base: LockEntry,
    directory: SkillDirectory,
}

/// Returns the status of the skills `names` in `scope`, or of all skills if `names` is empty.
/// It reads only the disk, so each pulled skill is in the state [`SyncState::Unknown`].
pub fn read_local_statuses(scope: Option<Scope>, names: &[Name]) -> Result<Vec<SkillStatus>> {
    let mut statuses = Vec::new();
    for root in InstallRoot::resolve_all(scope)? {
        let store = Store::read(root)?;
        let all_names: BTreeSet<Name> = list_skill_directories(&store.root.get_skills_directory())
            .iter()
            .filter_map(|directory| directory.file_name()?.to_str()?.parse().ok())
            .chain(store.lock_entries.keys().cloned())
            .collect();
        for name in all_names.into_iter().filter(|name| names.is_empty() || names.contains(name)) {
            statuses.push(SkillStatus::read(&store, name)?);
        }
    }
    Ok(statuses)
}

/// Determines the state of each pulled skill in `statuses`. It connects only if there is one.
pub async fn compare_with_server(
    statuses: &mut [SkillStatus],
    connection: &ConnectionOptions,
) -> Result<()> {
    let pulled: Vec<_> =
        statuses.iter_mut().filter_map(|status| Some((status.tracked.take()?, status))).collect();
    if pulled.is_empty() {
        return Ok(());
    }
    let session = connection.open_session().await?;
    let skill_refs: Vec<_> =
        pulled.iter().map(|(tracked, status)| tracked.base.get_skill_ref(&status.name)).collect();
    let versions = VersionCache::default().get_versions(&session, &skill_refs).await?;
    for ((tracked, status), version) in pulled.into_iter().zip(versions) {
        status.update_state(&session, tracked, version).await?;
    }
    Ok(())
}

impl SkillStatus {
    fn read(store: &Store, name: Name) -> Result<Self> {
        let path = store.get_skill_path(&name);
        let base = store.read_base(&name)?;
        let entry = base.as_ref().or(store.lock_entries.get(&name));
        let mut status = Self {
            scope: store.root.scope,
            state: if path.is_dir() { SyncState::Untracked } else { SyncState::Missing },
            source: entry.map(|entry| entry.get_skill_ref(&name).to_string()),
            pinned: entry.is_some_and(|entry| entry.pinned),
            changed_paths: Vec::new(),
            conflicts: Vec::new(),
            modified_copy_path: None,
            tracked: None,
            name,
            path,
        };
        let Some(base) = base else { return Ok(status) };
        let name = &status.name;
        let fingerprint = store.read_copy_fingerprint(name);
        if fingerprint.is_some()
            && claude::classify_entry(&store.root, name, fingerprint)? == EntryKind::Unmanaged
        {
            status.modified_copy_path = Some(claude::get_entry_path(&store.root, name));
        }
        let directory = SkillDirectory::read(&status.path, Some(&base.files))?;
        status.state = SyncState::Unknown;
        status.changed_paths = directory.list_changed_paths(&base.files);
        status.tracked = Some(TrackedDirectory { base, directory });
        Ok(status)
    }

    /// Sets the state by comparing `tracked` with the `current` version on `server`.
    async fn update_state(
        &mut self,
        server: &Server,
        tracked: TrackedDirectory,
        current: Option<Version>,
    ) -> Result<()> {
        let TrackedDirectory { mut base, directory } = tracked;
        let owner_ref = base.get_owner_ref(&self.name);
        if let Some(approved) =
            LastProposal::find_approved(server, &directory.path, &owner_ref, Some(&base)).await?
        {
            self.changed_paths = directory.list_changed_paths(&approved.files);
            base = approved;
        }
        let is_up_to_date = current.as_ref().is_some_and(|current| current.hash == base.hash);
        let is_modified = !self.changed_paths.is_empty();
        self.state = if is_up_to_date {
            if is_modified { SyncState::Ahead } else { SyncState::Current }
        } else if base.server != server.origin {
            SyncState::Unknown
        } else if current.is_none() {
            SyncState::Gone
        } else if !is_modified {
            SyncState::Behind
        } else {
            let remote = server.api.get_skill(&base.workspace, &self.name).await?;
            let plan = MergePlan::new(&base.files, &directory, &remote.files.try_into()?);
            self.conflicts = plan.conflicts;
            if self.conflicts.is_empty() { SyncState::Diverged } else { SyncState::Conflict }
        };
        Ok(())
    }
}
