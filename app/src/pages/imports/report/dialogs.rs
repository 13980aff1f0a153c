//! The dialogs of the report actions that need a confirmation or more input.

use leptos::prelude::*;
use skillshelf_format::Name;

use super::actions::use_retry_client;
use crate::{
    data::{API, Mutation, Topic, create_problem},
    model::{
        report_action::{ActionKind, ReportAction, create_selection},
        source_links::format_directory,
    },
    pages::imports::{
        candidate_preview::{CandidateRef, Comparison, use_preview_loader},
        context::GitHubTokenField,
    },
    routing::use_workspace,
    ui::{
        Button, ConfirmDialog, Field, Form, Modal, ModalHandle, ProblemAlert, SubmitButton,
        TextInput, use_dialogs,
    },
};

/// Shows the diff for `candidate`, and replaces the existing skill only if it has not changed since
/// the diff was computed.
#[component]
pub fn ReplaceDialog(candidate: CandidateRef) -> impl IntoView {
    let handle = ModalHandle::default();
    let dialogs = use_dialogs();
    let client = use_retry_client();
    let mutation = Mutation::new(&[Topic::Imports]);
    let title = format!("Replace with {}?", format_directory(&candidate.directory));
    let loader = use_preview_loader(candidate.clone(), true);
    let is_borrowed =
        move || loader.get_conflict().is_some_and(|conflict| conflict.borrowed_from.is_some());
    let confirm = move || {
        let candidate = candidate.clone();
        if is_borrowed() {
            return dialogs
                .open_dialog(move || view! { <RenameDialog candidate=candidate.clone() /> });
        }
        let mut selection = create_selection(vec![candidate.directory]);
        selection.replace =
            Some(Vec::from_iter(loader.get_conflict().map(|conflict| conflict.existing)));
        let request = client.retry_import(&candidate.import_id, selection);
        mutation.dispatch(async move { request.await.map(|()| handle.close()) });
    };
    let disabled = Signal::derive(move || loader.preview.read().is_none());
    let get_action_text = move || match loader.preview.try_with(Option::is_some) {
        _ if is_borrowed() => "Import under another name",
        Some(true) if loader.get_conflict().is_none() => "Import",
        _ => "Replace",
    };
    view! {
        <Modal handle title is_wide=true>
            <Comparison loader />
            <div class="stack tight">
                <ProblemAlert mutation />
                <div class="row end">
                    <Button on_click=move || handle.close()>"Cancel"</Button>
                    <Button class="primary" disabled on_click=confirm>
                        {get_action_text}
                    </Button>
                </div>
            </div>
        </Modal>
    }
}

#[component]
pub fn RenameDialog(candidate: CandidateRef) -> impl IntoView {
    let CandidateRef { import_id, directory, needs_token, .. } = candidate;
    let handle = ModalHandle::default();
    let workspace = use_workspace();
    let client = use_retry_client();
    let mutation = Mutation::new(&[Topic::Imports]);
    let title = format!("Import {} under another name", format_directory(&directory));
    let new_name = RwSignal::new(String::new());
    let on_submit = move || {
        let name = new_name.read().trim().parse::<Name>();
        let workspace = workspace.get();
        let import_id = import_id.clone();
        let directory = directory.clone();
        mutation.dispatch(async move {
            let name = name.map_err(create_problem)?;
            // `retry_import` also detects a name conflict, but only after the dialog has closed.
            if API.get_skill(&workspace, &name).await.is_ok() {
                return Err(create_problem(format!(
                    "The name {name} is also in use. Choose another one."
                )));
            }
            let mut selection = create_selection(vec![directory.clone()]);
            selection.rename.insert(directory, name);
            client.retry_import(&import_id, selection).await.map(|()| handle.close())
        });
    };
    view! {
        <Modal handle title>
            <Form mutation on_submit>
                <Field
                    label="New name"
                    hint="Lowercase letters, digits and hyphens. The skill still gets updates."
                >
                    <TextInput value=new_name attr:required attr:autocomplete="off" />
                </Field>
                {needs_token.then(GitHubTokenField)}
                <div class="row end">
                    <Button on_click=move || handle.close()>"Cancel"</Button>
                    <SubmitButton mutation>"Import"</SubmitButton>
                </div>
            </Form>
        </Modal>
    }
}

/// Asks before `action` stores a file or a skill that appears to contain a credential.
#[component]
pub fn CredentialDialog(import_id: String, action: ReportAction) -> impl IntoView {
    let client = use_retry_client();
    let verb = if action.kind == ActionKind::AllowCredentials { "Import" } else { "Keep" };
    let question = format!("{verb} {}?", format_directory(action.get_target_path()));
    let text = action.get_text();
    let on_confirm = move || client.retry_import(&import_id, action.to_selection());
    view! {
        <ConfirmDialog question action=text mutation=Mutation::new(&[Topic::Imports]) on_confirm>
            <p>
                "It appears to contain a token or a key. Every user and agent with access to the skill will be able to read it, and it stays in the skill’s history."
            </p>
        </ConfirmDialog>
    }
}
