//! The `skillshelf` command. Data goes to stdout, and everything else to stderr.
//!
//! This crate has the arguments, the output and the interactive front ends. `skillshelf_sync`
//! implements the operations.

mod arguments;
mod batch;
mod cli;
mod commands;
mod interrupt;
mod output;
mod prompt;
#[cfg(all(test, feature = "server"))]
mod reference;
#[cfg(feature = "server")]
mod server;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: skillshelf_allocator::Allocator = skillshelf_allocator::Allocator;

fn main() -> ExitCode {
    skillshelf_allocator::shorten_purge_delay();
    run_command()
}

#[tokio::main]
async fn run_command() -> ExitCode {
    match cli::Cli::parse().command.run().await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            output::print_error(&error);
            ExitCode::FAILURE
        }
    }
}
