//! End-to-end tests that run the `skillshelf` binary as a subprocess.

#![allow(clippy::unwrap_used)]

mod browse;
mod compatibility;
mod hook;
mod import;
mod import_report;
mod import_sources;
mod installation;
mod installed;
mod login;
mod mock_registry;
mod operations;
mod proposals;
mod pull;
mod pull_faults;
mod push;
mod reliability;
mod safe_defaults;
mod server;
mod support;
mod sync;
