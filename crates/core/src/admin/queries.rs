use jiff::Timestamp;
use skillshelf_db::{BackupId, FromRow, Query, SkillId, Statement, Text, sql};
use skillshelf_format::Digest;

/// A revision, or a proposal that still has files.
#[derive(FromRow)]
pub struct VersionRow {
    /// The account, workspace and skill, such as `Acme/ops:deploy`.
    pub qualified_name: String,
    /// `None` for a proposal.
    pub number: Option<i64>,
    pub hash: Text<Digest>,
    /// The manifest as JSON. It is parsed later, since it may be corrupt.
    pub files: String,
}

#[derive(FromRow)]
pub struct ObjectRow {
    pub object_key: String,
    pub sha256: Text<Digest>,
}

pub fn select_skills_without_current_revision() -> Query<String> {
    sql!(
        "SELECT s.name FROM skills s LEFT JOIN revisions r ON r.skill_id = s.id AND r.number = s.revision
         WHERE r.skill_id IS NULL"
    )
    .into_scalar()
}

/// Selects the id of every skill, including those that exist only as a proposal.
pub fn select_skill_ids() -> Query<SkillId> {
    sql!("SELECT id FROM skills UNION SELECT skill_id FROM proposals").into_scalar()
}

pub fn select_versions(skill_id: SkillId) -> Query<VersionRow> {
    sql!(
        "SELECT a.name || '/' || w.slug || ':' || v.name AS qualified_name, v.number, v.hash, v.files
         FROM (SELECT s.workspace_id, s.name, r.number, r.hash, r.files
               FROM revisions r JOIN skills s ON s.id = r.skill_id WHERE s.id = $1
               UNION ALL SELECT workspace_id, name, NULL, hash, files
               FROM proposals WHERE skill_id = $1 AND state <> 'approved' AND files IS NOT NULL) v
         JOIN workspaces w ON w.id = v.workspace_id JOIN accounts a ON a.id = w.account_id",
        skill_id
    )
    .into_rows()
}

pub fn select_objects() -> Query<ObjectRow> {
    sql!("SELECT object_key, sha256 FROM objects ORDER BY object_key").into_rows()
}

/// Replaces the end of every object key with `suffix`.
pub fn replace_key_suffixes(suffix: &str) -> Statement {
    sql!(
        "UPDATE objects SET object_key = substr(object_key, 1, length(object_key) - length($1)) || $1",
        suffix
    )
}

/// Deletes the rows of a backup that are valid only in the original installation. Import jobs
/// remain, so that the imports that were running are marked as interrupted after a restore.
pub fn delete_transient_rows() -> Statement {
    sql!(
        "DELETE FROM objects WHERE state <> 'live';
         DELETE FROM storage;
         DELETE FROM uploads;
         DELETE FROM backups;
         DELETE FROM jobs WHERE queue <> 'import'"
    )
}

pub fn upsert_backup_lease(id: BackupId, expires_at: Timestamp) -> Statement {
    sql!(
        "INSERT INTO backups (id, lease_expires_at) VALUES ($1, $2)
         ON CONFLICT (id) DO UPDATE SET lease_expires_at = excluded.lease_expires_at",
        id,
        expires_at
    )
}

/// Deletes the lease `id`, and every expired one.
pub fn delete_backup_lease(id: BackupId) -> Statement {
    sql!("DELETE FROM backups WHERE id = $1 OR lease_expires_at < $2", id, Timestamp::now())
}

/// Creates or locks the single row of `storage`, and returns its storage id.
pub fn lock_storage_id() -> Query<Option<String>> {
    sql!(
        "INSERT INTO storage AS s (id, storage_id) VALUES (1, NULL)
         ON CONFLICT (id) DO UPDATE SET storage_id = s.storage_id RETURNING storage_id"
    )
    .into_scalar()
}

pub fn update_storage_id(storage_id: Option<&str>) -> Statement {
    sql!("UPDATE storage SET storage_id = $1", storage_id)
}
