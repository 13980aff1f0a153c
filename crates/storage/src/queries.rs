use jiff::Timestamp;
use skillshelf_db::{AccountId, FromRow, Query, SkillId, Statement, Text, ToValue, sql};
use skillshelf_format::Digest;

/// An object that has been uploaded, or is about to be, and that no revision refers to yet.
pub struct PendingObject {
    pub key: String,
    pub sha256: Digest,
    pub size: usize,
}

#[derive(FromRow)]
pub struct ObjectRow {
    pub object_key: String,
    pub sha256: Text<Digest>,
}

/// Selects the keys of a blob, newest first. A blob has several if a corrupt object was replaced.
pub fn select_live_keys(skill_id: SkillId, sha256: Digest) -> Query<String> {
    sql!(
        "SELECT object_key FROM objects WHERE skill_id = $1 AND sha256 = $2 AND state = 'live'
         ORDER BY created_at DESC",
        skill_id,
        sha256
    )
    .into_scalar()
}

pub fn select_live_objects(skill_id: SkillId) -> Query<ObjectRow> {
    sql!("SELECT object_key, sha256 FROM objects WHERE skill_id = $1 AND state = 'live'", skill_id)
        .into_rows()
}

pub fn select_dead_object(skill_id: SkillId) -> Statement {
    sql!("SELECT 1 FROM objects WHERE skill_id = $1 AND state = 'dead' LIMIT 1", skill_id)
}

/// Selects the keys of dead objects, and of pending ones that were created by `cutoff`.
pub fn select_collectable_keys(cutoff: Timestamp) -> Query<String> {
    sql!(
        "SELECT object_key FROM objects WHERE state <> 'live' AND (state = 'dead' OR created_at <= $1)",
        cutoff
    )
    .into_scalar()
}

pub fn insert_pending_objects(
    account_id: AccountId,
    skill_id: SkillId,
    objects: &[PendingObject],
) -> Statement {
    let rows = objects.iter().map(|object| {
        vec![
            object.key.to_value(),
            skill_id.to_value(),
            object.sha256.to_value(),
            "pending".to_value(),
            Timestamp::now().to_value(),
            account_id.to_value(),
            (object.size as i64).to_value(),
        ]
    });
    sql!(
        "INSERT INTO objects (object_key, skill_id, sha256, state, created_at, account_id, size) VALUES"
    )
    .append_rows(rows)
}

/// Changes the state of each of `objects` from `pending` to `live`. Other states are unchanged.
pub fn mark_live(objects: &[PendingObject]) -> Statement {
    sql!("UPDATE objects SET state = 'live' WHERE state = 'pending' AND object_key IN")
        .append_list(objects.iter().map(|object| &object.key))
}

pub fn mark_dead(key: &str) -> Statement {
    sql!("UPDATE objects SET state = 'dead' WHERE object_key = $1", key)
}

pub fn mark_dead_unless_live(key: &str) -> Statement {
    sql!("UPDATE objects SET state = 'dead' WHERE object_key = $1 AND state <> 'live'", key)
}

pub fn delete_object(key: &str) -> Statement {
    sql!("DELETE FROM objects WHERE object_key = $1", key)
}

pub fn select_running_backup() -> Statement {
    sql!("SELECT 1 FROM backups WHERE lease_expires_at > $1 LIMIT 1", Timestamp::now())
}
