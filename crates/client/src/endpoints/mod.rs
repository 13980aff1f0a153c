//! The endpoint methods of [`crate::Client`], in one module for each feature area.

mod activity;
mod device_authorizations;
mod files;
mod history;
mod imports;
mod mcp_servers;
mod review;
mod session;
mod sharing;
mod skills;
mod sync;
mod tokens;
mod users;
mod workspaces;
