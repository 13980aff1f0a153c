//! The buttons that resolve the entries of a report.

use leptos::prelude::*;
use skillshelf_api_types::{FileFilter, ImportSelection, NewImport, pages};

use super::{
    dialogs::{CredentialDialog, RenameDialog, ReplaceDialog},
    state::ReportState,
};
use crate::{
    data::{API, ApiCall},
    model::{
        report_action::{ActionKind, ReportAction},
        source_links::format_directory,
    },
    pages::imports::{candidate_preview::CandidateRef, context::use_github_token},
    routing::{CurrentWorkspace, use_workspace},
    ui::{Button, ProblemAlert, use_dialogs},
};

/// Builds retry requests with the GitHub token that the user has typed.
#[derive(Clone, Copy)]
pub struct RetryClient {
    workspace: CurrentWorkspace,
    token: RwSignal<String>,
}

pub fn use_retry_client() -> RetryClient {
    RetryClient { workspace: use_workspace(), token: use_github_token() }
}

impl RetryClient {
    pub fn retry_import(self, import_id: &str, selection: ImportSelection) -> ApiCall<()> {
        let selection = ImportSelection { token: Some(self.token.get_untracked()), ..selection };
        API.retry_import(&self.workspace.get(), import_id, &selection).discard_body()
    }
}

/// Shows the error of the last action, if the row with `key` started it.
#[component]
pub fn ActionError(#[prop(into)] key: String, state: ReportState) -> impl IntoView {
    move || {
        let is_active = state.active_key.try_with(|active_key| *active_key == key)?;
        is_active.then(|| view! { <ProblemAlert mutation=state.mutation /> })
    }
}

/// A button that retries the import with `selection`.
#[component]
pub fn RetryButton(
    text: &'static str,
    #[prop(into)] key: String,
    selection: ImportSelection,
    state: ReportState,
) -> impl IntoView {
    let client = use_retry_client();
    let on_click = Callback::new(move |()| {
        let import_id = state.import.read_untracked().metadata.id.clone();
        state.dispatch_action(&key, client.retry_import(&import_id, selection.clone()));
    });
    view! {
        <Show when=move || state.can_retry.try_get() == Some(true)>
            <Button class="small" disabled=state.is_busy on_click>
                {text}
            </Button>
        </Show>
    }
    .into_any()
}

/// A button that runs `action`, or opens its dialog.
#[component]
pub fn ActionButton(action: ReportAction, key: String, state: ReportState) -> impl IntoView {
    let client = use_retry_client();
    let dialogs = use_dialogs();
    let text = action.get_text();
    let label = format!("{text}: {}", format_directory(action.get_target_path()));
    let navigator = state.navigator;
    let on_click =
        Callback::new(move |()| {
            let import = state.import.get_untracked();
            let candidate = CandidateRef::new(&import, &action.directory);
            match action.kind {
                ActionKind::Replace => dialogs
                    .open_dialog(move || view! { <ReplaceDialog candidate=candidate.clone() /> }),
                ActionKind::Rename => dialogs
                    .open_dialog(move || view! { <RenameDialog candidate=candidate.clone() /> }),
                ActionKind::AllowCredentials | ActionKind::KeepFile { is_credential: true, .. } => {
                    let action = action.clone();
                    dialogs.open_dialog(move || {
                        let import_id = candidate.import_id.clone();
                        view! { <CredentialDialog import_id action=action.clone() /> }
                    });
                }
                ActionKind::Import | ActionKind::Retry | ActionKind::KeepFile { .. } => {
                    state.dispatch_action(
                        &key,
                        client.retry_import(&candidate.import_id, action.to_selection()),
                    );
                }
                ActionKind::ImportReferenced => {
                    let workspace = client.workspace.get();
                    let body = NewImport {
                        url: import.metadata.source,
                        skills: Some(vec![candidate.directory]),
                        keep: Some(FileFilter::Referenced),
                        token: Some(client.token.get_untracked()),
                        ..NewImport::default()
                    };
                    state.dispatch_action(&key, async move {
                        let started = API.import_url(&workspace, &body).await?;
                        navigator.push_url(pages::build_import_path(&workspace, &started.id));
                        Ok(())
                    });
                }
            }
        });
    view! {
        <Show when=move || state.can_retry.try_get() == Some(true)>
            <Button class="small" label=label.clone() disabled=state.is_busy on_click>
                {text}
            </Button>
        </Show>
    }
    .into_any()
}
