//! The `login` and `logout` commands.

use std::io::stdin;

use anyhow::Result;
use clap::Args;
use skillshelf_sync::{
    connection::{Credentials, normalize_origin},
    login::{DeviceLogin, LoginToken, remove_login, restrict_token, save_login},
};

use crate::{arguments::ConnectionArgs, output::print_status};

#[derive(Args)]
pub struct Login {
    /// The server's address
    #[arg(value_name = "URL")]
    server: Option<String>,
    /// Let this shell, and any agent in it, push without review, approve proposals, change settings and make tokens
    #[arg(long)]
    manage: bool,
    /// Read a token from stdin, in place of using a browser
    #[arg(long)]
    with_token: bool,
    #[command(flatten)]
    connection: ConnectionArgs,
}

#[derive(Args)]
pub struct Logout {
    #[command(flatten)]
    connection: ConnectionArgs,
}

impl Login {
    pub async fn run(self) -> Result<()> {
        let connection = self.connection.to_options();
        let origin = match &self.server {
            Some(url) => normalize_origin(url)?,
            None => connection.resolve_origin(&Credentials::load()?)?,
        };
        let supplied_token = if self.with_token {
            Some(stdin().lines().next().transpose()?.unwrap_or_default().trim().to_owned())
        } else {
            connection.get_token_for(&origin)?.map(str::to_owned)
        };
        let token = match supplied_token {
            Some(token) => self.log_in_with_token(&origin, token).await?,
            None => self.log_in_with_browser(&origin).await?,
        };
        let details = save_login(&origin, token, &connection).await?;
        print_status(format!(
            "Signed in to {origin} as {} of {}.",
            details.handle, details.account
        ));
        Ok(())
    }

    async fn log_in_with_token(&self, origin: &str, token: String) -> Result<LoginToken> {
        let token = restrict_token(origin, token, self.manage).await?;
        if token.created_token_id.is_some() {
            print_status(
                "That token can manage, so a new one that cannot is saved in its place. To save it as it is, add --manage.",
            );
        }
        Ok(token)
    }

    async fn log_in_with_browser(&self, origin: &str) -> Result<LoginToken> {
        let login = DeviceLogin::start(origin, self.manage).await?;
        print_status(format!("Open {}", login.authorization.url));
        print_status(format!("and approve the code {}. Waiting…", login.authorization.code));
        login.wait_for_token().await
    }
}

impl Logout {
    pub async fn run(self) -> Result<()> {
        let origin = self.connection.to_options().resolve_origin(&Credentials::load()?)?;
        if remove_login(&origin).await? {
            print_status(format!("Signed out of {origin}."));
        } else {
            print_status(format!("No token is saved for {origin}."));
        }
        Ok(())
    }
}
