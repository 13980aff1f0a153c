//! Event listeners on the browser window.

use leptos::{
    ev::{self, EventDescriptor},
    prelude::*,
};
use wasm_bindgen::JsCast;

/// Calls `handler` for each `event` on the window, until the current view is removed.
///
/// The equivalent hook of leptos-use would add its debounce and throttle code to the main module
/// for each call site.
pub fn use_window_listener<E>(event: E, handler: impl Fn(E::EventType) + 'static)
where
    E: EventDescriptor + 'static,
    E::EventType: JsCast,
{
    if cfg!(feature = "hydrate") {
        let listener = window_event_listener(event, handler);
        on_cleanup(move || listener.remove());
    }
}

/// Asks for confirmation before the tab is closed or reloaded, if `has_changes` returns true.
pub fn use_unload_confirmation(has_changes: impl Fn() -> bool + 'static) {
    use_window_listener(ev::beforeunload, move |event| {
        if untrack(&has_changes) {
            event.prevent_default();
        }
    });
}
