//! What files call each column, without case, spaces or punctuation. The first name that a file has is the one used.

pub type Names = &'static [&'static str];

pub const TITLE: Names =
    &["title", "summary", "subject", "tickettitle", "issuetitle", "tasktitle", "taskname", "task", "name"];
pub const KEY: Names = &["issuekey", "key", "identifier", "id", "ticketid", "issueid", "taskid", "number"];
pub const DESCRIPTION: Names = &["description", "body", "details", "notes"];
pub const STATUS: Names = &["status", "state"];
pub const PRIORITY: Names = &["priority"];
pub const LABELS: Names = &["labels", "label", "tags", "tag"];
pub const ASSIGNEE: Names = &["assigneeemail", "assignee", "assignedto", "owner"];
pub const CREATOR: Names = &["reporter", "creator", "createdby", "author"];
pub const PROJECT: Names = &["projectname", "project", "milestone"];
pub const ITERATION: Names = &["iteration"];
pub const URL: Names = &["url", "link"];
pub const PARENT: Names = &["parentkey", "parentissue", "parentid", "parent", "parentticket"];
pub const CREATED: Names = &["created", "createdat", "createdon", "createddate", "datecreated"];
pub const UPDATED: Names = &["updated", "updatedat", "updatedon", "lastupdated", "lastmodified", "modified"];
pub const STARTED: Names = &["started", "startedat"];
pub const COMPLETED: Names = &["resolved", "completed", "completedat", "finished", "closedat", "closed"];
pub const CANCELLED: Names = &["canceled", "cancelled"];
pub const DUE: Names = &["duedate", "due", "dueon", "deadline"];
pub const START: Names = &["startdate", "customfieldstartdate", "starton", "plannedstart"];
/// Jira's files have two of these, and each project fills only one. So the first that a row has is the one used.
pub const ESTIMATE: Names =
    &["storypoints", "customfieldstorypoints", "customfieldstorypointestimate", "points", "estimate"];

pub const ALL: &[Names] = &[
    TITLE,
    KEY,
    DESCRIPTION,
    STATUS,
    PRIORITY,
    LABELS,
    ASSIGNEE,
    CREATOR,
    PROJECT,
    URL,
    PARENT,
    CREATED,
    UPDATED,
    DUE,
];
