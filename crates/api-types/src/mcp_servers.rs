//! The MCP servers that an account's admins let agents suggest.

use serde::{Deserialize, Serialize};
use skillshelf_format::Name;
use utoipa::ToSchema;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct McpServer {
    pub name: Name,
    #[serde(flatten)]
    pub definition: McpDefinition,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct McpDefinition {
    /// The server's purpose, in the terms that a task description would use.
    pub description: String,
    /// The server's URL, or the command line that starts it.
    #[serde(rename = "address")]
    pub url_or_command: String,
    /// The names of the environment variables that the server needs. A server with a URL has at
    /// most one, which holds its bearer token.
    #[serde(default)]
    pub credentials: Vec<String>,
    /// The reason that the server must not be used, if any.
    #[serde(rename = "unavailable", default)]
    pub unavailable_reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct McpServers {
    pub servers: Vec<McpServer>,
}

impl McpDefinition {
    pub fn is_remote(&self) -> bool {
        ["http://", "https://"].iter().any(|scheme| self.url_or_command.starts_with(scheme))
    }

    /// Returns a sentence that lists the required environment variables.
    pub fn describe_credentials(&self) -> String {
        match &self.credentials[..] {
            [] => "It needs no credentials.".to_owned(),
            variables => format!("It needs {} in the environment.", variables.join(" and ")),
        }
    }
}
