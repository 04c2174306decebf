//! A Trello board's JSON. Its lists are the statuses, and the board is the project.

use std::collections::{BTreeMap, HashMap};

use baton_domain::import::{Import, ImportOptions, ImportedComment, ImportedTicket};
use baton_domain::tickets::Status;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::sheet::{status_named, unknown_statuses, zone_of};
use crate::{Format, ReadError};

const PROVIDER: &str = "trello";

pub struct Trello;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Board {
    name: Option<String>,
    lists: Vec<List>,
    cards: Vec<Card>,
    members: Vec<Member>,
    checklists: Vec<Checklist>,
    /// The latest first. Trello exports only the last thousand.
    actions: Vec<Action>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct List {
    id: String,
    name: String,
    closed: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Card {
    id: String,
    name: String,
    desc: Option<String>,
    id_list: String,
    id_members: Vec<String>,
    /// Archived.
    closed: bool,
    due: Option<Timestamp>,
    start: Option<Timestamp>,
    due_complete: Option<bool>,
    date_last_activity: Option<Timestamp>,
    short_url: Option<String>,
    labels: Vec<Label>,
    attachments: Vec<Attachment>,
}

#[derive(Deserialize)]
struct Label {
    name: Option<String>,
    color: Option<String>,
}

#[derive(Deserialize)]
struct Attachment {
    name: Option<String>,
    url: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Member {
    id: String,
    full_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Checklist {
    id_card: String,
    name: String,
    check_items: Vec<CheckItem>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CheckItem {
    name: String,
    state: String,
    pos: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Action {
    id: String,
    r#type: String,
    date: Option<Timestamp>,
    member_creator: Option<Member>,
    data: serde_json::Value,
}

impl Format for Trello {
    fn name(&self) -> &'static str {
        "Trello JSON"
    }

    fn recognises(&self, text: &str) -> bool {
        text.trim_start().starts_with('{')
            && ["\"cards\"", "\"lists\"", "\"idList\""].iter().all(|key| text.contains(key))
    }

    fn provider(&self, _: &str) -> Option<(&'static str, Option<String>)> {
        Some((PROVIDER, None))
    }

    /// A row is a card's place in the file.
    fn read(&self, text: &str, options: &ImportOptions) -> Result<Import, ReadError> {
        let board: Board = serde_json::from_str(text).map_err(|error| ReadError::in_json(error.line(), &error))?;
        let lists: HashMap<_, _> = board.lists.iter().map(|list| (&list.id, list)).collect();
        let members: HashMap<_, _> = board.members.iter().map(|it| (&it.id, &it.full_name)).collect();
        let (zone, mut unknown) = (zone_of(options)?, BTreeMap::new());
        let mut import = Import { format: self.name(), provider: PROVIDER.to_owned(), ..Import::default() };
        for (row, card) in (1..).zip(&board.cards) {
            let (list, mut ticket) = (lists.get(&card.id_list), card.ticket(row, &zone));
            let mut people = card.id_members.iter().filter_map(|id| (*members.get(id)?).clone());
            (ticket.project, ticket.assignee) = (board.name.clone(), people.next());
            append(&mut ticket, "Also assigned", people.map(|name| format!("- {name}")));

            ticket.raw_status = list.map(|list| list.name.clone());
            match list.map(|list| (&list.name, status_named(&list.name))) {
                Some((_, Some(status))) if status.is_terminal() => ticket.status = status,
                _ if card.due_complete == Some(true) => {
                    (ticket.status, ticket.raw_status) = (Status::Done, Some("Complete".to_owned()));
                }
                Some((_, Some(status))) => ticket.status = status,
                Some((name, None)) => _ = unknown.entry(name.clone()).or_insert(row),
                None => {}
            }
            if card.closed || list.is_some_and(|list| list.closed) {
                ticket.shelve("archived", &options.statuses);
            }
            import.tickets.push(ticket);
        }
        import.warnings.extend(unknown_statuses(unknown, options));
        add_checklists_and_comments(board, &mut import.tickets);
        Ok(import)
    }
}

impl Card {
    fn ticket(&self, row: usize, zone: &TimeZone) -> ImportedTicket {
        let day = |at: Timestamp| zone.to_datetime(at).date();
        let label = |it: &Label| it.name.clone().filter(|name| !name.is_empty()).or(it.color.clone());
        // An id begins with the second of its making.
        let second = self.id.get(..8).and_then(|digits| i64::from_str_radix(digits, 16).ok());
        let mut ticket = ImportedTicket {
            description: self.desc.clone().unwrap_or_default(),
            labels: self.labels.iter().filter_map(label).collect(),
            due_date: self.due.map(day),
            start_date: self.start.map(day),
            url: self.short_url.clone(),
            created_at: second.and_then(|second| Timestamp::from_second(second).ok()),
            updated_at: self.date_last_activity,
            ..ImportedTicket::new(row, self.id.clone(), self.name.clone())
        };
        let link = |it: &Attachment| Some(format!("- [{}](<{}>)", it.name.as_ref()?, it.url.as_ref()?));
        append(&mut ticket, "Attachments", self.attachments.iter().filter_map(link));
        ticket
    }
}

fn add_checklists_and_comments(board: Board, tickets: &mut [ImportedTicket]) {
    let mut cards: HashMap<_, _> = tickets.iter_mut().map(|ticket| (ticket.external_key.clone(), ticket)).collect();
    for Checklist { id_card, name, mut check_items } in board.checklists {
        check_items.sort_by(|one, other| one.pos.total_cmp(&other.pos));
        let task = |it: &CheckItem| format!("- [{}] {}", if it.state == "complete" { 'x' } else { ' ' }, it.name);
        if let Some(ticket) = cards.get_mut(&id_card) {
            append(ticket, &name, check_items.iter().map(task));
        }
    }
    for Action { id, r#type, date, member_creator, data } in board.actions.into_iter().rev() {
        let Some(ticket) = data["card"]["id"].as_str().and_then(|card| cards.get_mut(card)) else { continue };
        let author = member_creator.and_then(|it| it.full_name);
        match (&*r#type, data["text"].as_str()) {
            ("createCard", _) => ticket.creator = author,
            ("commentCard", Some(text)) => ticket.comments.push(ImportedComment {
                external_id: id,
                author,
                content: text.to_owned(),
                created_at: date,
                ..ImportedComment::default()
            }),
            _ => {}
        }
    }
}

fn append(ticket: &mut ImportedTicket, heading: &str, lines: impl Iterator<Item = String>) {
    let lines: Vec<_> = lines.collect();
    if !lines.is_empty() {
        let gap = if ticket.description.is_empty() { "" } else { "\n\n" };
        ticket.description += &format!("{gap}## {heading}\n\n{}", lines.join("\n"));
    }
}
