//! Access to a skill outside its owning workspace: shares with workspaces, and grants to users.

mod grants;
mod overview;
mod queries;
mod restoration;
mod service;
mod share;

pub use self::{restoration::restore_shares_and_grants, service::SharingService};
