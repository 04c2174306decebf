//! Tickets from another tracker, in the one form that every file format is read into.

use std::collections::HashSet;

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use crate::{
    Refusal, limits,
    links::RelationKind,
    tickets::{Priority, Status, check_date, check_labels, check_title},
};

/// What a file holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Import {
    /// The tracker, such as `beads`. With an external key it identifies a ticket from one import to the next.
    pub provider: String,
    pub tickets: Vec<ImportedTicket>,
    /// Rows that are not tickets.
    pub skipped: Vec<Note>,
    /// Parts of rows that were dropped or changed.
    pub warnings: Vec<Note>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportedTicket {
    /// Its line or row in the file, from 1.
    pub row: usize,
    pub external_key: String,
    pub title: String,
    pub description: String,
    pub status: Status,
    pub raw_status: Option<String>,
    pub priority: Priority,
    pub labels: Vec<String>,
    pub due_date: Option<Date>,
    pub url: Option<String>,
    pub created_at: Option<Timestamp>,
    pub updated_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    /// An e-mail address or a name.
    pub assignee: Option<String>,
    /// An e-mail address or a name.
    pub creator: Option<String>,
    /// A project's name.
    pub project: Option<String>,
    /// Its parent (`SubIssueOf`) and links. Of several parents the first that exists is kept.
    pub relations: Vec<ImportedRelation>,
    pub comments: Vec<ImportedComment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportedRelation {
    pub kind: RelationKind,
    /// The other ticket's external key.
    pub target: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportedComment {
    /// Identifies it among its ticket's comments from one import to the next.
    pub external_id: String,
    /// An e-mail address or a name.
    pub author: Option<String>,
    pub content: String,
    pub created_at: Option<Timestamp>,
}

/// A row of the file, and what there is to say about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub row: usize,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImportReport {
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub skipped: usize,
    pub skipped_rows: Vec<Note>,
    pub warnings: Vec<Note>,
}

impl Import {
    /// Moves the tickets that Baton cannot hold, and repeats of a key, to `skipped`; drops comments and labels likewise.
    pub fn vet_tickets(&mut self) {
        let mut seen = HashSet::new();
        self.tickets.retain_mut(|ticket| {
            let verdict =
                ticket.vet(&mut self.warnings).and_then(|()| match seen.insert(ticket.external_key.clone()) {
                    true => Ok(()),
                    false => Err(Refusal::invalid("An earlier row has the same key.")),
                });
            verdict.map_err(|refusal| self.skipped.push(ticket.note(&refusal.detail))).is_ok()
        });
    }

    /// Drops relations to tickets that are neither in the file nor `known` from before, and every parent but the first.
    pub fn vet_relations(&mut self, known: impl Fn(&str) -> bool) {
        let in_file: HashSet<_> = self.tickets.iter().map(|ticket| ticket.external_key.clone()).collect();
        for ticket in &mut self.tickets {
            let mut parent: Option<String> = None;
            for relation in std::mem::take(&mut ticket.relations) {
                let (target, is_parent) = (&relation.target, relation.kind == RelationKind::SubIssueOf);
                let exists = in_file.contains(target) || known(target);
                let problem = match &parent {
                    _ if !exists && is_parent => format!("Its parent {target} is gone, so it was left out."),
                    _ if !exists => format!("Its `{}` link to {target} was left out: that is gone.", relation.kind),
                    Some(first) if is_parent && first != target => {
                        format!("Its second parent {target} was left out; it is under {first}.")
                    }
                    _ => {
                        parent = parent.or_else(|| is_parent.then(|| target.clone()));
                        ticket.relations.push(relation);
                        continue;
                    }
                };
                self.warnings.push(ticket.note(&problem));
            }
        }
    }
}

impl ImportedTicket {
    /// An open ticket with nothing but a key and a title.
    pub fn new(row: usize, external_key: String, title: String) -> Self {
        Self {
            row,
            external_key,
            title,
            description: String::new(),
            status: Status::Open,
            raw_status: None,
            priority: Priority::None,
            labels: Vec::new(),
            due_date: None,
            url: None,
            created_at: None,
            updated_at: None,
            finished_at: None,
            assignee: None,
            creator: None,
            project: None,
            relations: Vec::new(),
            comments: Vec::new(),
        }
    }

    pub fn note(&self, reason: &str) -> Note {
        Note { row: self.row, reason: format!("{:.100}: {reason}", self.external_key) }
    }

    fn vet(&mut self, warnings: &mut Vec<Note>) -> Result<(), Refusal> {
        self.external_key = limits::line("key", &self.external_key, limits::TITLE_CHARS)?;
        self.title = check_title(&self.title)?;
        self.description = limits::prose("description", &self.description)?;

        let mut dropped = Vec::new();
        let mut keep = |verdict: Result<String, Refusal>| verdict.map_err(|refusal| dropped.push(refusal)).ok();
        for (what, name) in [
            ("status", &mut self.raw_status),
            ("assignee", &mut self.assignee),
            ("creator", &mut self.creator),
            ("project's name", &mut self.project),
        ] {
            *name = name.take().and_then(|name| keep(limits::line(what, &name, limits::NAME_CHARS)));
        }
        self.url = self.url.take().and_then(|url| keep(limits::web_address("link", &url)));
        self.labels.retain(|label| keep(limits::line("label", label, limits::NAME_CHARS)).is_some());
        self.relations.retain(|to| keep(limits::line("linked key", &to.target, limits::TITLE_CHARS)).is_some());
        self.comments.retain(|comment| {
            let header = format!("{} {}", comment.external_id, comment.author.as_deref().unwrap_or_default());
            let verdict = limits::line("comment's id and author", &header, limits::TITLE_CHARS);
            keep(verdict.and_then(|_| limits::required_prose("comment", &comment.content))).is_some()
        });
        warnings.extend(dropped.iter().map(|refusal| self.note(&format!("Part of it was left out. {refusal}"))));

        self.labels = check_labels(&self.labels)?;
        self.due_date = check_date(self.due_date)?;
        Ok(())
    }
}

/// Creates or updates one chunk of an import's tickets, with their comments.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportTickets {
    pub provider: String,
    pub tickets: Vec<ImportedTicket>,
}

/// Adds one chunk's parents and links, once every ticket of the import exists.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportRelations {
    pub provider: String,
    pub tickets: Vec<ImportedTicket>,
}
