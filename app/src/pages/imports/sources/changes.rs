//! The changes in a source's repository since the import, and the button that applies them.

use leptos::prelude::*;
use skillshelf_api_types::{UpdateSelection, Updates, Upstream, UpstreamDetail, pages};
use skillshelf_format::Count;

use super::{
    check::use_update_checker,
    removal::FailureRow,
    rows::{AddedRow, ChangeContext, NotImportedRow, UpdateRow},
};
use crate::{
    data::{API, Mutation, Topic},
    model::{source_links::SourceLinks, update_choices::UpdateChoices},
    pages::imports::{
        context::{GitHubTokenField, use_github_token},
        links::CommitLink,
    },
    routing::{use_navigator, use_workspace},
    session_storage,
    ui::{Button, ProblemAlert},
};

#[component]
pub fn SourceChanges(detail: UpstreamDetail) -> impl IntoView {
    let checker = use_update_checker(detail.upstream.clone());
    let mutation = checker.mutation;
    let repository_url = detail.repository_url.clone();
    let commit_link = move || {
        let commit = checker.result.try_with(|result| Some(result.as_ref()?.commit.clone()))??;
        let links = SourceLinks { repository_url: repository_url.clone(), commit };
        Some(view! {
            <span class="provenance">
                <CommitLink links />
            </span>
        })
    };
    let change_list = move || {
        let result = checker.result.try_get()??;
        Some(untrack(|| view! { <ChangeList detail=detail.clone() result /> }))
    };
    view! {
        <section class="box changes" aria-label="Changes">
            <div class="box-header">
                <strong>"Changes"</strong>
                <span class="hint grow" role="status">
                    {move || checker.format_status()}
                </span>
                {commit_link}
                <Button class="small" disabled=mutation.is_pending on_click=checker.check>
                    "Check again"
                </Button>
            </div>
            <Show when=move || mutation.get_problem().is_some()>
                <div class="box-body stack">
                    <ProblemAlert mutation />
                    <GitHubTokenField />
                </div>
            </Show>
            {change_list}
        </section>
    }
    .into_any()
}

#[component]
fn ChangeList(detail: UpstreamDetail, result: Updates) -> impl IntoView {
    let links =
        SourceLinks { repository_url: detail.repository_url, commit: result.commit.clone() };
    // The list is rendered only in the browser, after a check.
    let storage_key = format!(
        "update-choices:{}",
        pages::build_source_path(&use_workspace().get(), &detail.upstream)
    );
    let saved = session_storage::read_item(&storage_key).unwrap_or_default();
    let choices = RwSignal::new(UpdateChoices::from_saved(&result, &saved));
    Effect::new(move || _ = session_storage::write_item(&storage_key, &*choices.read()));
    let context = ChangeContext {
        choices,
        full_diff_url: StoredValue::new(links.build_compare_url(&detail.commit)),
        links: StoredValue::new(links),
    };
    let Updates { updates, added, failures, not_imported, .. } = result.clone();
    let has_selectable_rows = !(updates.is_empty() && added.is_empty() && not_imported.is_empty());
    let not_imported_section = (!not_imported.is_empty()).then(|| {
        let summary = format!(
            "{} in the repository, not imported",
            Count::pluralize(not_imported.len(), "other skill")
        );
        let rows = not_imported.into_iter().map(|path| view! { <NotImportedRow path context /> });
        view! {
            <li class="collapsible">
                <details>
                    <summary class="collapsible-summary">{summary}</summary>
                    <ul class="rows entries">{rows.collect_view()}</ul>
                </details>
            </li>
        }
    });
    view! {
        <ul class="rows">
            {updates
                .into_iter()
                .map(|update| view! { <UpdateRow update context /> })
                .collect_view()}
            {added.into_iter().map(|skill| view! { <AddedRow skill context /> }).collect_view()}
            {failures
                .into_iter()
                .map(|failure| view! { <FailureRow failure context /> })
                .collect_view()} {not_imported_section}
        </ul>
        {has_selectable_rows
            .then(|| {
                view! { <ApplyFooter upstream=detail.upstream result choices=context.choices /> }
            })}
    }
    .into_any()
}

#[component]
fn ApplyFooter(
    upstream: Upstream,
    result: Updates,
    choices: RwSignal<UpdateChoices>,
) -> impl IntoView {
    let workspace = use_workspace();
    let navigator = use_navigator();
    let token = use_github_token();
    let mutation = Mutation::new(&[Topic::Imports]);
    let apply_updates = move || {
        let selection = choices.read().to_selection(upstream.clone(), &result);
        let selection = UpdateSelection { token: Some(token.get()), ..selection };
        let workspace = workspace.get();
        mutation.dispatch(async move {
            let started = API.apply_updates(&workspace, &selection).await?;
            navigator.push_url(pages::build_import_path(&workspace, &started.id));
            Ok(())
        });
    };
    let count_selected = move || choices.try_with(UpdateChoices::count_selected).unwrap_or(0);
    let disabled = Signal::derive(move || count_selected() == 0);
    view! {
        <div class="box-footer stack tight">
            <ProblemAlert mutation />
            <div class="row end">
                <Button class="primary" disabled on_click=apply_updates>
                    {move || format!("Apply {}", Count::pluralize(count_selected(), "change"))}
                </Button>
            </div>
        </div>
    }
    .into_any()
}
