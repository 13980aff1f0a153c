//! The list of a workspace's sources.

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{Role, Upstream, UpstreamDetail, Upstreams, pages};
use skillshelf_format::Count;

use super::{check::use_update_checker, format_source_name, use_upstreams};
use crate::{
    model::source_links::SourceLinks,
    pages::imports::links::{CommitLink, ImportsBreadcrumb},
    routing::use_workspace,
    session::WithRole,
    ui::{EmptyState, Icon, KeyedRows, ReactiveResourceView},
};

#[component]
pub fn SourcesPage() -> impl IntoView {
    let resource = use_upstreams();
    view! {
        <Title text="Sources" />
        <header class="stack tight">
            <ImportsBreadcrumb current="Sources" />
            <div>
                <h1>"Sources"</h1>
                <p class="hint">
                    "Nothing updates by itself. Open a source, read what has changed, and apply what you want."
                </p>
            </div>
        </header>
        <ReactiveResourceView resource let:list>
            <SourceList list />
        </ReactiveResourceView>
    }
    .into_any()
}

#[component]
fn SourceList(list: Memo<Upstreams>) -> impl IntoView {
    let empty_state = || {
        view! {
            <div class="box">
                <EmptyState icon=Icon::Commit title="Nothing to check">
                    <p>"No skill here was imported from GitHub."</p>
                </EmptyState>
            </div>
        }
    };
    view! {
        <Show when=move || !list.read().upstreams.is_empty() fallback=empty_state>
            <ul class="box rows compact" aria-label="Sources">
                <KeyedRows
                    each=move || list.get().details
                    key=|detail| format!("{:?}", detail.upstream)
                    let:detail
                >
                    <SourceRow detail />
                </KeyedRows>
            </ul>
        </Show>
    }
}

#[component]
fn SourceRow(detail: UpstreamDetail) -> impl IntoView {
    let UpstreamDetail { upstream, repository_url, commit, skills } = detail;
    let url = pages::build_source_path(&use_workspace().get(), &upstream);
    let name = format_source_name(&upstream);
    let links = SourceLinks { repository_url, commit };
    view! {
        <li class="row wrap">
            <div class="grow">
                <a class="skill-name" href=url>
                    {name}
                </a>
                <p class="provenance">
                    <span>{Count::pluralize(skills.len(), "skill")}</span>
                    <CommitLink links />
                </p>
            </div>
            <WithRole role=Role::Editor>
                <UpdateStatus upstream=upstream.clone() />
            </WithRole>
        </li>
    }
}

#[component]
fn UpdateStatus(upstream: Upstream) -> impl IntoView {
    let checker = use_update_checker(upstream);
    let get_error = move || checker.mutation.get_problem().map(|problem| problem.detail);
    view! {
        <span class="hint" role="status">
            {move || checker.format_status()}
            {move || get_error().map(|error| format!(": {error}"))}
        </span>
    }
}
