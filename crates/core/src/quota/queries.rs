use skillshelf_db::{AccountId, FromRow, Query, SkillId, Statement, sql};
use skillshelf_format::{Digest, FileEntry};

use crate::stored::Json;

#[derive(FromRow)]
pub struct ManifestRow {
    pub account_id: AccountId,
    pub files: Json<Vec<FileEntry>>,
}

pub fn select_stored_bytes(account_id: AccountId) -> Query<i64> {
    sql!(
        "SELECT CAST((SELECT COALESCE(SUM(size), 0) FROM objects WHERE account_id = $1)
                   + (SELECT COALESCE(SUM(size), 0) FROM uploads WHERE account_id = $1)
                   + (SELECT COALESCE(SUM(size), 0) FROM revisions WHERE account_id = $1) AS BIGINT)",
        account_id
    )
    .into_scalar()
}

/// Selects the skills that have a live object whose account and size are unknown.
pub fn select_unmeasured_skills() -> Query<SkillId> {
    sql!("SELECT DISTINCT skill_id FROM objects WHERE account_id IS NULL AND state = 'live'")
        .into_scalar()
}

/// Selects the manifests of the revisions and proposals of `skill_id`.
pub fn select_manifests(skill_id: SkillId) -> Query<ManifestRow> {
    sql!(
        "SELECT w.account_id, v.files
         FROM (SELECT s.workspace_id, r.files FROM revisions r JOIN skills s ON s.id = r.skill_id WHERE s.id = $1
               UNION ALL SELECT workspace_id, files FROM proposals WHERE skill_id = $1 AND files IS NOT NULL) v
         JOIN workspaces w ON w.id = v.workspace_id",
        skill_id
    )
    .into_rows()
}

pub fn update_object_size(
    account_id: AccountId,
    skill_id: SkillId,
    sha256: Digest,
    size: u64,
) -> Statement {
    sql!(
        "UPDATE objects SET account_id = $1, size = $4 WHERE skill_id = $2 AND sha256 = $3",
        account_id,
        skill_id,
        sha256,
        size as i64
    )
}
