//! The `status` command.

use anyhow::Result;
use clap::Args;
use skillshelf_format::Name;
use skillshelf_sync::{
    disk::shell_quote_path,
    status::{SkillStatus, SyncState, compare_with_server, read_local_statuses},
    text::format_list,
};

use crate::{
    arguments::{ConnectionArgs, FormatArgs, ScopeArgs},
    output::{format_table, print_status},
};

#[derive(Args)]
pub struct Status {
    /// Only these [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<Name>,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Status {
    pub async fn run(self) -> Result<()> {
        let mut statuses = read_local_statuses(self.scope.to_scope(), &self.names)?;
        for status in &statuses {
            if let Some(path) = &status.modified_copy_path {
                print_status(format!(
                    "note: {}: Claude Code's copy is edited; `skillshelf diff {}` shows how",
                    status.name,
                    shell_quote_path(path)
                ));
            }
        }
        // The local state is printed even if the server cannot be reached.
        let server_result = compare_with_server(&mut statuses, &self.connection.to_options()).await;
        if statuses.is_empty() {
            print_status("No such skills are on disk. `skillshelf pull` gets some.");
        }
        self.format
            .print_data(&statuses, |statuses| format_table(statuses.iter().map(format_row)))?;
        server_result
    }
}

fn format_row(status: &SkillStatus) -> [String; 5] {
    let state = match status.state {
        SyncState::Current => "up to date",
        SyncState::Behind => "behind",
        SyncState::Ahead => "edited, ahead",
        SyncState::Diverged => "edited, behind",
        SyncState::Conflict => "in conflict",
        SyncState::Missing => "missing",
        SyncState::Gone => "gone from the server",
        SyncState::Untracked => "not pulled",
        SyncState::Unknown if status.changed_paths.is_empty() => "unknown",
        SyncState::Unknown => "edited",
    };
    let pinned_suffix = if status.pinned { " (pinned)" } else { "" };
    let paths = if status.conflicts.is_empty() { &status.changed_paths } else { &status.conflicts };
    [
        status.name.to_string(),
        status.scope.to_string(),
        status.source.clone().unwrap_or_default(),
        format!("{state}{pinned_suffix}"),
        format_list(paths),
    ]
}
