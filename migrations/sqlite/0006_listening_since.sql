-- The last event before the agent began to listen. A hub that is behind must not send it earlier ones.
ALTER TABLE listeners ADD COLUMN after_seq INTEGER NOT NULL DEFAULT 0;
