use jiff::Timestamp;
use skillshelf_api_types::{AccountRole, AgentWrites, Role};
use skillshelf_db::{AccountId, FromRow, Query, Statement, Text, UserId, WorkspaceId, sql};
use skillshelf_format::Name;

use super::generation::bump_skill_generations_sql;
use crate::{auth::Caller, stored::Enum};

#[derive(FromRow)]
pub struct WorkspaceRow {
    pub id: WorkspaceId,
    pub slug: Text<Name>,
    pub personal: bool,
    pub agent_writes: Enum<AgentWrites>,
    pub member_role: Option<Enum<Role>>,
}

#[derive(FromRow)]
pub struct UserRow {
    pub id: UserId,
    pub role: Enum<AccountRole>,
}

#[derive(FromRow)]
pub struct MemberRow {
    pub handle: Text<Name>,
    pub account_role: Enum<AccountRole>,
    pub member_role: Option<Enum<Role>>,
}

#[derive(FromRow)]
pub struct FeedRoleRow {
    pub workspace_id: WorkspaceId,
    pub slug: Text<Name>,
    pub personal: bool,
    pub account_role: Enum<AccountRole>,
    pub member_role: Option<Enum<Role>>,
}

macro_rules! select_workspaces_where {
    ($condition:literal) => {
        concat!(
            "SELECT w.id, w.slug, w.personal, w.agent_writes, m.role AS member_role FROM workspaces w
             LEFT JOIN members m ON m.workspace_id = w.id AND m.user_id = $2 WHERE ",
            $condition
        )
    };
}

pub fn select_workspaces(caller: &Caller) -> Query<WorkspaceRow> {
    sql!(select_workspaces_where!("w.account_id = $1"), caller.account_id, caller.user_id)
        .into_rows()
}

pub fn select_workspace(caller: &Caller, slug: &Name) -> Query<WorkspaceRow> {
    sql!(
        select_workspaces_where!("w.account_id = $1 AND w.slug = $3"),
        caller.account_id,
        caller.user_id,
        slug
    )
    .into_rows()
}

pub fn select_slug(account_id: AccountId, slug: &Name) -> Statement {
    sql!("SELECT 1 FROM workspaces WHERE account_id = $1 AND slug = $2", account_id, slug)
}

pub fn insert_workspace(
    id: WorkspaceId,
    account_id: AccountId,
    slug: &Name,
    is_personal: bool,
    agent_writes: AgentWrites,
) -> Statement {
    sql!(
        "INSERT INTO workspaces (id, account_id, slug, personal, agent_writes, generation, event_sequence, created_at)
         VALUES ($1, $2, $3, $4, $5, 0, 0, $6)",
        id,
        account_id,
        slug,
        is_personal,
        Enum(agent_writes),
        Timestamp::now()
    )
}

pub fn update_agent_writes(id: WorkspaceId, agent_writes: AgentWrites) -> Statement {
    sql!("UPDATE workspaces SET agent_writes = $2 WHERE id = $1", id, Enum(agent_writes))
}

/// Renames a workspace, and marks its skills as changed in every workspace that has them, since
/// cached skills contain their owner's slug.
pub fn update_slug(id: WorkspaceId, slug: &Name) -> Statement {
    sql!(
        concat!(
            "UPDATE workspaces SET slug = $2 WHERE id = $1;",
            bump_skill_generations_sql!("SELECT id FROM skills WHERE workspace_id = $1")
        ),
        id,
        slug
    )
}

pub fn select_user(account_id: AccountId, handle: &Name) -> Query<UserRow> {
    sql!("SELECT id, role FROM users WHERE account_id = $1 AND handle = $2", account_id, handle)
        .into_rows()
}

/// Selects every user of `account_id`, with their membership in `workspace_id` if they have one.
pub fn select_members(account_id: AccountId, workspace_id: WorkspaceId) -> Query<MemberRow> {
    sql!(
        "SELECT u.handle, u.role AS account_role, m.role AS member_role FROM users u
         LEFT JOIN members m ON m.user_id = u.id AND m.workspace_id = $2 WHERE u.account_id = $1",
        account_id,
        workspace_id
    )
    .into_rows()
}

pub fn upsert_member(workspace_id: WorkspaceId, user_id: UserId, role: Role) -> Statement {
    sql!(
        "INSERT INTO members (workspace_id, user_id, role) VALUES ($1, $2, $3)
         ON CONFLICT (workspace_id, user_id) DO UPDATE SET role = excluded.role",
        workspace_id,
        user_id,
        Enum(role)
    )
}

pub fn delete_member(workspace_id: WorkspaceId, user_id: UserId) -> Statement {
    sql!("DELETE FROM members WHERE workspace_id = $1 AND user_id = $2", workspace_id, user_id)
}

/// Selects the roles of `user_id` in each workspace of their account that has a feed.
pub fn select_feed_roles(user_id: UserId) -> Query<FeedRoleRow> {
    sql!(
        "SELECT w.id AS workspace_id, w.slug, w.personal, u.role AS account_role, m.role AS member_role
         FROM users u
         JOIN workspaces w ON w.account_id = u.account_id AND w.feed_secret IS NOT NULL
         LEFT JOIN members m ON m.workspace_id = w.id AND m.user_id = u.id
         WHERE u.id = $1 ORDER BY w.id",
        user_id
    )
    .into_rows()
}

pub fn update_feed_secret(id: WorkspaceId, feed_secret: &str) -> Statement {
    sql!("UPDATE workspaces SET feed_secret = $2 WHERE id = $1", id, feed_secret)
}
