//! The messages for a save that needs the user's attention.

use leptos::prelude::*;
use skillshelf_api_types::pages;

use super::{
    conflict::ConflictView,
    saving::{DraftSaver, SaveStatus},
};
use crate::{
    routing::use_workspace,
    ui::{Alert, Button, Tone},
};

#[component]
pub fn SaveStatusAlert(saver: DraftSaver) -> impl IntoView {
    move || saver.status.get().map(|status| untrack(|| render_status(status, saver)))
}

fn render_status(status: SaveStatus, saver: DraftSaver) -> AnyView {
    match status {
        SaveStatus::ChangedDuringSave => view! {
            <Alert tone=Tone::Info>
                "Saved, except for what you changed during the save. Save again to add that."
            </Alert>
        }
        .into_any(),
        SaveStatus::Conflict(conflict) => {
            let new_base = conflict.current.clone();
            let on_save = move || {
                saver.draft.write().rebase_onto(&new_base);
                saver.save_draft();
            };
            view! { <ConflictView conflict=*conflict draft=saver.draft on_save /> }.into_any()
        }
        SaveStatus::HasCredentials(message) => view! {
            <Alert tone=Tone::Warning>
                <p>
                    {message}
                    " Whatever is saved stays in the history, so remove it unless it is only an example."
                </p>
                <Button class="small" on_click=move || saver.save_with_credentials()>
                    "Save with it"
                </Button>
            </Alert>
        }
        .into_any(),
        SaveStatus::Deleted => view! { <DeletedSkillAlert saver /> }.into_any(),
    }
}

#[component]
fn DeletedSkillAlert(saver: DraftSaver) -> impl IntoView {
    let deleted_skills_url = pages::build_deleted_skills_path(&use_workspace().get());
    let unloaded_paths = saver.draft.read_untracked().list_unloaded_paths().join(", ");
    let loss_notice =
        (!unloaded_paths.is_empty()).then(|| format!(" A new skill would lack {unloaded_paths}."));
    let save_as_new_skill = move || {
        saver.draft.write().detach_from_base();
        saver.save_draft();
    };
    view! {
        <Alert tone=Tone::Warning>
            <p>
                "Not saved: the skill was deleted while you were editing. Restore it from "
                <a href=deleted_skills_url>"Recently deleted"</a>
                ", and come back to save your changes." {loss_notice}
            </p>
            <Button class="small" on_click=save_as_new_skill>
                "Save as a new skill"
            </Button>
        </Alert>
    }
}
