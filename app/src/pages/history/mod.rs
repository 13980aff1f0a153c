//! A skill's History page: its revisions, and the diff between any two.

mod comparison;
mod revisions;

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use skillshelf_api_types::{DiffQuery, Revision, Skill, pages::SkillTab};
use skillshelf_format::Name;

use self::{
    comparison::{Comparison, ComparisonView},
    revisions::RevisionList,
};
use super::reader::SkillPageHeader;
use crate::{
    data::{ApiClient, Result, Topic, use_live_resource},
    routing::{scope_to_name_param, use_query_param, use_workspace},
    ui::ReactiveResourceView,
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct History {
    skill: Skill,
    /// The newest revision is first.
    revisions: Vec<Revision>,
    /// It is `None` if there are not two revisions to compare.
    comparison: Option<Comparison>,
}

#[derive(Clone, PartialEq)]
struct HistoryKey {
    workspace: Name,
    name: Name,
    from_number: Option<i64>,
    to_number: Option<i64>,
}

#[component]
pub fn SkillHistory() -> impl IntoView {
    let workspace = use_workspace();
    let from_param = use_query_param("from");
    let to_param = use_query_param("to");
    scope_to_name_param("name", move |name| {
        let get_key = move || HistoryKey {
            workspace: workspace.get(),
            name: name.clone(),
            from_number: from_param.read().parse().ok(),
            to_number: to_param.read().parse().ok(),
        };
        let resource = use_live_resource(&[Topic::Skills], get_key, fetch_history);
        view! {
            <div class="page reader">
                <ReactiveResourceView resource children=render_history />
            </div>
        }
        .into_any()
    })
}

/// Fetches the history for `key`. By default, the comparison is of the two newest revisions.
async fn fetch_history(api: ApiClient, key: HistoryKey) -> Result<History> {
    let HistoryKey { workspace, name, from_number, to_number } = key;
    let skill = api.get_skill(&workspace, &name).await?.skill;
    let revisions = api.list_revisions(&workspace, &name).await?.revisions;
    let find_revision = |number: Option<i64>, default_index: usize| {
        let requested = revisions.iter().find(|revision| Some(revision.number) == number);
        requested.or(revisions.get(default_index)).cloned()
    };
    let mut comparison = None;
    if let Some((from, to)) = find_revision(from_number, 1).zip(find_revision(to_number, 0)) {
        let query = DiffQuery { from: from.hash, to: Some(to.hash) };
        let diff = api.diff_revisions(&workspace, &name, &query).await?;
        comparison = Some(Comparison { from, to, diff });
    }
    Ok(History { skill, revisions, comparison })
}

fn render_history(history: Memo<History>) -> impl IntoView {
    let skill = Memo::new(move |_| history.read().skill.clone());
    let comparison = move || {
        let History { skill, revisions, comparison } = history.get();
        let comparison = comparison?;
        Some(view! { <ComparisonView name=skill.name revisions comparison /> })
    };
    view! {
        <SkillPageHeader skill tab=SkillTab::History />
        <RevisionList history />
        {comparison}
    }
}
