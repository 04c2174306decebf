-- Whether its change waits for a runner or a forge: to get a pull request, or to be merged.
ALTER TABLE assignments ADD COLUMN landing BIGINT NOT NULL DEFAULT 0;
CREATE INDEX assignments_by_landing ON assignments (workspace_id, ticket_id) WHERE landing = 1;

CREATE TABLE transcripts (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL,
    assignment_id UUID NOT NULL REFERENCES assignments,
    channel_id UUID NOT NULL,
    position BIGINT NOT NULL,
    at BIGINT NOT NULL,
    salt TEXT NOT NULL,
    record TEXT NOT NULL,
    -- These two are of the whole transcript up to here.
    bytes BIGINT NOT NULL,
    digest TEXT NOT NULL
);
CREATE UNIQUE INDEX transcripts_by_position ON transcripts (workspace_id, assignment_id, position);

CREATE TABLE diffs (
    id UUID PRIMARY KEY NOT NULL,
    workspace_id UUID NOT NULL,
    assignment_id UUID NOT NULL REFERENCES assignments,
    channel_id UUID NOT NULL,
    position BIGINT NOT NULL,
    bytes BIGINT NOT NULL,
    record TEXT NOT NULL
);
CREATE UNIQUE INDEX diffs_by_position ON diffs (workspace_id, assignment_id, position);

-- What a forge has last said of each pull request that a ticket links to.
CREATE TABLE pull_requests (
    workspace_id UUID NOT NULL REFERENCES workspaces,
    address TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (workspace_id, address)
);
CREATE INDEX tickets_by_pull_requests ON tickets (workspace_id) WHERE linked_prs <> '[]';

ALTER TABLE connections ADD COLUMN sync_issues BIGINT NOT NULL DEFAULT 1;
ALTER TABLE connections ADD COLUMN merges BIGINT NOT NULL DEFAULT 0;
-- The pull requests that changed before this time have been looked at.
ALTER TABLE connections ADD COLUMN pulls_seen_until BIGINT;
