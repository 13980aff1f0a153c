//! The `proposals` command, which reviews a workspace's open proposals.

use anyhow::Result;
use clap::{Args, Subcommand};
use skillshelf_api_types::{Approval, FileDiff, Proposal, ProposalDetail, Rejection};
use skillshelf_client::urls::proposal_patch_url;
use skillshelf_format::{Count, Name, sanitize_line};
use skillshelf_sync::{connection::Session, error::error_with_hint};

use crate::{
    arguments::{ConnectionArgs, FormatArgs},
    output::{format_table, print_status},
};

const MIN_HASH_PREFIX_CHARS: usize = 8;

#[derive(Args)]
pub struct Proposals {
    #[command(subcommand)]
    command: ProposalCommand,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Subcommand)]
enum ProposalCommand {
    /// List the proposals that wait for review
    List,
    /// Show a proposal's findings and diff
    Show {
        /// Its id, or its skill's name
        proposal: String,
    },
    /// Make a proposal live, if it is still as you read it
    Approve {
        /// Its id, or its skill's name
        proposal: String,
        /// The hash that `show` printed
        #[arg(long)]
        hash: String,
    },
    /// Turn a proposal down
    Reject {
        /// Its id, or its skill's name
        proposal: String,
        /// What to tell the agent
        #[arg(long)]
        reason: Option<String>,
    },
}

impl Proposals {
    pub async fn run(self) -> Result<()> {
        let session = self.connection.open_session().await?;
        let workspace = &session.workspace;
        let proposals = session.api.list_proposals(workspace).await?.proposals;
        match self.command {
            ProposalCommand::List => {
                if proposals.is_empty() {
                    print_status(format!("Nothing waits for review in {workspace}."));
                }
                let format_row =
                    |proposal: &Proposal| [proposal.id.clone(), format_headline(proposal)];
                self.format.print_data(&proposals, |proposals| {
                    format_table(proposals.iter().map(format_row))
                })?;
            }
            ProposalCommand::Show { proposal } => {
                let proposal = find_proposal(&proposals, &proposal)?;
                let detail = session.api.get_proposal(workspace, &proposal.id).await?;
                self.format.print_data(&detail, |detail| format_detail(detail, &session))?;
            }
            ProposalCommand::Approve { proposal, hash } => {
                let Proposal { id, kind, name, hash: current_hash, .. } =
                    find_proposal(&proposals, &proposal)?;
                // The server accepts only the full hash, so a matching prefix is expanded.
                let full_hash = Some(current_hash.to_string()).filter(|full_hash| {
                    hash.len() >= MIN_HASH_PREFIX_CHARS && full_hash.starts_with(&hash)
                });
                let approval = Approval {
                    hash: full_hash.unwrap_or(hash),
                    edits: Vec::new(),
                    allow_credentials: false,
                };
                session.api.approve_proposal(workspace, id, &approval).await?;
                print_status(format!("Approved the proposal to {kind} {name}."));
            }
            ProposalCommand::Reject { proposal, reason } => {
                let Proposal { id, kind, name, .. } = find_proposal(&proposals, &proposal)?;
                let rejection = Rejection { reason, hash: None };
                session.api.reject_proposal(workspace, id, &rejection).await?;
                print_status(format!("Rejected the proposal to {kind} {name}."));
            }
        }
        Ok(())
    }
}

/// Returns the only one of `proposals` whose id or skill name is `id_or_name`.
fn find_proposal<'a>(proposals: &'a [Proposal], id_or_name: &str) -> Result<&'a Proposal> {
    let matches: Vec<_> = proposals
        .iter()
        .filter(|proposal| proposal.id == id_or_name || proposal.name.as_str() == id_or_name)
        .collect();
    let message = match matches[..] {
        [proposal] => return Ok(proposal),
        [] => format!("no open proposal is {id_or_name}"),
        _ => format!("{} are for {id_or_name}", Count::pluralize(matches.len(), "proposal")),
    };
    Err(error_with_hint(message, "`skillshelf proposals list` gives the ids"))
}

fn format_headline(proposal: &Proposal) -> String {
    let Proposal { kind, name, author, findings, .. } = proposal;
    let finding_count = Count::pluralize(findings.len(), "finding");
    sanitize_line(&format!("{kind} {name}, by {author} ({finding_count})"))
}

fn format_detail(detail: &ProposalDetail, session: &Session) -> String {
    let proposal = &detail.proposal;
    let mut lines = vec![format_headline(proposal)];
    lines.extend(proposal.findings.iter().map(|finding| format!("! {finding}")));
    if !detail.shared_with.is_empty() {
        let names: Vec<_> = detail.shared_with.iter().map(Name::as_str).collect();
        lines.push(format!("This also affects those it is shared with: {}", names.join(", ")));
    }
    for file in &detail.diff.files {
        lines.extend(format_file_diff(file));
        if file.truncated {
            let path = proposal_patch_url(&session.workspace, &proposal.id);
            let url = session.to_absolute_url(&path);
            lines.push(format!("This is only the start of the change. All of it is at {url}"));
        }
    }
    lines.push(if detail.stale {
        "\nThe skill has changed since this was proposed, so it can only be rejected.".to_owned()
    } else {
        format!(
            "\nTo approve: skillshelf proposals approve {} --hash {} --workspace {}",
            proposal.id,
            proposal.hash.to_short_hex(),
            session.workspace
        )
    });
    lines.join("\n") + "\n"
}

/// Returns a heading for `file`, followed by its numbered diff lines.
fn format_file_diff(file: &FileDiff) -> Vec<String> {
    let mode_suffix = match file.executable {
        Some(true) => ", executable",
        Some(false) => ", no longer executable",
        None => "",
    };
    let binary_suffix = if file.binary { ", binary" } else { "" };
    let mut lines = vec![format!("\n{} ({}{mode_suffix}{binary_suffix})", file.path, file.change)];
    for line in file.hunks.iter().flatten() {
        let text = format!("{:>5} {} {}", line.number, line.change.get_sign(), line.text);
        lines.push(text.trim_end().to_owned());
    }
    lines
}
