//! Reading one skill of an import's source in a dialog, without importing it.

use leptos::prelude::*;
use skillshelf_api_types::{CandidatePreview, CandidatePreviewRequest, Import, NameConflict};

use super::context::{GitHubTokenField, use_github_token};
use crate::{
    data::{API, Mutation},
    model::source_links::SourceLinks,
    routing::use_workspace,
    ui::{Alert, Button, DiffView, ProblemAlert, Skeleton, Tone},
};

/// A skill in the source of an import.
#[derive(Clone)]
pub struct CandidateRef {
    pub import_id: String,
    pub directory: String,
    /// The web page of `directory`. An upload has none.
    pub directory_url: Option<String>,
    pub needs_token: bool,
}

impl CandidateRef {
    pub fn new(import: &Import, directory: &str) -> Self {
        let links = SourceLinks::from_import(import);
        Self {
            import_id: import.metadata.id.clone(),
            directory: directory.to_owned(),
            directory_url: links.map(|links| links.build_directory_url(directory)),
            needs_token: import.needs_token,
        }
    }
}

#[derive(Clone, Copy)]
pub struct PreviewLoader {
    pub preview: RwSignal<Option<CandidatePreview>>,
    candidate: StoredValue<CandidateRef>,
    mutation: Mutation,
    load: Callback<()>,
}

/// Requests the preview of `candidate`. With `compare`, it includes the diff from the skill that has
/// the same name.
pub fn use_preview_loader(candidate: CandidateRef, compare: bool) -> PreviewLoader {
    let workspace = use_workspace();
    let token = use_github_token();
    let candidate = StoredValue::new(candidate);
    let preview = RwSignal::new(None);
    let mutation = Mutation::new(&[]);
    let load = Callback::new(move |()| {
        let CandidateRef { import_id, directory, .. } = candidate.get_value();
        let body = CandidatePreviewRequest {
            path: directory,
            compare,
            token: Some(token.get_untracked()),
        };
        let request = API.preview_candidate(&workspace.get(), &import_id, &body);
        mutation.dispatch(async move {
            preview.try_set(Some(request.await?));
            Ok(())
        });
    });
    Effect::new(move || untrack(|| load.run(())));
    PreviewLoader { preview, candidate, mutation, load }
}

impl PreviewLoader {
    /// Returns the skill that has the candidate's name, once the preview has loaded.
    pub fn get_conflict(self) -> Option<NameConflict> {
        self.preview.try_with(|preview| preview.as_ref()?.conflict.clone())?
    }
}

/// Shows a skeleton while `loader` is pending, and its error with a way to retry if it has failed.
#[component]
pub fn LoadStatus(loader: PreviewLoader) -> impl IntoView {
    let PreviewLoader { mutation, load, .. } = loader;
    let needs_token = loader.candidate.read_value().needs_token;
    view! {
        {move || mutation.is_pending.try_get()?.then(Skeleton)}
        <Show when=move || mutation.get_problem().is_some()>
            <ProblemAlert mutation />
            {needs_token.then(GitHubTokenField)}
            <div>
                <Button on_click=load>"Try again"</Button>
            </div>
        </Show>
    }
    .into_any()
}

/// Shows what replacing the existing skill with the candidate of `loader` would change.
#[component]
pub fn Comparison(loader: PreviewLoader) -> impl IntoView {
    let content = move || {
        let Some(conflict) = loader.preview.try_get()??.conflict else {
            return Some(view! { <p>"No skill here has this name any more."</p> }.into_any());
        };
        let name = conflict.existing.name;
        let (tone, text) = match conflict.borrowed_from {
            Some(owner) => (
                Tone::Warning,
                format!(
                    "{name} is borrowed from {owner}, so it cannot be replaced here. Import this skill under another name."
                ),
            ),
            None if conflict.diff.files.is_empty() => {
                (Tone::Info, format!("{name} already has exactly these files."))
            }
            None => (
                Tone::Info,
                format!("These changes become a new revision of {name}. Its history is kept."),
            ),
        };
        let full_diff_url = loader.candidate.read_value().directory_url.clone().unwrap_or_default();
        let view = view! {
            <Alert tone>{text}</Alert>
            <DiffView diff=conflict.diff full_diff_url />
        };
        Some(view.into_any())
    };
    view! {
        <div class="stack dialog-content" tabindex="0" role="group" aria-label="Diff">
            <LoadStatus loader />
            {content}
        </div>
    }
    .into_any()
}
