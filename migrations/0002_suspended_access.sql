-- The shares and grants that a deleted skill had. They give no access, and wait for it to be restored.

CREATE TABLE suspended_shares (
    skill_id     TEXT NOT NULL REFERENCES skills (id) ON DELETE CASCADE,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    enabled      BOOLEAN NOT NULL,
    shelved_at   BIGINT NOT NULL,
    PRIMARY KEY (skill_id, workspace_id)
);

CREATE TABLE suspended_grants (
    skill_id   TEXT NOT NULL REFERENCES skills (id) ON DELETE CASCADE,
    person_id  TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    access     TEXT NOT NULL,
    granted_at BIGINT NOT NULL,
    PRIMARY KEY (skill_id, person_id)
);
