-- Whether it is queued until its ticket is ready.
ALTER TABLE assignments ADD COLUMN waiting BIGINT NOT NULL DEFAULT 0;

-- For each assignment that waits, the things after whose change it is looked at again.
CREATE TABLE awaited (
    workspace_id UUID NOT NULL,
    assignment_id UUID NOT NULL REFERENCES assignments,
    cause_id UUID NOT NULL,
    -- Whether it is a ticket that must be finished first, and whether that is a blocker.
    holds_up BIGINT NOT NULL,
    blocks BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, assignment_id, cause_id)
);
CREATE INDEX awaited_by_cause ON awaited (workspace_id, cause_id);

CREATE TABLE plans (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL REFERENCES workspaces,
    ticket_id UUID REFERENCES tickets,
    project_id UUID,
    status TEXT NOT NULL,
    started_by UUID NOT NULL REFERENCES principals,
    max_parallel BIGINT NOT NULL,
    budget_cents BIGINT,
    created_at BIGINT NOT NULL,
    finished_at BIGINT
);
CREATE INDEX plans_by_ticket ON plans (workspace_id, ticket_id, id);
CREATE INDEX plans_by_project ON plans (workspace_id, project_id, id);

CREATE TABLE plan_steps (
    workspace_id UUID NOT NULL,
    plan_id UUID NOT NULL REFERENCES plans,
    position BIGINT NOT NULL,
    ticket_id UUID NOT NULL REFERENCES tickets,
    PRIMARY KEY (workspace_id, plan_id, position)
);
CREATE INDEX plan_steps_by_ticket ON plan_steps (workspace_id, ticket_id);

-- In a row.
ALTER TABLE agents ADD COLUMN failures BIGINT NOT NULL DEFAULT 0;
ALTER TABLE agents ADD COLUMN rests_until BIGINT;

-- The subject is a ticket or a project. Authors, assignees, collaborators and leads follow without a row.
CREATE TABLE follows (
    workspace_id UUID NOT NULL,
    subject_id UUID NOT NULL,
    principal_id UUID NOT NULL REFERENCES principals,
    interest TEXT NOT NULL,
    PRIMARY KEY (workspace_id, subject_id, principal_id)
);
INSERT INTO follows SELECT DISTINCT m.workspace_id, m.channel_id, m.author_id, 'follows'
FROM messages m JOIN principals p ON p.id = m.author_id JOIN tickets t ON t.id = m.channel_id WHERE p.kind = 'human';

INSERT INTO timers SELECT workspace_id, 'due_date', id, 0 FROM tickets
WHERE deleted_at IS NULL AND due_date >= to_char(now(), 'YYYY-MM-DD') AND status NOT IN ('done', 'failed', 'cancelled');

ALTER TABLE inbox ADD COLUMN snoozed_until BIGINT;
-- Set until the item has gone into a mail, or is found not to need one.
ALTER TABLE inbox ADD COLUMN mail_at BIGINT;
CREATE INDEX inbox_by_mail_time ON inbox (mail_at) WHERE mail_at IS NOT NULL;
DROP INDEX inbox_by_unread;
CREATE INDEX inbox_by_unread ON inbox (workspace_id, recipient_id, decision, read, snoozed_until);
INSERT INTO timers SELECT i.workspace_id, 'decision', i.id, e.at + 86400000000
FROM inbox i JOIN workspaces w ON w.id = i.workspace_id JOIN events e ON e.workspace_id = w.id AND e.seq = w.last_seq
WHERE i.decision = 1;

ALTER TABLE principals ADD COLUMN mail_choice TEXT NOT NULL DEFAULT 'soon';
-- Set for an address that only its holder has vouched for.
ALTER TABLE users ADD COLUMN unconfirmed BIGINT NOT NULL DEFAULT 0;
-- Of the link that was mailed, which is not the one that its sender was shown.
ALTER TABLE invitations ADD COLUMN mailed_hash TEXT;
CREATE INDEX invitations_by_mailed_link ON invitations (mailed_hash);

CREATE TABLE mails (
    id UUID PRIMARY KEY NOT NULL,
    -- Absent for a mail about an account.
    workspace_id UUID REFERENCES workspaces,
    kind TEXT NOT NULL,
    address TEXT NOT NULL,
    -- Its reader, its invitation or its account.
    about_id UUID,
    -- The ids of its inbox items.
    items TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    tries BIGINT NOT NULL,
    due_at BIGINT,
    sent_at BIGINT,
    error TEXT
);
CREATE INDEX mails_by_due_time ON mails (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX mails_by_workspace ON mails (workspace_id, id);
CREATE INDEX mails_by_address ON mails (address, kind, created_at);
CREATE INDEX mails_by_age ON mails (created_at);

-- The links by which an account gets a new password or address.
CREATE TABLE account_links (
    secret_hash TEXT PRIMARY KEY NOT NULL,
    user_id UUID NOT NULL REFERENCES users,
    kind TEXT NOT NULL,
    address TEXT NOT NULL,
    -- A change of password voids it.
    session_epoch BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
