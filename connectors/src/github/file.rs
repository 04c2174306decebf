//! Issues saved from the REST API or from `gh`: an array, several arrays, or one object a line.

use std::collections::HashMap;
use std::fmt;

use baton_domain::audit::Field;
use baton_domain::import::{Feeders, Import, ImportOptions, ImportedRelation, ImportedTicket, Note, OWN_COLUMN};
use baton_domain::links::RelationKind;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::item::{Comments, Item, Named, key_in};
use crate::{Format, ReadError, is_json};

pub struct GitHubJson;

impl Format for GitHubJson {
    fn name(&self) -> &'static str {
        "GitHub JSON"
    }

    fn recognises(&self, text: &str) -> bool {
        is_json(text) && ["\"number\"", "\"html_url\"", "\"title\""].iter().any(|key| text.contains(key))
    }

    /// A row is an item's place in the file.
    fn read(&self, text: &str, _: &ImportOptions) -> Result<Import, ReadError> {
        let mut import = Import { format: self.name(), provider: "github".to_owned(), ..Import::default() };
        let (mut items, mut comments, mut counted) = (Vec::new(), Vec::new(), Vec::new());
        for value in serde_json::Deserializer::from_str(text).into_iter() {
            let Items(more) = value.map_err(|error| ReadError::in_json(error.line(), &error))?;
            items.extend(more);
        }
        import.feeders = feeders(text, &items);
        let stateless = items.iter().position(|item| item.title.is_some() && item.status().is_none());
        for (row, item) in (1..).zip(items) {
            let mut skip = |reason: &str| import.skipped.push(Note { row, reason: reason.to_owned() });
            match (&item.title, &item.issue_url) {
                (Some(_), _) if item.is_pull_request() => skip("It is a pull request."),
                (Some(title), _) => {
                    if let Some(Comments::Count(count)) = item.comments {
                        counted.push((import.tickets.len(), count));
                    }
                    import.tickets.push(ticket(row, title.clone(), &item, &mut import.warnings));
                }
                (None, Some(issue)) => comments.push((row, key_in(issue), item.comment(item.text()))),
                (None, None) => skip("It has no title. With gh, ask for `title` in --json."),
            }
        }

        let places: HashMap<_, _> =
            (0..).zip(&import.tickets).map(|(place, it)| (it.external_key.clone(), place)).collect();
        for (row, issue, comment) in comments {
            match issue.and_then(|key| places.get(&key)).and_then(|&place: &usize| import.tickets.get_mut(place)) {
                Some(ticket) => ticket.comments.push(comment),
                None => {
                    import.skipped.push(Note { row, reason: "It is a comment on no issue of this file.".to_owned() })
                }
            }
        }
        for ticket in &mut import.tickets {
            ticket.comments.sort_by_key(|comment| comment.created_at);
        }
        for (place, count) in counted {
            let ticket = &import.tickets[place];
            if count > ticket.comments.len() {
                import
                    .warnings
                    .push(ticket.note(&format!("The file has {} of its {count} comments.", ticket.comments.len())));
            }
        }
        let reason = "The file gives no `state`, so such issues are open.".to_owned();
        import.warnings.extend(stateless.map(|index| Note { row: index + 1, reason }));
        Ok(import)
    }
}

/// What `gh` was asked for.
fn feeders(text: &str, items: &[Item]) -> Feeders {
    let any_issue = |has: fn(&Item) -> bool| items.iter().any(|item| item.title.is_some() && has(item));
    // Once read, a null looks like an absence.
    let has_key = |keys: &[&str]| keys.iter().any(|key| text.contains(&format!("\"{key}\"")));
    let mut feeders = Feeders::new();
    for (field, name, is_there) in [
        (Field::Description, OWN_COLUMN, any_issue(|item| item.body.is_some())),
        (Field::Status, OWN_COLUMN, any_issue(|item| item.status().is_some())),
        (Field::Status, "reason", has_key(&["state_reason", "stateReason"])),
        (Field::Labels, OWN_COLUMN, any_issue(|item| item.labels.is_some())),
        (Field::Assignee, OWN_COLUMN, has_key(&["assignee", "assignees"])),
        (Field::Project, OWN_COLUMN, has_key(&["milestone"])),
    ] {
        feeders.entry(field).or_default().extend(is_there.then(|| name.to_owned()));
    }
    feeders
}

fn ticket(row: usize, title: String, item: &Item, warnings: &mut Vec<Note>) -> ImportedTicket {
    // Without its repository, a number alone could be another file's issue.
    let numbered = || format!("#{} {title:.100}", item.number.map(|number| number.to_string()).unwrap_or_default());
    let key = item.page().and_then(key_in).unwrap_or_else(numbered).trim().to_owned();
    let mut assignees = item.assignees.iter().flatten().chain(&item.assignee).filter_map(Named::name);
    let parent = item.parent_issue_url.as_deref().and_then(key_in);
    let mut ticket = ImportedTicket {
        description: item.text(),
        labels: item.labels(),
        url: item.page().map(str::to_owned),
        created_at: item.created_at,
        updated_at: item.updated_at,
        finished_at: item.closed_at,
        assignee: assignees.next(),
        creator: item.user.as_ref().and_then(Named::name),
        project: item.milestone.as_ref().and_then(Named::name),
        relations: parent
            .map(|target| ImportedRelation { kind: RelationKind::SubIssueOf, target })
            .into_iter()
            .collect(),
        ..ImportedTicket::new(row, key, title)
    };
    if let Some((status, name)) = item.status() {
        (ticket.status, ticket.raw_status) = (status, Some(name));
    }
    if let Some(Comments::All(comments)) = &item.comments {
        for (position, comment) in (1..).zip(comments) {
            let mut comment = comment.comment(comment.text());
            if comment.external_id.is_empty() {
                comment.external_id = format!("#{position}");
            }
            ticket.comments.push(comment);
        }
    }
    let others: Vec<_> = assignees.filter(|name| Some(name) != ticket.assignee.as_ref()).collect();
    if !others.is_empty() {
        warnings.push(ticket.note(&format!("A ticket has one assignee, so {} was left out.", others.join(", "))));
    }
    ticket
}

/// The items in a value, however deep in arrays they lie.
struct Items(Vec<Item>);

impl<'de> Deserialize<'de> for Items {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Items {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an issue, or an array of them")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut array: A) -> Result<Self, A::Error> {
        while let Some(Self(more)) = array.next_element()? {
            self.0.extend(more);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, object: A) -> Result<Self, A::Error> {
        let mut item = Item::deserialize(MapAccessDeserializer::new(object))?;
        Ok(Self(item.items.take().unwrap_or_else(|| vec![item])))
    }
}
