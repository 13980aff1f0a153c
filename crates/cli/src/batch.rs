//! Runs one operation on many skills, with a progress bar, and prints the results.

use std::cell::Cell;

use anyhow::{Result, anyhow};
use futures::{StreamExt, future::ready, stream};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use skillshelf_format::{Count, sanitize_line};
use skillshelf_sync::{
    error::{format_error, is_fatal},
    outcome::{Outcome, SkillResult},
};

use crate::{
    arguments::FormatArgs,
    output::{AlreadyReported, format_result, print_error, print_json, print_status, print_text},
};

const MAX_CONCURRENT_SKILLS: usize = 8;

/// The results of a command so far. Only a fatal error stops the remaining skills.
pub struct Batch {
    format: FormatArgs,
    rows: Vec<ResultRow>,
    fatal_error: Option<anyhow::Error>,
}

#[derive(Serialize)]
struct ResultRow {
    name: String,
    #[serde(flatten)]
    result: SkillResult,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Batch {
    pub fn new(format: FormatArgs) -> Self {
        Self { format, rows: Vec::new(), fatal_error: None }
    }

    /// Runs `operation` on each of `items`, which are labeled with a skill's name. After a fatal
    /// error no further operation starts, but those in progress run to completion.
    pub async fn run_all<T>(
        &mut self,
        items: Vec<(String, T)>,
        operation: impl AsyncFn(T) -> Result<SkillResult>,
    ) -> Result<()> {
        let progress_bar = ProgressBar::new(items.len() as u64)
            .with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {msg}")?)
            .with_finish(ProgressFinish::AndClear);
        let is_stopped = Cell::new(self.fatal_error.is_some());
        let mut results = stream::iter(items)
            .take_while(|_| ready(!is_stopped.get()))
            .map(async |(name, item)| (name, operation(item).await))
            .buffered(MAX_CONCURRENT_SKILLS);
        while let Some((name, result)) = results.next().await {
            progress_bar.set_message(sanitize_line(&name));
            progress_bar.inc(1);
            match result {
                Err(error) if is_fatal(&error) => {
                    is_stopped.set(true);
                    self.fatal_error.get_or_insert(error);
                }
                result => progress_bar.suspend(|| self.report_result(name, result))?,
            }
        }
        Ok(())
    }

    /// Prints the summary. Returns an error if any skill failed or was not attempted.
    pub fn finish(self) -> Result<()> {
        let unchanged_count = self.count_outcome(Outcome::Unchanged);
        let failed_count = self.count_outcome(Outcome::Failed);
        if self.format.json {
            print_json(&self.rows)?;
        } else if unchanged_count > 0 {
            print_status(format!("{} unchanged.", Count::pluralize(unchanged_count, "skill")));
        }
        match self.fatal_error {
            Some(error) => Err(error),
            None if failed_count == 0 => Ok(()),
            None if self.rows.len() == 1 => Err(AlreadyReported.into()),
            None => {
                let total = Count::pluralize(self.rows.len(), "skill");
                Err(anyhow!("{failed_count} of {total} failed"))
            }
        }
    }

    fn report_result(&mut self, name: String, result: Result<SkillResult>) -> Result<()> {
        let error = result.as_ref().err().map(format_error);
        let result = result.unwrap_or_else(|error| {
            print_error(&error.context(name.clone()));
            SkillResult::new(Outcome::Failed, None)
        });
        if !self.format.json && !matches!(result.outcome, Outcome::Unchanged | Outcome::Failed) {
            print_text(&format_result(&name, &result))?;
        }
        for note in &result.notes {
            print_status(format!("note: {name}: {note}"));
        }
        self.rows.push(ResultRow { name, result, error });
        Ok(())
    }

    fn count_outcome(&self, outcome: Outcome) -> usize {
        self.rows.iter().filter(|row| row.result.outcome == outcome).count()
    }
}
