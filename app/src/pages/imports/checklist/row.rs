//! The rows of the checklist.

use leptos::prelude::*;
use skillshelf_api_types::{Candidate, SourceLocation};
use skillshelf_format::{Count, SKILL_MD, Size};

use super::{
    ChecklistState,
    descriptions::DescriptionLoader,
    dialogs::{CompareDialog, PreviewDialog},
};
use crate::{
    model::{
        import_checklist::ConflictChoice,
        source_links::{SourceLinks, format_directory},
    },
    pages::imports::candidate_preview::CandidateRef,
    ui::{Button, use_dialogs, use_is_hydrated},
};

/// A checkbox for all of `paths`. It is indeterminate if only some of them are selected.
#[component]
fn PathsCheckbox(paths: Vec<String>, state: ChecklistState) -> impl IntoView {
    let is_hydrated = use_is_hydrated();
    let path_count = paths.len();
    let counted_paths = paths.clone();
    let selected_count = Memo::new(move |_| state.choices.read().count_selected(&counted_paths));
    let get_count = move || selected_count.try_get().unwrap_or(0);
    let is_checked = move || path_count > 0 && get_count() == path_count;
    view! {
        <input
            type="checkbox"
            autocomplete="off"
            checked=is_checked
            prop:checked=is_checked
            prop:indeterminate=move || (1..path_count).contains(&get_count())
            disabled=move || path_count == 0 || !is_hydrated.get()
            on:change=move |event| {
                state.choices.write().set_selected(&paths, event_target_checked(&event))
            }
        />
    }
    .into_any()
}

/// The heading of a group. Its checkbox applies to `paths`, which are the rows that are shown.
#[component]
pub(super) fn GroupHeading(
    label: String,
    paths: Vec<String>,
    state: ChecklistState,
) -> impl IntoView {
    let count = paths.len();
    view! {
        <li class="group-heading">
            <label class="check">
                {state.can_edit.then(|| view! { <PathsCheckbox paths state /> })}
                <span class="path">{label}</span> <span class="counter">{count}</span>
            </label>
        </li>
    }
}

#[component]
pub(super) fn CandidateRow(
    candidate: Candidate,
    state: ChecklistState,
    descriptions: DescriptionLoader,
) -> impl IntoView {
    let is_blocked = candidate.blocked_reason.is_some();
    let path = candidate.path.clone();
    let paths = if is_blocked { Vec::new() } else { vec![path.clone()] };
    let undescribed_path = (candidate.description.is_none() && !is_blocked).then(|| path.clone());
    let listed_description = candidate.description.clone();
    let description = Memo::new(move |_| {
        listed_description
            .clone()
            .or_else(|| descriptions.get_description(&path))
            .unwrap_or_default()
    });
    let get_description = move || description.try_get().unwrap_or_default();
    let file_count = Count::pluralize(candidate.file_count, "file");
    let reason = candidate.blocked_reason.clone().or(candidate.deselected_reason.clone());
    let path_label = (candidate.path != candidate.name)
        .then(|| view! { <span class="source-path">{format_directory(&candidate.path)}</span> });
    let conflict_fields = (state.can_edit && candidate.in_use && !is_blocked)
        .then(|| view! { <ConflictFields candidate=candidate.clone() state /> });
    view! {
        <li class="candidate" class:blocked=is_blocked data-undescribed-path=undescribed_path>
            <div class="row wrap">
                <label class="grow">
                    {state.can_edit.then(|| view! { <PathsCheckbox paths state /> })}
                    <strong>{candidate.name.clone()}</strong>
                    {candidate
                        .in_use
                        .then(|| view! { <span class="badge danger">"Name in use"</span> })}
                    {path_label}
                </label>
                <span class="hint">
                    {format!("SKILL.md {} · {file_count}", Size(candidate.skill_md_bytes))}
                </span>
                <PreviewControl candidate state description />
            </div>
            <p class="hint truncate description" title=get_description hidden=is_blocked>
                {get_description}
            </p>
            {reason.map(|reason| view! { <p class="hint reason">{reason}</p> })}
            {conflict_fields}
        </li>
    }
}

