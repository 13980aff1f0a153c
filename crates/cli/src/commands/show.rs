//! The `show` command.

use std::io::{IsTerminal, stdout};

use anyhow::Result;
use clap::Args;
use skillshelf_format::{FilePath, as_text};
use skillshelf_sync::{
    error::error_with_hint,
    skill_ref::{SkillRef, SkillSpec},
};

use crate::{
    arguments::{ConnectionArgs, FormatArgs},
    output::{print_bytes, print_json, print_text},
};

#[derive(Args)]
pub struct Show {
    /// NAME or WORKSPACE:NAME
    skill: SkillSpec,
    /// The file
    #[arg(default_value = "SKILL.md")]
    file: FilePath,
    /// Print the exact bytes, into a file or a pipe
    #[arg(long, conflicts_with = "json")]
    raw: bool,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Show {
    pub async fn run(self) -> Result<()> {
        let session = self.connection.open_session().await?;
        let (SkillRef { workspace, name }, detail) = session.resolve_skill(&self.skill).await?;
        if self.format.json {
            return print_json(&detail);
        }
        let bytes = session.api.download_file(&workspace, &name, &self.file).await?;
        match as_text(&bytes) {
            _ if self.raw && !stdout().is_terminal() => print_bytes(&bytes),
            Some(text) if !self.raw => print_text(text),
            _ => Err(error_with_hint(
                format!("the bytes of {} are not for a terminal", self.file),
                "use --raw, and send them to a file or a pipe",
            )),
        }
    }
}
