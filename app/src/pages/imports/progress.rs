//! Polling and showing the progress of running imports.

use std::time::Duration;

use futures::future::try_join_all;
use leptos::prelude::*;
use skillshelf_api_types::{Import, ImportState, Progress};

use crate::{
    data::{API, ApiResource, Mutation, Topic, use_polled_resource},
    routing::use_workspace,
    ui::{Button, ProblemAlert},
};

const POLL_INTERVAL: Duration = Duration::from_millis(300);

/// Returns the imports with `import_ids`, which are refetched for as long as one is running.
pub fn use_imports(import_ids: Signal<Vec<String>>) -> ApiResource<Vec<Import>> {
    let workspace = use_workspace();
    use_polled_resource(
        &[Topic::Imports],
        POLL_INTERVAL,
        |imports: &Vec<Import>| imports.iter().any(is_running),
        move || (workspace.get(), import_ids.get()),
        |api, (workspace, import_ids)| {
            try_join_all(
                import_ids.iter().map(|id| api.get_import(&workspace, id)).collect::<Vec<_>>(),
            )
        },
    )
}

pub fn is_running(import: &Import) -> bool {
    import.metadata.state == ImportState::Running
}

/// Shows the progress of the running `import`, with a button that cancels it.
#[component]
pub fn ImportProgress(import: Memo<Import>) -> impl IntoView {
    let workspace = use_workspace();
    let metadata = import.read_untracked().metadata.clone();
    let mutation = Mutation::new(&[Topic::Imports]);
    let get_progress = move || import.try_with(|import| import.report.progress).unwrap_or_default();
    let text = move || match get_progress() {
        Progress { total: 0, .. } => format!("Reading {}…", metadata.source),
        Progress { done, total } => format!("Importing {}: {done} of {total}", metadata.source),
    };
    let cancel_import =
        move || mutation.dispatch(API.cancel_import(&workspace.get(), &metadata.id));
    view! {
        <div class="box box-body row running">
            <div class="stack tight grow">
                <p role="status">{text}</p>
                <progress
                    aria-label="Import progress"
                    max=move || get_progress().total.max(1)
                    value=move || (get_progress().total > 0).then(|| get_progress().done)
                ></progress>
                <ProblemAlert mutation />
            </div>
            <Button on_click=cancel_import>"Cancel"</Button>
        </div>
    }
    .into_any()
}

/// Renders the import `import_id` of `imports`. `render_result` is called once the import is no
/// longer waiting for a selection, and its view persists through later changes.
pub fn render_import(
    imports: Memo<Vec<Import>>,
    import_id: String,
    render_checklist: fn(Import) -> AnyView,
    render_result: fn(Memo<Import>) -> AnyView,
) -> Option<AnyView> {
    let find_import = move |imports: &Vec<Import>| {
        imports.iter().find(|import| import.metadata.id == import_id).cloned()
    };
    let initial = imports.with_untracked(&find_import)?;
    // A removed import keeps its last value until its view is unmounted.
    let import = Memo::new(move |previous: Option<&Import>| {
        let current = imports.try_with(&find_import).flatten();
        current.unwrap_or_else(|| previous.unwrap_or(&initial).clone())
    });
    let is_choosing = Memo::new(move |_| import.read().metadata.state == ImportState::Choose);
    let view = move || {
        let is_choosing = is_choosing.try_get()?;
        Some(untrack(|| {
            if is_choosing { render_checklist(import.get()) } else { render_result(import) }
        }))
    };
    Some(view.into_any())
}
