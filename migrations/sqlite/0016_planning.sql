ALTER TABLE tickets ADD COLUMN start_date TEXT;
ALTER TABLE tickets ADD COLUMN estimate INTEGER;

CREATE INDEX tickets_by_estimate ON tickets (workspace_id, project_id, number) WHERE estimate IS NOT NULL;
CREATE INDEX assignments_by_end ON assignments (workspace_id, finished_at, seq) WHERE finished_at IS NOT NULL;
