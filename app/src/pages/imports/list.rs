//! The Imports tab, which lists past imports.

use std::time::Duration;

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{
    ImportListItem, ImportOutcome, ImportQuery, Imports, Role, Upstreams,
    pages::{self, Tab},
};
use skillshelf_client::urls;
use strum::VariantArray;

use super::{
    links::CommitLink,
    outcome::{OutcomeIcon, get_outcome_label},
    sources::{format_source_name, use_upstreams},
};
use crate::{
    data::{Topic, use_polled_resource},
    model::source_links::SourceLinks,
    routing::{use_navigator, use_query_builder, use_query_param, use_workspace},
    session::WithRole,
    ui::{
        EmptyState, Icon, KeyedRows, Pager, ReactiveResourceView, RelativeTime, SearchBox, Select,
    },
};

const PAGE_SIZE: usize = 25;
const MAX_SOURCE_LINKS: usize = 6;
const POLL_INTERVAL: Duration = Duration::from_secs(1);

#[component]
pub fn ImportsTab() -> impl IntoView {
    let workspace = use_workspace();
    let search_param = use_query_param("q");
    let outcome_param = use_query_param("outcome");
    let page_param = use_query_param("page");
    let outcome = Memo::new(move |_| outcome_param.read().parse::<ImportOutcome>().ok());
    let page_number =
        Memo::new(move |_| page_param.read().parse::<u32>().unwrap_or(1).max(1) as usize);
    let get_key = move || {
        let query = ImportQuery {
            q: Some(search_param.read().trim().to_owned()).filter(|text| !text.is_empty()),
            outcome: outcome.get(),
            limit: Some(PAGE_SIZE),
            offset: Some((page_number.get() - 1).saturating_mul(PAGE_SIZE)),
        };
        (workspace.get(), query)
    };
    let resource = use_polled_resource(
        &[Topic::Imports],
        POLL_INTERVAL,
        |list: &Imports| {
            list.imports.iter().any(|import| import.metadata.outcome == ImportOutcome::Running)
        },
        get_key,
        |api, (workspace, query)| api.list_imports(&workspace, &query),
    );
    let upstreams = use_upstreams();
    let is_filtered =
        Signal::derive(move || outcome.get().is_some() || !search_param.read().is_empty());
    view! {
        <Title text=format!("Imports into {}", workspace.get()) />
        <header class="row wrap">
            <h1 class="grow">"Imports"</h1>
            <div class="row wrap">
                <WithRole role=Role::Editor>
                    <a class="button" href=pages::build_updates_path(&workspace.get())>
                        "Check for updates"
                    </a>
                </WithRole>
                <a class="button" href=urls::workspace_export_url(&workspace.get()) download>
                    {Icon::Download.to_view()}
                    "Export all"
                </a>
            </div>
        </header>
        <ReactiveResourceView resource=upstreams is_optional=true let:upstreams>
            {move || render_source_links(&upstreams.read())}
        </ReactiveResourceView>
        <div class="row wrap list-tools">
            <SearchBox
                search_param
                label="Filter by source"
                placeholder="Filter by repository or file name"
            />
            <OutcomeFilter outcome />
        </div>
        <ReactiveResourceView resource let:list>
            <ImportList list page_number is_filtered />
        </ReactiveResourceView>
    }
    .into_any()
}

fn render_source_links(Upstreams { details: upstreams, .. }: &Upstreams) -> Option<AnyView> {
    let workspace = use_workspace().get();
    let links = upstreams.iter().take(MAX_SOURCE_LINKS).map(|detail| {
        let url = pages::build_source_path(&workspace, &detail.upstream);
        view! {
            <a class="truncate" href=url>
                {format_source_name(&detail.upstream)}
            </a>
        }
    });
    let overflow_link = (upstreams.len() > MAX_SOURCE_LINKS).then(|| {
        view! { <a href=pages::build_updates_path(&workspace)>{format!("All {}", upstreams.len())}</a> }
    });
    (!upstreams.is_empty()).then(|| {
        view! {
            <nav class="row wrap names" aria-label="Sources">
                <span class="hint">"Sources"</span>
                {links.collect_view()}
                {overflow_link}
            </nav>
        }
        .into_any()
    })
}

