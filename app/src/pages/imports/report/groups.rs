//! The groups and entries of a report.

use std::collections::BTreeSet;

use leptos::{html, prelude::*};
use skillshelf_api_types::{Breadcrumbs, FileLocation, SkipCode, pages};
use skillshelf_format::Count;

use super::{
    actions::{ActionButton, ActionError, RetryButton},
    state::ReportState,
};
use crate::{
    model::{
        import_report::{Category, Entry, Group, GroupKind, Item, count_unresolved},
        report_action::create_selection,
    },
    pages::imports::links::{SkillLink, render_source_path},
    routing::use_workspace,
    ui::{Button, Icon},
};

/// The number of rows that a group starts with when all categories are shown.
const PREVIEW_ROW_COUNT: usize = 5;
/// The number of rows that other lists start with, and that "Show more" adds.
const PAGE_ROW_COUNT: usize = 100;

#[component]
pub fn GroupView(group: Group, state: ReportState) -> impl IntoView {
    let key = group.get_key();
    let (heading, advice) = group.kind.get_heading_and_advice();
    let unresolved_count = count_unresolved(&group.entries);
    let (class, icon) = match group.category {
        _ if unresolved_count == 0 => ("resolved", Icon::Check),
        _ if group.kind.is_informational() => ("", Icon::Info),
        Category::Failed => ("failed", Icon::Cross),
        Category::Attention => ("attention", Icon::Alert),
        Category::Imported => ("imported", Icon::Check),
        Category::Unchanged => ("", Icon::Check),
        Category::Ignored => ("", Icon::Stop),
    };
    let summary = view! {
        {icon.to_view()}
        <strong>{heading}</strong>
        <span class="counter">{format_entry_count(&group.entries)}</span>
        {(unresolved_count > 0 && !advice.is_empty())
            .then(|| view! { <span class="hint">{advice}</span> })}
    };
    let is_prominent = group.category <= Category::Imported && !group.kind.is_informational();
    let is_filtered = move || state.category.try_get().flatten().is_some();
    let is_open_by_default = Signal::derive(move || is_prominent || is_filtered());
    let initial_count =
        Signal::derive(move || if is_filtered() { PAGE_ROW_COUNT } else { PREVIEW_ROW_COUNT });
    view! {
        <Disclosure
            class=format!("box report-group {class}")
            summary_class="box-header"
            summary=summary.into_any()
            key=key.clone()
            is_open_by_default
            state
        >
            <GroupActions group=group.clone() state />
            <ItemList items=group.collapse_entries() key=key.clone() initial_count state />
        </Disclosure>
    }
}

/// Formats the number of `entries`, as in "3" or "2 of 3 resolved".
fn format_entry_count(entries: &[Entry]) -> String {
    match entries.len() - count_unresolved(entries) {
        0 => Count(entries.len() as u64).to_string(),
        resolved_count => format!("{resolved_count} of {} resolved", entries.len()),
    }
}

/// The action for all entries of `group`, if there is one.
#[component]
fn GroupActions(group: Group, state: ReportState) -> impl IntoView {
    let workspace = use_workspace().get();
    let directories = group.list_retry_directories();
    if directories.len() > 1 {
        let key = group.get_key();
        return view! {
            <div class="group-actions">
                <RetryButton
                    text="Retry all"
                    key=key.clone()
                    selection=create_selection(directories)
                    state
                />
                <ActionError key state />
            </div>
        }
        .into_any();
    }
    let link = match group.kind {
        GroupKind::Proposed => {
            Some(("Open the review queue", pages::build_tab_path(&workspace, pages::Tab::Review)))
        }
        GroupKind::Skipped(SkipCode::MergeConflict) => {
            let upstream = state.import.read_untracked().upstream.clone();
            upstream.map(|upstream| {
                ("Resolve the conflicts", pages::build_source_path(&workspace, &upstream))
            })
        }
        _ => None,
    };
    link.map(|(text, url)| {
        view! {
            <div class="group-actions">
                <a class="button small" href=url>
                    {text}
                </a>
            </div>
        }
    })
    .into_any()
}

/// A `details` element whose content is rendered only while it is open, and whose state is stored in
/// `state` under `key`.
#[component]
fn Disclosure(
    #[prop(into)] class: String,
    summary_class: &'static str,
    summary: AnyView,
    key: String,
    #[prop(optional, into)] is_open_by_default: Signal<bool>,
    state: ReportState,
    children: ChildrenFn,
) -> impl IntoView {
    let details_ref = NodeRef::<html::Details>::new();
    let key = StoredValue::new(key);
    let is_open = Memo::new(move |_| {
        let stored = state.open_states.read().get(&*key.read_value()).copied();
        stored.unwrap_or_else(|| is_open_by_default.get())
    });
    let get_is_open = move || is_open.try_get().unwrap_or(false);
    let store_open_state = move || {
        let details = details_ref.try_get_untracked()??;
        let is_open_now = details.has_attribute("open");
        if is_open_now != is_open.get_untracked() {
            state.open_states.write().insert(key.get_value(), is_open_now);
        }
        Some(())
    };
    // The user can toggle the element before hydration.
    Effect::new(move || _ = store_open_state());
    view! {
        <details
            node_ref=details_ref
            class=class
            open=get_is_open
            on:toggle=move |_| _ = store_open_state()
        >
            <summary class=summary_class>{summary}</summary>
            {move || get_is_open().then(|| untrack(|| children()))}
        </details>
    }
    .into_any()
}

