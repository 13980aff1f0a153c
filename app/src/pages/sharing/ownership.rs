//! Renaming a skill, transferring it, and removing an incoming share of it.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use skillshelf_api_types::{
    RenameRequest, Skill, TransferRequest,
    pages::{self, Tab},
};
use skillshelf_format::Name;

use crate::{
    data::{API, Mutation, Topic, create_problem},
    routing::{use_navigator, use_workspace},
    ui::{ConfirmDialog, DialogButton, Field, Form, SubmitButton, TargetSelect, TextInput},
};

/// Removes the share of `skill` with the current workspace, and then shows the Sharing tab.
#[component]
pub fn RemoveShareDialog(skill: Skill) -> impl IntoView {
    let workspace = use_workspace().get();
    let navigator = use_navigator();
    let tab_url = pages::build_tab_path(&workspace, Tab::Sharing);
    let is_on_tab = use_location().pathname.get_untracked() == tab_url;
    // The skill's own page is not refetched, because the skill would not be found.
    let mutation = Mutation::new(if is_on_tab { &[Topic::Sharing] } else { &[] });
    let question = format!("Give {} back to {}?", skill.name, skill.owner);
    let consequence = format!(
        "The people and agents of {workspace} lose it at once. An editor of both workspaces can share it again."
    );
    let remove_share = move || {
        let request = API.remove_share(&workspace, &skill.name, &workspace);
        let tab_url = tab_url.clone();
        async move {
            request.await?;
            if !is_on_tab {
                navigator.push_url(tab_url);
            }
            Ok(())
        }
    };
    view! {
        <ConfirmDialog question action="Give back" mutation on_confirm=remove_share>
            <p>{consequence}</p>
        </ConfirmDialog>
    }
}

#[component]
pub fn RenameForm(skill: Memo<Skill>) -> impl IntoView {
    let workspace = use_workspace();
    let navigator = use_navigator();
    let new_name = RwSignal::new(skill.read_untracked().name.to_string());
    let mutation = Mutation::new(&[]);
    let rename_skill = move || {
        let workspace = workspace.get();
        let Skill { name, hash, .. } = skill.get();
        let body = RenameRequest { name: new_name.get(), base_hash: hash.to_string() };
        mutation.dispatch(async move {
            API.rename_skill(&workspace, &name, &body).await?;
            let new_name = body.name.trim().parse().map_err(create_problem)?;
            navigator.push_url(pages::build_skill_path(&workspace, &new_name));
            Ok(())
        });
    };
    view! {
        <Form class="inline" mutation on_submit=rename_skill>
            <Field label="Name">
                <TextInput value=new_name attr:required />
            </Field>
            <SubmitButton mutation>"Rename"</SubmitButton>
        </Form>
    }
}

/// Transfers `skill` to one of the workspaces in `targets`. Renders nothing if `targets` is empty.
#[component]
pub fn TransferForm(skill: Memo<Skill>, targets: Memo<Vec<Name>>) -> impl IntoView {
    let target = RwSignal::new(None::<Name>);
    let disabled = Signal::derive(move || target.read().is_none());
    let render_dialog = move || {
        let name = skill.read().name.clone();
        target.get().map(|target| view! { <TransferDialog name target /> })
    };
    view! {
        <Show when=move || !targets.read().is_empty()>
            <div class="form inline">
                <Field label="New owner">
                    <TargetSelect value=target names=targets />
                </Field>
                <DialogButton text="Hand over" class="danger" disabled>
                    {render_dialog()}
                </DialogButton>
            </div>
        </Show>
    }
}

#[component]
fn TransferDialog(name: Name, target: Name) -> impl IntoView {
    let workspace = use_workspace().get();
    let navigator = use_navigator();
    let question = format!("Hand {name} over?");
    let consequence = format!(
        "{target} will own it, with all of its history. {workspace} goes on to borrow it, read-only."
    );
    let transfer_skill = move || {
        let body = TransferRequest { workspace: target.clone() };
        let request = API.transfer_skill(&workspace, &name, &body);
        let new_url = pages::build_skill_path(&target, &name);
        async move { request.await.map(|()| navigator.push_url(new_url)) }
    };
    view! {
        <ConfirmDialog question action="Hand over" on_confirm=transfer_skill>
            <p>{consequence}</p>
        </ConfirmDialog>
    }
}
