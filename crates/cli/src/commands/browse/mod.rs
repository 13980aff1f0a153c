//! The `browse` command: a terminal picker over the local skills, the workspace and skills.sh.

mod action;
mod event_loop;
mod executor;
mod fetch;
mod keys;
mod picker;
mod popup;
mod row;
mod screen;

use std::io::{IsTerminal, stdin, stdout};

use anyhow::Result;
use clap::Args;
use skillshelf_sync::error::error_with_hint;
use tokio::sync::mpsc;

use self::{event_loop::run_event_loop, picker::Picker};
use crate::arguments::ConnectionArgs;

#[derive(Args)]
pub struct Browse {
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Browse {
    pub async fn run(self) -> Result<()> {
        if !stdin().is_terminal() || !stdout().is_terminal() {
            return Err(error_with_hint(
                "browse needs a terminal",
                "`skillshelf list --installed` and `search` work without one",
            ));
        }
        let (fetch_sender, fetch_receiver) = mpsc::unbounded_channel();
        let picker = Picker::open(self.connection.to_options(), fetch_sender)?;
        let result = run_event_loop(ratatui::try_init()?, picker, fetch_receiver).await;
        ratatui::restore();
        result
    }
}
