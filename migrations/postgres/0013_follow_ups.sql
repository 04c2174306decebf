-- Whether it is queued behind other work of its agent's on the same ticket.
ALTER TABLE assignments ADD COLUMN held BIGINT NOT NULL DEFAULT 0;

-- What the agent's latest connection said.
ALTER TABLE agents ADD COLUMN ignores_mentions BIGINT NOT NULL DEFAULT 0;
