//! The progress of a workspace's running imports, next to its tabs.

use std::time::Duration;

use leptos::prelude::*;
use skillshelf_api_types::{
    ImportOutcome, ImportQuery, Imports,
    pages::{self, Tab},
};

use crate::{
    data::{Topic, use_polled_resource},
    routing::use_workspace,
    ui::Icon,
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[component]
pub fn ImportIndicator() -> impl IntoView {
    let workspace = use_workspace();
    let resource = use_polled_resource(
        &[Topic::Imports],
        POLL_INTERVAL,
        |list: &Imports| !list.imports.is_empty(),
        move || workspace.get(),
        |api, workspace| {
            let query = ImportQuery { outcome: Some(ImportOutcome::Running), ..Default::default() };
            api.list_imports(&workspace, &query)
        },
    );
    let link = move || {
        let imports = resource.get()?.ok()?.imports;
        let url = match &imports[..] {
            [] => return None,
            [import] => pages::build_import_path(&workspace.get(), &import.metadata.id),
            _ => pages::build_tab_path(&workspace.get(), Tab::Imports),
        };
        let progress = imports.iter().filter_map(|import| import.progress);
        let done_count: usize = progress.clone().map(|progress| progress.done).sum();
        let text = match progress.map(|progress| progress.total).sum::<usize>() {
            0 => "Importing…".to_owned(),
            total_count => format!("Importing {done_count} of {total_count}"),
        };
        Some(view! {
            <a class="import-indicator spinning" href=url>
                {Icon::Spinner.to_view()}
                {text}
            </a>
        })
    };
    view! { <Transition>{link}</Transition> }.into_any()
}
