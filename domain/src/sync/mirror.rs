//! The half of a ticket that another tracker owns. A refresh sees only this, so it cannot touch the overlay.

use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    audit::Field,
    import::ImportedComment,
    limits,
    tickets::{Fields, Priority, Status, Ticket},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mirror {
    pub title: String,
    pub description: String,
    pub status: Status,
    pub priority: Priority,
    pub labels: Vec<String>,
    pub due_date: Option<Date>,
    pub url: Option<String>,
    pub raw_status: Option<String>,
}

impl Mirror {
    /// A field's value as text, which is equal where two trackers would call the values equal.
    pub fn text_of(&self, field: Field) -> String {
        match field {
            Field::Title => self.title.clone(),
            Field::Description => self.description.replace("\r\n", "\n").trim_end().to_owned(),
            Field::Status => self.status.label().to_owned(),
            Field::Priority => self.priority.label().to_owned(),
            Field::Labels => {
                let mut labels = self.labels.clone();
                labels.sort();
                labels.join("\n")
            }
            Field::DueDate => self.due_date.map(|date| date.to_string()).unwrap_or_default(),
            _ => String::new(),
        }
    }

    pub(super) fn take(&mut self, field: Field, other: &Self) {
        match field {
            Field::Title => self.title.clone_from(&other.title),
            Field::Description => self.description.clone_from(&other.description),
            Field::Status => self.status = other.status,
            Field::Priority => self.priority = other.priority,
            Field::Labels => self.labels.clone_from(&other.labels),
            Field::DueDate => self.due_date = other.due_date,
            _ => {}
        }
    }

    /// Cut to Baton's limits: a ticket that is too long must not stop a sync.
    #[must_use]
    pub fn fitted(self) -> Self {
        let name = |text: &str| limits::line("name", &fit(text, limits::NAME_CHARS), limits::NAME_CHARS).ok();
        let mut labels: Vec<_> = self.labels.iter().filter_map(|label| name(label)).collect();
        labels.sort();
        labels.dedup();
        labels.truncate(limits::LABELS);
        let title = limits::line("title", &fit(&self.title, limits::TITLE_CHARS), limits::TITLE_CHARS);
        Self {
            title: title.unwrap_or_else(|_| "Untitled".to_owned()),
            description: fit_prose(&self.description),
            labels,
            due_date: self.due_date.filter(|date| date.year() >= 1),
            url: self.url.and_then(|url| limits::web_address("link", &url).ok()),
            raw_status: self.raw_status.as_deref().and_then(name),
            ..self
        }
    }
}

/// Without NULs, and at most so many characters long.
pub fn fit(text: &str, chars: usize) -> String {
    text.chars().filter(|&c| c != '\0').take(chars).collect()
}

/// Without NULs, and no longer than a description may be.
pub fn fit_prose(text: &str) -> String {
    let mut text = text.replace('\0', "");
    text.truncate(text.floor_char_boundary(limits::TEXT_BYTES));
    text
}

impl Ticket {
    pub fn mirror(&self) -> Mirror {
        Mirror {
            title: self.title.clone(),
            description: self.description.clone(),
            status: self.status,
            priority: self.priority,
            labels: self.labels.clone(),
            due_date: self.due_date,
            url: self.url.clone(),
            raw_status: self.raw_status.clone(),
        }
    }

    /// A change of status is made as of `at`, whatever the graph says.
    #[must_use]
    pub fn with_mirror(mut self, mirror: Mirror, at: Timestamp) -> Self {
        let Mirror { title, description, status, priority, labels, due_date, url, raw_status } = mirror;
        if status != self.status {
            self.enter(status, None, at);
        }
        self.fields = Fields { title, description, priority, labels, due_date, url, raw_status, ..self.fields };
        self
    }
}

/// The three ways in which a tracker names a ticket.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoteName {
    /// Lasts through a renaming.
    pub id: String,
    /// What its API takes, and what its comments point at.
    pub handle: String,
    /// What people call it.
    pub key: String,
}

vocabulary! {
    /// Why a ticket is no longer in its tracker.
    pub enum Fate("fate") {
        Deleted = "deleted",
        Moved = "moved",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoteTicket {
    pub name: RemoteName,
    pub mirror: Mirror,
    /// The token that Baton sent with it, if Baton made it.
    pub token: Option<Uuid>,
    pub creator: Option<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub fate: Option<Fate>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoteComment {
    /// Its ticket's [`RemoteName::handle`].
    pub ticket: String,
    pub token: Option<Uuid>,
    pub comment: ImportedComment,
}
