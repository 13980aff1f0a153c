//! The Leptos context that import pages share: the GitHub token and a deferred import request. It
//! is kept only in memory.

use leptos::prelude::*;
use skillshelf_api_types::NewImport;

use crate::ui::{Field, TextInput};

/// A request that was not sent, because its link is to a source that has been imported before.
#[derive(Clone)]
pub struct DeferredImport {
    /// The URL of that source's page.
    pub source_url: String,
    pub request: NewImport,
}

#[derive(Clone, Copy, Default)]
struct ImportContext {
    github_token: RwSignal<String>,
    deferred_import: RwSignal<Option<DeferredImport>>,
}

pub fn provide_import_context() {
    provide_context(ImportContext::default());
}

/// Returns the GitHub token that the user typed last.
pub fn use_github_token() -> RwSignal<String> {
    expect_context::<ImportContext>().github_token
}

pub fn use_deferred_import() -> RwSignal<Option<DeferredImport>> {
    expect_context::<ImportContext>().deferred_import
}

#[component]
pub fn GitHubTokenField() -> impl IntoView {
    let token = use_github_token();
    view! {
        <Field
            label="GitHub token"
            hint="For a private repository. The server uses it, and does not store it."
        >
            <TextInput value=token attr:r#type="password" attr:autocomplete="off" />
        </Field>
    }
}
