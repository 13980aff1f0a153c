use std::{cmp::Reverse, fs::File, sync::Arc};

use skillshelf_api_types::{
    ErrorCode, FileFilter, Import, ImportQuery, Imports, NewImport, Report, UploadOptions,
};
use skillshelf_db::{Database, ImportId, Transaction};
use skillshelf_format::{Digest, sanitize_line};
use skillshelf_import::Link;
use tokio::sync::OwnedSemaphorePermit;

use super::{
    input::{Archive, ImportInput},
    options::{ImportOptions, OverwritePolicy, SkillSelection},
    queries::{self, ImportRow},
    recovery::create_import_job,
    run::{ImportRun, RunRequest},
    runner::ImportRunner,
};
use crate::{
    auth::{
        Access, AuthContext,
        permission::{ManageSkills, ReadMetadata},
    },
    catalog::CatalogService,
    error::{Error, Result},
    jobs::Lease,
};

/// The `source` of an upload that has no file name.
pub(super) const UNNAMED_UPLOAD: &str = "an uploaded archive";
const IMPORTS_PER_QUERY: usize = 256;

pub struct ImportService {
    pub(crate) database: Database,
    pub(crate) catalog: Arc<CatalogService>,
    pub(crate) runner: Arc<ImportRunner>,
    pub(crate) default_file_filter: FileFilter,
}

/// The job of a run, in a transaction that is still open.
pub(super) struct PendingJob {
    pub transaction: Transaction,
    pub lease: Lease,
    import_id: ImportId,
    queue_slots: OwnedSemaphorePermit,
}

impl ImportService {
    /// Lists the workspace's imports that match `query`, newest first.
    pub async fn list_imports(
        &self,
        access: &Access<ReadMetadata>,
        query: &ImportQuery,
    ) -> Result<Imports> {
        let mut rows = queries::select_sources(access.workspace.id, query.outcome)
            .fetch_all(&self.database)
            .await?;
        if let Some(text) = query.q.as_deref().map(|text| text.trim().to_lowercase()) {
            rows.retain(|row| row.source.to_lowercase().contains(&text));
        }
        let page =
            rows.iter().skip(query.offset.unwrap_or(0)).take(query.limit.unwrap_or(usize::MAX));
        let mut imports = Vec::new();
        for ids in Vec::from_iter(page.map(|row| row.id)).chunks(IMPORTS_PER_QUERY) {
            let summaries = queries::select_summaries(ids).fetch_all(&self.database).await?;
            imports.extend(summaries.iter().map(|row| row.to_list_item(&self.runner.github)));
        }
        imports.sort_by_cached_key(|item| {
            Reverse((item.metadata.created_at, item.metadata.id.clone()))
        });
        Ok(Imports { imports, total: rows.len() })
    }

    pub async fn get_import(&self, access: &Access<ReadMetadata>, id: &str) -> Result<Import> {
        let row = self.load_import(access, id).await?;
        let options = &row.summary.options.0;
        let can_retry = match &options.upload_key {
            Some(object_key) => self.runner.uploads.contains(object_key).await?,
            None => !options.is_upload(),
        };
        Ok(row.into_import(&self.runner.github, can_retry))
    }

    /// Starts an import from GitHub, and returns its id. If the caller's identical request is still
    /// running, it returns the id of that import.
    pub async fn import_link(
        &self,
        access: &Access<ManageSkills>,
        request: NewImport,
    ) -> Result<String> {
        let NewImport { url, skills, mut names, choose, keep, overwrite, token } = request;
        let link = self.parse_link(&url)?;
        names.extend_from_slice(link.skill_names());
        let identity = (
            &access.caller.handle,
            link.to_string(),
            &skills,
            &names,
            choose,
            keep,
            overwrite,
            token.is_some(),
        );
        let request_hash = Digest::sha256(format!("{identity:?}").as_bytes());

        let selection = SkillSelection { paths: skills, names, should_prompt: choose };
        let options = ImportOptions {
            link: Some(link.to_string()),
            ..self.create_options(selection, keep, overwrite)
        };
        self.start_import(access, ImportInput::from_link(link, token), options, Some(request_hash))
            .await
    }

    /// Starts an import from `archive`, and returns its id.
    pub async fn import_upload(
        &self,
        access: &Access<ManageSkills>,
        archive: File,
        options: UploadOptions,
    ) -> Result<String> {
        let UploadOptions { name, skills, names, choose, keep, overwrite, allow_credentials } =
            options;
        let name = name.as_deref().map(sanitize_line).unwrap_or_default();
        let paths = Some(skills).filter(|paths| !paths.is_empty());
        let selection = SkillSelection { paths, names, should_prompt: choose.unwrap_or(false) };
        let options = ImportOptions {
            allow_credentials: allow_credentials.unwrap_or(false),
            ..self.create_options(selection, keep, overwrite.unwrap_or(false))
        };
        let input = ImportInput::Upload { name, archive: Archive::Temporary(archive) };
        self.start_import(access, input, options, None).await
    }

