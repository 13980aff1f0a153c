//! The `diff` command.

use anyhow::Result;
use clap::Args;
use skillshelf_sync::diff::{diff_skills, list_pulled_skills};

use crate::{
    arguments::{ConnectionArgs, FormatArgs, ScopeArgs, find_local_skill},
    output::print_status,
};

#[derive(Args)]
pub struct Diff {
    /// NAME, FOLDER or WORKSPACE:NAME [default: every pulled skill]
    #[arg(value_name = "SKILL")]
    skills: Vec<String>,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Diff {
    pub async fn run(self) -> Result<()> {
        let scope = self.scope.to_scope();
        let skills = if self.skills.is_empty() {
            list_pulled_skills(scope)?
        } else {
            let arguments = self.skills.iter();
            arguments.map(|argument| find_local_skill(argument, scope)).collect::<Result<_>>()?
        };
        let session = self.connection.open_session().await?;
        let changes = diff_skills(&session, &skills).await?;
        if changes.is_empty() {
            print_status("There is no difference.");
        }
        self.format.print_data(&changes, |changes| {
            changes.iter().map(|change| change.diff.as_str()).collect()
        })
    }
}
