//! The page of one import.

mod actions;
mod dialogs;
mod groups;
mod header;
mod state;

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{Import, ImportSelection};
use strum::VariantArray;

use self::{
    actions::{ActionError, RetryButton},
    groups::GroupView,
    header::ReportHeader,
    state::ReportState,
};
use super::{
    checklist::render_checklist,
    context::GitHubTokenField,
    outcome::{format_stop_message, get_alert_tone},
    progress::{ImportProgress, is_running, render_import, use_imports},
};
use crate::{
    model::import_report::{Category, Group, build_groups, count_in_category},
    routing::{use_query_builder, use_route_param},
    session::render_with_edit_permission,
    ui::{Alert, KeyedRows, ReactiveResourceView, Tone},
};

#[component]
pub fn ImportReport() -> impl IntoView {
    let import_id = use_route_param("id");
    let page = move || {
        let import_id = import_id.get();
        untrack(|| view! { <ImportPage import_id /> })
    };
    view! {
        <Title text="Import report" />
        {page}
    }
    .into_any()
}

#[component]
fn ImportPage(import_id: String) -> impl IntoView {
    let resource = use_imports(Signal::stored(vec![import_id.clone()]));
    let render_page = move |imports: Memo<Vec<Import>>| {
        let header = move || {
            let import = imports.try_with(|imports| imports.first().cloned())??;
            Some(view! { <ReportHeader import /> })
        };
        (header, render_import(imports, import_id.clone(), render_checklist, render_report))
    };
    view! { <ReactiveResourceView resource children=render_page /> }.into_any()
}

fn render_report(import: Memo<Import>) -> AnyView {
    render_with_edit_permission(move |can_edit| view! { <Report import can_edit /> }.into_any())
}

#[component]
fn Report(import: Memo<Import>, can_edit: bool) -> impl IntoView {
    let state = ReportState::new(import, can_edit);
    let groups = Memo::new(move |_| import.try_with(build_groups).unwrap_or_default());
    let list_shown_groups = move || {
        let mut groups = groups.try_get().unwrap_or_default();
        if let Some(category) = state.category.try_get().flatten() {
            groups.retain(|group| group.category == category);
        }
        groups
    };
    let has_groups = move || groups.try_with(|groups| !groups.is_empty()).unwrap_or(false);
    let has_actions = Memo::new(move |_| {
        let has_entry_action = groups
            .read()
            .iter()
            .flat_map(|group| &group.entries)
            .any(|entry| !entry.actions.is_empty());
        can_edit && (has_entry_action || format_stop_message(&import.read()).is_some())
    });
    let should_show_prompt = move |condition: fn(&Import) -> bool| {
        has_actions.try_get() == Some(true) && import.try_with(condition) == Some(true)
    };
    view! {
        <Show when=move || import.try_with(is_running) == Some(true)>
            <ImportProgress import />
        </Show>
        <StopNotice state />
        <Show when=move || should_show_prompt(|import| import.needs_token)>
            <GitHubTokenField />
        </Show>
        <Show when=move || should_show_prompt(|import| !import.can_retry && !is_running(import))>
            <Alert tone=Tone::Info>
                "The source is no longer stored. To import what was left out, start a new import."
            </Alert>
        </Show>
        <Show when=has_groups>
            <CategoryFilter groups category=state.category />
            <KeyedRows each=list_shown_groups key=Group::get_key let:group>
                <GroupView group state />
            </KeyedRows>
            <Show when=move || list_shown_groups().is_empty()>
                <p class="box box-body hint">"The report has no entries of this kind."</p>
            </Show>
        </Show>
    }
    .into_any()
}

/// Shows the progress of a stopped import, and a button that continues it.
#[component]
fn StopNotice(state: ReportState) -> impl IntoView {
    const ACTION_KEY: &str = "continue";
    move || {
        let import = state.import.try_get()?;
        let message = format_stop_message(&import)?;
        let text = if import.pending.is_empty() { "Try again" } else { "Continue" };
        Some(view! {
            <Alert tone=get_alert_tone(import.metadata.outcome)>
                <div class="row wrap">
                    <p class="grow">{message}</p>
                    <RetryButton text key=ACTION_KEY selection=ImportSelection::default() state />
                </div>
            </Alert>
            <ActionError key=ACTION_KEY state />
        })
    }
}

/// The count of each category. Each is a link that shows only that category.
#[component]
fn CategoryFilter(groups: Memo<Vec<Group>>, category: Memo<Option<Category>>) -> impl IntoView {
    let query_builder = use_query_builder();
    let render_link = move |target: Option<Category>| {
        let param = target.map(|target| target.to_string()).unwrap_or_default();
        let class = param.clone();
        let get_count =
            move || groups.try_with(|groups| Some(count_in_category(groups, target?))).flatten();
        view! {
            <a
                class=move || if get_count() == Some(0) { String::new() } else { class.clone() }
                href=move || query_builder.build_url(&[(ReportState::CATEGORY_PARAM, &param)])
                data-noscroll
                aria-current=move || (category.try_get() == Some(target)).then_some("page")
            >
                {target.map_or("All", Category::get_label)}
                {target
                    .map(|_| {
                        view! {
                            " "
                            <span class="counter">{get_count}</span>
                        }
                    })}
            </a>
        }
    };
    view! {
        <nav class="tabs report-filter" aria-label="Filter the report">
            {render_link(None)}
            {Category::VARIANTS.iter().map(|category| render_link(Some(*category))).collect_view()}
        </nav>
    }
    .into_any()
}
