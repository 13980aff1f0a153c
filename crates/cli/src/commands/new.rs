//! The `new` command.

use anyhow::Result;
use clap::Args;
use skillshelf_format::Name;
use skillshelf_sync::{disk::display_path, scaffold::create_skill};

use crate::{arguments::ScopeArgs, output::print_status};

#[derive(Args)]
pub struct New {
    /// Lowercase letters, digits and hyphens
    name: Name,
    /// What it does, and when to use it
    #[arg(long, short)]
    description: Option<String>,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl New {
    pub async fn run(self) -> Result<()> {
        let Self { name, description, scope } = self;
        let skill_md_path = create_skill(&name, description.as_deref(), scope.to_scope())?;
        print_status(format!(
            "Created {}. Edit it, then run `skillshelf push {name}`.",
            display_path(&skill_md_path)
        ));
        Ok(())
    }
}
