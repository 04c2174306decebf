//! Beads' `issues.jsonl`: one JSON object a line. The same objects in an array are read too.

mod issue;

use std::collections::HashSet;

use baton_domain::import::{Import, ImportOptions, ImportedRelation, ImportedTicket, Note};
use baton_domain::links::RelationKind;
use serde::Deserialize;
use serde_json::{Map, Value};

use self::issue::Issue;
use crate::{Format, ReadError, json_lines};

pub struct Beads;

type Record = Map<String, Value>;

impl Format for Beads {
    fn name(&self) -> &'static str {
        "Beads JSONL"
    }

    fn recognises(&self, text: &str) -> bool {
        if is_array(text) {
            return text.contains("\"issue_type\":");
        }
        let is_issue = |record: Record| {
            record.contains_key("issue_type") || ["id", "title", "status"].iter().all(|key| record.contains_key(*key))
        };
        json_lines(text)
            .take(1_000)
            .any(|(_, line)| line.starts_with('{') && serde_json::from_str(line).is_ok_and(is_issue))
    }

    fn read(&self, text: &str, _: &ImportOptions) -> Result<Import, ReadError> {
        let mut import = Import { format: self.name(), provider: "beads".to_owned(), ..Import::default() };
        for record in records(text)? {
            let (row, record) = record?;
            let id = record.get("id").and_then(Value::as_str).map(|id| format!("{id:.100}: ")).unwrap_or_default();
            match live_issue(record) {
                Ok(issue) => import.tickets.push(issue.into_ticket(row, &mut import.warnings)),
                Err(reason) => import.skipped.push(Note { row, reason: format!("{id}{reason}") }),
            }
        }
        nest_by_ids(&mut import.tickets);
        Ok(import)
    }
}

/// Beads numbers a child after its parent, as in `bd-7.1`, and some files say no more than that.
fn nest_by_ids(tickets: &mut [ImportedTicket]) {
    let ids: HashSet<_> = tickets.iter().map(|ticket| ticket.external_key.clone()).collect();
    for ticket in tickets.iter_mut().filter(|ticket| ticket.parent().is_none()) {
        if let Some((parent, place)) = ticket.external_key.rsplit_once('.')
            && place.parse::<u32>().is_ok()
            && ids.contains(parent)
            && ticket.relations.iter().all(|it| it.target != parent)
        {
            ticket.relations.push(ImportedRelation { kind: RelationKind::SubIssueOf, target: parent.to_owned() });
        }
    }
}

fn is_array(text: &str) -> bool {
    text.trim_start().starts_with('[')
}

type Numbered = Result<(usize, Record), ReadError>;

/// Each with its line, or its place in the array.
fn records(text: &str) -> Result<Box<dyn Iterator<Item = Numbered> + '_>, ReadError> {
    if is_array(text) {
        let all: Vec<Record> = serde_json::from_str(text).map_err(|error| ReadError::in_json(error.line(), &error))?;
        return Ok(Box::new((1..).zip(all).map(Ok)));
    }
    let parse = |(row, line)| Ok((row, serde_json::from_str(line).map_err(|error| ReadError::in_json(row, &error))?));
    Ok(Box::new(json_lines(text).map(parse)))
}

/// The issue that a record holds, or the reason that it is no ticket.
fn live_issue(mut record: Record) -> Result<Issue, String> {
    if let Some(kind) = record.remove("_type").filter(|kind| kind != "issue") {
        return Err(format!("It is a {kind} record, not an issue."));
    }
    if record.get("status").is_some_and(|status| status == "tombstone") {
        return Err("It was deleted in Beads (a tombstone).".to_owned());
    }
    if record.remove("ephemeral").is_some_and(|ephemeral| ephemeral == true) {
        return Err("It is ephemeral: Beads itself discards it.".to_owned());
    }
    record.retain(|_, value| !value.is_null());
    Issue::deserialize(Value::Object(record))
        .map_err(|error| format!("It is not an issue: {:.200}.", error.to_string()))
}
