use jiff::Timestamp;
use skillshelf_db::{FromRow, JobId, Query, Statement, sql};

use super::job::{Lease, NewJob};

#[derive(FromRow)]
pub struct DueJobRow {
    pub id: JobId,
    pub payload: String,
    pub attempt_count: i64,
}

pub fn insert_job(job: &NewJob, lease: Lease, run_at: Timestamp) -> Statement {
    sql!(
        "INSERT INTO jobs (id, queue, unique_key, payload, attempt_count, run_at)
         VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (unique_key) DO NOTHING",
        lease.job_id,
        job.queue_name,
        job.is_unique.then_some(job.queue_name),
        job.payload,
        lease.attempt_count,
        run_at
    )
}

/// Makes the jobs of `queue_name` due at `now`, if they are scheduled after `threshold`.
pub fn expedite_jobs(queue_name: &str, now: Timestamp, threshold: Timestamp) -> Statement {
    sql!("UPDATE jobs SET run_at = $2 WHERE queue = $1 AND run_at > $3", queue_name, now, threshold)
}

pub fn select_due_job(queue_name: &str, now: Timestamp) -> Query<DueJobRow> {
    sql!(
        "SELECT id, payload, attempt_count FROM jobs WHERE queue = $1 AND run_at <= $2
         ORDER BY run_at, id LIMIT 1",
        queue_name,
        now
    )
    .into_rows()
}

/// Takes `lease`. It affects no row if another replica has claimed or renewed the job since it was
/// selected as due at `now`.
pub fn claim_job(lease: Lease, now: Timestamp, expires_at: Timestamp) -> Statement {
    sql!(
        "UPDATE jobs SET attempt_count = $2, run_at = $4
         WHERE id = $1 AND attempt_count + 1 = $2 AND run_at <= $3",
        lease.job_id,
        lease.attempt_count,
        now,
        expires_at
    )
}

pub fn reschedule_job(lease: Lease, run_at: Timestamp) -> Statement {
    sql!(
        "UPDATE jobs SET run_at = $3 WHERE id = $1 AND attempt_count = $2",
        lease.job_id,
        lease.attempt_count,
        run_at
    )
}

pub fn delete_job(lease: Lease) -> Statement {
    sql!("DELETE FROM jobs WHERE id = $1 AND attempt_count = $2", lease.job_id, lease.attempt_count)
}
