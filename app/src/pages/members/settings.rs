//! Renaming and deleting the workspace.

use leptos::prelude::*;
use skillshelf_api_types::{
    WorkspaceChange,
    pages::{self, Tab},
};
use skillshelf_format::Count;

use crate::{
    data::{API, Mutation, fetch_once},
    model::{sharing_grid::list_share_targets, text::format_names},
    routing::{load_document, use_workspace},
    ui::{ConfirmDialog, DialogButton, Field, Form, SubmitButton, TextInput},
};

#[component]
pub fn SettingsSection() -> impl IntoView {
    let workspace = use_workspace();
    let new_slug = RwSignal::new(workspace.get().to_string());
    let mutation = Mutation::new(&[]);
    let rename_workspace = move || {
        let change = WorkspaceChange { slug: Some(new_slug.get()), agent_writes: None };
        let request = API.update_workspace(&workspace.get(), &change);
        mutation.dispatch(async move {
            request
                .await
                .map(|renamed| load_document(&pages::build_tab_path(&renamed.slug, Tab::Members)))
        });
    };
    view! {
        <section class="section">
            <h2>"Workspace"</h2>
            <p class="hint">
                "Its name is part of the MCP address, so connected agents need the new one after a rename."
            </p>
            <Form class="inline" mutation on_submit=rename_workspace>
                <Field label="Workspace name">
                    <TextInput value=new_slug attr:required />
                </Field>
                <SubmitButton mutation>"Rename"</SubmitButton>
            </Form>
            <div>
                <DialogButton text="Delete workspace" class="danger">
                    <DeleteWorkspaceDialog />
                </DialogButton>
            </div>
        </section>
    }
}

#[component]
fn DeleteWorkspaceDialog() -> impl IntoView {
    let workspace = use_workspace().get();
    let question = format!("Delete {workspace}?");
    let grid = fetch_once(API.get_sharing_grid(&workspace));
    let skills_notice = move || {
        let grid = grid.get()?;
        let ownership_text = format!("It owns {}.", Count::pluralize(grid.skills.len(), "skill"));
        let targets = list_share_targets(&grid);
        let sharing_text = (!targets.is_empty())
            .then(|| format!(" {} will lose what they borrow from it.", format_names(&targets)));
        Some(view! { <p>{ownership_text} {sharing_text}</p> })
    };
    let delete_workspace = move || {
        let request = API.delete_workspace(&workspace);
        async move { request.await.map(|()| load_document("/")) }
    };
    view! {
        <ConfirmDialog question action="Delete workspace" on_confirm=delete_workspace>
            {skills_notice}
            <p>
                "Its agent tokens, reports and log are gone for good. For 30 days you can restore its skills, from “Recently deleted” in your personal workspace."
            </p>
        </ConfirmDialog>
    }
}
