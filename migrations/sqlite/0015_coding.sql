-- Whether its change waits for a runner or a forge: to get a pull request, or to be merged.
ALTER TABLE assignments ADD COLUMN landing INTEGER NOT NULL DEFAULT 0;
CREATE INDEX assignments_by_landing ON assignments (workspace_id, ticket_id) WHERE landing = 1;

CREATE TABLE transcripts (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL,
    assignment_id BLOB NOT NULL REFERENCES assignments,
    channel_id BLOB NOT NULL,
    position INTEGER NOT NULL,
    at INTEGER NOT NULL,
    salt TEXT NOT NULL,
    record TEXT NOT NULL,
    -- These two are of the whole transcript up to here.
    bytes INTEGER NOT NULL,
    digest TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX transcripts_by_position ON transcripts (workspace_id, assignment_id, position);

CREATE TABLE diffs (
    id BLOB PRIMARY KEY NOT NULL,
    workspace_id BLOB NOT NULL,
    assignment_id BLOB NOT NULL REFERENCES assignments,
    channel_id BLOB NOT NULL,
    position INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    record TEXT NOT NULL
) STRICT;
CREATE UNIQUE INDEX diffs_by_position ON diffs (workspace_id, assignment_id, position);

-- What a forge has last said of each pull request that a ticket links to.
CREATE TABLE pull_requests (
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    address TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (workspace_id, address)
) STRICT, WITHOUT ROWID;
CREATE INDEX tickets_by_pull_requests ON tickets (workspace_id) WHERE linked_prs <> '[]';

ALTER TABLE connections ADD COLUMN sync_issues INTEGER NOT NULL DEFAULT 1;
ALTER TABLE connections ADD COLUMN merges INTEGER NOT NULL DEFAULT 0;
-- The pull requests that changed before this time have been looked at.
ALTER TABLE connections ADD COLUMN pulls_seen_until INTEGER;
