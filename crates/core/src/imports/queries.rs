use jiff::Timestamp;
use skillshelf_api_types::{ImportOutcome, Report};
use skillshelf_db::{
    AccountId, FromRow, ImportId, JobId, Millis, Query, SkillId, Statement, Text, WorkspaceId, sql,
};
use skillshelf_format::{Digest, Name};

use super::{options::ImportOptions, report::format_summary};
use crate::{
    auth::AuthContext,
    stored::{Enum, Json},
};

#[derive(FromRow)]
pub struct SummaryRow {
    pub id: String,
    pub outcome: Enum<ImportOutcome>,
    pub source: String,
    pub summary: String,
    pub created_by: Text<Name>,
    pub created_at: Millis,
    pub options: Json<ImportOptions>,
    pub done_count: i64,
    pub total_count: i64,
}

#[derive(FromRow)]
pub struct ImportRow {
    #[sqlx(flatten)]
    pub summary: SummaryRow,
    pub report: Json<Report>,
    pub job_id: String,
}

#[derive(FromRow)]
pub struct SourceRow {
    pub id: ImportId,
    pub source: String,
}

#[derive(FromRow)]
pub struct RunningRow {
    pub workspace_id: WorkspaceId,
    pub options: Json<ImportOptions>,
    pub report: Json<Report>,
}

#[derive(FromRow)]
pub struct ResultRow {
    pub directory: String,
    pub report: Json<Report>,
}

#[derive(FromRow)]
pub struct SkillNameRow {
    pub name: Text<Name>,
    /// `None` if the workspace has the skill through a share.
    pub own_hash: Option<Text<Digest>>,
}

#[derive(FromRow)]
pub struct SkillVersionRow {
    pub name: Text<Name>,
    pub hash: Text<Digest>,
}

/// Selects the imports of `workspace_id` that have `outcome`, or all of them, newest first.
pub fn select_sources(
    workspace_id: WorkspaceId,
    outcome: Option<ImportOutcome>,
) -> Query<SourceRow> {
    sql!(
        "SELECT id, source FROM imports WHERE workspace_id = $1 AND outcome = COALESCE($2, outcome)
         ORDER BY created_at DESC, id DESC",
        workspace_id,
        outcome.map(Enum)
    )
    .into_rows()
}

pub fn select_summaries(ids: &[ImportId]) -> Query<SummaryRow> {
    sql!(
        "SELECT id, outcome, source, summary, created_by, created_at, options, done_count, total_count
         FROM imports WHERE id IN"
    )
    .append_list(ids.iter().copied())
    .into_rows()
}

pub fn select_import(workspace_id: WorkspaceId, id: ImportId) -> Query<ImportRow> {
    sql!(
        "SELECT id, outcome, source, summary, created_by, created_at, options, done_count, total_count, report, job_id
         FROM imports WHERE workspace_id = $1 AND id = $2",
        workspace_id,
        id
    )
    .into_rows()
}

/// Selects whether `id` was asked to stop. It has no row unless `job_id` is running the import.
pub fn select_is_cancelled(id: ImportId, job_id: JobId) -> Query<bool> {
    sql!(
        "SELECT cancelled FROM imports WHERE id = $1 AND job_id = $2 AND outcome = 'running'",
        id,
        job_id
    )
    .into_scalar()
}

pub fn select_running_request(workspace_id: WorkspaceId, request_hash: Digest) -> Query<ImportId> {
    sql!(
        "SELECT id FROM imports
         WHERE workspace_id = $1 AND request_hash = $2 AND outcome = 'running' AND NOT cancelled",
        workspace_id,
        request_hash
    )
    .into_scalar()
}

/// Selects `id` if it is running, and no job other than `job_id` has taken it over. The update
/// locks the row.
pub fn lock_running_import(id: ImportId, job_id: JobId) -> Query<RunningRow> {
    sql!(
        "UPDATE imports SET job_id = $2 WHERE id = $1 AND job_id IN ($2, '') AND outcome = 'running'
         RETURNING workspace_id, options, report",
        id,
        job_id
    )
    .into_rows()
}

pub fn insert_running_import(
    id: ImportId,
    job_id: JobId,
    context: &AuthContext,
    source: &str,
    options: &ImportOptions,
    request_hash: Option<Digest>,
) -> Statement {
    sql!(
        "INSERT INTO imports (id, job_id, workspace_id, created_by, run_by, source, outcome, summary, options, report, cancelled, created_at, request_hash)
         VALUES ($1, $2, $3, $4, $4, $5, 'running', 'Importing', $6, $7, FALSE, $8, $9)",
        id,
        job_id,
        context.workspace.id,
        context.caller.handle,
        source,
        Json(options),
        Json(&Report::default()),
        Timestamp::now(),
        request_hash
    )
}

