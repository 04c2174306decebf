-- Its source workspace and key, if it came from Baton's own export. Its external key is then free for an earlier origin.
ALTER TABLE tickets ADD COLUMN exported_as TEXT;
CREATE UNIQUE INDEX tickets_by_export ON tickets (workspace_id, exported_as) WHERE exported_as IS NOT NULL;

-- People whom imports have named and who have yet to join, with what they will then be: a collaborator in some role
-- on a ticket, the `lead` of a project, or just `named` somewhere in the workspace.
CREATE TABLE awaited_people (
    workspace_id BLOB NOT NULL,
    person TEXT NOT NULL,
    subject_id BLOB NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (workspace_id, person, subject_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX awaited_people_by_subject ON awaited_people (workspace_id, subject_id);

CREATE TABLE connections (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    provider TEXT NOT NULL,
    base_url TEXT NOT NULL,
    target TEXT NOT NULL,
    read_only INTEGER NOT NULL,
    has_webhook_secret INTEGER NOT NULL,
    -- Everything that changed remotely before this time is stored.
    pulled_until INTEGER,
    -- When everything was last listed.
    swept_at INTEGER,
    due_at INTEGER NOT NULL,
    -- No run starts by itself before this: one is under way, or the last has failed.
    leased_until INTEGER NOT NULL DEFAULT 0,
    held_until INTEGER NOT NULL DEFAULT 0,
    -- The other tracker has asked for no request before this.
    limited_until INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    last_run_at INTEGER,
    last_error TEXT
) STRICT;
CREATE UNIQUE INDEX connections_by_target ON connections (workspace_id, base_url, target);

-- Encrypted under a key that is kept outside the database.
CREATE TABLE credentials (
    workspace_id BLOB NOT NULL,
    name TEXT NOT NULL,
    sealed TEXT NOT NULL,
    PRIMARY KEY (workspace_id, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE ties (
    ticket_id BLOB PRIMARY KEY NOT NULL REFERENCES tickets,
    connection_id BLOB NOT NULL REFERENCES connections,
    remote_id TEXT,
    handle TEXT,
    token BLOB,
    gone INTEGER NOT NULL,
    waiting INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX ties_by_remote_id ON ties (connection_id, remote_id);
CREATE INDEX ties_by_handle ON ties (connection_id, handle);
CREATE INDEX ties_by_token ON ties (token) WHERE token IS NOT NULL;
CREATE INDEX ties_waiting ON ties (connection_id) WHERE waiting = 1;

-- The webhook deliveries of the last week, by a digest of their bodies.
CREATE TABLE deliveries (
    connection_id BLOB NOT NULL REFERENCES connections,
    digest TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (connection_id, digest)
) STRICT, WITHOUT ROWID;
