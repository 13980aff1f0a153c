use jiff::Timestamp;
use skillshelf_db::{CredentialId, SkillId, Statement, WorkspaceId, sql};

/// Returns the number of days from the Unix epoch to `time`, in UTC.
pub fn to_day_number(time: Timestamp) -> i64 {
    time.as_second() / (24 * 60 * 60)
}

pub fn add_loads(workspace_id: WorkspaceId, skill_id: SkillId, count: i64) -> Statement {
    sql!(
        "INSERT INTO load_counts AS l (workspace_id, day, skill_id, count) VALUES ($1, $2, $3, $4)
         ON CONFLICT (workspace_id, day, skill_id) DO UPDATE SET count = l.count + excluded.count",
        workspace_id,
        to_day_number(Timestamp::now()),
        skill_id,
        count
    )
}

/// Adds `count` to the number of times that a search for `query` returned no results.
pub fn add_empty_searches(
    workspace_id: WorkspaceId,
    query: &str,
    count: i64,
    searched_at: Timestamp,
) -> Statement {
    sql!(
        "INSERT INTO empty_searches AS e (workspace_id, query, count, last_searched_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT (workspace_id, query)
         DO UPDATE SET count = e.count + excluded.count, last_searched_at = excluded.last_searched_at",
        workspace_id,
        query,
        count,
        searched_at
    )
}

/// Deletes all but the newest `max_count` records of searches with no results in `workspace_id`.
pub fn delete_excess_empty_searches(workspace_id: WorkspaceId, max_count: i64) -> Statement {
    sql!(
        "DELETE FROM empty_searches WHERE workspace_id = $1 AND last_searched_at <
         (SELECT last_searched_at FROM empty_searches WHERE workspace_id = $1
          ORDER BY last_searched_at DESC LIMIT 1 OFFSET $2)",
        workspace_id,
        max_count
    )
}

pub fn update_last_call(credential_id: CredentialId, called_at: Timestamp) -> Statement {
    sql!("UPDATE credentials SET last_call_at = $2 WHERE id = $1", credential_id, called_at)
}

pub fn delete_load_counts_before(cutoff: Timestamp) -> Statement {
    sql!("DELETE FROM load_counts WHERE day < $1", to_day_number(cutoff))
}

pub fn delete_empty_searches_before(cutoff: Timestamp) -> Statement {
    sql!("DELETE FROM empty_searches WHERE last_searched_at < $1", cutoff)
}
