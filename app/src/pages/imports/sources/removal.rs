//! The row of a skill that was removed from a source's repository, or that fails to import from it.

use leptos::prelude::*;
use skillshelf_api_types::{BaseHash, SkillVersionRef, UpdateFailure};

use super::rows::{ChangeContext, DiffDetails};
use crate::{
    data::{API, Mutation, Topic},
    pages::reader::DeleteConsequences,
    routing::use_workspace,
    ui::{Button, ConfirmDialog, ProblemAlert, use_dialogs},
};

#[component]
pub fn FailureRow(failure: UpdateFailure, context: ChangeContext) -> impl IntoView {
    let UpdateFailure { skill, reason, removal } = failure;
    let workspace = use_workspace();
    let dialogs = use_dialogs();
    let mutation = Mutation::new(&[Topic::Skills]);
    let resolution = RwSignal::new(None::<&'static str>);
    let is_removed = removal.is_some();
    let name = skill.name.to_string();
    let skill = StoredValue::new(skill);
    let keep_skill = move || {
        let request = API.remove_skill_source(&workspace.get(), &skill.read_value().name);
        mutation.dispatch(async move {
            request.await?;
            resolution.try_set(Some("Kept, without updates"));
            Ok(())
        });
    };
    let open_delete_dialog = move || {
        let skill = skill.get_value();
        dialogs.open_dialog(move || view! { <DeleteDialog skill=skill.clone() resolution /> });
    };
    let buttons = move || {
        if let Some(text) = resolution.try_get()? {
            return Some(
                view! {
                    <span class="badge success" role="status">
                        {text}
                    </span>
                }
                .into_any(),
            );
        }
        let name = skill.read_value().name.clone();
        let buttons = view! {
            <Button
                class="small"
                label=format!("Keep {name} and stop checking it for updates")
                on_click=keep_skill
            >
                "Keep"
            </Button>
            <Button class="small danger" label=format!("Delete {name}") on_click=open_delete_dialog>
                "Delete"
            </Button>
        };
        Some(buttons.into_any())
    };
    view! {
        <li class="change">
            <div class="row wrap">
                <div class="grow entry-text">
                    <strong>{name}</strong>
                    <span class="badge danger">
                        {if is_removed { "Removed" } else { "Cannot be updated" }}
                    </span>
                </div>
                {is_removed.then_some(buttons)}
            </div>
            <p class="hint" hidden=move || resolution.try_get().flatten().is_some()>
                {reason}
            </p>
            <ProblemAlert mutation />
            {removal.map(|diff| view! { <DiffDetails label="Changes" diff context /> })}
        </li>
    }
    .into_any()
}

/// Deletes `skill` if it still has the hash that the update check saw, and then sets `resolution`.
#[component]
fn DeleteDialog(
    skill: SkillVersionRef,
    resolution: RwSignal<Option<&'static str>>,
) -> impl IntoView {
    let workspace = use_workspace();
    let name = skill.name.clone();
    let question = format!("Delete {name}?");
    let on_confirm = move || {
        let base = BaseHash { base_hash: Some(skill.hash.to_string()) };
        let request = API.delete_skill(&workspace.get(), &skill.name, &base).discard_body();
        async move { request.await.map(|()| _ = resolution.try_set(Some("Deleted"))) }
    };
    view! {
        <ConfirmDialog question action="Delete" mutation=Mutation::new(&[Topic::Skills]) on_confirm>
            <DeleteConsequences name />
        </ConfirmDialog>
    }
}
