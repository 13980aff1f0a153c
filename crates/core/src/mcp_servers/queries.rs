use skillshelf_api_types::{McpDefinition, McpServer};
use skillshelf_db::{AccountId, FromRow, Query, Statement, Text, sql};
use skillshelf_format::Name;

use crate::stored::Json;

#[derive(FromRow)]
struct McpServerRow {
    name: Text<Name>,
    definition: Json<McpDefinition>,
}

impl From<McpServerRow> for McpServer {
    fn from(row: McpServerRow) -> Self {
        Self { name: row.name.0, definition: row.definition.0 }
    }
}

pub fn select_servers(account_id: AccountId) -> Query<McpServer> {
    sql!("SELECT name, definition FROM mcp_servers WHERE account_id = $1", account_id)
        .into_converted::<McpServerRow, _>()
}

pub fn upsert_server(account_id: AccountId, name: &Name, definition: &McpDefinition) -> Statement {
    sql!(
        "INSERT INTO mcp_servers (account_id, name, definition) VALUES ($1, $2, $3)
         ON CONFLICT (account_id, name) DO UPDATE SET definition = excluded.definition",
        account_id,
        name,
        Json(definition)
    )
}

pub fn delete_server(account_id: AccountId, name: &Name) -> Statement {
    sql!("DELETE FROM mcp_servers WHERE account_id = $1 AND name = $2", account_id, name)
}
