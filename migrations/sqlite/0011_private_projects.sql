-- A row outlasts its project, so that what the log holds of a deleted private project stays hidden.
CREATE TABLE private_projects (
    workspace_id BLOB NOT NULL REFERENCES workspaces,
    project_id BLOB NOT NULL,
    PRIMARY KEY (workspace_id, project_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE project_members (
    workspace_id BLOB NOT NULL,
    principal_id BLOB NOT NULL REFERENCES principals,
    project_id BLOB NOT NULL REFERENCES projects,
    PRIMARY KEY (workspace_id, principal_id, project_id)
) STRICT, WITHOUT ROWID;
CREATE INDEX project_members_by_project ON project_members (workspace_id, project_id);

ALTER TABLE invitations ADD COLUMN projects TEXT NOT NULL DEFAULT '[]';

-- The rest is what each thing is seen with: a channel, which may be a ticket's, or a project.
ALTER TABLE inbox ADD COLUMN channel_id BLOB;
ALTER TABLE inbox ADD COLUMN project_id BLOB;
UPDATE inbox SET channel_id = unhex(record ->> '$.channel.id', '-');

ALTER TABLE pipelines ADD COLUMN project_id BLOB;
UPDATE pipelines SET project_id = unhex(record ->> '$.filter.project', '-');

ALTER TABLE views ADD COLUMN project_id BLOB;
UPDATE views SET project_id = unhex(substr(query, instr('&' || query, '&project=') + 8, 36), '-')
WHERE instr('&' || query, '&project=') > 0;

ALTER TABLE artifacts ADD COLUMN channel_id BLOB;
ALTER TABLE artifacts ADD COLUMN uploader_id BLOB;
UPDATE artifacts SET
    channel_id = unhex(record ->> '$[0].channel_id', '-'),
    uploader_id = unhex(record ->> '$[0].uploader.id', '-');

-- The events whose texts link to a file. Whoever sees one of them sees the file.
CREATE TABLE postings (
    workspace_id BLOB NOT NULL,
    artifact_id BLOB NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (workspace_id, artifact_id, seq)
) STRICT, WITHOUT ROWID;
WITH RECURSIVE after_link (workspace_id, seq, rest) AS (
    SELECT workspace_id, seq, substr(content, instr(content, '/artifacts/') + 11) FROM events
    WHERE instr(content, '/artifacts/') > 0
    UNION ALL
    SELECT workspace_id, seq, substr(rest, instr(rest, '/artifacts/') + 11) FROM after_link
    WHERE instr(rest, '/artifacts/') > 0
)
INSERT OR IGNORE INTO postings
SELECT l.workspace_id, a.id, l.seq FROM after_link l CROSS JOIN artifacts a
WHERE a.id = unhex(substr(l.rest, 1, 36), '-') AND a.workspace_id = l.workspace_id;
