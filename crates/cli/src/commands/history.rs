//! The `history` and `restore` commands.

use anyhow::Result;
use clap::Args;
use skillshelf_api_types::{RestoreRequest, Revision, Revisions};
use skillshelf_client::WriteOutcome;
use skillshelf_sync::{
    error::error_with_hint,
    skill_ref::{SkillRef, SkillSpec},
};

use crate::{
    arguments::{ConnectionArgs, FormatArgs},
    output::format_table,
};

const MIN_HASH_PREFIX_CHARS: usize = 6;

#[derive(Args)]
pub struct History {
    /// NAME or WORKSPACE:NAME
    skill: SkillSpec,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Args)]
pub struct Restore {
    /// NAME or WORKSPACE:NAME
    skill: SkillSpec,
    /// Its number, or the start of its hash
    revision: String,
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl History {
    pub async fn run(self) -> Result<()> {
        let session = self.connection.open_session().await?;
        let (SkillRef { workspace, name }, _) = session.resolve_skill(&self.skill).await?;
        let Revisions { revisions } = session.api.list_revisions(&workspace, &name).await?;
        self.format
            .print_data(&revisions, |revisions| format_table(revisions.iter().map(format_row)))
    }
}

impl Restore {
    pub async fn run(self) -> Result<()> {
        let session = self.connection.open_session().await?;
        let skill_ref = self.skill.qualify(&session.workspace);
        let SkillRef { workspace, name } = &skill_ref;
        let Revisions { revisions } = session.api.list_revisions(workspace, name).await?;
        let Some(revision) = revisions.iter().find(|revision| self.matches_revision(revision))
        else {
            return Err(error_with_hint(
                format!("{skill_ref} has no revision {}", self.revision),
                format!("`skillshelf history {skill_ref}` lists them"),
            ));
        };
        // The list starts with the current revision.
        let request =
            RestoreRequest { hash: revision.hash, base_hash: revisions[0].hash.to_string() };
        let number = revision.number;
        match session.api.restore_revision(workspace, name, &request).await? {
            WriteOutcome::Proposed(response) => self.format.print_data(&response, |response| {
                format!(
                    "Proposed restoring {skill_ref} to revision {number}, which waits for review: {}",
                    response.url
                )
            }),
            WriteOutcome::Created(detail) | WriteOutcome::Applied(detail) => {
                self.format.print_data(&detail, |_| {
                    format!("Restored {skill_ref} to revision {number} ({})", revision.hash.to_short_hex())
                })
            }
        }
    }

    /// Returns whether the argument is the number of `revision`, or a prefix of its hash.
    fn matches_revision(&self, revision: &Revision) -> bool {
        revision.number.to_string() == self.revision
            || self.revision.len() >= MIN_HASH_PREFIX_CHARS
                && revision.hash.to_string().starts_with(&self.revision)
    }
}

fn format_row(revision: &Revision) -> [String; 4] {
    [
        revision.number.to_string(),
        revision.hash.to_short_hex(),
        revision.created_at.strftime("%F %R UTC").to_string(),
        revision.author.to_string(),
    ]
}
