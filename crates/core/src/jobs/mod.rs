//! Durable background jobs, shared by all replicas.
//!
//! A replica claims a job by taking a lease on its row, and renews the lease while the job runs.
//! If the replica dies, the lease expires and another one runs the job. A job can therefore run
//! more than once.

mod job;
mod queries;
mod queue;

pub use self::{
    job::{JobHandler, JobOutcome, Lease, NewJob},
    queue::JobQueue,
};
