//! Brings every skill in the lock files up to date.

use anyhow::Result;
use skillshelf_api_types::Version;
use skillshelf_format::Name;

use crate::{
    connection::{Server, VersionCache},
    disk::SkillDirectory,
    error::error_with_hint,
    outcome::SkillResult,
    pull::Puller,
    store::{InstallRoot, LockEntry, Scope, Store},
    text::format_list,
};

#[derive(Clone, Copy, PartialEq)]
pub enum SyncMode {
    /// Updates each skill that is not pinned to the server's current revision.
    Latest,
    /// Installs exactly the revisions in the lock file, and fails on local changes.
    Frozen,
}

/// The lock file entries of each install root, with their current versions on the server.
#[derive(PartialEq)]
pub struct SyncPlan {
    pub roots: Vec<RootPlan>,
}

#[derive(PartialEq)]
pub struct RootPlan {
    pub root: InstallRoot,
    pub skills: Vec<PlannedSkill>,
}

#[derive(PartialEq)]
pub struct PlannedSkill {
    pub name: Name,
    entry: LockEntry,
    /// This is `None` if the skill is deleted or the token cannot read it, and always in frozen mode.
    current_version: Option<Version>,
}

impl SyncPlan {
    /// Reads the lock files in `scope`. Unless `mode` is frozen, also fetches the current versions.
    pub async fn build(
        server: &Server,
        scope: Option<Scope>,
        mode: SyncMode,
        version_cache: &mut VersionCache,
    ) -> Result<Self> {
        let mut roots = Vec::new();
        for root in InstallRoot::resolve_all(scope)?.into_iter().filter(InstallRoot::has_lock_file)
        {
            let Store { root, lock_entries } = Store::read(root)?;
            let skill_refs: Vec<_> =
                lock_entries.iter().map(|(name, entry)| entry.get_skill_ref(name)).collect();
            let versions = match mode {
                SyncMode::Latest => version_cache.get_versions(server, &skill_refs).await?,
                SyncMode::Frozen => vec![None; skill_refs.len()],
            };
            let skills =
                lock_entries.into_iter().zip(versions).map(|((name, entry), current_version)| {
                    PlannedSkill { name, entry, current_version }
                });
            roots.push(RootPlan { root, skills: skills.collect() });
        }
        Ok(Self { roots })
    }

    /// Returns whether any skill's installed revision differs from the server's current one.
    pub fn has_outdated_skills(&self) -> Result<bool> {
        for RootPlan { root, skills } in &self.roots {
            let store = Store::read(root.clone())?;
            let is_outdated = |skill: &PlannedSkill| {
                let installed_hash =
                    store.read_install_state(&skill.name).map(|state| state.entry.hash);
                installed_hash != skill.current_version.as_ref().map(|version| version.hash)
            };
            if skills.iter().any(is_outdated) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl PlannedSkill {
    /// Returns whether another process has changed the skill's entry in `store` since planning.
    pub fn is_stale(&self, store: &Store) -> bool {
        store.lock_entries.get(&self.name) != Some(&self.entry)
    }

    /// Pulls the revision that `mode` and the skill's pin select.
    pub async fn sync_skill(&self, puller: &Puller<'_>, mode: SyncMode) -> Result<SkillResult> {
        let Self { name, entry, current_version } = self;
        if mode == SyncMode::Frozen {
            let result = puller.pull_locked_revision(name, entry).await?;
            self.check_matches_lock_file(puller.store())?;
            return Ok(result);
        }
        match current_version {
            _ if entry.pinned => puller.pull_locked_revision(name, entry).await,
            Some(version) => puller.pull_update(name, entry, version).await,
            None => Err(error_with_hint(
                format!(
                    "{} is gone from {}, or you have lost access to it, so its folder is left as it is",
                    entry.get_skill_ref(name),
                    entry.server
                ),
                format!(
                    "if you no longer want it, run `skillshelf remove {name} --{}`",
                    puller.store().root.scope
                ),
            )),
        }
    }

    fn check_matches_lock_file(&self, store: &Store) -> Result<()> {
        let files = &self.entry.files;
        let directory = SkillDirectory::read(&store.get_skill_path(&self.name), Some(files))?;
        let changed_paths = directory.list_changed_paths(files);
        if changed_paths.is_empty() {
            return Ok(());
        }
        Err(error_with_hint(
            format!("it differs from the lock file in {}", format_list(&changed_paths)),
            "push the changes, or add --force to drop them and keep a backup",
        ))
    }
}
