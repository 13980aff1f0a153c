//! The status of the imports that the form on the Skills tab started.

use leptos::prelude::*;
use skillshelf_api_types::{Import, ImportOutcome, SkippedKind, pages};
use skillshelf_format::Count;

use super::{
    checklist::render_checklist,
    outcome::{format_stop_message, get_alert_tone},
    panel::IMPORT_IDS_PARAM,
    progress::{ImportProgress, is_running, render_import, use_imports},
};
use crate::{
    data::{Result, Topic, use_invalidator},
    model::import_report::{Category, build_groups, count_in_category},
    routing::{use_query_param, use_workspace},
    ui::{Alert, KeyedRows, ReactiveResourceView, Tone},
};

/// The ids of the imports are in the URL's query, so their status persists across a reload.
#[component]
pub fn StartedImports() -> impl IntoView {
    let param = use_query_param(IMPORT_IDS_PARAM);
    let resource = use_imports(Signal::derive(move || {
        let mut ids: Vec<_> = param.read().split_terminator(',').map(str::to_owned).collect();
        ids.sort();
        ids.dedup();
        ids
    }));
    let invalidator = use_invalidator();
    // The list of skills is refetched whenever an import has added one.
    Effect::new(move |previous_skills: Option<Vec<_>>| {
        let imports = resource.get().and_then(Result::ok).unwrap_or_default();
        let skills: Vec<_> =
            imports.into_iter().flat_map(|import| import.report.imported).collect();
        if previous_skills.unwrap_or_default() != skills {
            invalidator.invalidate(&[Topic::Skills]);
        }
        skills
    });
    view! {
        <ReactiveResourceView resource let:imports>
            <KeyedRows
                each=move || {
                    imports.read().iter().map(|import| import.metadata.id.clone()).collect()
                }
                key=String::clone
                children=move |id| render_import(imports, id, render_checklist, render_status)
            />
        </ReactiveResourceView>
    }
    .into_any()
}

fn render_status(import: Memo<Import>) -> AnyView {
    view! {
        <Show
            when=move || import.try_with(is_running).unwrap_or(false)
            fallback=move || move || import.try_get().map(|import| view! { <ResultAlert import /> })
        >
            <ImportProgress import />
        </Show>
    }
    .into_any()
}

#[component]
fn ResultAlert(import: Import) -> impl IntoView {
    let report_url = pages::build_import_path(&use_workspace().get(), &import.metadata.id);
    let files = import.report.skipped.iter().filter(|entry| entry.kind == SkippedKind::File);
    let file_count = files.count();
    let attention_count = count_in_category(&build_groups(&import), Category::Attention);
    let tone = match import.metadata.outcome {
        ImportOutcome::Succeeded if attention_count > 0 || !import.report.skipped.is_empty() => {
            Tone::Info
        }
        outcome => get_alert_tone(outcome),
    };
    let source = &import.metadata.source;
    let (heading, mut text) = match format_stop_message(&import) {
        Some(message) => (format!("{source}:"), format!(" {message} ")),
        None => (import.metadata.summary.clone(), format!(" from {source}. ")),
    };
    if file_count > 0 {
        text += &format!("{} left out. ", Count::pluralize(file_count, "file"));
    }
    if attention_count > 0 && import.pending.is_empty() {
        text += &format!("{} to review. ", Count::pluralize(attention_count, "item"));
    }
    view! {
        <Alert tone>
            <strong>{heading}</strong>
            {text}
            <a href=report_url>"View the report"</a>
        </Alert>
    }
    .into_any()
}