    /// Cancels the import `id`. A running import stops at its next progress update.
    pub async fn cancel_import(&self, access: &Access<ManageSkills>, id: &str) -> Result<()> {
        let cancel = queries::cancel_import(access.workspace.id, ImportId::parse_or_nil(id));
        if cancel.execute(&self.database).await? == 0 {
            return Err(create_not_found_error());
        }
        Ok(())
    }

    /// Creates an import of `options.selection` from `input`, starts it, and returns its id. If an
    /// import with `request_hash` is running, it returns that one's id instead.
    pub(super) async fn start_import(
        &self,
        access: &Access<ManageSkills>,
        input: ImportInput,
        options: ImportOptions,
        request_hash: Option<Digest>,
    ) -> Result<String> {
        let source = match &input {
            ImportInput::GitHub { link, .. } => link.to_string(),
            ImportInput::Upload { name, .. } if name.is_empty() => UNNAMED_UPLOAD.to_owned(),
            ImportInput::Upload { name, .. } => name.clone(),
        };
        let id = ImportId::generate();
        let mut job = self.begin_job(access, id, &input).await?;
        if let Some(request_hash) = request_hash {
            let running = queries::select_running_request(access.workspace.id, request_hash);
            if let Some(running_id) = running.fetch_optional(&mut job.transaction).await? {
                return Ok(running_id.to_string());
            }
        }
        queries::insert_running_import(
            id,
            job.lease.job_id,
            access,
            &source,
            &options,
            request_hash,
        )
        .execute(&mut job.transaction)
        .await?;
        let selection = options.selection.clone();
        self.spawn_run(
            access,
            job,
            RunRequest { input, options, selection, report: Report::default() },
        )
        .await?;
        Ok(id.to_string())
    }

    /// Takes queue slots for `input`, and inserts the job for a run of `import_id`.
    pub(super) async fn begin_job(
        &self,
        context: &AuthContext,
        import_id: ImportId,
        input: &ImportInput,
    ) -> Result<PendingJob> {
        let account_id = context.caller.account_id;
        let upload_bytes = match input {
            ImportInput::Upload { archive: Archive::Temporary(file), .. } => file.metadata()?.len(),
            _ => 0,
        };
        let queue_slots = self.runner.scheduler.acquire_queue_slots(account_id, upload_bytes)?;
        let mut transaction = self.database.begin_with_account_lock(account_id).await?;
        let lease = self
            .runner
            .jobs
            .enqueue_leased(&mut transaction, &create_import_job(import_id))
            .await?;
        queries::increment_event_sequence(context.workspace.id).execute(&mut transaction).await?;
        Ok(PendingJob { transaction, lease, import_id, queue_slots })
    }

    /// Commits `job`, and runs `request` in the background.
    pub(super) async fn spawn_run(
        &self,
        access: &Access<ManageSkills>,
        job: PendingJob,
        request: RunRequest,
    ) -> Result<()> {
        let PendingJob { transaction, lease, import_id, queue_slots } = job;
        let run = Arc::new(ImportRun::new(
            Arc::clone(&self.runner),
            access.require()?,
            import_id,
            lease.job_id,
            request,
        ));
        transaction.commit().await?;

        let jobs = Arc::clone(&self.runner.jobs);
        self.runner.scheduler.tasks.spawn(async move {
            let job = async {
                let _queue_slots = queue_slots;
                run.execute().await
            };
            if let Err(error) = jobs.run_with_lease(lease, job).await {
                tracing::warn!("could not release an import's lease: {error}");
            }
        });
        Ok(())
    }

    pub(super) async fn load_import(&self, context: &AuthContext, id: &str) -> Result<ImportRow> {
        let query = queries::select_import(context.workspace.id, ImportId::parse_or_nil(id));
        query.fetch_optional(&self.database).await?.ok_or_else(create_not_found_error)
    }

    pub(super) fn parse_link(&self, url: &str) -> Result<Link> {
        self.runner
            .github
            .parse_link(url)
            .map_err(|error| Error::new(ErrorCode::InvalidLink, error))
    }

    fn create_options(
        &self,
        selection: SkillSelection,
        file_filter: Option<FileFilter>,
        overwrite: bool,
    ) -> ImportOptions {
        let file_filter = file_filter.unwrap_or(self.default_file_filter);
        ImportOptions::new(selection, file_filter, OverwritePolicy::from_flag(overwrite))
    }
}

fn create_not_found_error() -> Error {
    Error::not_found("There is no such import.")
}
