-- The changes that an undo has taken back, and those that took them back. `place` is among the event's changes.
CREATE TABLE undone (
    workspace_id BLOB NOT NULL,
    ticket_id BLOB NOT NULL,
    seq INTEGER NOT NULL,
    place INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, ticket_id, seq, place)
) STRICT, WITHOUT ROWID;

-- A ticket's times as they were before the move at `seq`.
CREATE TABLE former_times (
    workspace_id BLOB NOT NULL,
    seq INTEGER NOT NULL,
    started_at INTEGER,
    blocked_at INTEGER,
    finished_at INTEGER,
    PRIMARY KEY (workspace_id, seq)
) STRICT, WITHOUT ROWID;

-- A request made the events after `after_seq`, up to `last_seq`.
ALTER TABLE idempotency_keys ADD COLUMN after_seq INTEGER NOT NULL DEFAULT 0;
ALTER TABLE idempotency_keys ADD COLUMN last_seq INTEGER NOT NULL DEFAULT 0;

ALTER TABLE projects ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE teams ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE views ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE agents ADD COLUMN version INTEGER NOT NULL DEFAULT 1;

-- The version that last changed each field of a project, pipeline, team, view, agent or webhook.
CREATE TABLE field_versions (
    workspace_id BLOB NOT NULL,
    subject_id BLOB NOT NULL,
    field TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, subject_id, field)
) STRICT, WITHOUT ROWID;

-- How many assignments the agent's latest connection takes at once.
ALTER TABLE agents ADD COLUMN capacity INTEGER;

-- Stands for the API token `token_id` while one run lasts.
CREATE TABLE run_tokens (
    assignment_id BLOB PRIMARY KEY NOT NULL REFERENCES assignments,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    token_id BLOB NOT NULL,
    secret_hash TEXT NOT NULL UNIQUE
) STRICT;

CREATE INDEX collaborators_by_principal ON collaborators (workspace_id, principal_id, role);

CREATE TABLE import_sources (
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    source TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (workspace_id, source)
) STRICT;

-- The ticket that a source's key stands for. `digest` is of its whole row, and `imprint` of each of its fields.
CREATE TABLE origins (
    workspace_id BLOB NOT NULL,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    ticket_id BLOB NOT NULL REFERENCES tickets,
    digest TEXT,
    imprint TEXT,
    PRIMARY KEY (workspace_id, key, source)
) STRICT;
CREATE INDEX origins_by_ticket ON origins (ticket_id);

INSERT INTO origins (workspace_id, source, key, ticket_id, digest)
SELECT workspace_id, provider, external_key, id, import_digest FROM tickets
WHERE provider IS NOT NULL AND external_key IS NOT NULL;

-- `exported_as` is "baton:", a UUID, "/" and the key.
INSERT INTO origins (workspace_id, source, key, ticket_id, digest)
SELECT workspace_id, substr(exported_as, 1, 42), substr(exported_as, 44), id, import_digest FROM tickets
WHERE exported_as IS NOT NULL;

DROP INDEX tickets_by_export;
ALTER TABLE tickets DROP COLUMN exported_as;
ALTER TABLE tickets DROP COLUMN import_digest;

-- Two plain files can have the same key.
DROP INDEX tickets_by_external_key;
CREATE INDEX tickets_by_external_key ON tickets (workspace_id, external_key, provider) WHERE external_key IS NOT NULL;

-- Set while one upload writes the file, so that no other does.
ALTER TABLE artifacts ADD COLUMN claimed INTEGER NOT NULL DEFAULT 0;

-- The files whose records are gone, and whose bytes have yet to be removed.
CREATE TABLE discarded_files (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces
) STRICT;

-- The signing key is derived from the secret key.
DELETE FROM server_keys WHERE name = 'signing';
