use skillshelf_api_types::{ErrorCode, McpDefinition, McpServer};
use skillshelf_db::{Database, Statement};
use skillshelf_format::{Count, Name, sanitize_line};

use super::queries;
use crate::{
    auth::{
        Access, AccountAccess,
        permission::{Load, ManageUsers},
    },
    error::{Error, Result},
    events::Event,
};

const MAX_FIELD_CHARS: usize = 1024;

pub struct McpServerService {
    pub(crate) database: Database,
}

impl McpServerService {
    /// Lists the servers of the workspace's account, by name.
    pub async fn list_servers(&self, access: &Access<Load>) -> Result<Vec<McpServer>> {
        let mut servers =
            queries::select_servers(access.caller.account_id).fetch_all(&self.database).await?;
        servers.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(servers)
    }

    /// Adds the server `name`, or replaces its definition.
    pub async fn save_server(
        &self,
        access: &AccountAccess<ManageUsers>,
        name: &str,
        definition: McpDefinition,
    ) -> Result<()> {
        let name: Name = name.parse()?;
        let upsert =
            queries::upsert_server(access.account_id, &name, &validate_definition(definition)?);
        self.apply_change(access, upsert, Event::McpServerSaved { name }).await
    }

    pub async fn delete_server(
        &self,
        access: &AccountAccess<ManageUsers>,
        name: &str,
    ) -> Result<()> {
        let name: Name = name.parse().map_err(Error::not_found)?;
        let delete = queries::delete_server(access.account_id, &name);
        self.apply_change(access, delete, Event::McpServerRemoved { name }).await
    }

    /// Executes `statement`, and records `event` if it affected a row.
    async fn apply_change(
        &self,
        access: &AccountAccess<ManageUsers>,
        statement: Statement,
        event: Event,
    ) -> Result<()> {
        let mut transaction = self.database.begin_with_account_lock(access.account_id).await?;
        if statement.execute(&mut transaction).await? > 0 {
            access.record_account_event(&mut transaction, &event).await?;
        }
        Ok(transaction.commit().await?)
    }
}

/// Validates `input`, and returns it with each text field on one line.
fn validate_definition(input: McpDefinition) -> Result<McpDefinition> {
    // The message omits the invalid entry, since it may be the secret itself.
    if !input.credentials.iter().all(|name| is_variable_name(name)) {
        return Err(create_invalid_error(
            "Give each credential as the name of an environment variable, such as GITHUB_TOKEN, and never its value.",
        ));
    }
    let reason = input.unavailable_reason.filter(|reason| !reason.trim().is_empty());
    let definition = McpDefinition {
        description: validate_field("description", &input.description)?,
        url_or_command: validate_field("address", &input.url_or_command)?,
        credentials: input.credentials,
        unavailable_reason: reason.map(|reason| validate_field("reason", &reason)).transpose()?,
    };
    if definition.is_remote() && definition.credentials.len() > 1 {
        return Err(create_invalid_error(
            "A server at a URL takes one credential, which is sent as its bearer token.",
        ));
    }
    Ok(definition)
}

fn validate_field(field_name: &str, text: &str) -> Result<String> {
    let line = sanitize_line(text);
    let char_count = text.chars().count();
    if line.is_empty() {
        Err(create_invalid_error(format!("The {field_name} is empty. Type one.")))
    } else if char_count > MAX_FIELD_CHARS {
        Err(create_invalid_error(format!(
            "The {field_name} has {} characters, and the limit is {}. Shorten it.",
            Count(char_count as u64),
            Count(MAX_FIELD_CHARS as u64)
        )))
    } else {
        Ok(line)
    }
}

fn is_variable_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_uppercase())
        && text.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

fn create_invalid_error(detail: impl ToString) -> Error {
    Error::new(ErrorCode::InvalidMcpServer, detail)
}
