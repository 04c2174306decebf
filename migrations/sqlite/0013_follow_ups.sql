-- Whether it is queued behind other work of its agent's on the same ticket.
ALTER TABLE assignments ADD COLUMN held INTEGER NOT NULL DEFAULT 0;

-- What the agent's latest connection said.
ALTER TABLE agents ADD COLUMN ignores_mentions INTEGER NOT NULL DEFAULT 0;
