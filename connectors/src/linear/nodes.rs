//! What Baton asks Linear for, and what that is in Baton's words.

use baton_domain::import::ImportedComment;
use baton_domain::sync::{Fate, Mirror, RemoteComment, RemoteName, RemoteTicket};
use baton_domain::tickets::{Priority, Status};
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Deserialize;

use crate::remote::Batch;
use crate::sheet::status_named;

/// Fifty of these with their labels cost about 6,000 of the 10,000 points that a query may.
pub const ISSUE: &str = "id identifier title description priority dueDate url createdAt updatedAt trashed team { key } \
    state { id name type position } creator { email } labels(first: 100) { nodes { name } }";
pub const COMMENT: &str =
    "id body createdAt editedAt user { email } externalUser { name } botActor { name } issue { id }";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Nodes<T> {
    pub nodes: Vec<T>,
    page_info: Option<PageInfo>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Nodes<T> {
    pub fn batch<U>(self, convert: impl Fn(T) -> Option<U>) -> Batch<U> {
        let next = self.page_info.filter(|page| page.has_next_page).and_then(|page| page.end_cursor);
        Batch { items: self.nodes.into_iter().filter_map(convert).collect(), next, reached: None }
    }
}

#[derive(Deserialize)]
pub struct Team {
    pub id: String,
    pub states: Nodes<State>,
}

#[derive(Deserialize)]
pub struct TeamKey {
    pub key: String,
}

#[derive(Deserialize)]
pub struct State {
    pub id: String,
    name: String,
    r#type: String,
    pub position: f64,
}

impl State {
    pub fn status(&self) -> Status {
        match (self.r#type.as_str(), status_named(&self.name)) {
            ("triage" | "backlog", _) => Status::Backlog,
            ("started", Some(status @ (Status::InReview | Status::Blocked))) => status,
            ("started", _) => Status::InProgress,
            ("completed", _) => Status::Done,
            ("canceled" | "duplicate", _) => Status::Cancelled,
            _ => Status::Open,
        }
    }

    /// Whether it says more than its status does, and so is not the one to push that status to.
    pub fn is_special(&self) -> bool {
        matches!(self.r#type.as_str(), "triage" | "duplicate") || self.name.eq_ignore_ascii_case("duplicate")
    }
}

#[derive(Deserialize)]
pub struct Label {
    pub id: String,
    pub name: String,
    pub team: Option<TeamKey>,
}

#[derive(Deserialize)]
struct Name {
    name: String,
}

#[derive(Deserialize)]
struct User {
    email: String,
}

#[derive(Deserialize)]
struct Id {
    id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    id: String,
    identifier: String,
    title: String,
    description: Option<String>,
    priority: f64,
    due_date: Option<Date>,
    url: String,
    created_at: Timestamp,
    updated_at: Timestamp,
    trashed: Option<bool>,
    pub team: TeamKey,
    state: State,
    creator: Option<User>,
    labels: Nodes<Name>,
}

impl Issue {
    pub fn remote(self) -> RemoteTicket {
        RemoteTicket {
            // Baton chooses the id of what it creates.
            token: self.id.parse().ok(),
            name: RemoteName { handle: self.id.clone(), id: self.id, key: self.identifier },
            mirror: Mirror {
                title: self.title,
                description: self.description.unwrap_or_default(),
                status: self.state.status(),
                priority: Priority::ALL.get(self.priority as usize).copied().unwrap_or_default(),
                labels: self.labels.nodes.into_iter().map(|label| label.name).collect(),
                due_date: self.due_date,
                url: Some(self.url),
                raw_status: Some(self.state.name),
            },
            creator: self.creator.map(|user| user.email),
            created_at: self.created_at,
            updated_at: self.updated_at,
            fate: (self.trashed == Some(true)).then_some(Fate::Deleted),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    id: String,
    body: String,
    created_at: Timestamp,
    edited_at: Option<Timestamp>,
    user: Option<User>,
    external_user: Option<Outsider>,
    bot_actor: Option<Outsider>,
    issue: Option<Id>,
}

/// A bot, or someone who wrote in Slack.
#[derive(Deserialize)]
struct Outsider {
    name: Option<String>,
}

impl Comment {
    pub fn remote(self) -> Option<RemoteComment> {
        let token = self.id.parse().ok();
        // They choose their names, which must not pass for a member's address.
        let outsider =
            self.external_user.or(self.bot_actor).and_then(|it| it.name).map(|name| format!("{name:.80} (via Linear)"));
        let comment = ImportedComment {
            external_id: self.id,
            author: self.user.map(|user| user.email).or(outsider),
            content: self.body,
            kind: None,
            created_at: Some(self.created_at),
            edited_at: self.edited_at,
        };
        Some(RemoteComment { ticket: self.issue?.id, token, comment })
    }
}
