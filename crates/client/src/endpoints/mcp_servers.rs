//! The MCP servers that agents may suggest.

use skillshelf_api_types::{McpDefinition, McpServers};
use skillshelf_format::Name;

use crate::{
    Call, Client, Transport,
    urls::{api_url, workspace_url},
};

impl<T: Transport> Client<T> {
    /// Lists the MCP servers that agents in `workspace` may suggest.
    pub fn list_mcp_servers(&self, workspace: &Name) -> Call<T, McpServers> {
        self.get(workspace_url(workspace, &["mcp-servers"]))
    }

    /// Adds the MCP server `name` to the account, or replaces its definition.
    pub fn set_mcp_server(&self, name: &Name, definition: &McpDefinition) -> Call<T, ()> {
        self.put(api_url(&["mcp-servers", name.as_str()]), definition)
    }

    /// Removes the MCP server `name` from the account.
    pub fn delete_mcp_server(&self, name: &Name) -> Call<T, ()> {
        self.delete(api_url(&["mcp-servers", name.as_str()]))
    }
}
