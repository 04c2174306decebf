//! What is particular to the tracker that a sheet is from.

use std::collections::{HashMap, HashSet};

use baton_domain::import::{ColumnUse, FACT_SOURCES, ImportedTicket, OWN_CSV, PLAIN};
use baton_domain::tickets::Status;

use super::jira::Jira;
use super::plane::Plane;
use super::table::{Column, Row, Table};
use super::{Draft, html};

/// Linear's columns that are worth a line in the description. The rest are times and ids of its own.
const LINEAR_KEPT: [&str; 4] = ["cyclename", "projectmilestone", "initiatives", "roadmaps"];
const GITLAB_DROPPED: [&str; 3] = ["authorusername", "assigneeusername", "locked"];
const OWN: [&str; 9] = ["key", "title", "status", "priority", "assignee", "labels", "project", "parent", "duedate"];

pub enum Dialect {
    Jira(Box<Jira>),
    /// Its teams are told only if there are several.
    Linear {
        has_teams: bool,
    },
    Asana,
    /// With the column of its types, which become labels.
    AzureDevOps(Column),
    Redmine(Column),
    Plane(Plane),
    GitLab,
    /// Others that need nothing but their name.
    Plain(&'static str),
}

impl Dialect {
    pub fn of(table: &Table) -> Self {
        let has = |names: &[&str]| names.iter().all(|name| table.has(name));
        let is_linear = ["triaged", "cyclenumber", "parentissue", "projectid"].iter().any(|name| table.has(name));
        match () {
            () if table.has("issuekey") => Self::Jira(Box::new(Jira::of(table))),
            () if is_linear && has(&["id", "team"]) => {
                let team = Column(table.names.iter().position(|name| name == "team").into_iter().collect());
                Self::Linear {
                    has_teams: table.rows().filter_map(|row| row.text(&team)).collect::<HashSet<_>>().len() > 1,
                }
            }
            () if has(&["taskid", "completedat", "name"]) => Self::Asana,
            () if table.has("workitemtype") => Self::AzureDevOps(table.take(&["workitemtype"])),
            () if has(&["tracker", "subject"]) => Self::Redmine(table.take(&["tracker"])),
            () if has(&["issueid", "createdatutc"]) => Self::GitLab,
            () if has(&["identifier", "statename"]) => Self::Plane(Plane::of(table)),
            () if table.names.iter().take(OWN.len()).eq(OWN) => Self::Plain(OWN_CSV),
            () => Self::Plain("CSV"),
        }
    }

    /// The format, the provider, and what a description calls its source. Only Jira's and Linear's keys are the same in
    /// every file.
    pub fn names(&self) -> (&'static str, &'static str, &'static str) {
        let [jira, linear, file] = FACT_SOURCES;
        let format = match self {
            Self::Jira(_) => return ("Jira CSV", "jira", jira),
            Self::Linear { .. } => return ("Linear CSV", "linear", linear),
            Self::Asana => "Asana CSV",
            Self::AzureDevOps(_) => "Azure DevOps CSV",
            Self::Redmine(_) => "Redmine CSV",
            Self::Plane(_) => "Plane CSV",
            Self::GitLab => "GitLab CSV",
            Self::Plain(format) => format,
        };
        (format, PLAIN, file)
    }

    /// The column that names a ticket for good, where its key here is a number and its title.
    pub fn lasting_id(&self) -> Option<ColumnUse> {
        match self {
            Self::Asana | Self::AzureDevOps(_) | Self::Redmine(_) => Some(ColumnUse::Key),
            Self::GitLab => Some(ColumnUse::Url),
            _ => None,
        }
    }

    /// What tells its source, if that is better than the file's name, which may hold the day of the export.
    pub fn source_name(&self, table: &Table) -> Option<String> {
        match self {
            Self::Asana => Some("Asana".to_owned()),
            Self::GitLab => {
                Some(table.rows().next()?.get(&table.column(ColumnUse::Url))?.split_once("/-/")?.0.to_owned())
            }
            _ => None,
        }
    }

    /// Whether a column that has no field goes into the description.
    pub fn keeps(&self, name: &str) -> bool {
        match self {
            Self::Jira(_) => Jira::keeps(name),
            Self::Linear { has_teams } => LINEAR_KEPT.contains(&name) || *has_teams && name == "team",
            Self::Plain(OWN_CSV) => name != "iteration",
            Self::GitLab => !GITLAB_DROPPED.contains(&name),
            _ => true,
        }
    }

    pub fn read(&self, row: &Row, draft: &mut Draft) {
        let ticket = &mut draft.ticket;
        match self {
            Self::Jira(jira) => return jira.read(row, draft),
            // A task is ticked off wherever it stands.
            Self::Asana if ticket.finished_at.is_some() && !draft.status.is_some_and(Status::is_terminal) => {
                (draft.status, ticket.raw_status) = (Some(Status::Done), Some("Completed".to_owned()));
            }
            Self::AzureDevOps(kind) | Self::Redmine(kind) => {
                _ = ticket.labels.splice(..0, row.get(kind).map(str::to_lowercase))
            }
            Self::Plane(plane) => return plane.read(row, draft),
            Self::Linear { .. } | Self::Plain(OWN_CSV) => return,
            Self::Asana | Self::GitLab | Self::Plain(_) => {}
        }
        if let Some(markdown) = html::to_markdown(&ticket.description, matches!(self, Self::AzureDevOps(_))) {
            ticket.description = markdown;
        }
    }

    /// A value for a line of the description.
    pub fn as_markdown(&self, value: &str) -> String {
        match self {
            Self::Jira(jira) => jira.as_markdown(value),
            _ => html::to_markdown(value, matches!(self, Self::AzureDevOps(_))).unwrap_or_else(|| value.to_owned()),
        }
    }

    /// Asana names a project only on the top tasks, and lists each task before its sub-tasks.
    pub fn finish(&self, tickets: &mut [ImportedTicket]) {
        let mut projects = HashMap::<String, String>::new();
        for ticket in tickets.iter_mut().filter(|_| matches!(self, Self::Asana)) {
            ticket.project = ticket.project.take().or_else(|| projects.get(ticket.parent()?).cloned());
            projects.extend(ticket.project.clone().map(|project| (ticket.external_key.clone(), project)));
        }
    }
}
