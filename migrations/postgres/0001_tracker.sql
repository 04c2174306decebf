-- Times are microseconds since 1970, days are ISO 8601 text, and lists are JSON text.

CREATE TABLE users (
    id UUID PRIMARY KEY NOT NULL,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    password_hash TEXT NOT NULL,
    session_epoch BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);

-- Its row is the workspace's write lock, and holds the counters that the lock guards.
CREATE TABLE workspaces (
    id UUID PRIMARY KEY NOT NULL,
    ordinal BIGINT NOT NULL UNIQUE,
    slug TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    key_prefix TEXT NOT NULL,
    last_number BIGINT NOT NULL,
    last_seq BIGINT NOT NULL,
    last_hash TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE principals (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    user_id UUID REFERENCES users,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    role TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    removed_at BIGINT
);
CREATE UNIQUE INDEX principals_by_user ON principals (user_id, workspace_id);
CREATE INDEX principals_by_name ON principals (workspace_id, folded_name);

CREATE TABLE tokens (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    principal_id UUID NOT NULL REFERENCES principals,
    name TEXT NOT NULL,
    secret_hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
);
CREATE INDEX tokens_by_holder ON tokens (workspace_id, principal_id);

CREATE TABLE invitations (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    email TEXT,
    role TEXT NOT NULL,
    invited_by UUID REFERENCES principals,
    secret_hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX invitations_by_expiry ON invitations (workspace_id, expires_at);

CREATE TABLE projects (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    color TEXT NOT NULL,
    lead_id UUID REFERENCES principals,
    target_date TEXT,
    status TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    description TEXT NOT NULL
);
CREATE UNIQUE INDEX projects_by_name ON projects (workspace_id, folded_name);

CREATE TABLE tickets (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    number BIGINT NOT NULL,
    key TEXT NOT NULL,
    version BIGINT NOT NULL,
    origin_kind TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    priority TEXT NOT NULL,
    labels TEXT NOT NULL,
    due_date TEXT,
    assignee_id UUID REFERENCES principals,
    parent_id UUID REFERENCES tickets,
    project_id UUID,
    -- Its direct sub-tickets outside the trash, kept up to date so that no page has to count them.
    children_done BIGINT NOT NULL DEFAULT 0,
    children_total BIGINT NOT NULL DEFAULT 0,
    children_cancelled BIGINT NOT NULL DEFAULT 0,
    created_by UUID REFERENCES principals,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    deleted_at BIGINT,
    -- The ticket whose deletion took this one to the trash.
    deleted_with UUID,
    provider TEXT,
    external_key TEXT,
    url TEXT,
    raw_status TEXT,
    external_assignee TEXT,
    external_creator TEXT,
    -- Of the row that was last imported in full, so that importing it again changes nothing.
    import_digest TEXT,
    channel_id UUID,
    linked_prs TEXT NOT NULL,
    started_at BIGINT,
    blocked_at BIGINT,
    finished_at BIGINT,
    field_versions TEXT NOT NULL,
    error_message TEXT,
    -- Last, so that SQLite reads a list's columns without walking through a long text.
    description TEXT NOT NULL
);
CREATE UNIQUE INDEX tickets_by_number ON tickets (workspace_id, number);
CREATE INDEX tickets_by_parent ON tickets (workspace_id, parent_id, number) WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_status ON tickets (workspace_id, status, number) WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_priority ON tickets (workspace_id, priority, number) WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_assignee ON tickets (workspace_id, assignee_id, number) WHERE assignee_id IS NOT NULL;
CREATE INDEX tickets_by_project ON tickets (workspace_id, project_id, number) WHERE project_id IS NOT NULL;
CREATE INDEX tickets_in_trash ON tickets (workspace_id, deleted_at, number) WHERE deleted_at IS NOT NULL;
CREATE UNIQUE INDEX tickets_by_external_key ON tickets (workspace_id, external_key, provider)
    WHERE external_key IS NOT NULL;

-- The labels of the tickets outside the trash.
CREATE TABLE ticket_labels (
    workspace_id UUID NOT NULL,
    label TEXT NOT NULL,
    number BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, label, number)
);

-- How many tickets outside the trash have each status: in all, in each project and under each label.
CREATE TABLE tallies (
    workspace_id UUID NOT NULL,
    scope TEXT NOT NULL,
    name TEXT NOT NULL,
    status TEXT NOT NULL,
    tickets BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, scope, name, status)
);

CREATE TABLE links (
    workspace_id UUID NOT NULL,
    source_id UUID NOT NULL REFERENCES tickets,
    type TEXT NOT NULL,
    target_id UUID NOT NULL REFERENCES tickets,
    PRIMARY KEY (workspace_id, source_id, type, target_id)
);
CREATE INDEX links_by_target ON links (workspace_id, target_id, type);

CREATE TABLE collaborators (
    workspace_id UUID NOT NULL,
    ticket_id UUID NOT NULL REFERENCES tickets,
    principal_id UUID NOT NULL REFERENCES principals,
    role TEXT NOT NULL,
    PRIMARY KEY (workspace_id, ticket_id, principal_id)
);

CREATE TABLE messages (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    channel_id UUID NOT NULL,
    -- Its place in the channel, from 1.
    position BIGINT NOT NULL,
    -- The event that posted it.
    seq BIGINT NOT NULL,
    author_id UUID REFERENCES principals,
    author_name TEXT NOT NULL,
    external_id TEXT,
    created_at BIGINT NOT NULL,
    content TEXT NOT NULL
);
CREATE UNIQUE INDEX messages_by_channel ON messages (workspace_id, channel_id, position);
CREATE UNIQUE INDEX messages_by_event ON messages (workspace_id, seq);

CREATE TABLE events (
    workspace_id UUID NOT NULL,
    seq BIGINT NOT NULL,
    at BIGINT NOT NULL,
    kind TEXT NOT NULL,
    actor_kind TEXT NOT NULL,
    actor_id UUID,
    via TEXT NOT NULL,
    assignment_id UUID,
    ticket_id UUID,
    project_id UUID,
    channel_id UUID,
    salt TEXT NOT NULL,
    digest TEXT NOT NULL,
    hash TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (workspace_id, seq)
);
CREATE INDEX events_by_kind ON events (workspace_id, kind, seq);
CREATE INDEX events_by_actor ON events (workspace_id, actor_id, seq);
CREATE INDEX events_by_ticket ON events (workspace_id, ticket_id, seq) WHERE ticket_id IS NOT NULL;
CREATE INDEX events_by_project ON events (workspace_id, project_id, seq) WHERE project_id IS NOT NULL;

CREATE TABLE idempotency_keys (
    workspace_id UUID NOT NULL,
    caller TEXT NOT NULL,
    key TEXT NOT NULL,
    command_hash TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    reply TEXT NOT NULL,
    PRIMARY KEY (workspace_id, caller, key)
);
CREATE INDEX idempotency_keys_by_age ON idempotency_keys (workspace_id, created_at);

-- One row for each ticket and each comment. Its number packs the workspace's ordinal, the ticket's number and the
-- comment's position, so that the index's own order is the order of results.
CREATE TABLE search (
    rowid BIGINT PRIMARY KEY NOT NULL,
    tokens TEXT[] NOT NULL
);
CREATE INDEX search_by_token ON search USING GIN (tokens);
