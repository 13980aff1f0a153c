//! Inserting an event also increments `event_sequence`, which tells open pages to refetch.

use jiff::Timestamp;
use skillshelf_api_types::Author;
use skillshelf_db::{AccountId, EventId, Statement, ToValue, WorkspaceId, sql};

use super::event::Event;
use crate::stored::Json;

pub fn insert_workspace_event(
    workspace_id: WorkspaceId,
    actor: &Author,
    event: &Event,
) -> Statement {
    let increment = sql!(
        "UPDATE workspaces SET event_sequence = event_sequence + 1 WHERE id = $1",
        workspace_id
    );
    Statement::join([increment, insert_event(workspace_id, actor, event)])
}

/// Inserts an event that concerns the whole account. Its admins see it in every workspace.
pub fn insert_account_event(account_id: AccountId, actor: &Author, event: &Event) -> Statement {
    let increment = sql!(
        "UPDATE workspaces SET event_sequence = event_sequence + 1 WHERE account_id = $1",
        account_id
    );
    Statement::join([increment, insert_event(account_id, actor, event)])
}

fn insert_event(scope_id: impl ToValue, actor: &Author, event: &Event) -> Statement {
    sql!(
        "INSERT INTO events (scope_id, id, actor, event, created_at) VALUES ($1, $2, $3, $4, $5)",
        scope_id,
        EventId::generate(),
        Json(actor),
        Json(event),
        Timestamp::now()
    )
}
