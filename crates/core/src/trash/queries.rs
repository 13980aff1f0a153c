use jiff::Timestamp;
use skillshelf_api_types::DeletedSkill;
use skillshelf_db::{
    AccountId, FromRow, Millis, Query, SkillId, Statement, Text, WorkspaceId, sql,
};
use skillshelf_format::{Digest, Name};

#[derive(FromRow)]
struct DeletedSkillRow {
    id: String,
    name: Text<Name>,
    description: String,
    deleted_at: Millis,
}

impl From<DeletedSkillRow> for DeletedSkill {
    fn from(row: DeletedSkillRow) -> Self {
        let DeletedSkillRow { id, name, description, deleted_at } = row;
        Self { id, name: name.0, description, deleted_at: deleted_at.into() }
    }
}

#[derive(FromRow)]
pub struct ExpiredSkillRow {
    pub account_id: AccountId,
    pub skill_id: SkillId,
}

#[derive(FromRow)]
pub struct DeletedRevisionRow {
    pub hash: Text<Digest>,
    pub is_current: bool,
}

pub fn select_deleted_skills(workspace_id: WorkspaceId) -> Query<DeletedSkill> {
    sql!(
        "SELECT s.id, s.name, r.description, s.deleted_at
         FROM skills s JOIN revisions r ON r.skill_id = s.id AND r.number = s.revision
         WHERE s.workspace_id = $1 AND s.deleted_at IS NOT NULL ORDER BY s.deleted_at DESC",
        workspace_id
    )
    .into_converted::<DeletedSkillRow, _>()
}

pub fn select_deleted_name(workspace_id: WorkspaceId, skill_id: SkillId) -> Query<Name> {
    sql!(
        "SELECT name FROM skills WHERE workspace_id = $1 AND id = $2 AND deleted_at IS NOT NULL",
        workspace_id,
        skill_id
    )
    .into_parsed()
}

pub fn select_skills_deleted_before(cutoff: Timestamp) -> Query<ExpiredSkillRow> {
    sql!(
        "SELECT w.account_id, s.id AS skill_id FROM skills s JOIN workspaces w ON w.id = s.workspace_id
         WHERE s.deleted_at < $1",
        cutoff
    )
    .into_rows()
}

pub fn clear_deleted_at(skill_id: SkillId) -> Statement {
    sql!("UPDATE skills SET deleted_at = NULL WHERE id = $1", skill_id)
}

/// Deletes `skill_id` with its revisions and proposals, if it was soft-deleted before `cutoff`.
pub fn delete_skill(skill_id: SkillId, cutoff: Timestamp) -> Statement {
    sql!(
        "DELETE FROM proposals WHERE skill_id IN (SELECT id FROM skills WHERE id = $1 AND deleted_at < $2);
         DELETE FROM skills WHERE id = $1 AND deleted_at < $2",
        skill_id,
        cutoff
    )
}

pub fn delete_revision(skill_id: SkillId, number: i64) -> Query<DeletedRevisionRow> {
    sql!(
        "DELETE FROM revisions WHERE skill_id = $1 AND number = $2
         RETURNING hash, number = (SELECT revision FROM skills WHERE id = $1) AS is_current",
        skill_id,
        number
    )
    .into_rows()
}

/// Deletes the proposals that may contain files of the purged revision: the closed ones, and the
/// open ones that are based on it.
pub fn delete_related_proposals(
    skill_id: SkillId,
    purged_hash: Digest,
    current_hash: Digest,
) -> Statement {
    sql!(
        "DELETE FROM proposals WHERE skill_id = $1 AND (state <> 'open' OR base_hash = $2 AND base_hash <> $3)",
        skill_id,
        purged_hash,
        current_hash
    )
}

/// Deletes a workspace whose skills are all soft-deleted, and moves them to `destination_id`.
///
/// Their suspended grants are dropped, so that a restore cannot give access to a personal workspace.
/// Their proposals are rejected and moved too, so that maintenance later deletes their blobs.
pub fn delete_workspace(workspace_id: WorkspaceId, destination_id: WorkspaceId) -> Statement {
    sql!(
        "DELETE FROM suspended_grants WHERE skill_id IN (SELECT id FROM skills WHERE workspace_id = $1);
         UPDATE skills SET workspace_id = $2 WHERE workspace_id = $1;
         UPDATE proposals SET workspace_id = $2, state = 'rejected' WHERE workspace_id = $1;
         DELETE FROM events WHERE scope_id = $1;
         DELETE FROM workspaces WHERE id = $1",
        workspace_id,
        destination_id
    )
}
