//! The `setup` command.

use anyhow::Result;
use clap::Args;
use skillshelf_api_types::Harness;
use skillshelf_format::Name;
use skillshelf_sync::{
    disk::display_path,
    harness::{SetupEvent, SetupOptions, set_up_harness},
};

use crate::{
    arguments::{ConnectionArgs, create_harness_parser},
    output::print_status,
};

#[derive(Args)]
pub struct Setup {
    /// The harness
    #[arg(value_parser = create_harness_parser())]
    harness: Harness,
    /// Let the agent only search and load
    #[arg(long)]
    read_only: bool,
    /// Have the harness run `skillshelf mcp`, which adds this machine's skills and needs no server
    #[arg(long)]
    stdio: bool,
    /// Like --stdio, and also add the findSkill and findMcp tools
    #[arg(long)]
    discover: bool,
    /// Leave out the hook that adds hints to Claude Code's prompts
    #[arg(long)]
    no_hook: bool,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Setup {
    pub async fn run(self) -> Result<()> {
        let options = SetupOptions {
            harness: self.harness,
            read_only: self.read_only,
            use_stdio: self.stdio || self.discover,
            discover: self.discover,
            add_hook: !self.no_hook,
        };
        let connection = self.connection.to_options();
        set_up_harness(options, &connection, |event| print_status(self.format_event(event))).await
    }

    fn format_event(&self, event: SetupEvent) -> String {
        match event {
            SetupEvent::ServerAdded { path, workspace } => format!(
                "{} now has the skills of {}, through {}. Restart it to use them.",
                self.harness.title(),
                workspace.map_or("this machine", Name::as_str),
                display_path(path)
            ),
            SetupEvent::HookAdded { path } => {
                format!("Each prompt gets hints, from a hook in {}.", display_path(path))
            }
            SetupEvent::HookNeedsLogin { origin } => format!(
                "note: for the server's skills it needs a saved token, so run `skillshelf login {origin}`"
            ),
            SetupEvent::OldTokenRevoked => "The agent token that was there is revoked.".to_owned(),
        }
    }
}
