-- What counts toward MAX_ACCOUNT_BYTES. Housekeeping fills these in where they are NULL.
ALTER TABLE objects ADD COLUMN account_id TEXT;
ALTER TABLE objects ADD COLUMN size BIGINT;
CREATE INDEX objects_by_account ON objects (account_id, size);
ALTER TABLE uploads ADD COLUMN account_id TEXT;
ALTER TABLE uploads ADD COLUMN size BIGINT;
-- A revision's size is that of its manifest, which a restore stores again without any content.
ALTER TABLE revisions ADD COLUMN account_id TEXT;
ALTER TABLE revisions ADD COLUMN size BIGINT;
UPDATE revisions SET size = LENGTH(files), account_id = (
    SELECT w.account_id FROM skills s JOIN workspaces w ON w.id = s.workspace_id WHERE s.id = revisions.skill_id
);
CREATE INDEX revisions_by_account ON revisions (account_id, size);

-- The total size of its files, which counts toward the limit on one token's open proposals.
ALTER TABLE proposals ADD COLUMN size BIGINT NOT NULL DEFAULT 0;
-- JSON: where on GitHub the import that made it came from.
ALTER TABLE proposals ADD COLUMN source TEXT;
CREATE INDEX proposals_by_credential ON proposals (credential_id, state);

CREATE INDEX loads_by_skill ON loads (skill_id, day);
CREATE INDEX revisions_by_hash ON revisions (hash);
