//! The `mcp` command, which serves the local and the remote skills over stdio.

mod catalog_cache;
mod consent;
mod find_mcp;
mod find_skill;
mod handler;
mod skill_tools;
mod tool_error;

use anyhow::Result;
use clap::Args;
use rmcp::ServiceExt;
use skillshelf_api_types::Harness;
use skillshelf_sync::catalog::{Catalog, DEFAULT_TIMEOUT};

use self::handler::Handler;
use crate::arguments::{ConnectionArgs, create_harness_parser};

#[derive(Args)]
pub struct Mcp {
    /// Add findSkill and findMcp, which search skills.sh and install what the person agrees to
    #[arg(long)]
    discover: bool,
    /// Whose settings findMcp adds to [default: by the client's name]
    #[arg(long, value_parser = create_harness_parser())]
    harness: Option<Harness>,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Mcp {
    pub async fn run(self) -> Result<()> {
        let catalog = Catalog::open(self.connection.to_options(), DEFAULT_TIMEOUT)?;
        let handler = Handler::new(catalog, self.discover, self.harness);
        handler.serve(rmcp::transport::stdio()).await?.waiting().await?;
        Ok(())
    }
}