/// Shows the first `initial_count` of `items`, and a button that shows more.
#[component]
fn ItemList(
    items: Vec<Item>,
    key: String,
    #[prop(into)] initial_count: Signal<usize>,
    state: ReportState,
) -> impl IntoView {
    let item_count = items.len();
    let key = StoredValue::new(key);
    let shown_count = Memo::new(move |_| {
        let extra_count = state.extra_row_counts.read().get(&*key.read_value()).copied();
        (initial_count.get() + extra_count.unwrap_or(0)).min(item_count)
    });
    let render_item = move |index: usize| match items[index].clone() {
        Item::Entry(entry) => view! { <EntryRow entry state /> }.into_any(),
        Item::Collapsed(entries) => {
            view! { <CollapsedRow entries group_key=key.get_value() state /> }.into_any()
        }
    };
    let get_hidden_count = move || item_count - shown_count.try_get().unwrap_or(item_count);
    let show_more = move || {
        *state.extra_row_counts.write().entry(key.get_value()).or_default() += PAGE_ROW_COUNT
    };
    let format_button_text = move || match get_hidden_count() {
        count if count > PAGE_ROW_COUNT => {
            format!("Show {PAGE_ROW_COUNT} more of {}", Count(count as u64))
        }
        count => format!("Show {count} more"),
    };
    view! {
        <ul class="rows entries">
            <For
                each=move || 0..shown_count.try_get().unwrap_or(0)
                key=|index| *index
                children=render_item
            />
            <Show when=move || get_hidden_count() != 0>
                <li class="hint">
                    <Button class="link" on_click=show_more>
                        {format_button_text}
                    </Button>
                </li>
            </Show>
        </ul>
    }
    .into_any()
}

/// One row for `entries`, which have the same cause. It expands to a row for each.
#[component]
fn CollapsedRow(entries: Vec<Entry>, group_key: String, state: ReportState) -> impl IntoView {
    let cause = entries[0].cause.clone();
    let key = format!("{group_key}:{cause}");
    let skills: BTreeSet<_> = entries.iter().filter_map(|entry| entry.skill.as_ref()).collect();
    let scope = match skills.first() {
        Some(name) if skills.len() == 1 => format!("in {name}"),
        Some(_) => format!("in {} skills", skills.len()),
        None => String::new(),
    };
    let summary = view! {
        <span>{cause}</span>
        <span class="counter">{format_entry_count(&entries)}</span>
        <span class="hint">{scope}</span>
    };
    let to_item = |mut entry: Entry| {
        if entry.message == entry.cause {
            entry.message.clear();
        }
        Item::Entry(entry)
    };
    let items: Vec<_> = entries.into_iter().map(to_item).collect();
    view! {
        <li class="collapsible">
            <Disclosure
                class=""
                summary_class="collapsible-summary"
                summary=summary.into_any()
                key=key.clone()
                state
            >
                <ItemList items=items.clone() key=key.clone() initial_count=PAGE_ROW_COUNT state />
            </Disclosure>
        </li>
    }
    .into_any()
}

#[component]
fn EntryRow(entry: Entry, state: ReportState) -> impl IntoView {
    let Entry { skill, stored_path, source_path, message, actions, is_resolved, .. } = entry;
    let stored_file_link = skill.clone().zip(stored_path).map(|(skill, path)| {
        let location = FileLocation { skill, path };
        let url =
            pages::build_file_path(&use_workspace().get(), &location, &Breadcrumbs::default());
        view! {
            <a class="hint" href=url rel=location.get_link_rel()>
                "Stored file"
            </a>
        }
    });
    let key = format!("{source_path:?}:{actions:?}");
    let source_link =
        source_path.map(|path| render_source_path(&path, state.links.read_untracked().as_ref()));
    let error = (!actions.is_empty()).then(|| view! { <ActionError key=key.clone() state /> });
    let buttons =
        actions.into_iter().map(|action| view! { <ActionButton action key=key.clone() state /> });
    let buttons = buttons.collect_view();
    view! {
        <li class="row wrap entry">
            <div class="grow entry-text">
                {skill.map(|name| view! { <SkillLink name /> })} {source_link}
                {(!message.is_empty())
                    .then(|| {
                        view! {
                            <span class="message" class:hint=is_resolved>
                                {message}
                            </span>
                        }
                    })} {stored_file_link}
            </div>
            {is_resolved.then(|| view! { <span class="badge success">"Resolved"</span> })}
            {buttons}
            {error}
        </li>
    }
    .into_any()
}
