-- A `record` is the whole thing as JSON. The columns beside it repeat what queries look for.

ALTER TABLE workspaces ADD COLUMN agent_policy TEXT NOT NULL DEFAULT '{}';
ALTER TABLE workspaces ADD COLUMN join_token_hash TEXT;
CREATE UNIQUE INDEX workspaces_by_join_token ON workspaces (join_token_hash);

-- Secrets that every node shares.
CREATE TABLE server_keys (
    name TEXT PRIMARY KEY NOT NULL,
    secret TEXT NOT NULL
) STRICT;

-- A principal without a row has the default profile.
CREATE TABLE agents (
    id BLOB PRIMARY KEY NOT NULL REFERENCES principals,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    fallback_id BLOB REFERENCES principals,
    profile TEXT NOT NULL
) STRICT;

-- Written without the workspace's lock, and without events.
CREATE TABLE presence (
    agent_id BLOB PRIMARY KEY NOT NULL REFERENCES principals,
    -- Its newest connection on any node, while that is open.
    connection TEXT,
    seen_at INTEGER NOT NULL
) STRICT;

CREATE TABLE join_requests (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    -- Set by approval, until the waiting connection collects its credentials.
    agent_id BLOB REFERENCES principals,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX join_requests_by_workspace ON join_requests (workspace_id);

-- A ticket's channel has no row here: it has the ticket's id.
CREATE TABLE channels (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
CREATE UNIQUE INDEX channels_by_name ON channels (workspace_id, folded_name);

CREATE TABLE listeners (
    workspace_id BLOB NOT NULL,
    channel_id BLOB NOT NULL,
    agent_id BLOB NOT NULL REFERENCES principals,
    PRIMARY KEY (workspace_id, channel_id, agent_id)
) STRICT, WITHOUT ROWID;

ALTER TABLE messages ADD COLUMN kind TEXT NOT NULL DEFAULT 'text';
ALTER TABLE messages ADD COLUMN mentions TEXT NOT NULL DEFAULT '[]';
ALTER TABLE messages ADD COLUMN assignment_id BLOB;

CREATE INDEX events_by_channel ON events (workspace_id, channel_id, seq) WHERE channel_id IS NOT NULL;
CREATE INDEX events_by_assignment ON events (workspace_id, assignment_id, seq) WHERE assignment_id IS NOT NULL;

CREATE TABLE artifacts (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    record TEXT NOT NULL
) STRICT;

CREATE TABLE assignments (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    -- The event that created it.
    seq INTEGER NOT NULL,
    agent_id BLOB NOT NULL REFERENCES principals,
    channel_id BLOB NOT NULL,
    ticket_id BLOB REFERENCES tickets,
    root_id BLOB NOT NULL,
    status TEXT NOT NULL,
    escalated INTEGER NOT NULL,
    finished_at INTEGER,
    record TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX assignments_by_age ON assignments (workspace_id, seq);
CREATE INDEX assignments_by_agent ON assignments (workspace_id, agent_id, finished_at, seq);
CREATE INDEX assignments_by_status ON assignments (workspace_id, status, seq);
CREATE INDEX assignments_by_escalation ON assignments (workspace_id, escalated, seq);
CREATE INDEX assignments_by_channel ON assignments (workspace_id, channel_id, seq);
CREATE INDEX assignments_by_ticket ON assignments (workspace_id, ticket_id, seq);
CREATE INDEX assignments_by_root ON assignments (workspace_id, root_id, seq);

-- The tickets that have been dispatched, which must never be left with neither a timer nor a place in an inbox.
CREATE TABLE watches (
    ticket_id BLOB PRIMARY KEY NOT NULL REFERENCES tickets,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    chain TEXT NOT NULL
) STRICT;

-- The chains in which agents were mentioned, for as long as an answer may belong to them.
CREATE TABLE mention_chains (
    workspace_id BLOB NOT NULL,
    agent_id BLOB NOT NULL REFERENCES principals,
    at INTEGER NOT NULL,
    chain TEXT NOT NULL
) STRICT;
CREATE INDEX mention_chains_by_agent ON mention_chains (workspace_id, agent_id, at);

-- What the loop breaker has counted since a person last acted. The scope is a channel or a chain's root.
CREATE TABLE hops (
    workspace_id BLOB NOT NULL,
    scope_id BLOB NOT NULL,
    channel_id BLOB NOT NULL,
    at INTEGER NOT NULL,
    tripped INTEGER NOT NULL
) STRICT;
CREATE INDEX hops_by_scope ON hops (workspace_id, scope_id, at);
CREATE INDEX hops_by_channel ON hops (workspace_id, channel_id);

CREATE TABLE timers (
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    kind TEXT NOT NULL,
    subject_id BLOB NOT NULL,
    due_at INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, kind, subject_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX timers_by_due_time ON timers (due_at);

-- An item is deleted when it is settled or dismissed.
CREATE TABLE inbox (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    recipient_id BLOB NOT NULL REFERENCES principals,
    -- The event that brought it.
    seq INTEGER NOT NULL,
    kind TEXT NOT NULL,
    decision INTEGER NOT NULL,
    -- What settles a decision: an assignment, a ticket, or the scope of a stopped loop.
    about_id BLOB,
    ticket_id BLOB,
    read INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX inbox_by_recipient ON inbox (workspace_id, recipient_id, decision, seq);
CREATE INDEX inbox_by_unread ON inbox (workspace_id, recipient_id, read, decision);
CREATE INDEX inbox_by_subject ON inbox (workspace_id, about_id);
CREATE INDEX inbox_by_ticket ON inbox (workspace_id, ticket_id, decision);
