-- Standard names for tables and columns.
ALTER TABLE people RENAME TO users;
ALTER TABLE links RENAME TO one_time_tokens;
ALTER TABLE logins RENAME TO device_authorizations;
ALTER TABLE shelves RENAME TO workspace_skills;
ALTER TABLE changes RENAME TO skill_changes;
ALTER TABLE loads RENAME TO load_counts;
ALTER TABLE misses RENAME TO empty_searches;

ALTER TABLE members RENAME COLUMN person_id TO user_id;
ALTER TABLE credentials RENAME COLUMN person_id TO user_id;
ALTER TABLE one_time_tokens RENAME COLUMN person_id TO user_id;
ALTER TABLE device_authorizations RENAME COLUMN person_id TO user_id;
ALTER TABLE identities RENAME COLUMN person_id TO user_id;
ALTER TABLE grants RENAME COLUMN person_id TO user_id;
ALTER TABLE suspended_grants RENAME COLUMN person_id TO user_id;

ALTER TABLE workspace_skills RENAME COLUMN shelved_at TO first_visible_revision;
ALTER TABLE suspended_shares RENAME COLUMN shelved_at TO first_visible_revision;
ALTER TABLE grants RENAME COLUMN granted_at TO first_visible_revision;
ALTER TABLE suspended_grants RENAME COLUMN granted_at TO first_visible_revision;

ALTER TABLE workspaces RENAME COLUMN beat TO event_sequence;
ALTER TABLE workspaces RENAME COLUMN feed TO feed_secret;
ALTER TABLE device_authorizations RENAME COLUMN code TO user_code;
ALTER TABLE events RENAME COLUMN place_id TO scope_id;
ALTER TABLE imports RENAME COLUMN terms TO options;
ALTER TABLE empty_searches RENAME COLUMN last_at TO last_searched_at;
ALTER TABLE backups RENAME COLUMN held_until TO lease_expires_at;
ALTER TABLE storage RENAME COLUMN mark TO storage_id;

DROP INDEX credentials_by_person;
CREATE INDEX credentials_by_user ON credentials (user_id);
DROP INDEX grants_by_person;
CREATE INDEX grants_by_user ON grants (user_id);
DROP INDEX shelves_by_skill;
CREATE INDEX workspace_skills_by_skill ON workspace_skills (skill_id);
DROP INDEX changes_by_generation;
CREATE INDEX skill_changes_by_generation ON skill_changes (workspace_id, generation);
DROP INDEX loads_by_skill;
CREATE INDEX load_counts_by_skill ON load_counts (skill_id, day);

-- A credential's scope is 'read', 'write' or 'manage'.
ALTER TABLE credentials RENAME COLUMN access TO scope;
UPDATE credentials SET scope = 'manage' WHERE scope = 'write' AND manage;
ALTER TABLE credentials DROP COLUMN manage;

-- An event is JSON. Each stored sentence becomes an event of the type 'text'.
ALTER TABLE events RENAME COLUMN action TO event;
UPDATE events SET event = '{"type":"text","text":"' || replace(replace(event, '\', '\\'), '"', '\"') || '"}';

-- Background work. A worker claims a job by moving `run_at` into the future, and keeps doing so
-- while the job runs. If the worker dies, the job becomes due again.
CREATE TABLE jobs (
    id            TEXT PRIMARY KEY,
    queue         TEXT NOT NULL,
    -- Set for a job of which at most one may exist.
    unique_key    TEXT UNIQUE,
    -- JSON.
    payload       TEXT NOT NULL,
    -- Incremented by each claim, so a worker that has lost its lease cannot change the row.
    attempt_count BIGINT NOT NULL,
    run_at        BIGINT NOT NULL
);
CREATE INDEX jobs_by_queue ON jobs (queue, run_at);

-- The job's lease replaces the import's heartbeat.
INSERT INTO jobs (id, queue, payload, attempt_count, run_at)
SELECT id, 'import', '{"import_id":"' || id || '"}', 1, alive_at FROM imports WHERE state = 'running';
ALTER TABLE imports DROP COLUMN alive_at;

-- The generation up to which a workspace's skills have vectors from a model.
CREATE TABLE embedding_progress (
    model        TEXT NOT NULL,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    generation   BIGINT NOT NULL,
    PRIMARY KEY (model, workspace_id)
);
