//! The dialogs that show a candidate's SKILL.md, and its diff from the skill with the same name.

use leptos::prelude::*;
use skillshelf_api_types::{Breadcrumbs, Draft, DraftEntry, FileLocation, RenderedFile, TextFile};
use skillshelf_format::{FilePath, Name, SKILL_MD};

use crate::{
    data::{API, fetch_once},
    model::import_checklist::{ChecklistChoices, ConflictChoice},
    pages::imports::candidate_preview::{CandidateRef, Comparison, LoadStatus, use_preview_loader},
    routing::use_workspace,
    ui::{Button, Modal, ModalHandle, RenderedView, Skeleton},
};

#[component]
pub fn PreviewDialog(candidate: CandidateRef, name: String, description: String) -> impl IntoView {
    let handle = ModalHandle::default();
    let loader = use_preview_loader(candidate, false);
    let title = format!("SKILL.md of {name}");
    let content = move || {
        let text = loader.preview.try_get()??.skill_md;
        Some(view! { <SkillMdView name=name.clone() text /> })
    };
    view! {
        <Modal handle title is_wide=true>
            <div class="stack dialog-content" tabindex="0" role="group" aria-label="Preview">
                <p class="hint">{description}</p>
                <LoadStatus loader />
                {content}
            </div>
            <div class="row end">
                <Button on_click=move || handle.close()>"Close"</Button>
            </div>
        </Modal>
    }
}

/// Shows the SKILL.md `text` as the server renders it, or as plain text if that fails.
#[component]
fn SkillMdView(name: String, text: String) -> impl IntoView {
    let workspace = use_workspace().get();
    // The workspace's slug is a placeholder for a directory name that is not a valid skill name.
    let location = FileLocation::skill_md(name.parse().unwrap_or_else(|_| workspace.clone()));
    let request = render_skill_md(workspace, name, text.clone());
    let rendered = fetch_once(async move { Ok(request.await) });
    move || match rendered.try_get().flatten() {
        None => Skeleton().into_any(),
        Some(None) => view! { <pre class="box plain-file">{text.clone()}</pre> }.into_any(),
        Some(Some(rendered)) => view! {
            <div class="box">
                <RenderedView
                    rendered
                    location=location.clone()
                    breadcrumbs=Breadcrumbs::default()
                />
            </div>
        }
        .into_any(),
    }
}

async fn render_skill_md(workspace: Name, name: String, text: String) -> Option<RenderedFile> {
    let draft = Draft {
        name,
        skill_md: text.clone(),
        files: vec![DraftEntry { path: SKILL_MD.to_owned(), size: text.len() as u64 }],
        selected_file: Some(TextFile { path: FilePath::skill_md(), text }),
    };
    API.preview_new_skill(&workspace, &draft).await.ok()?.rendered
}

/// Shows the diff for `candidate`, and can record in `choices` that it replaces the version shown.
#[component]
pub fn CompareDialog(
    candidate: CandidateRef,
    name: String,
    choices: RwSignal<ChecklistChoices>,
) -> impl IntoView {
    let handle = ModalHandle::default();
    let directory = candidate.directory.clone();
    let loader = use_preview_loader(candidate, true);
    let get_replaceable = move || {
        let conflict = loader.get_conflict()?;
        conflict.borrowed_from.is_none().then_some(conflict.existing)
    };
    let choose_replacement = move || {
        let choice = get_replaceable().map(ConflictChoice::Replace);
        choices.try_update(|choices| choices.set_conflict_choice(&directory, choice));
        handle.close();
    };
    let disabled = Signal::derive(move || get_replaceable().is_none());
    view! {
        <Modal handle title=format!("Compare {name}") is_wide=true>
            <Comparison loader />
            <div class="row end">
                <Button on_click=move || handle.close()>"Close"</Button>
                <Button class="primary" disabled on_click=choose_replacement>
                    "Replace on import"
                </Button>
            </div>
        </Modal>
    }
}
