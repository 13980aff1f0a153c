//! The summary of the selection, and the buttons that submit it or cancel the import.

use leptos::prelude::*;
use skillshelf_api_types::ImportSelection;
use skillshelf_format::Count;

use super::ChecklistState;
use crate::{
    data::{API, ApiCall, Mutation, Topic, create_problem},
    pages::imports::context::use_github_token,
    routing::use_workspace,
    session_storage,
    ui::{Button, ProblemAlert},
};

#[component]
pub(super) fn ChecklistFooter(state: ChecklistState) -> impl IntoView {
    let ChecklistState { import, choices, filter, .. } = state;
    let workspace = use_workspace();
    let token = use_github_token();
    let mutation = Mutation::new(&[Topic::Imports]);
    let send_and_clear_choices = move |request: ApiCall<()>| {
        let storage_key = state.get_storage_key();
        mutation.dispatch(async move {
            request.await.map(|()| session_storage::remove_item(&storage_key))
        });
    };
    let import_selected = move || {
        let import = import.read_value();
        match choices.read().to_selection(&import.report.candidates) {
            Ok(selection) => {
                let selection = ImportSelection { token: Some(token.get()), ..selection };
                let request =
                    API.select_import_skills(&workspace.get(), &import.metadata.id, &selection);
                send_and_clear_choices(request.discard_body());
            }
            Err(message) => mutation.dispatch(async move { Err(create_problem(message)) }),
        };
    };
    let cancel_import = move || {
        send_and_clear_choices(
            API.cancel_import(&workspace.get(), &import.read_value().metadata.id),
        )
    };
    let replacements = Memo::new(move |_| {
        choices
            .read()
            .list_undecided_replacements(&import.read_value().report.candidates, &filter.read())
    });
    let summary = move || {
        choices.read().format_summary(&import.read_value().report.candidates, &filter.read())
    };
    let disabled = Signal::derive(move || choices.read().selected_paths.is_empty());
    let replace_all = move || {
        let replacements = replacements.get();
        choices.write().conflicts.extend(replacements);
    };
    view! {
        <div class="box-footer stack tight">
            <ProblemAlert mutation />
            <div class="row wrap">
                <span class="grow" role="status">
                    {summary}
                </span>
                <Show when=move || !replacements.read().is_empty()>
                    <Button on_click=replace_all>
                        {move || {
                            format!(
                                "Replace {} in use",
                                Count::pluralize(replacements.read().len(), "name"),
                            )
                        }}
                    </Button>
                </Show>
                <Button on_click=cancel_import>"Cancel"</Button>
                <Button class="primary" disabled on_click=import_selected>
                    "Import selected"
                </Button>
            </div>
        </div>
    }
    .into_any()
}
