-- Its source workspace and key, if it came from Baton's own export. Its external key is then free for an earlier origin.
ALTER TABLE tickets ADD COLUMN exported_as TEXT;
CREATE UNIQUE INDEX tickets_by_export ON tickets (workspace_id, exported_as) WHERE exported_as IS NOT NULL;

-- People whom imports have named and who have yet to join, with what they will then be: a collaborator in some role
-- on a ticket, the `lead` of a project, or just `named` somewhere in the workspace.
CREATE TABLE awaited_people (
    workspace_id UUID NOT NULL,
    person TEXT NOT NULL,
    subject_id UUID NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (workspace_id, person, subject_id)
);
CREATE INDEX awaited_people_by_subject ON awaited_people (workspace_id, subject_id);

CREATE TABLE connections (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    provider TEXT NOT NULL,
    base_url TEXT NOT NULL,
    target TEXT NOT NULL,
    read_only BIGINT NOT NULL,
    has_webhook_secret BIGINT NOT NULL,
    -- Everything that changed remotely before this time is stored.
    pulled_until BIGINT,
    -- When everything was last listed.
    swept_at BIGINT,
    due_at BIGINT NOT NULL,
    -- No run starts by itself before this: one is under way, or the last has failed.
    leased_until BIGINT NOT NULL DEFAULT 0,
    held_until BIGINT NOT NULL DEFAULT 0,
    -- The other tracker has asked for no request before this.
    limited_until BIGINT NOT NULL DEFAULT 0,
    failures BIGINT NOT NULL DEFAULT 0,
    last_run_at BIGINT,
    last_error TEXT
);
CREATE UNIQUE INDEX connections_by_target ON connections (workspace_id, base_url, target);

-- Encrypted under a key that is kept outside the database.
CREATE TABLE credentials (
    workspace_id UUID NOT NULL,
    name TEXT NOT NULL,
    sealed TEXT NOT NULL,
    PRIMARY KEY (workspace_id, name)
);

CREATE TABLE ties (
    ticket_id UUID PRIMARY KEY NOT NULL REFERENCES tickets,
    connection_id UUID NOT NULL REFERENCES connections,
    remote_id TEXT,
    handle TEXT,
    token UUID,
    gone BIGINT NOT NULL,
    waiting BIGINT NOT NULL,
    record TEXT NOT NULL
);
CREATE UNIQUE INDEX ties_by_remote_id ON ties (connection_id, remote_id);
CREATE INDEX ties_by_handle ON ties (connection_id, handle);
CREATE INDEX ties_by_token ON ties (token) WHERE token IS NOT NULL;
CREATE INDEX ties_waiting ON ties (connection_id) WHERE waiting = 1;

-- The webhook deliveries of the last week, by a digest of their bodies.
CREATE TABLE deliveries (
    connection_id UUID NOT NULL REFERENCES connections,
    digest TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (connection_id, digest)
);
