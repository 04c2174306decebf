ALTER TABLE messages ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE messages ADD COLUMN edited_at INTEGER;
-- The ids of the people whom its earlier versions mentioned, so that no edit tells them twice.
ALTER TABLE messages ADD COLUMN told TEXT NOT NULL DEFAULT '[]';
