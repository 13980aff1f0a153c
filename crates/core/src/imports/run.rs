//! One run of an import: it lists the source, and then fetches and saves each skill separately.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use futures::{StreamExt, stream};
use jiff::SignedDuration;
use parking_lot::Mutex;
use skillshelf_api_types::{ImportOutcome, Report, SelectionReason};
use skillshelf_db::{ImportId, JobId};
use skillshelf_import::{Candidate, Plan};
use tokio_util::sync::CancellationToken;

use super::{
    input::{Archive, ImportInput},
    options::{ImportOptions, SkillSelection},
    queries,
    report::{count_progress, finalize_report, get_completed_outcome, has_importable_content},
    run_state::{NamesInUse, RunError, RunState},
    runner::ImportRunner,
    save::SkillSaver,
    updates::CommitCache,
};
use crate::{
    auth::{Access, permission::Save},
    error::Error,
    jobs::JobOutcome,
};

const MIN_PROGRESS_INTERVAL: Duration = Duration::from_millis(300);
const MAX_PROGRESS_INTERVAL: Duration = Duration::from_secs(3);
/// The limit on skills that one run imports concurrently. Each may be entirely in memory.
const MAX_CONCURRENT_SKILLS: usize = 6;

/// The inputs of a run.
pub struct RunRequest {
    pub input: ImportInput,
    pub options: ImportOptions,
    pub selection: SkillSelection,
    /// The report of the import's earlier runs.
    pub report: Report,
}

pub struct ImportRun {
    runner: Arc<ImportRunner>,
    access: Access<Save>,
    id: ImportId,
    job_id: JobId,
    input: ImportInput,
    selection: SkillSelection,
    state: Mutex<RunState>,
    /// Whether `state` has changed since it was stored.
    is_dirty: AtomicBool,
    cancellation: CancellationToken,
}

impl ImportRun {
    pub fn new(
        runner: Arc<ImportRunner>,
        access: Access<Save>,
        id: ImportId,
        job_id: JobId,
        request: RunRequest,
    ) -> Self {
        let RunRequest { input, options, selection, report } = request;
        Self {
            cancellation: runner.scheduler.shutdown.child_token(),
            runner,
            access,
            id,
            job_id,
            input,
            selection,
            state: Mutex::new(RunState::new(options, report)),
            is_dirty: AtomicBool::new(false),
        }
    }

    /// Imports the selected skills, and stores the result.
    pub async fn execute(self: Arc<Self>) -> JobOutcome {
        // A separate task, so that CPU-heavy work does not delay progress or cancellation.
        let finished = CancellationToken::new();
        let progress_task = tokio::spawn(Arc::clone(&self).sync_progress_until(finished.clone()));
        let finish_guard = finished.drop_guard();
        let result = self.import_skills().await;
        drop(finish_guard);
        progress_task.await.ok();

        match result {
            // A cancellation that arrived after the last skill had no effect.
            Ok(()) => self.state.lock().error = None,
            Err(error) => self.abort(error),
        }
        match self.store_result().await {
            Ok(()) => JobOutcome::Finished,
            Err(error) => {
                tracing::error!("could not store an import's result: {error}");
                // The recovery job then marks the import as interrupted.
                JobOutcome::RunAgainAfter(SignedDuration::ZERO)
            }
        }
    }

