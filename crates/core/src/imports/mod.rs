//! Imports: background jobs whose state and report are in the database.
//!
//! An import runs on the replica that accepted it, because its GitHub token and its temporary file
//! exist only there. If that replica dies, any replica marks the import as interrupted. A retry is
//! a further run of the same import, which updates its report.

mod input;
mod local_names;
mod notes;
mod options;
mod preview;
mod queries;
mod record;
mod recovery;
mod report;
mod retry;
mod run;
mod run_state;
mod runner;
mod save;
mod service;
mod updates;
mod uploads;

pub use self::{
    recovery::ImportRecoveryJob, runner::ImportRunner, service::ImportService, uploads::UploadStore,
};
