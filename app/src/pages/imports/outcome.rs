//! The labels, colours and icons of an import's outcomes.

use leptos::prelude::*;
use skillshelf_api_types::{Import, ImportOutcome};

use crate::{
    model::import_report::describe_stop,
    ui::{Icon, Tone},
};

pub fn get_outcome_label(outcome: ImportOutcome) -> &'static str {
    match outcome {
        ImportOutcome::Running => "Running",
        ImportOutcome::Choose => "Awaiting selection",
        ImportOutcome::Succeeded => "Succeeded",
        ImportOutcome::Incomplete => "Incomplete",
        ImportOutcome::Failed => "Failed",
        ImportOutcome::Cancelled => "Cancelled",
        ImportOutcome::Interrupted => "Interrupted",
    }
}

pub fn get_alert_tone(outcome: ImportOutcome) -> Tone {
    match outcome {
        ImportOutcome::Succeeded => Tone::Success,
        ImportOutcome::Incomplete | ImportOutcome::Interrupted => Tone::Warning,
        ImportOutcome::Failed => Tone::Danger,
        ImportOutcome::Running | ImportOutcome::Choose | ImportOutcome::Cancelled => Tone::Info,
    }
}

/// Returns the CSS classes and the icon of `outcome`.
fn get_outcome_style(outcome: ImportOutcome) -> (&'static str, Icon) {
    match outcome {
        ImportOutcome::Running => ("accent spinning", Icon::Spinner),
        ImportOutcome::Choose => ("accent", Icon::List),
        ImportOutcome::Succeeded => ("success", Icon::Check),
        ImportOutcome::Incomplete | ImportOutcome::Interrupted => ("danger", Icon::Alert),
        ImportOutcome::Failed => ("danger", Icon::Cross),
        ImportOutcome::Cancelled => ("", Icon::Stop),
    }
}

/// Returns the progress of `import` and the reason that it stopped, or `None` if it was not
/// stopped.
pub fn format_stop_message(import: &Import) -> Option<String> {
    let outcome = import.metadata.outcome;
    let description = describe_stop(outcome, import.report.progress)?;
    Some(match &import.report.error {
        Some(error) if outcome == ImportOutcome::Failed => format!("{description} {error}"),
        _ => description,
    })
}

#[component]
pub fn OutcomeIcon(outcome: ImportOutcome) -> impl IntoView {
    let (class, icon) = get_outcome_style(outcome);
    let label = get_outcome_label(outcome);
    view! {
        <span class=format!("status-icon {class}") role="img" aria-label=label title=label>
            {icon.to_view()}
        </span>
    }
}

#[component]
pub fn OutcomeBadge(outcome: ImportOutcome) -> impl IntoView {
    let (class, icon) = get_outcome_style(outcome);
    view! {
        <span class=format!(
            "badge outcome {class}",
        )>{icon.to_view()} {get_outcome_label(outcome)}</span>
    }
}
