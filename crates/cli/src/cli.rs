//! The list of subcommands, and the dispatch to them.

use anyhow::Result;
use clap::{Args, CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::{commands::*, output::print_bytes};

/// A self-hosted home for Agent Skills
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

/// Defines [`Command`]. Each entry has the help text, the name and a type with a `run` method.
macro_rules! define_commands {
    ($($(#[doc = $help:literal])+ $(#[cfg($condition:meta)])? $name:ident($type:ty),)+) => {
        #[derive(Subcommand)]
        pub enum Command {
            $($(#[doc = $help])+ $(#[cfg($condition)])? $name($type),)+
        }

        impl Command {
            pub async fn run(self) -> Result<()> {
                match self {
                    $($(#[cfg($condition)])? Self::$name(command) => Box::pin(command.run()).await,)+
                }
            }
        }
    };
}

define_commands! {
    /// Sign in to a server, by approving a code in the browser or with a token
    Login(login::Login),
    /// Forget the saved token, and revoke it if login made it
    Logout(login::Logout),
    /// Show the server, the person and what the token may do
    Whoami(whoami::Whoami),
    /// Connect an agent harness to a workspace
    Setup(setup::Setup),
    /// Pick skills from this machine, the workspace and skills.sh
    Browse(browse::Browse),
    /// List a workspace's skills, or this machine's
    List(list::List),
    /// Find skills by a few words or a whole task
    Search(list::Search),
    /// Print a skill's SKILL.md, or another of its files
    Show(show::Show),
    /// Start a skill in a new folder
    New(new::New),
    /// Check skill folders as the server would, without one
    Validate(validate::Validate),
    /// Publish local skills
    Push(push::Push),
    /// Put skills on disk, or update them there
    Pull(pull::Pull),
    /// Update every skill in the lock files
    Sync(sync::Sync),
    /// Show which skills on disk are ahead, behind or in conflict
    Status(status::Status),
    /// Show how skills on disk differ from the server's
    Diff(diff::Diff),
    /// Take skills off the disk
    Remove(remove::Remove),
    /// Import skills from a GitHub link, a git URL, a folder or an archive
    Import(import::Import),
    /// Lend a skill to another workspace
    Share(sharing::Share),
    /// Let one person read or write a skill
    Grant(sharing::Grant),
    /// List a skill's revisions
    History(history::History),
    /// Make an earlier revision current again
    Restore(history::Restore),
    /// Review what agents have written
    Proposals(proposals::Proposals),
    /// Serve this machine's and the workspace's skills over MCP, on stdio
    Mcp(mcp::Mcp),
    /// Read a harness's prompt event on stdin, and print hints and the skills that it names
    Hook(hook::Hook),
    /// Print the available skills, for a harness with neither hooks nor MCP
    Prompt(prompt::Prompt),
    /// Print a shell's completion script
    Completions(Completions),
    /// Run the server
    #[cfg(feature = "server")]
    Serve(Box<crate::server::Serve>),
    /// Manage an installation, beside a running server or without one
    #[cfg(feature = "server")]
    Admin(Box<crate::server::Admin>),
}

// This subcommand is not in `commands`, because it depends on `Cli`.
#[derive(Args)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    async fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "skillshelf", &mut script);
        print_bytes(&script)
    }
}
