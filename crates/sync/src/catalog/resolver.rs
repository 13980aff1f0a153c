//! Decides which local or remote skill a name refers to.

use std::{
    collections::{BTreeMap, HashMap},
    path::PathBuf,
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use futures::future::join_all;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use skillshelf_format::{Name, sanitize_line};

use super::{
    discovery::Discovery,
    entry::CatalogEntry,
    installed::InstalledSkill,
    remote::{RemoteCatalog, RemoteSkill},
};
use crate::{
    connection::ConnectionOptions,
    disk::SkillDirectory,
    store::{
        InstallRoot, LockEntry, Scope, Store,
        state::{self, StateKey},
    },
};

const MAX_LISTED_BROKEN_SKILLS: usize = 3;

/// A snapshot of the local skills, with access to the remote ones.
pub struct Catalog {
    pub local: Arc<Discovery>,
    pub remote: RemoteCatalog,
    /// The skills that this project's agents are given without a search.
    pub loaded_skills: BTreeMap<Name, LoadedSource>,
    /// The stores that have been read, by root path. A store that cannot be read is `None`.
    stores: Mutex<HashMap<PathBuf, Option<Store>>>,
}

/// The skill that the user loaded under a name. It takes precedence even over a skill of that name
/// that is nearer to the working directory.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoadedSource {
    #[serde(rename = "folder")]
    Directory(PathBuf),
    Workspace,
}

impl Catalog {
    /// Scans the disk. Requests to the server must finish within `timeout` after the scan.
    pub fn open(connection: ConnectionOptions, timeout: Duration) -> Result<Self> {
        Self::new(Discovery::scan_disk()?.into(), RemoteCatalog::new(connection, timeout))
    }

    /// Combines `local` and `remote`, and reads [`Self::loaded_skills`] from disk.
    pub fn new(local: Arc<Discovery>, remote: RemoteCatalog) -> Result<Self> {
        let project = InstallRoot::resolve(Scope::Local)?;
        let loaded_skills = state::read(&project.path, StateKey::Loaded)?.unwrap_or_default();
        Ok(Self { local, remote, loaded_skills, stores: Mutex::default() })
    }

    /// Adds the skill `name` from `source` to [`Self::loaded_skills`], or removes it if `source` is
    /// `None`.
    pub fn set_loaded_source(&mut self, name: &Name, source: Option<LoadedSource>) -> Result<()> {
        match source {
            Some(source) => self.loaded_skills.insert(name.clone(), source),
            None => self.loaded_skills.remove(name),
        };
        let project = InstallRoot::resolve(Scope::Local)?;
        state::write(&project.path, StateKey::Loaded, &self.loaded_skills)
    }

    /// Returns the local skill that takes precedence for `name`.
    pub fn find_local_skill(&self, name: &str) -> Option<&InstalledSkill> {
        let skills = self.local.skills.get(name)?;
        match self.loaded_skills.get(name) {
            Some(LoadedSource::Workspace) => {
                skills.iter().find(|skill| self.get_tracked_source(skill).is_some())
            }
            Some(LoadedSource::Directory(path)) => {
                skills.iter().find(|skill| skill.path == *path).or(skills.first())
            }
            None => skills.first(),
        }
    }

    /// Returns the revision from which `skill` was pulled, if it was pulled.
    pub fn get_source(&self, skill: &InstalledSkill) -> Option<LockEntry> {
        if !skill.is_in_store() {
            return None;
        }
        let mut stores = self.stores.lock();
        let store = stores
            .entry(skill.root.path.clone())
            .or_insert_with(|| Store::read(skill.root.clone()).ok());
        store.as_ref()?.read_base(&skill.name).ok()?
    }

    /// Returns the source of `skill` if the skill tracks it. That requires an unmodified, unpinned
    /// copy from the configured server.
    pub fn get_tracked_source(&self, skill: &InstalledSkill) -> Option<LockEntry> {
        let source = self
            .get_source(skill)
            .filter(|source| !source.pinned && self.remote.has_origin(&source.server))?;
        let directory = SkillDirectory::read(&skill.path, Some(&source.files)).ok()?;
        directory.matches_revision(&source.files).then_some(source)
    }

    /// Fetches the remote skill that `skill` tracks, if it tracks one and that is available.
    pub async fn fetch_tracked_skill(&self, skill: &InstalledSkill) -> Option<RemoteSkill> {
        let skill_ref = self.get_tracked_source(skill)?.get_skill_ref(&skill.name);
        self.remote.get_skill(&skill_ref).await
    }

    /// Returns the skills that agents get for `names`, in the same order. A name is omitted if it
    /// has no skill or a disabled one.
    pub async fn resolve_entries(&self, names: &[Name]) -> Vec<CatalogEntry> {
        let lookups: Vec<_> = names.iter().map(|name| self.resolve_entry(name)).collect();
        join_all(lookups).await.into_iter().flatten().collect()
    }

    /// Returns a warning for each part of the catalog that is missing from the results so far.
    pub fn list_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(error) = self.remote.get_error() {
            let error = error.trim_end_matches('.');
            warnings.push(format!("The server's skills are missing: {error}."));
        }
        let broken_skills = &self.local.broken_skills;
        for skill in broken_skills.iter().take(MAX_LISTED_BROKEN_SKILLS) {
            warnings.push(sanitize_line(&skill.to_string()));
        }
        if broken_skills.len() > MAX_LISTED_BROKEN_SKILLS {
            warnings.push("`skillshelf list --installed` names more that are broken.".to_owned());
        }
        warnings
    }

    async fn resolve_entry(&self, name: &Name) -> Option<CatalogEntry> {
        let RemoteSkill { workspace, skill } = match self.find_local_skill(name.as_str()) {
            Some(local_skill) => match self.fetch_tracked_skill(local_skill).await {
                Some(remote_skill) => remote_skill,
                None => return Some(local_skill.into()),
            },
            None => self.remote.resolve_name(name).await?,
        };
        skill.enabled.then(|| CatalogEntry { workspace, ..skill.into() })
    }
}
