//! Exclusive write access to the skills under one install root.

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io,
    ops::Deref,
};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use skillshelf_format::Name;

use super::{
    install_root::InstallRoot,
    journal::Journal,
    lock_entry::LockEntry,
    lock_file::write_lock_file,
    skill_store::{InstallState, Store},
};
use crate::disk::{StagingDirectory, display_path, file};

/// The file on which processes take an advisory lock. Every release must use the same name.
const MUTEX_FILE_NAME: &str = ".turn";

/// A function that is called once before blocking on a store that another process has locked.
pub type LockWaitCallback = fn();

/// A store that no other process can change until this value is dropped.
pub struct LockedStore {
    store: Store,
    /// The changes that are not in the lock file yet. `None` removes an entry.
    pending_changes: Mutex<BTreeMap<Name, Option<LockEntry>>>,
    _lock_guard: File,
}

impl LockedStore {
    /// Locks the store under `root`, and recovers from any earlier process that was killed. If
    /// another process has the lock, calls `on_lock_wait` and blocks.
    pub fn open(root: InstallRoot, on_lock_wait: LockWaitCallback) -> Result<Self> {
        let lock_guard = acquire_lock(&root, on_lock_wait)
            .and_then(|lock_guard| clean_staging(&root).map(|()| lock_guard))
            .with_context(|| {
                format!("could not write in {}", display_path(&root.get_metadata_directory()))
            })?;
        let store = Self {
            store: Store::read(root)?,
            pending_changes: Mutex::default(),
            _lock_guard: lock_guard,
        };
        store.replay_journals()?;
        Ok(store)
    }

    /// Writes `state` for the skill `name`, and queues its entry for the lock file.
    pub fn record_install(&self, name: &Name, state: &InstallState) -> Result<()> {
        self.pending_changes.lock().insert(name.clone(), Some(state.entry.clone()));
        self.write_install_state(name, state)
    }

    /// Makes `entry` the base of the skill `name`, without changing the skill's files.
    pub fn set_base(&self, name: &Name, entry: LockEntry) -> Result<()> {
        let copy_fingerprint = self.read_copy_fingerprint(name);
        self.record_install(name, &InstallState { entry, copy_fingerprint })
    }

    /// Deletes the install state of the skill `name`, and queues its removal from the lock file.
    pub fn record_removal(&self, name: &Name) -> Result<()> {
        self.pending_changes.lock().insert(name.clone(), None);
        file::ignore_missing(fs::remove_file(self.get_install_state_path(name)))?;
        Ok(())
    }

    /// Writes the queued changes to the lock file. Call it even if some operations failed.
    pub fn write_lock_file(&self) -> Result<()> {
        let changes = std::mem::take(&mut *self.pending_changes.lock());
        if changes.iter().all(|(name, entry)| self.lock_entries.get(name) == entry.as_ref()) {
            return Ok(());
        }
        let unchanged = self.lock_entries.iter().filter(|(name, _)| !changes.contains_key(*name));
        let changed = changes.iter().filter_map(|(name, entry)| Some((name, entry.as_ref()?)));
        write_lock_file(&self.root.get_lock_file_path(), unchanged.chain(changed).collect())
    }

    /// Applies each journal entry that an earlier process left behind, or discards it.
    fn replay_journals(&self) -> Result<()> {
        for entry in fs::read_dir(self.root.get_metadata_directory())? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == Journal::EXTENSION)
                && let Some(name) = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok())
            {
                match self.read_install_state(&name) {
                    Some(state) => self.write_install_state(&name, &state)?,
                    None => fs::remove_file(path)?,
                }
            }
        }
        Ok(())
    }

    fn write_install_state(&self, name: &Name, state: &InstallState) -> Result<()> {
        let path = self.get_install_state_path(name);
        fs::write(&path, file::serialize_json(state))
            .with_context(|| format!("could not write {}", display_path(&path)))?;
        Ok(self.get_journal(name).clear()?)
    }
}

impl Deref for LockedStore {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Drop for LockedStore {
    fn drop(&mut self) {
        clean_staging(&self.root).ok();
    }
}

/// Creates the metadata directory of `root`, and returns its locked mutex file.
fn acquire_lock(root: &InstallRoot, on_lock_wait: LockWaitCallback) -> io::Result<File> {
    let directory = root.get_metadata_directory();
    fs::create_dir_all(&directory)?;
    let gitignore_path = directory.join(".gitignore");
    if !gitignore_path.exists() {
        fs::write(gitignore_path, "*\n")?;
    }
    let mutex_file = File::create(directory.join(MUTEX_FILE_NAME))?;
    match mutex_file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            on_lock_wait();
            mutex_file.lock()?;
        }
        result => result?,
    }
    Ok(mutex_file)
}

fn clean_staging(root: &InstallRoot) -> io::Result<()> {
    root.list_search_directories()
        .iter()
        .filter(|directory| directory.is_dir())
        .try_for_each(|directory| StagingDirectory::clean_up(directory))
}
