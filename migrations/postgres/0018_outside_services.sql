-- The receiver has asked for no delivery before this time.
ALTER TABLE webhooks ADD COLUMN held_until BIGINT;
-- Until this time, the secret that was replaced signs too.
ALTER TABLE webhooks ADD COLUMN former_secret_until BIGINT;

CREATE INDEX tickets_by_outsider ON tickets (workspace_id, external_assignee, number, project_id)
    WHERE external_assignee IS NOT NULL AND deleted_at IS NULL;

-- The next run lists everything, and so learns which comments each tracker has.
UPDATE connections SET swept_at = NULL;
