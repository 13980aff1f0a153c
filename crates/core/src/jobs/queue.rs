use std::{
    collections::HashSet,
    panic::{AssertUnwindSafe, resume_unwind},
    time::Duration,
};

use futures::FutureExt;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use skillshelf_db::{Database, Executor, JobId, Transaction};
use tokio::{
    sync::watch,
    time::{Instant, MissedTickBehavior, interval_at},
};
use tokio_util::sync::CancellationToken;

use super::{
    job::{JobHandler, JobOutcome, Lease, NewJob},
    queries,
};
use crate::error::Result;

const LEASE_DURATION: SignedDuration = SignedDuration::from_secs(8);
const LEASE_RENEWAL_INTERVAL: Duration = Duration::from_secs(2);
/// How often an idle worker checks for jobs that another replica enqueued, or that became due.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const DATABASE_RETRY_DELAY: Duration = Duration::from_secs(5);

pub struct JobQueue {
    database: Database,
    wakeups: watch::Sender<()>,
    /// The jobs that this replica is running. Its workers skip them, even if their leases expire
    /// while the database is stalled.
    running_ids: Mutex<HashSet<JobId>>,
}

impl JobQueue {
    pub fn new(database: Database) -> Self {
        Self { database, wakeups: watch::Sender::default(), running_ids: Mutex::default() }
    }

    /// Inserts `job`, which is due immediately. Call [`Self::wake_workers`] after the commit.
    pub async fn enqueue(&self, executor: impl Into<Executor<'_>>, job: &NewJob<'_>) -> Result<()> {
        let unclaimed = Lease { job_id: JobId::generate(), attempt_count: 0 };
        queries::insert_job(job, unclaimed, Timestamp::now()).execute(executor).await?;
        Ok(())
    }

    /// Inserts `job` with a lease for this replica, which must pass it to [`Self::run_with_lease`].
    /// The queue's handler gets the job only if that lease expires.
    pub async fn enqueue_leased(
        &self,
        transaction: &mut Transaction,
        job: &NewJob<'_>,
    ) -> Result<Lease> {
        let lease = Lease { job_id: JobId::generate(), attempt_count: 1 };
        let expires_at = Timestamp::now() + LEASE_DURATION;
        queries::insert_job(job, lease, expires_at).execute(transaction).await?;
        Ok(lease)
    }

    /// Creates the periodic job of `queue_name`, or makes it due now unless it is running.
    pub async fn schedule_now(&self, queue_name: &str) -> Result<()> {
        self.enqueue(&self.database, &NewJob::unique(queue_name)).await?;
        let now = Timestamp::now();
        queries::expedite_jobs(queue_name, now, now + LEASE_DURATION)
            .execute(&self.database)
            .await?;
        self.wake_workers();
        Ok(())
    }

    /// Tells this replica's idle workers to check for due jobs now.
    pub fn wake_workers(&self) {
        self.wakeups.send_replace(());
    }

    /// Runs the jobs of `handler`'s queue, one at a time. It never returns.
    pub async fn run_worker(&self, handler: impl JobHandler) {
        let mut wakeups = self.wakeups.subscribe();
        loop {
            match self.run_next_job(&handler).await {
                Ok(true) => {}
                Ok(false) => _ = tokio::time::timeout(POLL_INTERVAL, wakeups.changed()).await,
                Err(error) => {
                    tracing::warn!(queue = handler.queue_name(), "could not run a job: {error}");
                    tokio::time::sleep(DATABASE_RETRY_DELAY).await;
                }
            }
        }
    }

    /// Awaits `job` while renewing `lease`, and then stores its outcome.
    pub async fn run_with_lease(
        &self,
        lease: Lease,
        job: impl Future<Output = JobOutcome>,
    ) -> Result<()> {
        let finished = CancellationToken::new();
        // A separate task, so that CPU-heavy work in `job` cannot delay a renewal.
        let renewal = tokio::spawn(renew_lease(self.database.clone(), lease, finished.clone()));
        let finish_guard = finished.drop_guard();
        self.running_ids.lock().insert(lease.job_id);
        // After a panic, the job stays in the table and becomes due when its lease expires.
        let outcome = AssertUnwindSafe(job).catch_unwind().await;
        self.running_ids.lock().remove(&lease.job_id);
        let outcome = outcome.unwrap_or_else(|payload| resume_unwind(payload));
        drop(finish_guard);
        // A renewal that is still in flight would overwrite the new `run_at`.
        renewal.await.ok();

        let statement = match outcome {
            JobOutcome::Finished => queries::delete_job(lease),
            JobOutcome::RunAgainAfter(delay) => {
                queries::reschedule_job(lease, Timestamp::now() + delay)
            }
        };
        statement.execute(&self.database).await?;
        Ok(())
    }

    /// Tries to claim and run the oldest due job of `handler`. Returns whether a job was due.
    async fn run_next_job(&self, handler: &impl JobHandler) -> Result<bool> {
        let now = Timestamp::now();
        let due_job = queries::select_due_job(handler.queue_name(), now);
        let Some(row) = due_job.fetch_optional(&self.database).await? else { return Ok(false) };
        if self.running_ids.lock().contains(&row.id) {
            return Ok(false);
        }
        let lease = Lease { job_id: row.id, attempt_count: row.attempt_count + 1 };
        let claim = queries::claim_job(lease, now, Timestamp::now() + LEASE_DURATION);
        if claim.execute(&self.database).await? == 0 {
            return Ok(true);
        }
        let job = async {
            let job = serde_json::from_str(&row.payload).map(|payload| handler.run(payload, lease));
            match job {
                Ok(job) => job.await,
                Err(error) => {
                    tracing::error!(job = %row.id, "deleting a job with an invalid payload: {error}");
                    JobOutcome::Finished
                }
            }
        };
        self.run_with_lease(lease, job).await?;
        Ok(true)
    }
}

/// Renews `lease` periodically until `finished` is cancelled.
async fn renew_lease(database: Database, lease: Lease, finished: CancellationToken) {
    // A renewal that waited a long time for the database is followed by another one immediately.
    let mut timer = interval_at(Instant::now() + LEASE_RENEWAL_INTERVAL, LEASE_RENEWAL_INTERVAL);
    timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while finished.run_until_cancelled(timer.tick()).await.is_some() {
        let renewal = queries::reschedule_job(lease, Timestamp::now() + LEASE_DURATION);
        if let Err(error) = renewal.execute(&database).await {
            tracing::warn!(job = %lease.job_id, "could not renew a job's lease: {error}");
        }
    }
}