/// Starts a further run of `id`. It affects no row if the import has changed since `previous` was read.
pub fn restart_import(
    previous: &ImportRow,
    job_id: JobId,
    context: &AuthContext,
    options: &ImportOptions,
    report: &Report,
) -> Statement {
    sql!(
        "UPDATE imports SET outcome = 'running', summary = 'Importing', job_id = $4, run_by = $5, options = $6,
             report = $7, cancelled = FALSE, request_hash = NULL, done_count = 0, total_count = 0
         WHERE id = $1 AND job_id = $2 AND outcome = $3",
        previous.summary.id,
        previous.job_id,
        previous.summary.outcome,
        job_id,
        context.caller.handle,
        Json(options),
        Json(report)
    )
}

pub fn update_progress(
    id: ImportId,
    job_id: JobId,
    options: &ImportOptions,
    report: &Report,
) -> Statement {
    sql!(
        "UPDATE imports SET options = $3, report = $4, done_count = $5, total_count = $6
         WHERE id = $1 AND job_id = $2 AND outcome = 'running'",
        id,
        job_id,
        Json(options),
        Json(report),
        report.progress.done as i64,
        report.progress.total as i64
    )
}

/// Ends the run `job_id` of `id`, and makes the open pages of `workspace_id` refetch. `report` must
/// include the rows of `import_results`.
pub fn finish_run(
    workspace_id: WorkspaceId,
    id: ImportId,
    job_id: JobId,
    outcome: ImportOutcome,
    options: &ImportOptions,
    report: &Report,
) -> Statement {
    let update = sql!(
        "UPDATE imports SET outcome = $3, summary = $4, options = $5, report = $6 WHERE id = $1 AND job_id = $2;
         DELETE FROM import_results WHERE import_id IN (SELECT id FROM imports WHERE id = $1 AND job_id = $2)",
        id,
        job_id,
        Enum(outcome),
        format_summary(outcome, report),
        Json(options),
        Json(report)
    );
    Statement::join([update, increment_event_sequence(workspace_id)])
}

/// Asks a running import to stop, and ends one that is waiting for a selection.
pub fn cancel_import(workspace_id: WorkspaceId, id: ImportId) -> Statement {
    sql!(
        "UPDATE imports SET cancelled = TRUE,
             summary = CASE WHEN outcome = 'choose' THEN 'Nothing imported' ELSE summary END,
             outcome = CASE WHEN outcome = 'choose' THEN 'cancelled' ELSE outcome END
         WHERE workspace_id = $1 AND id = $2",
        workspace_id,
        id
    )
}

pub fn upsert_result(id: ImportId, directory: &str, report: &Report) -> Statement {
    sql!(
        "INSERT INTO import_results (import_id, directory, report) VALUES ($1, $2, $3)
         ON CONFLICT (import_id, directory) DO UPDATE SET report = excluded.report",
        id,
        directory,
        Json(report)
    )
}

pub fn select_results(id: ImportId) -> Query<ResultRow> {
    sql!("SELECT directory, report FROM import_results WHERE import_id = $1", id).into_rows()
}

/// Increments the event sequence of `workspace_id`, which open pages poll to know when to refetch.
pub fn increment_event_sequence(workspace_id: WorkspaceId) -> Statement {
    sql!("UPDATE workspaces SET event_sequence = event_sequence + 1 WHERE id = $1", workspace_id)
}

pub fn select_skill_names(workspace_id: WorkspaceId) -> Query<SkillNameRow> {
    sql!(
        "SELECT ws.name, r.hash AS own_hash FROM workspace_skills ws JOIN skills s ON s.id = ws.skill_id
         LEFT JOIN revisions r ON r.skill_id = s.id AND r.number = s.revision AND s.workspace_id = $1
         WHERE ws.workspace_id = $1",
        workspace_id
    )
    .into_rows()
}

/// Selects the name and current hash of the skill, owned by `workspace_id`, that has a revision
/// with `hash`. If several do, the one with the newest such revision is selected.
pub fn select_skill_with_revision(
    workspace_id: WorkspaceId,
    hash: Digest,
) -> Query<SkillVersionRow> {
    sql!(
        "SELECT s.name, head.hash FROM revisions r JOIN skills s ON s.id = r.skill_id
         JOIN revisions head ON head.skill_id = s.id AND head.number = s.revision
         WHERE r.hash = $2 AND s.workspace_id = $1 AND s.deleted_at IS NULL ORDER BY r.created_at DESC LIMIT 1",
        workspace_id,
        hash
    )
    .into_rows()
}

pub fn delete_source(skill_id: SkillId) -> Statement {
    sql!("UPDATE skills SET source = NULL WHERE id = $1", skill_id)
}

pub fn insert_upload(object_key: &str, account_id: AccountId, size: u64) -> Statement {
    sql!(
        "INSERT INTO uploads (object_key, account_id, size, created_at) VALUES ($1, $2, $3, $4)",
        object_key,
        account_id,
        size as i64,
        Timestamp::now()
    )
}

pub fn select_upload(object_key: &str) -> Statement {
    sql!("SELECT 1 FROM uploads WHERE object_key = $1", object_key)
}

pub fn select_uploads_created_before(cutoff: Timestamp) -> Query<String> {
    sql!("SELECT object_key FROM uploads WHERE created_at < $1", cutoff).into_scalar()
}

pub fn delete_upload(object_key: &str) -> Statement {
    sql!("DELETE FROM uploads WHERE object_key = $1", object_key)
}
