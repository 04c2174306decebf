-- Each order of tickets has an index. The "C" collation orders titles as SQLite does.
CREATE INDEX tickets_by_update ON tickets (workspace_id, updated_at, number) WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_title ON tickets (workspace_id, lower(title COLLATE "C"), number) WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_due_date ON tickets (workspace_id, due_date, number)
    WHERE deleted_at IS NULL AND due_date IS NOT NULL;

CREATE TABLE views (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    owner_id UUID NOT NULL REFERENCES principals,
    name TEXT NOT NULL,
    shared BIGINT NOT NULL,
    query TEXT NOT NULL
);
CREATE INDEX views_by_owner ON views (workspace_id, shared, owner_id);
