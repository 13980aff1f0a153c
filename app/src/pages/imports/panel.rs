//! The top of the Skills tab: the import form, and the status of the imports that it started.

use leptos::prelude::*;
use skillshelf_api_types::Role;

use super::form::ImportForm;
use crate::{
    lazy::{LazyPage, create_lazy_view},
    routing::use_query_param,
    session::WithRole,
};

/// The query parameter with the comma-separated ids of the imports that the form started.
pub const IMPORT_IDS_PARAM: &str = "import";

#[component]
pub fn ImportPanel() -> impl IntoView {
    let import_ids = use_query_param(IMPORT_IDS_PARAM);
    let has_imports = Memo::new(move |_| !import_ids.read().is_empty());
    let render_imports = create_lazy_view(LazyPage::StartedImports);
    view! {
        <WithRole role=Role::Editor>
            <ImportForm />
        </WithRole>
        {move || has_imports.get().then(|| untrack(render_imports))}
    }
}
