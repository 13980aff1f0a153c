//! The Skills tab: the import form, the search box and the list of skills.

mod bulk_actions;
mod deleted;
mod empty_workspace;
mod filters;
mod list;
mod selection;
mod try_task;

use leptos::prelude::*;
use leptos_meta::Title;
use skillshelf_api_types::{Examples, Origin, Role, SkillQuery, pages};
use skillshelf_format::Name;

pub use self::deleted::DeletedSkillsPage;
use self::{
    bulk_actions::BulkActions,
    empty_workspace::EmptyWorkspace,
    filters::OriginFilter,
    list::{PAGE_SIZE, SkillList, SkillPage},
    selection::Selection,
    try_task::TryTask,
};
use super::imports::ImportPanel;
use crate::{
    data::{ApiClient, ApiResource, Result, Topic, use_live_resource, use_resource},
    routing::{use_query_param, use_workspace},
    session::WithRole,
    ui::{EmptyState, Icon, ReactiveResourceView, SearchBox},
};

#[component]
pub fn SkillsTab() -> impl IntoView {
    let workspace = use_workspace();
    let search_param = use_query_param("q");
    let page_param = use_query_param("page");
    let origin_param = use_query_param("origin");
    let sort_param = use_query_param("sort");
    let origin = Memo::new(move |_| origin_param.read().parse::<Origin>().ok());
    let get_key = move || {
        let page_number = page_param.read().parse::<u32>().unwrap_or(1).max(1) as usize;
        let query = SkillQuery {
            q: Some(search_param.get()),
            limit: Some(PAGE_SIZE),
            offset: Some((page_number - 1).saturating_mul(PAGE_SIZE)),
            origin: origin.get(),
            sort: sort_param.read().parse().ok(),
        };
        (workspace.get(), query, page_number)
    };
    let skills = use_live_resource(&[Topic::Skills], get_key, fetch_skill_page);
    let examples = use_resource(|| (), |api, ()| api.list_examples());
    let selection = Selection::default();
    view! {
        <Title text=format!("Skills in {}", workspace.get()) />
        <h1 class="visually-hidden">"Skills"</h1>
        <ImportPanel />
        <div class="row wrap list-tools">
            <SearchBox search_param label="Search skills" placeholder="Search, or describe a task" />
            <OriginFilter origin />
            <WithRole role=Role::Editor>
                <a class="button" href=pages::build_new_skill_path(&workspace.get())>
                    {Icon::Plus.to_view()}
                    "New skill"
                </a>
            </WithRole>
        </div>
        <TryTask />
        <ReactiveResourceView resource=skills let:page>
            <SkillResults page examples selection />
        </ReactiveResourceView>
        <BulkActions selection />
        <WithRole role=Role::Editor>
            <p class="hint">
                <a href=pages::build_deleted_skills_path(&workspace.get())>"Recently deleted"</a>
            </p>
        </WithRole>
    }
    .into_any()
}

async fn fetch_skill_page(
    api: ApiClient,
    (workspace, query, page_number): (Name, SkillQuery, usize),
) -> Result<SkillPage> {
    Ok(SkillPage {
        results: api.list_skills(&workspace, &query).await?,
        page_number,
        is_search: query.q.is_some_and(|text| !text.trim().is_empty()),
        has_origin_filter: query.origin.is_some(),
    })
}

/// Shows the skills of `page`, or the empty state for a search or for an empty workspace.
#[component]
fn SkillResults(
    page: Memo<SkillPage>,
    examples: ApiResource<Examples>,
    selection: Selection,
) -> impl IntoView {
    let is_filtered = move || page.with(|page| page.is_search || page.has_origin_filter);
    let empty_state = move || {
        view! {
            <Show when=is_filtered fallback=move || view! { <EmptyWorkspace examples /> }>
                <EmptyState icon=Icon::Search title="No skill matches">
                    <p>"Try other words, or another origin."</p>
                </EmptyState>
            </Show>
        }
    };
    view! {
        <Show when=move || page.read().results.total != 0 fallback=empty_state>
            <SkillList page selection />
        </Show>
    }
}
