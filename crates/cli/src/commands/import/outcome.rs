//! Decides whether an import did everything that the arguments requested.

use anyhow::Result;
use skillshelf_api_types::{Import, ImportOutcome, SkipCode, SkippedEntry};
use skillshelf_format::Count;
use skillshelf_sync::error::error_with_hint;

/// The user stopped the command. It exits with a non-zero status, but prints no error.
#[derive(Debug, thiserror::Error)]
pub enum Cancelled {
    #[error("Cancelled.")]
    BeforeStart,
    #[error("Cancelled. The skills that arrived are kept, and the import can be continued at {0}")]
    WhileRunning(String),
}

/// Fails unless `import` stored every requested skill or, if `is_list_only`, listed them.
/// `selected_skills` are the values of `--skill`.
pub fn check_outcome(
    import: &Import,
    is_list_only: bool,
    selected_skills: &[String],
    report_url: &str,
) -> Result<()> {
    let is_missing = |entry: &&SkippedEntry| {
        let is_selected = selected_skills.iter().any(|path| path.trim_matches('/') == entry.path);
        entry.is_failure() || entry.code == SkipCode::Duplicate && is_selected
    };
    let missing_count = import.report.skipped.iter().filter(is_missing).count();
    let error = import.report.error.as_deref().unwrap_or("the import stopped");
    match import.metadata.outcome {
        ImportOutcome::Choose if is_list_only => Ok(()),
        ImportOutcome::Choose => Err(error_with_hint(
            "the repository is large, so its skills were only listed",
            "add --skill NAME for each one that you want, or --all",
        )),
        ImportOutcome::Cancelled => Err(Cancelled::WhileRunning(report_url.to_owned()).into()),
        ImportOutcome::Succeeded if missing_count == 0 => Ok(()),
        ImportOutcome::Succeeded | ImportOutcome::Incomplete => Err(error_with_hint(
            format!(
                "{} did not arrive",
                Count::pluralize(missing_count + import.pending.len(), "skill")
            ),
            format!("the report is at {report_url}"),
        )),
        _ if import.needs_token => {
            Err(error_with_hint(error, "set SKILLSHELF_IMPORT_TOKEN to a GitHub token"))
        }
        _ => Err(error_with_hint(error, format!("retry or continue it at {report_url}"))),
    }
}
