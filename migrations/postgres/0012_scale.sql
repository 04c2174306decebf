-- Every index that a view can start from holds the columns that its filters test.
DROP INDEX tickets_by_status, tickets_by_priority, tickets_by_assignee, tickets_by_project;
CREATE INDEX tickets_by_age ON tickets (workspace_id, number) INCLUDE (status, priority, assignee_id, project_id)
    WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_status ON tickets (workspace_id, status, number) INCLUDE (priority, assignee_id, project_id, parent_id)
    WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_priority ON tickets (workspace_id, priority, number) INCLUDE (status, assignee_id, project_id, parent_id)
    WHERE deleted_at IS NULL;
CREATE INDEX tickets_by_assignee ON tickets (workspace_id, assignee_id, number) INCLUDE (status, priority, project_id, deleted_at)
    WHERE assignee_id IS NOT NULL;
CREATE INDEX tickets_by_project ON tickets (workspace_id, project_id, number) INCLUDE (status, priority, assignee_id, deleted_at)
    WHERE project_id IS NOT NULL;

CREATE INDEX assignments_by_queue ON assignments (workspace_id, agent_id, status, seq);
CREATE INDEX inbox_by_kind ON inbox (workspace_id, decision, kind);

-- While a channel's work has come back and stays with a person: a hash of its text, or -1.
ALTER TABLE assignments ADD COLUMN returned_as BIGINT;
UPDATE assignments SET returned_as = -1 WHERE ticket_id IS NULL AND id IN (
    SELECT about_id FROM inbox WHERE kind = 'returned' UNION SELECT subject_id FROM timers WHERE kind = 'returned');
CREATE INDEX assignments_by_return ON assignments (workspace_id, returned_as, channel_id) WHERE returned_as IS NOT NULL;

-- When a node was last known to run. It has its one row only while an assignment has a deadline.
CREATE TABLE pulse (
    id BIGINT PRIMARY KEY NOT NULL,
    at BIGINT NOT NULL
);
-- For the time that this upgrade has taken, the last event stands in.
INSERT INTO pulse SELECT 1, e.at FROM workspaces w JOIN events e ON e.workspace_id = w.id AND e.seq = w.last_seq
ORDER BY e.at DESC LIMIT 1;