#[component]
fn OutcomeFilter(outcome: Memo<Option<ImportOutcome>>) -> impl IntoView {
    let navigator = use_navigator();
    let query_builder = use_query_builder();
    let value = RwSignal::new(outcome.get_untracked());
    Effect::new(move || value.set(outcome.get()));
    let to_option =
        |outcome: &ImportOutcome| (Some(*outcome), get_outcome_label(*outcome).to_owned());
    let mut options = vec![(None, "Any status".to_owned())];
    options.extend(ImportOutcome::VARIANTS.iter().map(to_option));
    let on_change = move |outcome: Option<ImportOutcome>| {
        let param = outcome.map(|outcome| outcome.to_string()).unwrap_or_default();
        navigator.replace_url(query_builder.build_url(&[("outcome", &param), ("page", "")]));
    };
    view! { <Select value options on_change attr:aria-label="Status" /> }
}

#[component]
fn ImportList(
    list: Memo<Imports>,
    page_number: Memo<usize>,
    is_filtered: Signal<bool>,
) -> impl IntoView {
    let page_count = Memo::new(move |_| list.read().total.div_ceil(PAGE_SIZE));
    let pager = move || {
        let page_number = page_number.get();
        let page_count = page_count.get();
        (page_count > 1 || page_number > 1).then(|| view! { <Pager page_number page_count /> })
    };
    let empty_state = move || {
        view! {
            <Show when=move || is_filtered.get() || page_number.get() != 1 fallback=NoImports>
                <EmptyState icon=Icon::Search title="No import matches">
                    <p>"Try another source, status or page."</p>
                </EmptyState>
            </Show>
        }
    };
    view! {
        <Show when=move || !list.read().imports.is_empty() fallback=empty_state>
            <ul class="box rows compact" aria-label="Imports">
                <KeyedRows
                    each=move || list.get().imports
                    key=|import| import.metadata.id.clone()
                    let:import
                >
                    <ImportRow import />
                </KeyedRows>
            </ul>
        </Show>
        {pager}
    }
}

#[component]
fn NoImports() -> impl IntoView {
    let skills_url = pages::build_tab_path(&use_workspace().get(), Tab::Skills);
    view! {
        <div class="box">
            <EmptyState icon=Icon::Download title="No imports yet">
                <p>"Each import leaves a report here, of what arrived and what was left out."</p>
                <a class="button" href=skills_url>
                    "Import skills"
                </a>
            </EmptyState>
        </div>
    }
}

#[component]
fn ImportRow(import: ImportListItem) -> impl IntoView {
    let ImportListItem { metadata, commit, progress } = import;
    let commit_link = metadata.repository_url.zip(commit).map(|(repository_url, commit)| {
        view! {
            <CommitLink links=SourceLinks {
                repository_url,
                commit,
            } />
        }
    });
    let summary = match progress.filter(|progress| progress.total > 0) {
        Some(progress) => format!("Importing {} of {}", progress.done, progress.total),
        None => metadata.summary,
    };
    view! {
        <li class="import-row">
            <OutcomeIcon outcome=metadata.outcome />
            <div class="row wrap grow">
                <div class="grow">
                    <a
                        class="skill-name"
                        href=pages::build_import_path(&use_workspace().get(), &metadata.id)
                    >
                        {metadata.source}
                    </a>
                    <p class="provenance">
                        <span>
                            {format!("By {} ", metadata.created_by)}
                            <RelativeTime time=metadata.created_at />
                        </span>
                        {commit_link}
                    </p>
                </div>
                <span class="hint">{summary}</span>
            </div>
        </li>
    }
}
