//! The actions that a key or a menu item can start.

use std::sync::Arc;

use skillshelf_format::Name;
use skillshelf_sync::{
    catalog::{InstalledSkill, LoadedSource},
    registry::{DownloadedSkill, RegistryEntry, Repository, Upstream},
    store::{InstallRoot, LockEntry, Scope},
};

/// An action whose name starts with `Confirm` or `Choose` changes nothing, and opens a popup.
pub enum Action {
    Cancel,
    Rescan,
    /// Adds the named skill to those that the project's agents are given without a search, or
    /// removes it if the source is `None`.
    SetLoaded(Name, Option<LoadedSource>),
    Pull(Name, Scope),
    /// Pulls the current revision of the skill's source.
    Update(InstalledSkill, LockEntry),
    /// `owner` is the workspace from which the skill was pulled, if it was.
    ConfirmPush {
        skill: InstalledSkill,
        owner: Option<Name>,
    },
    Push {
        skill: InstalledSkill,
        workspace: Name,
    },
    ConfirmRemove(InstalledSkill),
    Remove(InstalledSkill),
    ChooseRepositorySkill {
        url: String,
    },
    ChooseScope(RepositorySkill),
    ConfirmRepositoryInstall(RepositorySkill, Scope),
    ConfirmRegistryInstall(RegistryEntry, Scope),
    Install(DownloadedSkill, InstallRoot),
    ConfirmFastForward(InstalledSkill, Upstream),
    FastForward {
        root: InstallRoot,
        installed: Upstream,
        update: Box<DownloadedSkill>,
    },
}

/// A skill in an open repository.
#[derive(Clone)]
pub struct RepositorySkill {
    pub repository: Arc<Repository>,
    pub directory: String,
}
