//! The `remove` command.

use anyhow::Result;
use clap::Args;
use skillshelf_sync::{
    disk::display_path, error::error_with_hint, remove::RemovalTarget, text::format_list,
};

use crate::{
    arguments::{ConnectionArgs, FormatArgs, ScopeArgs},
    batch::Batch,
    output::report_lock_wait,
    prompt::prompt_user,
};

#[derive(Args)]
pub struct Remove {
    /// NAME, or a folder directly under .agents/skills or .claude/skills
    #[arg(required = true, value_name = "SKILL")]
    skills: Vec<String>,
    #[command(flatten)]
    scope: ScopeArgs,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Remove {
    pub async fn run(self) -> Result<()> {
        let targets = self
            .skills
            .iter()
            .map(|argument| RemovalTarget::find(argument, self.scope.to_scope()))
            .collect::<Result<Vec<_>>>()?;
        if !self.yes {
            confirm_removal(&targets)?;
        }
        let connection = self.connection.to_options();
        let remove_skill =
            async |target: RemovalTarget| target.remove_skill(&connection, report_lock_wait).await;
        let mut batch = Batch::new(self.format);
        // The removals run one at a time, because each of them locks its store.
        for item in self.skills.into_iter().zip(targets) {
            batch.run_all(vec![item], &remove_skill).await?;
        }
        batch.finish()
    }
}

/// Fails unless the user confirms the removal of `targets` at a terminal.
fn confirm_removal(targets: &[RemovalTarget]) -> Result<()> {
    let paths: Vec<_> = targets.iter().map(|target| display_path(target.path())).collect();
    let paths = format_list(&paths);
    match prompt_user(&format!("Remove {paths}? [y/N]"))?.as_deref() {
        Some("y" | "yes") => Ok(()),
        _ => Err(error_with_hint(
            format!("{paths} was not removed, since nobody confirmed it"),
            "add --yes",
        )),
    }
}
