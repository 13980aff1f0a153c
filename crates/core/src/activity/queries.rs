use skillshelf_api_types::{self as api, AgentActivity, Author, EmptySearch};
use skillshelf_db::{AccountId, EventId, FromRow, Millis, Query, SkillId, Text, WorkspaceId, sql};
use skillshelf_format::Name;

use crate::{events::Event, stored::Json};

#[derive(FromRow)]
struct EventRow {
    id: String,
    actor: Json<Author>,
    event: Json<Event>,
    created_at: Millis,
}

impl From<EventRow> for api::Event {
    fn from(row: EventRow) -> Self {
        let action = row.event.0.to_string();
        Self { id: row.id, actor: row.actor.0, action, at: row.created_at.into() }
    }
}

#[derive(FromRow)]
pub struct WorkspaceVersionRow {
    pub change_count: i64,
    pub open_proposal_count: i64,
}

#[derive(FromRow)]
pub struct LoadCountRow {
    pub skill_id: SkillId,
    pub day: i64,
    pub count: i64,
}

#[derive(FromRow)]
struct AgentRow {
    name: String,
    handle: Text<Name>,
    last_call_at: Option<Millis>,
}

impl From<AgentRow> for AgentActivity {
    fn from(row: AgentRow) -> Self {
        let last_call = row.last_call_at.map(Into::into);
        Self { name: row.name, created_by: row.handle.0, last_call }
    }
}

#[derive(FromRow)]
struct EmptySearchRow {
    query: String,
    count: i64,
}

impl From<EmptySearchRow> for EmptySearch {
    fn from(row: EmptySearchRow) -> Self {
        Self { query: row.query, count: row.count }
    }
}

/// Selects up to `limit` events of `workspace_id` and `account_id` that precede `before`, newest first.
pub fn select_events(
    workspace_id: WorkspaceId,
    account_id: Option<AccountId>,
    before: Option<EventId>,
    limit: i64,
) -> Query<api::Event> {
    sql!(
        "SELECT id, actor, event, created_at FROM events
         WHERE scope_id IN ($1, $2) AND (id < $3 OR $3 IS NULL) ORDER BY id DESC LIMIT $4",
        workspace_id,
        account_id,
        before,
        limit
    )
    .into_converted::<EventRow, _>()
}

pub fn select_workspace_version(workspace_id: WorkspaceId) -> Query<WorkspaceVersionRow> {
    sql!(
        "SELECT event_sequence + generation AS change_count,
                (SELECT COUNT(*) FROM proposals WHERE workspace_id = $1 AND state = 'open') AS open_proposal_count
         FROM workspaces WHERE id = $1",
        workspace_id
    )
    .into_rows()
}

/// Selects the loads since `first_day` in `workspace_id`, and those of its own skills elsewhere.
pub fn select_load_counts(workspace_id: WorkspaceId, first_day: i64) -> Query<LoadCountRow> {
    sql!(
        "SELECT skill_id, day, count FROM load_counts WHERE workspace_id = $1 AND day >= $2
         UNION ALL SELECT l.skill_id, l.day, l.count FROM skills s JOIN load_counts l ON l.skill_id = s.id
         WHERE s.workspace_id = $1 AND l.workspace_id <> $1 AND l.day >= $2",
        workspace_id,
        first_day
    )
    .into_rows()
}

pub fn select_agents(workspace_id: WorkspaceId) -> Query<AgentActivity> {
    sql!(
        "SELECT c.name, u.handle, c.last_call_at FROM credentials c JOIN users u ON u.id = c.user_id
         WHERE c.workspace_id = $1 ORDER BY c.created_at",
        workspace_id
    )
    .into_converted::<AgentRow, _>()
}

pub fn select_empty_searches(workspace_id: WorkspaceId, limit: i64) -> Query<EmptySearch> {
    sql!(
        "SELECT query, count FROM empty_searches WHERE workspace_id = $1
         ORDER BY last_searched_at DESC LIMIT $2",
        workspace_id,
        limit
    )
    .into_converted::<EmptySearchRow, _>()
}
