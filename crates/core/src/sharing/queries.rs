use skillshelf_api_types::{AccessLevel, Grant};
use skillshelf_db::{
    AccountId, FromRow, Query, SkillId, Statement, Text, UserId, WorkspaceId, sql,
};
use skillshelf_format::Name;

use crate::stored::Enum;

#[derive(FromRow)]
struct GrantRow {
    handle: Text<Name>,
    access: Enum<AccessLevel>,
}

impl From<GrantRow> for Grant {
    fn from(row: GrantRow) -> Self {
        Self { handle: row.handle.0, access: row.access.0 }
    }
}

#[derive(FromRow)]
pub struct GrantedSkillRow {
    pub owner_id: WorkspaceId,
    pub name: Text<Name>,
    pub access: Enum<AccessLevel>,
}

/// Another workspace that uses the name of the skill `skill_id`.
#[derive(FromRow)]
pub struct NameUseRow {
    pub skill_id: SkillId,
    pub workspace_id: WorkspaceId,
    /// Whether the name refers to this skill there, and not to a different one.
    pub is_shared: bool,
}

/// Selects the workspaces of `account_id` that use `name`, which is the name of `skill_id`.
pub fn select_name_uses(
    account_id: AccountId,
    skill_id: SkillId,
    name: &Name,
) -> Query<NameUseRow> {
    sql!(
        "SELECT $2 AS skill_id, ws.workspace_id, ws.skill_id = $2 AS is_shared
         FROM workspaces w JOIN workspace_skills ws ON ws.workspace_id = w.id AND ws.name = $3
         WHERE w.account_id = $1",
        account_id,
        skill_id,
        name
    )
    .into_rows()
}

/// Selects, for each skill that `owner_id` owns, the other workspaces that use its name.
pub fn select_all_name_uses(account_id: AccountId, owner_id: WorkspaceId) -> Query<NameUseRow> {
    sql!(
        "SELECT s.id AS skill_id, ws.workspace_id, ws.skill_id = s.id AS is_shared FROM workspaces w
         JOIN workspace_skills ws ON ws.workspace_id = w.id
         JOIN workspace_skills own ON own.workspace_id = $2 AND own.name = ws.name
         JOIN skills s ON s.id = own.skill_id AND s.workspace_id = $2
         WHERE w.account_id = $1 AND w.id <> $2",
        account_id,
        owner_id
    )
    .into_rows()
}

pub fn select_workspace_link(
    workspace_id: WorkspaceId,
    skill_id: SkillId,
    name: &Name,
) -> Statement {
    sql!(
        "SELECT 1 FROM workspace_skills WHERE workspace_id = $1 AND name = $3 AND skill_id = $2",
        workspace_id,
        skill_id,
        name
    )
}

pub fn delete_workspace_link(
    workspace_id: WorkspaceId,
    skill_id: SkillId,
    name: &Name,
) -> Statement {
    sql!(
        "DELETE FROM workspace_skills WHERE workspace_id = $1 AND name = $3 AND skill_id = $2",
        workspace_id,
        skill_id,
        name
    )
}

pub fn update_enabled_globally(skill_id: SkillId, enabled: bool) -> Statement {
    sql!("UPDATE skills SET enabled = $2 WHERE id = $1", skill_id, enabled)
}

pub fn update_enabled_in_workspace(
    workspace_id: WorkspaceId,
    name: &Name,
    enabled: bool,
) -> Statement {
    sql!(
        "UPDATE workspace_skills SET enabled = $3 WHERE workspace_id = $1 AND name = $2",
        workspace_id,
        name,
        enabled
    )
}

/// Makes `owner_id`, which already has the skill, its owner, with access to its whole history.
pub fn update_owner(skill_id: SkillId, owner_id: WorkspaceId) -> Statement {
    sql!(
        "UPDATE skills SET workspace_id = $2 WHERE id = $1;
         UPDATE workspace_skills SET first_visible_revision = 0 WHERE skill_id = $1 AND workspace_id = $2",
        skill_id,
        owner_id
    )
}

