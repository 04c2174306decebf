ALTER TABLE tickets ADD COLUMN delegated_by UUID REFERENCES principals;
ALTER TABLE tickets ADD COLUMN delegation_depth BIGINT NOT NULL DEFAULT 0;
ALTER TABLE tickets ADD COLUMN delegation_root TEXT;
ALTER TABLE tickets ADD COLUMN budget_cents BIGINT;

-- The chain in which an agent created the ticket. It never changes, wherever the ticket goes.
CREATE TABLE ticket_chains (
    ticket_id UUID PRIMARY KEY NOT NULL REFERENCES tickets,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    chain TEXT NOT NULL
);

-- Whether a person, or the sender of the ticket's handoff, gave the role. Only such a reviewer verifies a receipt.
ALTER TABLE collaborators ADD COLUMN appointed BIGINT NOT NULL DEFAULT 0;

CREATE TABLE channel_autonomy (
    workspace_id UUID NOT NULL,
    agent_id UUID NOT NULL REFERENCES principals,
    channel_id UUID NOT NULL,
    autonomy TEXT NOT NULL,
    PRIMARY KEY (workspace_id, agent_id, channel_id)
);

CREATE TABLE approvals (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    agent_id UUID NOT NULL REFERENCES principals,
    status TEXT NOT NULL,
    command_hash TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX approvals_by_agent ON approvals (workspace_id, agent_id, status);

-- An account is an agent, whose period is a month, or a ticket's tree, whose period is empty.
CREATE TABLE spending (
    workspace_id UUID NOT NULL,
    account_id UUID NOT NULL,
    period TEXT NOT NULL,
    cents BIGINT NOT NULL,
    reports BIGINT NOT NULL,
    unreported_runs BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, account_id, period)
);

-- A delegated ticket's budget, set aside in each account above it until the delegation ends.
CREATE TABLE reservations (
    workspace_id UUID NOT NULL,
    account_id UUID NOT NULL,
    ticket_id UUID NOT NULL REFERENCES tickets,
    cents BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, account_id, ticket_id)
);
CREATE INDEX reservations_by_ticket ON reservations (workspace_id, ticket_id);

CREATE TABLE handoffs (
    ticket_id UUID PRIMARY KEY NOT NULL REFERENCES tickets,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    task_id TEXT NOT NULL,
    -- Of the request and its sender, to know the same handoff when it is sent again.
    request_hash TEXT NOT NULL,
    record TEXT NOT NULL
);
CREATE UNIQUE INDEX handoffs_by_task ON handoffs (workspace_id, task_id);
