//! A server's background work.

use std::time::Duration;

use futures::future::OptionFuture;
use jiff::{SignedDuration, Timestamp};

use super::operator::Operator;
use crate::{
    catalog::run_embedding_worker,
    error::Result,
    imports::ImportRecoveryJob,
    jobs::{JobHandler, JobOutcome, Lease},
    review::{NotificationError, NotificationJob, ReviewNotification},
};

const MAINTENANCE_QUEUE: &str = "maintenance";
const MAINTENANCE_INTERVAL: SignedDuration = SignedDuration::from_hours(1);
const USAGE_FLUSH_INTERVAL: Duration = Duration::from_secs(5);
/// How long deleted skills, closed proposals and usage counts are kept.
const RETENTION: SignedDuration = SignedDuration::from_hours(30 * 24);
/// How long a write may take to upload its blobs before garbage collection deletes them.
const UPLOAD_GRACE_PERIOD: SignedDuration = SignedDuration::from_hours(1);

struct MaintenanceJob<'a>(&'a Operator);

impl JobHandler for MaintenanceJob<'_> {
    type Payload = ();

    fn queue_name(&self) -> &str {
        MAINTENANCE_QUEUE
    }

    async fn run(&self, (): (), _: Lease) -> JobOutcome {
        if let Err(error) = self.0.run_maintenance(Timestamp::now()).await {
            tracing::warn!("maintenance failed: {error}");
        }
        JobOutcome::RunAgainAfter(MAINTENANCE_INTERVAL)
    }
}

impl Operator {
    /// Makes the hourly maintenance job due now. One replica runs it.
    pub async fn schedule_maintenance(&self) -> Result<()> {
        self.jobs.schedule_now(MAINTENANCE_QUEUE).await
    }

    /// Runs the job workers and this replica's periodic tasks. It never returns.
    pub async fn run_background_tasks(self) {
        let embedding_worker = self
            .embedder
            .as_ref()
            .map(|embedder| run_embedding_worker(&self.database, &self.jobs, embedder));
        tokio::join!(
            self.jobs.run_worker(MaintenanceJob(&self)),
            self.jobs.run_worker(ImportRecoveryJob { database: self.database.clone() }),
            OptionFuture::from(embedding_worker),
            self.run_replica_tasks(),
        );
    }

    /// Passes each notification of a new proposal to `deliver`. It never returns.
    pub async fn run_notification_worker<Delivery>(
        self,
        deliver: impl Fn(ReviewNotification) -> Delivery + Sync,
    ) where
        Delivery: Future<Output = Result<(), NotificationError>> + Send,
    {
        self.jobs.run_worker(NotificationJob(deliver)).await;
    }

    /// Deletes everything that has expired at `now`, and collects garbage.
    pub async fn run_maintenance(&self, now: Timestamp) -> Result<()> {
        let cutoff = now - RETENTION;
        self.import_runner.uploads.delete_expired(now).await?;
        self.usage.delete_counts_before(cutoff).await?;
        self.review.delete_proposals_closed_before(cutoff).await?;
        self.trash.purge_skills_deleted_before(cutoff).await?;
        self.sessions.delete_expired_failure_counts(now).await?;
        self.collect_garbage(now - UPLOAD_GRACE_PERIOD).await?;
        self.quota.measure_objects().await
    }

    /// Deletes unused objects, including those of unfinished writes that began by `cutoff`, and
    /// returns their number.
    pub async fn collect_garbage(&self, cutoff: Timestamp) -> Result<usize> {
        let object_count = self.blobs.collect_garbage(cutoff).await?;
        self.database.checkpoint_wal().await?;
        Ok(object_count)
    }

    /// Writes this replica's pending usage counts to the database.
    pub async fn flush_usage_counts(&self) -> Result<()> {
        self.usage.flush().await
    }

    /// Stops this replica's imports, each after the skill that it is saving, and flushes its usage counts.
    pub async fn shut_down(&self) -> Result<()> {
        self.import_runner.scheduler.shut_down().await;
        self.flush_usage_counts().await
    }

    /// Evicts deleted blobs from the disk cache, and deletes expired uploads. The maintenance job
    /// also does the latter, but it cannot be claimed while the database's disk is full.
    async fn free_disk_space(&self) -> Result<()> {
        self.blobs.evict_deleted_blobs().await?;
        self.import_runner.uploads.delete_expired(Timestamp::now()).await
    }

    /// Runs the periodic tasks that concern this replica's memory and disk, and so cannot be jobs.
    async fn run_replica_tasks(&self) {
        let mut flush_timer = tokio::time::interval(USAGE_FLUSH_INTERVAL);
        let mut eviction_timer = tokio::time::interval(MAINTENANCE_INTERVAL.unsigned_abs());
        loop {
            let result = tokio::select! {
                _ = flush_timer.tick() => self.flush_usage_counts().await,
                _ = eviction_timer.tick() => self.free_disk_space().await,
            };
            if let Err(error) = result {
                tracing::warn!("a periodic task failed: {error}");
            }
        }
    }
}
