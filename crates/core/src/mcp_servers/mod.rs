//! The account's list of MCP servers. It stores the names of credentials, never their values.

mod queries;
mod service;

pub use self::service::McpServerService;
