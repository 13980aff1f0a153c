//! The `whoami` command.

use anyhow::Result;
use clap::Args;
use serde_json::json;
use skillshelf_api_types::{AccessLevel, CurrentToken};

use crate::{
    arguments::{ConnectionArgs, FormatArgs},
    output::format_table,
};

#[derive(Args)]
pub struct Whoami {
    #[command(flatten)]
    format: FormatArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Whoami {
    pub async fn run(self) -> Result<()> {
        let session = self.connection.open_session().await?;
        let token = session.api.get_current_token().await?;
        let rows = [
            ("Server", session.origin.clone()),
            ("Person", format!("{} of {}", token.handle, token.account)),
            ("Workspace", session.workspace.to_string()),
            ("Token", describe_permissions(&token).to_owned()),
        ];
        let data =
            json!({ "server": session.origin, "workspace": session.workspace, "token": token });
        self.format.print_data(&data, |_| {
            format_table(rows.map(|(label, value)| [label.to_owned(), value]))
        })
    }
}

fn describe_permissions(token: &CurrentToken) -> &'static str {
    match token.access {
        AccessLevel::Write if token.agent => "an agent's, which can load and save",
        AccessLevel::Read if token.agent => "an agent's, which can only load",
        AccessLevel::Read => "personal, and read-only",
        AccessLevel::Write if token.manage => "personal, with all your rights",
        AccessLevel::Write => {
            "personal; it cannot skip review, approve, change settings or make personal tokens"
        }
    }
}
