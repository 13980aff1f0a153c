//! The breadcrumb, status and provenance of an import.

use leptos::prelude::*;
use skillshelf_api_types::{Import, pages};
use skillshelf_client::urls;

use crate::{
    model::source_links::SourceLinks,
    pages::imports::{
        links::{CommitLink, ImportsBreadcrumb},
        outcome::OutcomeBadge,
    },
    routing::use_workspace,
    ui::{Icon, RelativeTime},
};

#[component]
pub fn ReportHeader(import: Import) -> impl IntoView {
    let workspace = use_workspace().get();
    let commit_link = SourceLinks::from_import(&import).map(|links| view! { <CommitLink links /> });
    let has_stored_skills = import.report.iter_stored_skills().next().is_some();
    let source_link = import.upstream.filter(|_| has_stored_skills).map(|upstream| {
        view! {
            <a class="button" href=pages::build_source_path(&workspace, &upstream)>
                "Source and updates"
            </a>
        }
    });
    let metadata = import.metadata;
    let json_url = urls::import_report_url(&workspace, &metadata.id);
    let source = metadata.source.clone();
    let origin = match metadata.repository_url {
        Some(url) => view! {
            <a href=url rel="external noreferrer">
                <span class="truncate">{source}</span>
            </a>
        }
        .into_any(),
        None => view! { <span>{source}</span> }.into_any(),
    };
    view! {
        <header class="stack tight">
            <ImportsBreadcrumb current=metadata.source />
            <div class="row wrap">
                <div class="grow">
                    <h1>{metadata.summary}</h1>
                    <p class="provenance">
                        <OutcomeBadge outcome=metadata.outcome />
                        {origin}
                        {commit_link}
                        <span>
                            {format!("By {} ", metadata.created_by)}
                            <RelativeTime time=metadata.created_at />
                        </span>
                    </p>
                </div>
                <div class="row wrap">
                    {source_link} <a class="button" href=json_url download="import-report.json">
                        {Icon::Download.to_view()}
                        "Download as JSON"
                    </a>
                </div>
            </div>
        </header>
    }
    .into_any()
}
