CREATE TABLE teams (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    leader_id BLOB NOT NULL REFERENCES principals,
    -- Each member's id and role.
    roster TEXT NOT NULL,
    protocol TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX teams_by_name ON teams (workspace_id, folded_name);

ALTER TABLE tickets ADD COLUMN team_id BLOB REFERENCES teams;
CREATE INDEX tickets_by_team ON tickets (team_id) WHERE team_id IS NOT NULL;

-- Pipelines and webhooks have acted on every event up to here. A workspace gets its row with the first of either.
CREATE TABLE log_cursors (
    workspace_id BLOB PRIMARY KEY NOT NULL REFERENCES workspaces,
    seq INTEGER NOT NULL
) STRICT;

CREATE TABLE pipelines (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    -- It follows the events after this one. Null while it is off.
    after_seq INTEGER,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX pipelines_by_workspace ON pipelines (workspace_id);

-- Runs outlast their pipeline.
CREATE TABLE pipeline_runs (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    pipeline_id BLOB NOT NULL,
    -- The event that triggered it.
    seq INTEGER NOT NULL,
    ticket_id BLOB NOT NULL REFERENCES tickets,
    status TEXT NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX pipeline_runs_by_event ON pipeline_runs (pipeline_id, seq);
CREATE INDEX pipeline_runs_by_age ON pipeline_runs (workspace_id, id);
CREATE INDEX pipeline_runs_by_pipeline ON pipeline_runs (pipeline_id, id);
CREATE INDEX pipeline_runs_by_ticket ON pipeline_runs (ticket_id, id);
CREATE INDEX pipeline_runs_by_status ON pipeline_runs (workspace_id, status, id);

-- Its address and its secret are in `credentials`.
CREATE TABLE webhooks (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    -- It follows the events after this one. Null while it is off.
    after_seq INTEGER,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX webhooks_by_workspace ON webhooks (workspace_id);

-- A body is made from its event each time that it is sent, so a redaction reaches it.
CREATE TABLE webhook_deliveries (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    webhook_id BLOB NOT NULL REFERENCES webhooks,
    seq INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    -- Null unless it is pending.
    due_at INTEGER,
    record TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX webhook_deliveries_by_event ON webhook_deliveries (webhook_id, seq);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (webhook_id, due_at, seq) WHERE due_at IS NOT NULL;
CREATE INDEX webhook_deliveries_ended ON webhook_deliveries (webhook_id, created_at) WHERE due_at IS NULL;
