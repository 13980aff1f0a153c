//! Installs skills on a machine and synchronizes them with a server.
//!
//! This crate never prints or prompts. Results, notes and hints are returned to the caller.
//!
//! The modules form layers, and each one uses only those below it:
//!
//! 1. Operations: [`pull`], [`push`], [`sync_plan`], [`status`], [`diff`], [`remove`], [`import`],
//!    [`registry`], [`catalog`], [`hook`], [`harness`], [`login`], [`scaffold`] and [`validate`].
//! 2. [`store`] has the install roots, lock files and state files. [`connection`] has the
//!    credentials and the API client.
//! 3. [`disk`] reads, merges and replaces directories.

pub mod catalog;
pub mod connection;
pub mod diff;
pub mod disk;
pub mod error;
pub mod harness;
pub mod hook;
pub mod import;
mod installer;
pub mod interrupt;
mod last_proposal;
pub mod local_skill;
pub mod login;
pub mod outcome;
pub mod pull;
pub mod push;
pub mod registry;
pub mod remove;
pub mod scaffold;
pub mod skill_ref;
pub mod status;
pub mod store;
pub mod sync_plan;
pub mod text;
pub mod validate;
