-- `rank` is null until a ticket is moved. `place` is that, or else the rank that its number gives it.
ALTER TABLE tickets ADD COLUMN rank TEXT;
ALTER TABLE tickets ADD COLUMN place TEXT NOT NULL DEFAULT '';
ALTER TABLE tickets ADD COLUMN iteration_id BLOB;
UPDATE tickets SET place = printf('%09dV', number);
CREATE INDEX tickets_by_place ON tickets (workspace_id, place, number, status, priority, assignee_id, project_id, deleted_at);
CREATE INDEX tickets_by_iteration ON tickets (workspace_id, iteration_id, number) WHERE iteration_id IS NOT NULL;

CREATE TABLE iterations (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    version INTEGER NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    start_date TEXT NOT NULL,
    end_date TEXT NOT NULL,
    repeats INTEGER NOT NULL,
    closed_at INTEGER
) STRICT;
CREATE INDEX iterations_by_start ON iterations (workspace_id, start_date);

-- The tickets that an iteration has ever had.
CREATE TABLE iteration_tickets (
    workspace_id BLOB NOT NULL,
    iteration_id BLOB NOT NULL,
    ticket_id BLOB NOT NULL,
    PRIMARY KEY (workspace_id, iteration_id, ticket_id)
) STRICT, WITHOUT ROWID;

-- The one spelling of each label.
CREATE TABLE labels (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    color TEXT
) STRICT;
CREATE INDEX labels_by_name ON labels (workspace_id, folded_name);
-- Baton fills it as it opens, since SQL folds only some alphabets and cannot record the merges in the audit trail.
INSERT INTO timers (workspace_id, kind, subject_id, due_at) SELECT id, 'labels', id, 0 FROM workspaces;

CREATE TABLE templates (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    project_id BLOB,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX templates_by_project ON templates (workspace_id, project_id);

CREATE TABLE project_updates (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    project_id BLOB NOT NULL,
    -- The event that posted it.
    seq INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE INDEX project_updates_by_project ON project_updates (workspace_id, project_id, seq);
