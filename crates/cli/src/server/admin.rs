//! `skillshelf admin`

use std::{path::PathBuf, time::Duration};

use anyhow::{Result, bail};
use clap::{Args, Subcommand};
use jiff::Timestamp;
use serde_json::json;
use server::PublicUrl;
use skillshelf_api_types::pages;
use skillshelf_core::{IntegrityReport, NewUserCredentials, Operator, Secret};
use skillshelf_format::{Count, sanitize_line};
use skillshelf_sync::error::error_with_hint;

use super::settings::{Settings, create_private_directory, parse_duration};

#[derive(Args)]
pub struct Admin {
    #[command(subcommand)]
    command: AdminCommand,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Subcommand)]
enum AdminCommand {
    /// Create an account and its owner, and print their token and sign-in link
    CreateAccount {
        /// The account's name
        #[arg(long)]
        name: String,
        /// The owner's handle
        #[arg(long)]
        handle: String,
    },
    /// Add a plain member to an account, and print their token and sign-in link
    AddMember(UserArgs),
    /// Clear a person's password, revoke their sessions and tokens, and print a link to set a new one
    ResetPassword {
        #[command(flatten)]
        user: UserArgs,
        /// Keep the agent tokens that they made
        #[arg(long)]
        keep_agent_tokens: bool,
    },
    /// Read every revision back, and list what is not whole
    Check,
    /// Copy everything, as it is at one moment, into a new folder
    Backup {
        /// The folder to create
        dir: PathBuf,
    },
    /// Fill an empty installation, on any database and storage, from a backup
    Restore {
        /// The backup's folder
        dir: PathBuf,
        /// Restore the rest of a backup that is not whole
        #[arg(long)]
        allow_damage: bool,
    },
    /// Tell a PostgreSQL database that its contents have moved to this storage
    AdoptStorage,
    /// Remove stored contents that nothing refers to, as a running server does every hour
    Collect {
        /// Leave those of saves that began less than this long ago
        #[arg(long, default_value = "1h", value_parser = parse_duration)]
        grace: Duration,
    },
}

#[derive(Args)]
struct UserArgs {
    /// The account's name
    #[arg(long)]
    account: String,
    /// The person's handle
    #[arg(long)]
    handle: String,
}

impl Admin {
    pub async fn run(self) -> Result<()> {
        if matches!(self.command, AdminCommand::Check | AdminCommand::Backup { .. }) {
            self.settings.check_data_dir_exists()?;
        }
        let operator = self.settings.open_installation(false).await?.operator;
        let public_url = self.settings.resolve_public_url(self.settings.listen);
        let result = self.command.run(&operator, &public_url).await;
        operator.close().await;
        result
    }
}

impl AdminCommand {
    async fn run(self, operator: &Operator, public_url: &PublicUrl) -> Result<()> {
        let format_link = |build_path: fn(&str) -> String, code: &Secret| {
            format!("{public_url}{}", build_path(code.expose()))
        };
        let format_credentials = |credentials: NewUserCredentials| {
            json!({
                "token": credentials.token.expose(),
                "workspace": credentials.workspace,
                "signInUrl": format_link(pages::build_sign_in_link_path, &credentials.sign_in_code),
            })
        };
        match self {
            AdminCommand::CreateAccount { name, handle } => {
                println!("{}", format_credentials(operator.create_account(&name, &handle).await?));
            }
            AdminCommand::AddMember(user) => {
                println!(
                    "{}",
                    format_credentials(operator.add_member(&user.account, &user.handle).await?)
                );
            }
            AdminCommand::ResetPassword { user, keep_agent_tokens } => {
                let (code, revoked) =
                    operator.reset_password(&user.account, &user.handle, keep_agent_tokens).await?;
                for token in revoked {
                    eprintln!(
                        "Revoked the agent token “{}” in {}.",
                        sanitize_line(&token.name),
                        token.workspace
                    );
                }
                println!("{}", json!({ "resetUrl": format_link(pages::build_reset_path, &code) }));
            }
            AdminCommand::Check if operator.count_accounts().await? == 0 => eprintln!(
                "There is no account here, so nothing to check. Are these the server's settings?"
            ),
            AdminCommand::Check => print_report("Checked", &operator.check_integrity().await?)?,
            AdminCommand::Backup { dir } => {
                if operator.count_accounts().await? == 0 {
                    let hint = "give this command the same settings as the server";
                    bail!(error_with_hint("there is no account here, so nothing to back up", hint));
                }
                print_report(
                    "Backed up",
                    &operator.create_backup(&create_private_directory(&dir)?).await?,
                )?;
            }
            AdminCommand::Restore { dir, allow_damage } => {
                print_report("Restored", &operator.restore_backup(&dir, allow_damage).await?)?
            }
            AdminCommand::AdoptStorage => operator.adopt_storage().await?,
            AdminCommand::Collect { grace } => {
                let object_count =
                    operator.collect_garbage(Timestamp::now().checked_sub(grace)?).await?;
                eprintln!("Removed {}.", Count::pluralize(object_count, "unused object"));
            }
        }
        Ok(())
    }
}

/// Prints `report` under a summary that starts with `verb`, and fails if it has errors.
fn print_report(verb: &str, report: &IntegrityReport) -> Result<()> {
    let IntegrityReport { skill_count, revision_count, errors } = report;
    let summary = format!(
        "{verb} {} of {}",
        Count::pluralize(*revision_count, "revision"),
        Count::pluralize(*skill_count, "skill")
    );
    if errors.is_empty() {
        eprintln!("{summary}. All is whole.");
        return Ok(());
    }
    errors.iter().for_each(|error| println!("{}", sanitize_line(error)));
    Err(error_with_hint(
        format!(
            "{}, and found {}",
            summary.to_lowercase(),
            Count::pluralize(errors.len(), "fault")
        ),
        "saving or importing the same file again heals it, and a lost revision can be purged",
    ))
}
