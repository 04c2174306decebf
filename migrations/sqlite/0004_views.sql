-- Each order of tickets has an index. It also holds the columns that filters test, so that neither a walk past
-- tickets that do not match nor a count has to read the table.
DROP INDEX tickets_by_status;
DROP INDEX tickets_by_priority;
CREATE INDEX tickets_by_status ON tickets (workspace_id, status, number, priority, assignee_id, project_id)
    WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_priority ON tickets (workspace_id, priority, number, status, assignee_id, project_id)
    WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_update ON tickets (workspace_id, updated_at, number, status, priority, assignee_id, project_id)
    WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_title ON tickets (workspace_id, lower(title), number, status, priority, assignee_id, project_id)
    WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_due_date ON tickets (workspace_id, due_date, number, status, priority, assignee_id, project_id)
    WHERE deleted_at IS NULL AND due_date IS NOT NULL;

CREATE TABLE views (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    owner_id BLOB NOT NULL REFERENCES principals,
    name TEXT NOT NULL,
    shared INTEGER NOT NULL,
    query TEXT NOT NULL
) STRICT;
CREATE INDEX views_by_owner ON views (workspace_id, shared, owner_id);
