//! The server's validation and rendering of the draft.

use std::time::Duration;

use leptos::prelude::*;
use skillshelf_api_types::{Breadcrumbs, FileLocation, Preview};

use crate::{
    data::{API, use_debounced_task},
    model::draft::Draft,
    routing::use_workspace,
    ui::{Alert, Notices, RenderedView, Tone},
};

const DEBOUNCE_DELAY: Duration = Duration::from_millis(200);

/// Returns the server's preview of `draft`, which is requested whenever typing pauses.
pub fn use_preview(draft: RwSignal<Draft>) -> RwSignal<Option<Preview>> {
    let workspace = use_workspace();
    let preview = RwSignal::new(None);
    let request_body = Memo::new(move |_| draft.read().to_preview_request());
    use_debounced_task(DEBOUNCE_DELAY, move || {
        let body = request_body.get()?;
        let workspace = workspace.get();
        let is_existing_skill = draft.read_untracked().base.is_some();
        Some(async move {
            // A grantee has access to the skill's endpoint, but not to the workspace's.
            let request = match body.name.parse() {
                Ok(name) if is_existing_skill => API.preview_edit(&workspace, &name, &body),
                _ => API.preview_new_skill(&workspace, &body),
            };
            preview.set(Some(request.await.unwrap_or_else(|problem| Preview {
                error: Some(problem.detail),
                ..Preview::default()
            })));
        })
    });
    preview
}

/// Shows why a save would fail, what it would repair, and what would make the skill hard to find.
#[component]
pub fn Diagnostics(draft: RwSignal<Draft>, preview: RwSignal<Option<Preview>>) -> impl IntoView {
    let diagnostics = Memo::new(move |_| {
        let preview = preview.read();
        let preview = preview.as_ref().filter(|_| draft.read().has_changes())?;
        Some((preview.error.clone(), preview.warnings.clone(), preview.advice.clone()))
    });
    move || {
        let (error, notices, advice) = diagnostics.get()?;
        let render_advice = |text: String| view! { <Alert tone=Tone::Info>{text}</Alert> };
        Some(view! {
            {error.map(|error| view! { <Alert tone=Tone::Warning>{error}</Alert> })}
            <Notices notices repair_prefix="Saving will repair this. " />
            {advice.into_iter().map(render_advice).collect_view()}
        })
    }
}

#[component]
pub fn PreviewPane(draft: RwSignal<Draft>, preview: RwSignal<Option<Preview>>) -> impl IntoView {
    let workspace = use_workspace();
    let content = move || {
        let rendered = preview.read().as_ref()?.rendered.clone()?;
        let draft = draft.read_untracked();
        let location = FileLocation {
            // The workspace's slug is a placeholder until the draft has a valid name.
            skill: draft.name.parse().unwrap_or_else(|_| workspace.get()),
            path: draft.selected_file().path.parse().ok()?,
        };
        Some(view! { <RenderedView rendered location breadcrumbs=Breadcrumbs::default() /> })
    };
    view! {
        <section class="box editor-pane" aria-label="Preview">
            <div class="box-header hint">"Preview"</div>
            <div class="editor-preview" tabindex="0">
                {content}
            </div>
        </section>
    }
    .into_any()
}
