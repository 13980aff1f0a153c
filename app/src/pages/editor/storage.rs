//! Keeps unsaved drafts across navigation and reloads.
//!
//! Each draft is in memory, which persists across navigation. Session storage, which persists
//! across a reload, holds only a few megabytes, so its copy omits large files.

use std::{cell::RefCell, collections::BTreeMap, sync::Once};

use leptos::{ev, prelude::*};
use skillshelf_format::Name;

use crate::{model::draft::Draft, session_storage, window_events::use_unload_confirmation};

struct Entry {
    draft: Draft,
    /// Whether session storage holds all of the draft's changes.
    is_persisted: bool,
}

thread_local! {
    static ENTRIES: RefCell<BTreeMap<String, Entry>> = const { RefCell::new(BTreeMap::new()) };
}

/// The storage of one skill's draft. Its methods, other than `new`, work only in the browser.
#[derive(Clone, PartialEq)]
pub struct DraftStorage {
    key: String,
}

impl DraftStorage {
    /// Returns the storage for `skill_name`, which is empty for a new skill.
    pub fn new(workspace: &Name, skill_name: &str) -> Self {
        Self { key: format!("draft:{workspace}/{skill_name}") }
    }

    pub fn read_draft(&self) -> Option<Draft> {
        let in_memory = ENTRIES.with_borrow(|entries| Some(entries.get(&self.key)?.draft.clone()));
        in_memory.or_else(|| session_storage::read_item(&self.key))
    }

    /// Stores `draft`, or removes the stored one if `draft` has no changes.
    pub fn write_draft(&self, draft: &Draft) {
        if !draft.has_changes() && draft.omitted_paths.is_empty() {
            self.remove_draft();
            return;
        }
        let copy = draft.to_persistable();
        let is_complete = copy.omitted_paths == draft.omitted_paths;
        let is_persisted = session_storage::write_item(&self.key, &copy) && is_complete;
        let entry = Entry { draft: draft.clone(), is_persisted };
        ENTRIES.with_borrow_mut(|entries| entries.insert(self.key.clone(), entry));
        if !is_persisted {
            install_unload_confirmation();
        }
    }

    pub fn remove_draft(&self) {
        ENTRIES.with_borrow_mut(|entries| entries.remove(&self.key));
        session_storage::remove_item(&self.key);
    }
}

/// Restores any draft in `storage` into `draft`, and then stores each change to it. Returns a
/// signal that is set to true if a draft was restored.
pub fn use_draft_persistence(storage: DraftStorage, draft: RwSignal<Draft>) -> RwSignal<bool> {
    let is_restored = RwSignal::new(false);
    Effect::new(move |previous_run: Option<()>| {
        if previous_run.is_none()
            && let Some(stored) = storage.read_draft()
        {
            draft.update(|draft| draft.restore_from(stored));
            is_restored.set(true);
        }
        storage.write_draft(&draft.read());
    });
    use_unload_confirmation(move || draft.with(Draft::has_changes));
    is_restored
}

/// Asks for confirmation before any page is unloaded while a draft exists only in memory.
fn install_unload_confirmation() {
    static LISTENER: Once = Once::new();
    LISTENER.call_once(|| {
        window_event_listener_untyped("beforeunload", |event: ev::Event| {
            if ENTRIES.with_borrow(|entries| entries.values().any(|entry| !entry.is_persisted)) {
                event.prevent_default();
            }
        });
    });
}
