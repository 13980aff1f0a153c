//! Keeps open pages current by polling. Any replica can respond to a poll, so replicas need no
//! channel between them.

use leptos::{prelude::*, task::spawn_local};
use leptos_use_interval_fn::use_interval_fn;
use skillshelf_format::Name;

use super::{API, Topic, use_invalidator};

const POLL_INTERVAL_MS: u64 = 2000;

/// Polls the version of the workspace that `get_workspace` returns, and invalidates the page's
/// resources whenever the version or the error status changes.
pub fn use_workspace_polling(get_workspace: impl Fn() -> Option<Name> + 'static) {
    let invalidator = use_invalidator();
    Effect::new(move || {
        let Some(workspace) = get_workspace() else { return };
        let last_state = StoredValue::new(None);
        use_interval_while_visible(Callback::new(move |()| {
            let request = API.get_workspace_version(&workspace);
            spawn_local(async move {
                let response = request.await;
                let state =
                    response.map(|version| version.event_sequence).map_err(|error| error.status);
                let has_changed =
                    last_state.try_update_value(|last| last.replace(state) != Some(state));
                if has_changed == Some(true) {
                    invalidator.invalidate_polled_topics();
                }
            });
        }));
    });
}

/// Invalidates `topics` at each poll, for data that changes without a new workspace version.
pub fn use_topic_polling(topics: &'static [Topic]) {
    let invalidator = use_invalidator();
    use_interval_while_visible(Callback::new(move |()| invalidator.invalidate(topics)));
}

/// Runs `callback` at each poll interval at which the browser tab is visible.
fn use_interval_while_visible(callback: Callback<()>) {
    let run_if_visible = move || {
        if !document().hidden() {
            callback.try_run(());
        }
    };
    use_interval_fn(run_if_visible, POLL_INTERVAL_MS);
}
