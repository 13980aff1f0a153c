//! Marks an import as interrupted once the replica that ran it has lost its lease.

use serde::{Deserialize, Serialize};
use skillshelf_api_types::ImportOutcome;
use skillshelf_db::{Database, ImportId, JobId};

use super::{
    queries,
    report::{finalize_report, merge_results},
};
use crate::{
    error::Result,
    jobs::{JobHandler, JobOutcome, Lease, NewJob},
};

const QUEUE_NAME: &str = "import";
pub const INTERRUPTED_MESSAGE: &str = "The import was cut off by a restart or an outage. The skills listed as imported are whole. Continue it for the rest.";

#[derive(Serialize, Deserialize)]
pub struct ImportPayload {
    import_id: String,
}

pub fn create_import_job(import_id: ImportId) -> NewJob<'static> {
    NewJob::new(QUEUE_NAME, &ImportPayload { import_id: import_id.to_string() })
}

pub struct ImportRecoveryJob {
    pub database: Database,
}

impl JobHandler for ImportRecoveryJob {
    type Payload = ImportPayload;

    fn queue_name(&self) -> &str {
        QUEUE_NAME
    }

    async fn run(&self, payload: ImportPayload, lease: Lease) -> JobOutcome {
        match self.mark_interrupted(ImportId::parse_or_nil(&payload.import_id), lease.job_id).await
        {
            Ok(()) => JobOutcome::Finished,
            Err(error) => {
                tracing::warn!("could not mark an import as interrupted: {error}");
                JobOutcome::retry_with_backoff(lease.attempt_count)
            }
        }
    }
}

impl ImportRecoveryJob {
    /// Ends the run `job_id` of `id`, with a report that lists every skill that the run stored.
    async fn mark_interrupted(&self, id: ImportId, job_id: JobId) -> Result<()> {
        let mut transaction = self.database.begin().await?;
        let row = queries::lock_running_import(id, job_id).fetch_optional(&mut transaction).await?;
        let Some(row) = row else { return Ok(()) };
        let results = queries::select_results(id).fetch_all(&mut transaction).await?;
        let results = results.into_iter().map(|row| (row.directory, row.report.0)).collect();

        let options = row.options.0;
        let mut report = row.report.0;
        merge_results(&mut report, &results, &options.kept_paths);
        finalize_report(&mut report);
        report.error = Some(INTERRUPTED_MESSAGE.to_owned());
        let outcome = ImportOutcome::Interrupted;
        queries::finish_run(row.workspace_id, id, job_id, outcome, &options, &report)
            .execute(&mut transaction)
            .await?;
        Ok(transaction.commit().await?)
    }
}
