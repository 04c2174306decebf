ALTER TABLE channels ADD COLUMN archived INTEGER NOT NULL DEFAULT 0;

-- Baton indexes the starts of words as it opens.
INSERT INTO timers (workspace_id, kind, subject_id, due_at) SELECT id, 'search', id, 0 FROM workspaces;
