//! Stores unsaved text in the browser tab's session storage, where it persists across a reload.

use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use crate::session::Session;

/// The key of the entry that identifies the user who wrote the other entries.
const OWNER_KEY: &str = "owner";

/// Returns the value stored under `key`. If another user wrote the storage, it is cleared first.
///
/// Call this in an effect, before the first [`write_item`].
pub fn read_item<T: DeserializeOwned>(key: &str) -> Option<T> {
    let storage = window().session_storage().ok()??;
    if let Some(Ok(user)) = use_context::<Session>().and_then(|session| session.get_untracked()) {
        let owner = format!("{}@{}", user.handle, user.account);
        if storage.get_item(OWNER_KEY).ok()?.as_ref() != Some(&owner) {
            storage.clear().ok()?;
            storage.set_item(OWNER_KEY, &owner).ok()?;
        }
    }
    serde_json::from_str(&storage.get_item(key).ok()??).ok()
}

/// Stores `value` under `key`. Returns false if the storage rejected it.
pub fn write_item(key: &str, value: &impl Serialize) -> bool {
    let Ok(Some(storage)) = window().session_storage() else { return false };
    let json = serde_json::to_string(value);
    let is_stored = json.is_ok_and(|json| storage.set_item(key, &json).is_ok());
    if !is_stored {
        // Otherwise a reload would restore an older value.
        remove_item(key);
    }
    is_stored
}

pub fn remove_item(key: &str) {
    if let Ok(Some(storage)) = window().session_storage() {
        storage.remove_item(key).ok();
    }
}