    async fn import_skills(&self) -> Result<(), RunError> {
        let permits = self.runner.scheduler.acquire_run_permits(self.access.caller.account_id);
        let _permits = self.cancellation.run_until_cancelled(permits).await;
        let plan = self.run_cancellable(self.create_plan()).await?;

        let SkillSelection { paths, names, should_prompt } = &self.selection;
        let (candidates, unknown) = if self.selection.is_explicit() {
            let paths = paths.as_deref().unwrap_or_default();
            self.run_cancellable(plan.load_named_candidates(paths, names)).await?
        } else if *should_prompt || plan.needs_selection() {
            let candidates = self.run_cancellable(plan.list_candidates()).await?;
            let names_in_use = self.list_names_in_use().await?;
            self.state.lock().record_listing(&plan, &candidates, Vec::new(), &names_in_use);
            let reason = if *should_prompt {
                SelectionReason::Requested
            } else {
                SelectionReason::LargeRepository
            };
            self.state.lock().report.selection_reason = Some(reason);
            return Ok(());
        } else {
            (self.run_cancellable(plan.load_all_candidates()).await?, Vec::new())
        };
        let names_in_use = self.list_names_in_use().await?;
        self.state.lock().record_listing(&plan, &candidates, unknown, &names_in_use);
        self.state.lock().report.progress.total = candidates.len();

        // Resuming after a crash needs the list of skills and the upload. An import of at most
        // `MAX_CONCURRENT_SKILLS` skills finishes so quickly that its upload is not stored here.
        if candidates.len() > MAX_CONCURRENT_SKILLS
            && let Err(error) = self.store_upload().await
        {
            tracing::warn!(
                "could not store an upload, so its import cannot be continued after a crash: {error}"
            );
        }
        self.store_progress().await?;
        self.import_candidates(&plan, &candidates).await;
        let names_in_use = self.list_names_in_use().await?;
        self.state.lock().add_cross_skill_entries(&candidates, &names_in_use);

        let progress = self.state.lock().report.progress;
        if progress.done < progress.total { Err(RunError::interrupted()) } else { Ok(()) }
    }

    async fn create_plan(&self) -> Result<Plan, RunError> {
        let mut source = self.input.open(&self.runner).await??;
        if let Some(pin) = source.pinned_commit() {
            let mut state = self.state.lock();
            state.report.commit = Some(pin.commit.clone());
            state.options.pinned_commit = Some(pin.clone());
            state.options.is_public = !source.is_private();
            state.options.needs_token = source.is_private();
            self.is_dirty.store(true, Relaxed);
        }
        if !self.selection.is_explicit() {
            source.prefetch().await?;
        }
        let options = self.state.lock().options.clone();
        let plan = Plan::new(source, options.file_filter, self.runner.writer.limits).await?;
        self.state
            .lock()
            .options
            .base_directory
            .get_or_insert_with(|| plan.base_directory().to_owned());
        Ok(self.runner.apply_options(plan, &self.access, &options).await?)
    }

    async fn import_candidates(&self, plan: &Plan, candidates: &[Candidate]) {
        let options = self.state.lock().options.clone();
        let saver = SkillSaver {
            runner: &self.runner,
            access: &self.access,
            import_id: self.id,
            options: &options,
            plan,
            commits: CommitCache::new(&self.runner, self.input.token().cloned()),
        };
        stream::iter(candidates)
            .for_each_concurrent(MAX_CONCURRENT_SKILLS, async |candidate| {
                if let Err(error) = self.import_skill(&saver, candidate).await {
                    self.abort(error);
                }
            })
            .await;
    }

    async fn import_skill(
        &self,
        saver: &SkillSaver<'_>,
        candidate: &Candidate,
    ) -> Result<(), RunError> {
        let byte_count = 2 * candidate.get_total_size().min(self.runner.writer.limits.skill_bytes);
        let reservation = self.runner.memory_budget.reserve_bytes(&self.access, byte_count);
        let _reservation = self.cancellation.run_until_cancelled(reservation).await;
        let mut siblings = Vec::new();
        let result = match self.run_cancellable(saver.plan.fetch_skill(candidate)).await? {
            Ok(mut fetched) => {
                siblings = std::mem::take(&mut fetched.siblings);
                // A save is never cancelled, so that the report lists every skill that was stored.
                saver.save(&candidate.directory, fetched).await?
            }
            Err(entry) => Err(entry),
        };
        self.state.lock().record_result(&candidate.directory, result, siblings);

        self.is_dirty.store(true, Relaxed);
        Ok(())
    }

    /// Reads the names from the database, since the generation in `self.access` is outdated.
    async fn list_names_in_use(&self) -> Result<NamesInUse, Error> {
        let query = queries::select_skill_names(self.access.workspace.id);
        let rows = query.fetch_all(&self.runner.database).await?;
        Ok(rows.into_iter().map(|row| (row.name.0, row.own_hash.map(|hash| hash.0))).collect())
    }

