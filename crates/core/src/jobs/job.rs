use jiff::SignedDuration;
use serde::{Serialize, de::DeserializeOwned};
use skillshelf_db::JobId;

/// Runs the jobs of one queue.
pub trait JobHandler {
    /// The job's arguments. They are stored as JSON.
    type Payload: DeserializeOwned;

    /// Returns the name of the queue. A replica claims jobs only from queues that it has a handler for.
    fn queue_name(&self) -> &str;

    /// Runs one job. `lease.attempt_count` is 1 on its first run.
    fn run(&self, payload: Self::Payload, lease: Lease) -> impl Future<Output = JobOutcome> + Send;
}

pub enum JobOutcome {
    /// Deletes the job.
    Finished,
    /// Runs the job again after this delay, as a retry or as the next run of a periodic job.
    RunAgainAfter(SignedDuration),
}

impl JobOutcome {
    /// Returns a retry whose delay doubles with `attempt_count`, from 5 seconds to at most a minute.
    pub fn retry_with_backoff(attempt_count: i64) -> Self {
        let seconds = 5 << (attempt_count - 1).clamp(0, 4);
        Self::RunAgainAfter(SignedDuration::from_secs(seconds.min(60)))
    }
}

pub struct NewJob<'a> {
    pub queue_name: &'a str,
    /// Whether at most one job of this queue may exist.
    pub is_unique: bool,
    pub payload: String,
}

impl<'a> NewJob<'a> {
    pub fn new(queue_name: &'a str, payload: &impl Serialize) -> Self {
        let payload = serde_json::to_string(payload).expect("job payloads have string keys");
        Self { queue_name, is_unique: false, payload }
    }

    /// Returns a job with no payload. Enqueuing it does nothing if `queue_name` already has a job.
    pub fn unique(queue_name: &'a str) -> Self {
        Self { is_unique: true, ..Self::new(queue_name, &()) }
    }
}

/// A claim on a job. It is valid while the row still has this `attempt_count`.
#[derive(Clone, Copy)]
pub struct Lease {
    pub job_id: JobId,
    pub attempt_count: i64,
}
