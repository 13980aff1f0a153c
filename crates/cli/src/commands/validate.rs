//! The `validate` command.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use skillshelf_format::{Count, sanitize_line};
use skillshelf_sync::validate::{Diagnostic, Severity, find_skills_under, validate_skill};

use crate::{
    arguments::FormatArgs,
    output::{AlreadyReported, print_status},
};

#[derive(Args)]
pub struct Validate {
    /// Skills, or folders to look through for them
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Fail on warnings too, such as a file that the server would repair
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    format: FormatArgs,
}

impl Validate {
    pub async fn run(self) -> Result<()> {
        let mut directories = Vec::new();
        for path in &self.paths {
            directories.extend(find_skills_under(path)?);
        }
        let diagnostics: Vec<_> =
            directories.iter().flat_map(|directory| validate_skill(directory)).collect();
        self.format.print_data(&diagnostics, |diagnostics| {
            diagnostics.iter().map(format_diagnostic).collect()
        })?;

        let count_severity = |severity| {
            diagnostics.iter().filter(|diagnostic| diagnostic.severity == severity).count()
        };
        let error_count = count_severity(Severity::Error);
        let warning_count = count_severity(Severity::Warning);
        print_status(format!(
            "Checked {}: {}, {}.",
            Count::pluralize(directories.len(), "skill"),
            Count::pluralize(error_count, "error"),
            Count::pluralize(warning_count, "warning")
        ));
        if error_count > 0 || self.strict && warning_count > 0 {
            return Err(AlreadyReported.into());
        }
        Ok(())
    }
}

fn format_diagnostic(diagnostic: &Diagnostic) -> String {
    let Diagnostic { path, line, severity, message } = diagnostic;
    let line_suffix = line.map(|line| format!(":{line}")).unwrap_or_default();
    sanitize_line(&format!("{path}{line_suffix}: {severity}: {message}")) + "\n"
}
