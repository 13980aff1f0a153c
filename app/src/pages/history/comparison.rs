//! The diff between two revisions, with the controls that select them.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use skillshelf_api_types::{Diff, DiffQuery, Revision};
use skillshelf_client::urls;
use skillshelf_format::Name;

use crate::{
    routing::{QueryBuilder, use_navigator, use_query_builder, use_workspace},
    ui::{DiffView, Select},
};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub from: Revision,
    pub to: Revision,
    pub diff: Diff,
}

/// Returns the URL of the current page that compares the revisions `from_number` and `to_number`.
pub fn build_comparison_url(builder: QueryBuilder, from_number: i64, to_number: i64) -> String {
    builder.build_url(&[("from", &from_number.to_string()), ("to", &to_number.to_string())])
}

#[component]
pub fn ComparisonView(
    name: Name,
    revisions: Vec<Revision>,
    comparison: Comparison,
) -> impl IntoView {
    let Comparison { from, to, diff } = comparison;
    let navigator = use_navigator();
    let query_builder = use_query_builder();
    let options: Vec<_> = revisions
        .iter()
        .map(|revision| (revision.number, format!("Revision {}", revision.number)))
        .collect();
    let query = DiffQuery { from: from.hash, to: Some(to.hash) };
    let full_diff_url = urls::patch_url(&use_workspace().get(), &name, &query);
    let compare_revisions = move |from_number, to_number| {
        navigator.replace_url(build_comparison_url(query_builder, from_number, to_number));
    };
    let is_identical = diff.files.is_empty();
    view! {
        <div class="row comparison">
            <Select
                value=RwSignal::new(from.number)
                options=options.clone()
                on_change=move |number: i64| compare_revisions(number, to.number)
                attr:aria-label="Compare from"
            />
            <span class="hint">"to"</span>
            <Select
                value=RwSignal::new(to.number)
                options
                on_change=move |number: i64| compare_revisions(from.number, number)
                attr:aria-label="Compare to"
            />
        </div>
        {is_identical.then(|| view! { <p class="hint">"These two have the same files."</p> })}
        <DiffView diff full_diff_url />
    }
}
