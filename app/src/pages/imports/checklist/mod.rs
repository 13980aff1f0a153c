//! The list from which the user selects the skills to import.

mod descriptions;
mod dialogs;
mod footer;
mod row;

use leptos::{html, prelude::*};
use skillshelf_api_types::{Import, SelectionReason};
use skillshelf_format::Count;

use self::{
    descriptions::{DescriptionLoader, DescriptionStatus},
    footer::ChecklistFooter,
    row::{CandidateRow, GroupHeading},
};
use super::context::GitHubTokenField;
use crate::{
    model::import_checklist::{ChecklistChoices, ChecklistRow, build_rows, list_selectable_paths},
    session::render_with_edit_permission,
    session_storage,
    ui::{Button, KeyedRows, TextInput},
};

#[derive(Clone, Copy)]
struct ChecklistState {
    import: StoredValue<Import>,
    can_edit: bool,
    choices: RwSignal<ChecklistChoices>,
    filter: RwSignal<String>,
}

impl ChecklistState {
    /// Returns the state for `import`, whose choices are saved in the tab's session storage.
    fn new(import: Import, can_edit: bool) -> Self {
        let choices = RwSignal::new(ChecklistChoices::from_defaults(&import.report.candidates));
        let state = Self {
            import: StoredValue::new(import),
            can_edit,
            choices,
            filter: RwSignal::default(),
        };
        let key = state.get_storage_key();
        Effect::new(move |previous_run: Option<()>| {
            if previous_run.is_none()
                && let Some(saved) = session_storage::read_item(&key)
            {
                choices.set(saved);
            }
            session_storage::write_item(&key, &*choices.read());
        });
        state
    }

    fn get_storage_key(self) -> String {
        format!("import-choices:{}", self.import.read_value().metadata.id)
    }

    fn select_matching_rows(self) {
        let import = self.import.read_value();
        let paths = list_selectable_paths(&import.report.candidates, &self.filter.read());
        self.choices.write().set_selected(&paths, true);
    }
}

/// Renders the candidates of `import`. The list is read-only for a viewer.
pub fn render_checklist(import: Import) -> AnyView {
    render_with_edit_permission(move |can_edit| {
        view! { <Checklist import=import.clone() can_edit /> }.into_any()
    })
}

#[component]
fn Checklist(import: Import, can_edit: bool) -> impl IntoView {
    let skill_count = Count::pluralize(import.report.candidates.len(), "skill");
    let title = format!("{skill_count} in {}", import.metadata.source);
    let explanation = explain_checklist(import.report.selection_reason, can_edit);
    let needs_token = import.needs_token;
    let state = ChecklistState::new(import, can_edit);
    let list_ref = NodeRef::<html::Ul>::new();
    let descriptions = DescriptionLoader::new(state, list_ref);
    let token_field = needs_token.then(|| {
        view! {
            <div class="file-notice" on:change=move |_| descriptions.retry_missing()>
                <GitHubTokenField />
            </div>
        }
    });
    let rows = Memo::new(move |_| {
        build_rows(&state.import.read_value().report.candidates, &state.filter.read())
    });
    let render_row = move |row| match row {
        ChecklistRow::Heading { label, paths } => {
            view! { <GroupHeading label paths state /> }.into_any()
        }
        ChecklistRow::Candidate(candidate) => {
            view! { <CandidateRow candidate=*candidate state descriptions /> }.into_any()
        }
    };
    let selection_buttons = can_edit.then(|| {
        view! {
            <Button class="small" on_click=move || state.select_matching_rows()>
                "Select all"
            </Button>
            <Button class="small" on_click=move || state.choices.write().selected_paths.clear()>
                "Select none"
            </Button>
        }
    });
    view! {
        <section class="box checklist" aria-label="Choose skills">
            <div class="box-header">
                <strong class="grow">{title}</strong>
                <TextInput
                    value=state.filter
                    attr:r#type="search"
                    attr:aria-label="Filter"
                    attr:placeholder="Filter"
                />
                {selection_buttons}
            </div>
            <p class="file-notice hint">{explanation}</p>
            {token_field}
            <ul
                node_ref=list_ref
                class="rows compact"
                tabindex="0"
                aria-label="Skills in the source"
                on:scroll=move |_| descriptions.request_visible_rows()
            >
                <KeyedRows each=move || rows.get() key=ChecklistRow::get_key children=render_row />
                <Show when=move || rows.read().is_empty()>
                    <li class="hint">"No skill matches the filter."</li>
                </Show>
            </ul>
            <DescriptionStatus descriptions />
            {can_edit.then(|| view! { <ChecklistFooter state /> })}
        </section>
    }
    .into_any()
}

fn explain_checklist(reason: Option<SelectionReason>, can_edit: bool) -> String {
    let cause = match reason {
        Some(SelectionReason::LargeRepository) => {
            "This repository is too large to download whole, so only the selected skills are fetched."
        }
        Some(SelectionReason::Requested) | None => "This import was started with “Choose skills”.",
    };
    let next_step = if can_edit {
        "Nothing has been imported yet."
    } else {
        "An editor of this workspace can select skills and import them."
    };
    format!("{cause} {next_step}")
}