    /// Copies this run's temporary archive to the object store, unless that has been done.
    async fn store_upload(&self) -> Result<(), Error> {
        let is_stored = self.state.lock().options.upload_key.is_some();
        if let ImportInput::Upload { archive: Archive::Temporary(file), .. } = &self.input
            && !is_stored
        {
            let object_key =
                self.runner.uploads.store(&self.access.workspace, file.try_clone()?).await?;
            self.state.lock().options.upload_key = Some(object_key);
        }
        Ok(())
    }

    /// Deletes the copy of this run's temporary archive, since it may contain credentials.
    async fn delete_upload(&self) -> Result<(), Error> {
        if let ImportInput::Upload { archive: Archive::Temporary(_), .. } = &self.input {
            let object_key = self.state.lock().options.upload_key.take();
            if let Some(object_key) = object_key {
                self.runner.uploads.delete(&object_key).await?;
            }
        }
        Ok(())
    }

    async fn sync_progress_until(self: Arc<Self>, finished: CancellationToken) {
        let mut interval = MIN_PROGRESS_INTERVAL;
        while tokio::time::timeout(interval, finished.cancelled()).await.is_err() {
            let started_at = Instant::now();
            if let Err(error) = self.sync_progress().await {
                tracing::error!("could not store an import's progress: {error}");
            }
            // A large report takes longer to store, so it is stored less often.
            interval =
                (10 * started_at.elapsed()).clamp(MIN_PROGRESS_INTERVAL, MAX_PROGRESS_INTERVAL);
        }
    }

    /// Stores the report so far, and aborts the run if its row says that it must stop.
    async fn sync_progress(&self) -> Result<(), Error> {
        if self.is_dirty.swap(false, Relaxed) {
            self.store_progress().await?;
        }
        let query = queries::select_is_cancelled(self.id, self.job_id);
        match query.fetch_optional(&self.runner.database).await? {
            Some(false) => {}
            Some(true) => self.abort(RunError::new(
                ImportOutcome::Cancelled,
                "The import was cancelled. The skills that had already arrived are whole, and stay.",
            )),
            // The workspace was deleted, or another replica found the lease expired.
            None => self.abort(RunError::interrupted()),
        }
        Ok(())
    }

    async fn store_progress(&self) -> Result<(), Error> {
        let database = &self.runner.database;
        let _permit = database.acquire_write_permit(self.access.caller.account_id).await?;
        let update = {
            let state = self.state.lock();
            let mut report = state.build_report();
            if report.progress.total > 0 {
                report.progress = count_progress(&report);
            }
            queries::update_progress(self.id, self.job_id, &state.options, &report)
        };
        update.execute(database).await?;
        Ok(())
    }

    async fn store_result(&self) -> Result<(), Error> {
        let mut report = self.state.lock().build_report();
        finalize_report(&mut report);
        let upload_result = if has_importable_content(&report) {
            self.store_upload().await
        } else {
            self.delete_upload().await
        };
        if let Err(error) = upload_result {
            self.abort(error.into());
        }

        let error = self.state.lock().error.take();
        let mut options = self.state.lock().options.clone();
        options.needs_token |= error.as_ref().is_some_and(|error| error.needs_token);
        let outcome =
            error.as_ref().map_or_else(|| get_completed_outcome(&report), |error| error.outcome);
        report.error = error.map(|error| error.message);

        let workspace = &self.access.workspace;
        let mut transaction =
            self.runner.database.begin_with_account_lock(workspace.account_id).await?;
        queries::finish_run(workspace.id, self.id, self.job_id, outcome, &options, &report)
            .execute(&mut transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// Awaits `step` unless the run is aborted or the server shuts down first.
    async fn run_cancellable<T>(
        &self,
        step: impl Future<Output = Result<T, impl Into<RunError>>>,
    ) -> Result<T, RunError> {
        match self.cancellation.run_until_cancelled(step).await {
            Some(result) => result.map_err(Into::into),
            // After an abort, the state already has an earlier error, which takes precedence.
            None => Err(RunError::interrupted()),
        }
    }

    /// Cancels the remaining steps. Only the first error is reported.
    fn abort(&self, error: RunError) {
        self.state.lock().error.get_or_insert(error);
        self.cancellation.cancel();
    }
}