/// Opens the SKILL.md of `candidate`: in a dialog for an editor, and in the repository for a viewer.
#[component]
fn PreviewControl(
    candidate: Candidate,
    state: ChecklistState,
    description: Memo<String>,
) -> impl IntoView {
    let dialogs = use_dialogs();
    let label = format!("Preview {}", candidate.name);
    if !state.can_edit {
        let file_name = candidate.skill_md_name.as_deref().unwrap_or(SKILL_MD);
        let file = format!("{}/{file_name}", candidate.path).trim_start_matches('/').to_owned();
        let links = SourceLinks::from_import(&state.import.read_value());
        let url = links.map(|links| links.build_file_url(&SourceLocation { file, line: None }));
        let render_link = |url| {
            view! {
                <a class="hint" href=url rel="external noreferrer" aria-label=label>
                    "Preview"
                </a>
            }
        };
        return url.map(render_link).into_any();
    }
    let open_preview = move || {
        let target = CandidateRef::new(&state.import.read_value(), &candidate.path);
        let name = candidate.name.clone();
        let description = description.get();
        dialogs.open_dialog(move || {
            view! {
                <PreviewDialog
                    candidate=target.clone()
                    name=name.clone()
                    description=description.clone()
                />
            }
        });
    };
    view! {
        <Button class="link" label on_click=open_preview>
            "Preview"
        </Button>
    }
    .into_any()
}

/// The choice for a `candidate` whose name is in use. Choosing to replace or rename selects it.
#[component]
fn ConflictFields(candidate: Candidate, state: ChecklistState) -> impl IntoView {
    let dialogs = use_dialogs();
    let is_hydrated = use_is_hydrated();
    let Candidate { name, path, replaces, .. } = candidate;
    let target = CandidateRef::new(&state.import.read_value(), &path);
    let radio_group = format!("{}:{path}", target.import_id);
    let choice = {
        let path = path.clone();
        Memo::new(move |_| state.choices.read().conflicts.get(&path).cloned())
    };
    let get_choice = move || choice.try_get().flatten();
    let path = StoredValue::new(path);
    let render_option = move |label: &'static str, option: Option<ConflictChoice>| {
        let variant = option.as_ref().map(std::mem::discriminant);
        // A selected row without a choice has no option checked, since keeping would deselect it.
        let is_checked = move || {
            let is_selected = path
                .try_with_value(|path| {
                    state.choices.try_with(|choices| choices.selected_paths.contains(path))
                })
                .flatten();
            get_choice().as_ref().map(std::mem::discriminant) == variant
                && (variant.is_some() || is_selected == Some(false))
        };
        let handle_change = move |_| {
            let mut choices = state.choices.write();
            let choice = match (&option, choices.typed_names.get(&*path.read_value())) {
                (Some(ConflictChoice::Rename(_)), Some(text)) => {
                    Some(ConflictChoice::Rename(text.clone()))
                }
                _ => option.clone(),
            };
            choices.set_conflict_choice(&path.read_value(), choice);
        };
        view! {
                    <label class="check">
                        <input
                            type="radio"
                            name=radio_group.clone()
                            autocomplete="off"
                            checked=is_checked
                            prop:checked=is_checked
                            disabled=move || !is_hydrated.get()
                                                on:change=handle_change
        />
                        {label}
                    </label>
                }
    };
    let get_new_name = move || match get_choice() {
        Some(ConflictChoice::Rename(text)) => Some(text),
        _ => None,
    };
    let set_new_name = move |event| {
        let choice = ConflictChoice::Rename(event_target_value(&event));
        state.choices.write().set_conflict_choice(&path.read_value(), Some(choice));
    };
    let compare_label = format!("Compare {name}");
    let name_label = format!("New name for {name}");
    let group_label = format!("The name {name} is in use");
    let suggestion = ConflictChoice::Rename(format!("{name}-2"));
    let open_comparison = move || {
        let target = target.clone();
        let name = name.clone();
        let choices = state.choices;
        dialogs.open_dialog(move || {
            view! { <CompareDialog candidate=target.clone() name=name.clone() choices /> }
        });
    };
    view! {
        <div class="row wrap conflict-fields" role="group" aria-label=group_label>
            {render_option("Keep existing", None)}
            {replaces
                .map(|existing| render_option("Replace", Some(ConflictChoice::Replace(existing))))}
            {render_option("Import under another name", Some(suggestion))}
            <input
                class="input"
                aria-label=name_label
                spellcheck="false"
                autocapitalize="none"
                hidden=move || get_new_name().is_none()
                prop:value=move || get_new_name().unwrap_or_default()
                on:input=set_new_name
            />
            <Button class="link" label=compare_label on_click=open_comparison>
                "Compare"
            </Button>
        </div>
    }
    .into_any()
}
