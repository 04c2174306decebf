-- A row outlasts its project, so that what the log holds of a deleted private project stays hidden.
CREATE TABLE private_projects (
    workspace_id UUID NOT NULL REFERENCES workspaces,
    project_id UUID NOT NULL,
    PRIMARY KEY (workspace_id, project_id)
);

CREATE TABLE project_members (
    workspace_id UUID NOT NULL,
    principal_id UUID NOT NULL REFERENCES principals,
    project_id UUID NOT NULL REFERENCES projects,
    PRIMARY KEY (workspace_id, principal_id, project_id)
);
CREATE INDEX project_members_by_project ON project_members (workspace_id, project_id);

ALTER TABLE invitations ADD COLUMN projects TEXT NOT NULL DEFAULT '[]';

-- The rest is what each thing is seen with: a channel, which may be a ticket's, or a project.
ALTER TABLE inbox ADD COLUMN channel_id UUID;
ALTER TABLE inbox ADD COLUMN project_id UUID;
UPDATE inbox SET channel_id = (record::json #>> '{channel,id}')::uuid;

ALTER TABLE pipelines ADD COLUMN project_id UUID;
UPDATE pipelines SET project_id = (record::json #>> '{filter,project}')::uuid;

ALTER TABLE views ADD COLUMN project_id UUID;
UPDATE views SET project_id = substring(query FROM '(?:^|&)project=([0-9a-f-]{36})')::uuid;

ALTER TABLE artifacts ADD COLUMN channel_id UUID;
ALTER TABLE artifacts ADD COLUMN uploader_id UUID;
UPDATE artifacts SET
    channel_id = (record::json #>> '{0,channel_id}')::uuid,
    uploader_id = (record::json #>> '{0,uploader,id}')::uuid;

-- The events whose texts link to a file. Whoever sees one of them sees the file.
CREATE TABLE postings (
    workspace_id UUID NOT NULL,
    artifact_id UUID NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, artifact_id, seq)
);
INSERT INTO postings
SELECT DISTINCT e.workspace_id, a.id, e.seq
FROM events e CROSS JOIN regexp_matches(e.content, '/artifacts/([0-9a-f-]{36})', 'g') AS link
JOIN artifacts a ON a.id::text = link[1]
WHERE e.content LIKE '%/artifacts/%' AND a.workspace_id = e.workspace_id;
