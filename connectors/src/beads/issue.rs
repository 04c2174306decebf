//! One Beads issue as a ticket. What Baton has no field for goes at the end of the description.

use baton_domain::import::{ImportedComment, ImportedRelation, ImportedTicket, Note};
use baton_domain::limits;
use baton_domain::links::RelationKind;
use baton_domain::tickets::{Priority, Status};
use jiff::Timestamp;
use jiff::civil::DateTime;
use serde::Deserialize;
use serde_json::{Map, Value};

/// Fields that Beads computes from the rest.
const DERIVED: [&str; 4] = ["content_hash", "comment_count", "dependency_count", "dependent_count"];

const SECTIONS: [(&str, &str); 4] = [
    ("design", "Design"),
    ("acceptance_criteria", "Acceptance criteria"),
    ("notes", "Notes"),
    ("close_reason", "Close reason"),
];

#[derive(Deserialize)]
pub struct Issue {
    id: String,
    title: String,
    #[serde(default)]
    description: String,
    status: Option<String>,
    issue_type: Option<String>,
    #[serde(default)]
    labels: Vec<String>,
    assignee: Option<String>,
    created_by: Option<String>,
    #[serde(default)]
    dependencies: Vec<Dependency>,
    #[serde(default)]
    comments: Vec<Comment>,
    #[serde(flatten)]
    rest: Fields,
}

#[derive(Deserialize)]
struct Dependency {
    depends_on_id: String,
    r#type: String,
}

#[derive(Deserialize)]
struct Comment {
    /// A number in early versions of Beads, and a string in later ones.
    id: Option<Value>,
    author: Option<String>,
    #[serde(default)]
    text: String,
    created_at: Option<String>,
}

impl Issue {
    pub fn into_ticket(self, row: usize, warnings: &mut Vec<Note>) -> ImportedTicket {
        let mut ticket = ImportedTicket::new(row, self.id, self.title);
        let (mut rest, mut problems) = (self.rest, Vec::new());

        ticket.raw_status = filled(self.status);
        if let Some(name) = &ticket.raw_status {
            ticket.status = status(name).unwrap_or_else(|| {
                problems.push(format!("Its status \"{name:.60}\" is unknown, so it is open."));
                Status::Open
            });
        }
        ticket.labels = filled(self.issue_type).into_iter().chain(self.labels).collect();
        (ticket.assignee, ticket.creator) = (filled(self.assignee), filled(self.created_by));

        ticket.priority = rest.take("priority", priority, &mut problems).unwrap_or_default();
        ticket.created_at = rest.take("created_at", time, &mut problems);
        ticket.updated_at = rest.take("updated_at", time, &mut problems);
        ticket.finished_at = rest.take("closed_at", time, &mut problems);
        // The day as its author saw it, whatever that is in UTC.
        let day = |value: &Value| Some(value.as_str()?.trim_end_matches('Z').parse::<DateTime>().ok()?.date());
        ticket.due_date = rest.take("due_at", day, &mut problems);
        ticket.deferred_until = rest.0.get("defer_until").and_then(time);
        ticket.url = rest.0.get("external_ref").and_then(|link| limits::web_address("link", link.as_str()?).ok());

        let mut exact_kinds = Vec::new();
        for Dependency { depends_on_id: target, r#type } in self.dependencies {
            let kind = relation(&r#type).unwrap_or_else(|| {
                exact_kinds.push(format!("- {type}: {target}"));
                RelationKind::RelatedTo
            });
            ticket.relations.push(ImportedRelation { kind, target });
        }
        ticket.comments = (1..).zip(self.comments).map(|(n, comment)| comment.import(n, &mut problems)).collect();
        ticket.description = rest.append_to(self.description, exact_kinds);

        warnings.extend(problems.iter().map(|problem| ticket.note(problem)));
        ticket
    }
}

impl Comment {
    fn import(self, position: usize, problems: &mut Vec<String>) -> ImportedComment {
        let created_at = self.created_at.and_then(|text| {
            let unreadable = |_| problems.push(format!("Comment {position} has the unreadable time \"{text:.60}\"."));
            text.parse().map_err(unreadable).ok()
        });
        let external_id = self.id.map_or_else(|| format!("#{position}"), |id| plain(&id));
        ImportedComment {
            external_id,
            author: filled(self.author),
            content: self.text,
            created_at,
            ..Default::default()
        }
    }
}

/// The fields of an issue that have yet to find a place.
#[derive(Deserialize)]
struct Fields(Map<String, Value>);

impl Fields {
    /// Takes a field out if `read` understands it. Otherwise it stays, to be kept as text.
    fn take<T>(&mut self, name: &str, read: impl Fn(&Value) -> Option<T>, problems: &mut Vec<String>) -> Option<T> {
        let understood = read(self.0.get(name)?);
        match understood {
            Some(_) => _ = self.0.remove(name),
            None => problems.push(format!("Its `{name}` cannot be read, so it was kept in the description.")),
        }
        understood
    }

    fn append_to(mut self, description: String, mut list: Vec<String>) -> String {
        self.0.retain(|name, value| !DERIVED.contains(&name.as_str()) && !plain(value).trim().is_empty());
        let mut parts: Vec<_> = filled(Some(description)).into_iter().collect();
        for (name, heading) in SECTIONS {
            parts.extend(self.0.remove(name).map(|text| format!("## {heading}\n\n{}", plain(&text))));
        }
        // In the file's own order, importing it again could change the text.
        self.0.sort_keys();
        self.0.values_mut().for_each(Value::sort_all_objects);
        list.extend(self.0.iter().map(|(name, value)| format!("- {name}: {}", plain(value))));
        if !list.is_empty() {
            parts.push(format!("## From Beads\n\n{}", list.join("\n")));
        }
        parts.join("\n\n")
    }
}

fn status(name: &str) -> Option<Status> {
    match name {
        "deferred" => Some(Status::Backlog),
        "pinned" => Some(Status::Open),
        "hooked" => Some(Status::InProgress),
        _ => name.parse().ok(),
    }
}

/// In Beads 0 is the most urgent, where Baton's 0 is no priority.
fn priority(value: &Value) -> Option<Priority> {
    match value.as_u64()? {
        0 => Some(Priority::Urgent),
        1 => Some(Priority::High),
        2 => Some(Priority::Medium),
        3 | 4 => Some(Priority::Low),
        _ => None,
    }
}

/// The relation that means just what this type of dependency does.
fn relation(dependency_type: &str) -> Option<RelationKind> {
    match &*dependency_type.replace('_', "-") {
        "parent-child" => Some(RelationKind::SubIssueOf),
        "blocks" => Some(RelationKind::BlockedBy),
        "duplicates" => Some(RelationKind::DuplicateOf),
        "related" | "relates-to" => Some(RelationKind::RelatedTo),
        _ => None,
    }
}

fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim().is_empty())
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
