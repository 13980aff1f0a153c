-- An import's outcome refines its state, which is now derived from it.
ALTER TABLE imports RENAME COLUMN state TO outcome;
UPDATE imports SET outcome = 'cancelled', summary = 'Nothing imported' WHERE outcome = 'choose' AND cancelled;
UPDATE imports SET outcome = 'cancelled' WHERE outcome = 'failed' AND cancelled;
UPDATE imports SET outcome = 'interrupted' WHERE outcome = 'failed' AND summary = 'Cut off by a restart';
UPDATE imports SET outcome = 'incomplete' WHERE outcome = 'done' AND (
    report LIKE '%"code":"name_taken"%' OR report LIKE '%"code":"over_limit"%'
    OR report LIKE '%"code":"invalid"%' OR report LIKE '%"code":"contains_credential"%'
    OR report LIKE '%"code":"download_failed"%' OR report LIKE '%"code":"not_found"%');
UPDATE imports SET outcome = 'succeeded' WHERE outcome = 'done';

-- The job and the user of the latest run. Only that job may write the row.
ALTER TABLE imports ADD COLUMN job_id TEXT NOT NULL DEFAULT '';
ALTER TABLE imports ADD COLUMN run_by TEXT NOT NULL DEFAULT '';
UPDATE imports SET run_by = created_by;
-- Identifies the request, so that repeating it while the import runs starts no second one.
ALTER TABLE imports ADD COLUMN request_hash TEXT;
ALTER TABLE imports ADD COLUMN done_count BIGINT NOT NULL DEFAULT 0;
ALTER TABLE imports ADD COLUMN total_count BIGINT NOT NULL DEFAULT 0;

-- The report entries of a stored skill, written in the transaction that stores it. They move into
-- the import's report when its run ends, or when it is found to have been interrupted.
CREATE TABLE import_results (
    import_id TEXT NOT NULL REFERENCES imports (id) ON DELETE CASCADE,
    directory TEXT NOT NULL,
    -- JSON.
    report    TEXT NOT NULL,
    PRIMARY KEY (import_id, directory)
);
