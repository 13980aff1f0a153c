//! The toolbar that applies one action to all selected skills.

use leptos::prelude::*;
use skillshelf_api_types::{BaseHash, Role, SetEnabledRequest, SkillVersionRef};
use skillshelf_format::{Count, Name};

use super::selection::Selection;
use crate::{
    data::{API, ApiCall, Mutation, Result, Topic},
    model::text::format_names,
    routing::use_workspace,
    session::use_session,
    ui::{Alert, Button, ConfirmDialog, DialogButton, ProblemAlert, TargetSelect, Tone},
};

enum BulkAction {
    ShareWith(Name),
    SetEnabled(bool),
    Delete,
}

impl BulkAction {
    fn create_request(&self, workspace: &Name, skill: &SkillVersionRef) -> ApiCall<()> {
        match self {
            Self::ShareWith(target) => API.create_share(workspace, &skill.name, target),
            Self::SetEnabled(enabled) => {
                let body = SetEnabledRequest { enabled: *enabled, everywhere: false };
                API.set_skill_enabled(workspace, &skill.name, &body)
            }
            Self::Delete => {
                let base = BaseHash { base_hash: Some(skill.hash.to_string()) };
                API.delete_skill(workspace, &skill.name, &base).discard_body()
            }
        }
    }

    fn format_success(&self, skill_count: usize) -> String {
        let skills = Count::pluralize(skill_count, "skill");
        match self {
            Self::ShareWith(target) => format!("Shared {skills} with {target}."),
            Self::SetEnabled(true) => format!("Switched {skills} on here."),
            Self::SetEnabled(false) => format!("Switched {skills} off here."),
            Self::Delete => format!("Deleted {skills}."),
        }
    }
}

/// Applies `action` to each skill in `selection`, and returns the first error. The skills for which
/// it fails stay selected.
async fn apply_action(action: BulkAction, workspace: Name, selection: Selection) -> Result<()> {
    let mut succeeded_names = Vec::new();
    let mut result = Ok(());
    for skill in selection.skills.try_get_untracked().unwrap_or_default() {
        match action.create_request(&workspace, &skill).await {
            Ok(()) => succeeded_names.push(skill.name),
            Err(problem) => result = result.and(Err(problem)),
        }
    }
    let message =
        (!succeeded_names.is_empty()).then(|| action.format_success(succeeded_names.len()));
    selection
        .skills
        .try_update(|skills| skills.retain(|skill| !succeeded_names.contains(&skill.name)));
    selection.success_message.try_set(message);
    result
}

/// Shows the outcome of the last action, and the toolbar while `selection` is not empty.
#[component]
pub fn BulkActions(selection: Selection) -> impl IntoView {
    let mutation = Mutation::new(&[Topic::Skills]);
    let share_target = RwSignal::new(None);
    let success_alert = move || {
        let message = selection.success_message.get()?;
        Some(view! { <Alert tone=Tone::Success>{message}</Alert> })
    };
    view! {
        <div class="selection">
            <ProblemAlert mutation />
            {success_alert}
            <Show when=move || !selection.skills.read().is_empty()>
                <Toolbar selection mutation share_target />
            </Show>
        </div>
    }
    .into_any()
}

#[component]
fn Toolbar(
    selection: Selection,
    mutation: Mutation,
    share_target: RwSignal<Option<Name>>,
) -> impl IntoView {
    let workspace = use_workspace();
    let on_action = Callback::new(move |action| {
        mutation.dispatch(apply_action(action, workspace.get(), selection));
    });
    let disabled = mutation.is_pending;
    // The names are listed because a search or another page may hide selected rows.
    let names = move || format_names(&selection.list_names());
    view! {
        <div class="box box-header" role="group" aria-label="Selected skills">
            <span class="grow truncate" title=names>
                <strong>{move || format_count(selection)} " selected"</strong>
                <span class="hint">{move || format!(" {}", names())}</span>
            </span>
            <Transition>
                <ShareControl target=share_target is_pending=disabled on_action />
            </Transition>
            <Button
                class="small"
                disabled
                on_click=move || on_action.run(BulkAction::SetEnabled(true))
            >
                "Switch on"
            </Button>
            <Button
                class="small"
                disabled
                on_click=move || on_action.run(BulkAction::SetEnabled(false))
            >
                "Switch off"
            </Button>
            <DialogButton text="Delete" class="small danger">
                <DeleteDialog selection mutation />
            </DialogButton>
            <Button class="small plain" on_click=move || selection.skills.set(Vec::new())>
                "Clear"
            </Button>
        </div>
    }
    .into_any()
}

fn format_count(selection: Selection) -> String {
    Count::pluralize(selection.skills.read().len(), "skill")
}

/// Shares the selection with `target`. Renders nothing unless the user can edit another workspace.
#[component]
fn ShareControl(
    target: RwSignal<Option<Name>>,
    is_pending: Signal<bool>,
    on_action: Callback<BulkAction>,
) -> impl IntoView {
    let session = use_session();
    let current_slug = use_workspace().get();
    let names = Memo::new(move |_| {
        let workspaces = session.get().and_then(Result::ok).map(|user| user.workspaces);
        let editable = workspaces.into_iter().flatten().filter(|other| other.role >= Role::Editor);
        editable.map(|other| other.slug).filter(|slug| *slug != current_slug).collect::<Vec<_>>()
    });
    let share_selection = move || {
        if let Some(target) = target.get() {
            on_action.run(BulkAction::ShareWith(target));
        }
    };
    let disabled = Signal::derive(move || is_pending.get() || target.read().is_none());
    view! {
        <Show when=move || !names.read().is_empty()>
            <div class="row">
                <Button class="small" disabled on_click=share_selection>
                    "Share with"
                </Button>
                <TargetSelect value=target names label="Workspace to share with" />
            </div>
        </Show>
    }
}

/// Confirms the deletion of `selection`. It re-renders when `selection` changes, so that after a
/// partial failure it names the remaining skills.
#[component]
fn DeleteDialog(selection: Selection, mutation: Mutation) -> impl IntoView {
    let workspace = use_workspace().get();
    view! {
        <ConfirmDialog
            question="Delete the selected skills?"
            action="Delete"
            mutation
            on_confirm=move || apply_action(BulkAction::Delete, workspace.clone(), selection)
        >
            <p>
                "Agents stop finding " {move || format_count(selection)}
                " at once, here and wherever they are shared. For 30 days you can restore them, from “Recently deleted”."
            </p>
            <p class="name-list" tabindex="0">
                {move || format_names(&selection.list_names())}
            </p>
        </ConfirmDialog>
    }
}
