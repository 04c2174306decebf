-- `rank` is null until a ticket is moved. `place` is that, or else the rank that its number gives it.
ALTER TABLE tickets ADD COLUMN rank TEXT;
ALTER TABLE tickets ADD COLUMN place TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE tickets ADD COLUMN iteration_id UUID;
UPDATE tickets SET place = lpad(number::text, 9, '0') || 'V';
CREATE INDEX tickets_by_place ON tickets (workspace_id, place, number)
    INCLUDE (status, priority, assignee_id, project_id, deleted_at);
CREATE INDEX tickets_by_iteration ON tickets (workspace_id, iteration_id, number) WHERE iteration_id IS NOT NULL;

CREATE TABLE iterations (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    version BIGINT NOT NULL,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    start_date TEXT NOT NULL,
    end_date TEXT NOT NULL,
    repeats BIGINT NOT NULL,
    closed_at BIGINT
);
CREATE INDEX iterations_by_start ON iterations (workspace_id, start_date);

-- The tickets that an iteration has ever had.
CREATE TABLE iteration_tickets (
    workspace_id UUID NOT NULL,
    iteration_id UUID NOT NULL,
    ticket_id UUID NOT NULL,
    PRIMARY KEY (workspace_id, iteration_id, ticket_id)
);

-- The one spelling of each label.
CREATE TABLE labels (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    color TEXT
);
CREATE INDEX labels_by_name ON labels (workspace_id, folded_name);
-- Baton fills it as it opens, since SQL folds only some alphabets and cannot record the merges in the audit trail.
INSERT INTO timers (workspace_id, kind, subject_id, due_at) SELECT id, 'labels', id, 0 FROM workspaces;

CREATE TABLE templates (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    project_id UUID,
    record TEXT NOT NULL
);
CREATE INDEX templates_by_project ON templates (workspace_id, project_id);

CREATE TABLE project_updates (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    project_id UUID NOT NULL,
    -- The event that posted it.
    seq BIGINT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX project_updates_by_project ON project_updates (workspace_id, project_id, seq);
