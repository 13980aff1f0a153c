//! The `share` and `grant` commands.

use anyhow::Result;
use clap::Args;
use skillshelf_api_types::{AccessLevel, NewGrant};
use skillshelf_format::Name;
use skillshelf_sync::skill_ref::{SkillRef, SkillSpec};

use crate::{arguments::ConnectionArgs, output::print_status};

#[derive(Args)]
pub struct Share {
    /// NAME or WORKSPACE:NAME
    skill: SkillSpec,
    /// The workspace that borrows it
    #[arg(id = "borrower", value_name = "BORROWER")]
    target_workspace: Name,
    /// End the share
    #[arg(long)]
    revoke: bool,
    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Args)]
pub struct Grant {
    /// NAME or WORKSPACE:NAME
    skill: SkillSpec,
    /// The person
    handle: Name,
    /// Let them change it too
    #[arg(long)]
    write: bool,
    /// End the grant
    #[arg(long, conflicts_with = "write")]
    revoke: bool,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Share {
    pub async fn run(self) -> Result<()> {
        let session = self.connection.open_session().await?;
        let skill_ref = self.skill.qualify(&session.workspace);
        let SkillRef { workspace, name } = &skill_ref;
        let target = &self.target_workspace;
        if self.revoke {
            session.api.remove_share(workspace, name, target).await?;
            print_status(format!("{target} no longer borrows {skill_ref}."));
        } else {
            session.api.create_share(workspace, name, target).await?;
            print_status(format!("{target} now borrows {skill_ref}."));
        }
        Ok(())
    }
}

impl Grant {
    pub async fn run(self) -> Result<()> {
        let session = self.connection.open_session().await?;
        let skill_ref = self.skill.qualify(&session.workspace);
        let SkillRef { workspace, name } = &skill_ref;
        let handle = &self.handle;
        if self.revoke {
            session.api.remove_grant(workspace, name, handle).await?;
            print_status(format!("{handle} has no grant on {skill_ref}."));
        } else {
            let access = if self.write { AccessLevel::Write } else { AccessLevel::Read };
            session.api.set_grant(workspace, name, handle, &NewGrant { access }).await?;
            print_status(format!("{handle} can now {access} {skill_ref}."));
        }
        Ok(())
    }
}
