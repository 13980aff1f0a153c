//! The `hook` command. The harness adds its output to the model's context.
//!
//! It always exits with code 0, because a failure could block the user's prompt.

use std::{env, io::stdin, path::PathBuf, time::Duration};

use anyhow::Result;
use clap::Args;
use serde::Deserialize;
use skillshelf_sync::{catalog::Catalog, hook::build_prompt_context};

use crate::{
    arguments::ConnectionArgs,
    output::{print_error, print_text},
};

/// The hook blocks the user's prompt, so this timeout is short.
const SERVER_TIMEOUT: Duration = Duration::from_millis(300);

#[derive(Args)]
pub struct Hook {
    #[command(flatten)]
    connection: ConnectionArgs,
}

/// The JSON object that the harness writes to stdin.
#[derive(Deserialize)]
struct PromptEvent {
    prompt: String,
    session_id: Option<String>,
    #[serde(rename = "cwd")]
    working_directory: Option<PathBuf>,
}

impl Hook {
    pub async fn run(self) -> Result<()> {
        // The separate task catches a panic.
        if let Ok(Err(error)) = tokio::spawn(self.handle_event()).await {
            print_error(&error);
        }
        // Shutting down the runtime would wait for the DNS lookup of a request that timed out.
        std::process::exit(0)
    }

    async fn handle_event(self) -> Result<()> {
        let event = read_event()?;
        if let Some(directory) = &event.working_directory {
            env::set_current_dir(directory).ok();
        }
        let catalog = Catalog::open(self.connection.to_options(), SERVER_TIMEOUT)?;
        let context =
            build_prompt_context(&catalog, &event.prompt, event.session_id.as_deref()).await;
        print_text(&context)
    }
}

/// Reads one event from stdin, without waiting for the end of the input.
fn read_event() -> serde_json::Result<PromptEvent> {
    PromptEvent::deserialize(&mut serde_json::Deserializer::from_reader(stdin().lock()))
}
