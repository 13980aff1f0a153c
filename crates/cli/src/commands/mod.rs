//! The arguments and the output of each subcommand.

pub mod browse;
pub mod diff;
pub mod history;
pub mod hook;
pub mod import;
pub mod list;
pub mod login;
pub mod mcp;
pub mod new;
pub mod prompt;
pub mod proposals;
pub mod pull;
pub mod push;
pub mod remove;
pub mod setup;
pub mod sharing;
pub mod show;
pub mod status;
pub mod sync;
pub mod validate;
pub mod whoami;
