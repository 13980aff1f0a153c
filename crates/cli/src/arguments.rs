//! The arguments that several subcommands share.

use anyhow::Result;
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use serde::Serialize;
use skillshelf_api_types::Harness;
use skillshelf_sync::{
    connection::{ConnectionOptions, Session},
    local_skill::{LocalSkill, LocalSkillMatch},
    pull::PullOptions,
    store::Scope,
};
use strum::VariantNames;

use crate::output::{print_json, print_status, print_text};

#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub struct ConnectionArgs {
    /// The server's address [default: that of the last login]
    #[arg(long, global = true, env = "SKILLSHELF_URL")]
    url: Option<String>,
    /// A personal or agent token [default: the one saved for that server]
    #[arg(long, global = true, env = "SKILLSHELF_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Where a bare name is [default: your personal workspace]
    #[arg(long, global = true, env = "SKILLSHELF_WORKSPACE")]
    workspace: Option<String>,
}

impl ConnectionArgs {
    pub fn to_options(&self) -> ConnectionOptions {
        ConnectionOptions {
            url: self.url.clone(),
            token: self.token.clone(),
            workspace: self.workspace.clone(),
        }
    }

    /// Opens a session. It is an error if the user is not signed in.
    pub async fn open_session(&self) -> Result<Session> {
        self.to_options().open_session().await
    }
}

#[derive(Args, Clone, Copy)]
pub struct ScopeArgs {
    /// In the home folder
    #[arg(long, short, conflicts_with = "local")]
    global: bool,
    /// In this project
    #[arg(long, short)]
    local: bool,
}

impl ScopeArgs {
    /// Returns the selected scope, or `None` if neither flag is given.
    pub fn to_scope(self) -> Option<Scope> {
        self.global.then_some(Scope::Global).or(self.local.then_some(Scope::Local))
    }
}

#[derive(Args, Clone, Copy)]
pub struct InstallArgs {
    /// Replace local edits with the server's version, and keep a backup
    #[arg(long, short)]
    force: bool,
    /// Give Claude Code a copy in place of a link, as is done anyway where links fail
    #[arg(long)]
    copy: bool,
}

impl InstallArgs {
    pub fn to_options(self) -> PullOptions {
        PullOptions { force: self.force, prefer_copy: self.copy }
    }
}

#[derive(Args, Clone, Copy)]
pub struct FormatArgs {
    /// Print data as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl FormatArgs {
    /// Prints `data` as JSON if `--json` is given, and otherwise as `format_text` formats it.
    pub fn print_data<T: Serialize>(
        self,
        data: &T,
        format_text: impl FnOnce(&T) -> String,
    ) -> Result<()> {
        if self.json { print_json(data) } else { print_text(&format_text(data)) }
    }
}

/// Returns a parser for a harness's slug, which also lists the possible values in the help.
pub fn create_harness_parser() -> impl TypedValueParser<Value = Harness> {
    PossibleValuesParser::new(Harness::VARIANTS).try_map(|slug| slug.parse::<Harness>())
}

/// Resolves a `SKILL` `argument` to a directory in `scope`. Prints a note if it is ambiguous.
pub fn find_local_skill(argument: &str, scope: Option<Scope>) -> Result<LocalSkill> {
    let LocalSkillMatch { skill, ambiguity_note } = LocalSkill::find(argument, scope)?;
    if let Some(note) = ambiguity_note {
        print_status(format!("note: {note}"));
    }
    Ok(skill)
}