pub fn select_grants(skill_id: SkillId) -> Query<Grant> {
    sql!(
        "SELECT u.handle, g.access FROM grants g JOIN users u ON u.id = g.user_id WHERE g.skill_id = $1",
        skill_id
    )
    .into_converted::<GrantRow, _>()
}

pub fn select_granted_skills(user_id: UserId) -> Query<GrantedSkillRow> {
    sql!(
        "SELECT s.workspace_id AS owner_id, s.name, g.access
         FROM grants g JOIN skills s ON s.id = g.skill_id WHERE g.user_id = $1",
        user_id
    )
    .into_rows()
}

/// Selects the workspaces other than `excluded_id` whose enabled skill `name` is granted to `user_id`.
pub fn select_granting_slugs(
    user_id: UserId,
    name: &Name,
    excluded_id: WorkspaceId,
) -> Query<Name> {
    sql!(
        "SELECT w.slug FROM grants g JOIN skills s ON s.id = g.skill_id JOIN workspaces w ON w.id = s.workspace_id
         WHERE g.user_id = $1 AND s.name = $2 AND s.enabled AND w.id <> $3",
        user_id,
        name,
        excluded_id
    )
    .into_parsed()
}

pub fn upsert_grant(skill_id: SkillId, user_id: UserId, access: AccessLevel) -> Statement {
    sql!(
        "INSERT INTO grants (skill_id, user_id, access, first_visible_revision)
         SELECT id, $2, $3, revision FROM skills WHERE id = $1
         ON CONFLICT (skill_id, user_id) DO UPDATE SET access = excluded.access",
        skill_id,
        user_id,
        Enum(access)
    )
}

pub fn delete_grant(skill_id: SkillId, user_id: UserId) -> Statement {
    sql!("DELETE FROM grants WHERE skill_id = $1 AND user_id = $2", skill_id, user_id)
}

pub fn select_suspended_grants(skill_id: SkillId) -> Query<Grant> {
    sql!(
        "SELECT u.handle, g.access FROM suspended_grants g JOIN users u ON u.id = g.user_id
         WHERE g.skill_id = $1 ORDER BY u.id",
        skill_id
    )
    .into_converted::<GrantRow, _>()
}

pub fn restore_grants(skill_id: SkillId) -> Statement {
    sql!(
        "INSERT INTO grants (skill_id, user_id, access, first_visible_revision)
         SELECT skill_id, user_id, access, first_visible_revision FROM suspended_grants WHERE skill_id = $1;
         DELETE FROM suspended_grants WHERE skill_id = $1",
        skill_id
    )
}

pub fn select_suspended_share_slugs(skill_id: SkillId, owner_id: WorkspaceId) -> Query<Name> {
    sql!(
        "SELECT w.slug FROM suspended_shares ss JOIN workspaces w ON w.id = ss.workspace_id
         WHERE ss.skill_id = $1 AND w.id <> $2 ORDER BY w.id",
        skill_id,
        owner_id
    )
    .into_parsed()
}

/// Gives the recreated `workspace_skills` rows of `skill_id` their earlier settings, and deletes
/// the suspended rows.
/// `owner_id` sees the whole history, even if it had the skill through a share before.
pub fn restore_workspace_link_settings(skill_id: SkillId, owner_id: WorkspaceId) -> Statement {
    sql!(
        "UPDATE workspace_skills SET enabled = ss.enabled,
             first_visible_revision = CASE WHEN ss.workspace_id = $2 THEN 0 ELSE ss.first_visible_revision END
         FROM suspended_shares ss
         WHERE ss.skill_id = $1 AND workspace_skills.skill_id = $1 AND workspace_skills.workspace_id = ss.workspace_id;
         DELETE FROM suspended_shares WHERE skill_id = $1",
        skill_id,
        owner_id
    )
}
