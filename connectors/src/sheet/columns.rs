//! The columns that mean the same in every CSV.

use std::collections::HashMap;

use baton_domain::import::{ImportedRelation, ImportedTicket};
use baton_domain::links::RelationKind;
use baton_domain::tickets::{Status, check_estimate};

use super::dates::Dates;
use super::headings::*;
use super::table::{Column, Row, Table};
use super::{Draft, words};

const LINKS: [(RelationKind, Names); 4] = [
    (RelationKind::BlockedBy, &["blockedby", "dependson"]),
    (RelationKind::Blocking, &["blocks", "blocking"]),
    (RelationKind::RelatedTo, &["relatedto", "related"]),
    (RelationKind::DuplicateOf, &["duplicateof"]),
];

pub struct Columns {
    title: Column,
    description: Column,
    status: Column,
    priority: Column,
    labels: Column,
    assignee: Column,
    creator: Column,
    project: Column,
    iteration: Column,
    url: Column,
    /// Created, updated, started, completed, cancelled, due, and the planned start.
    dates: [Column; 7],
    estimates: Vec<Column>,
    parents: Vec<Column>,
    links: [(RelationKind, Column); 4],
    /// Each row's key, by its number.
    keys: HashMap<usize, String>,
    /// The keys that other cells stand for: in Jira a parent is named by its numeric id.
    aliases: HashMap<String, String>,
}

impl Columns {
    pub fn of(table: &Table) -> Self {
        let mut columns = Self {
            title: table.take(TITLE),
            description: table.take(DESCRIPTION),
            status: table.take(STATUS),
            priority: table.take(PRIORITY),
            labels: table.take(LABELS),
            assignee: table.take(ASSIGNEE),
            creator: table.take(CREATOR),
            project: table.take(PROJECT),
            iteration: table.take(ITERATION),
            url: table.take(URL),
            dates: [CREATED, UPDATED, STARTED, COMPLETED, CANCELLED, DUE, START].map(|names| table.take(names)),
            estimates: ESTIMATE.iter().map(|name| table.take(&[*name])).collect(),
            parents: PARENT.iter().chain(&["customfieldepiclink"]).map(|name| table.take(&[*name])).collect(),
            links: LINKS.map(|(kind, names)| (kind, table.take(names))),
            keys: HashMap::new(),
            aliases: HashMap::new(),
        };
        columns.name_rows(table);
        columns
    }

    /// A bare number, or no id at all, would mean another ticket in another file, so then the title is part of the key.
    fn name_rows(&mut self, table: &Table) {
        let (key, id, mut namesakes) = (table.take(KEY), table.take(&["issueid"]), HashMap::<_, usize>::new());
        for row in table.rows() {
            let (given, title) = (row.get(&key), row.get(&self.title).unwrap_or_default());
            let key = match given {
                Some(given) if given.contains(char::is_alphabetic) => given.to_owned(),
                Some(number) => format!("{number} {title:.100}"),
                None => {
                    let title = format!("{title:.100}");
                    let count = namesakes.entry(title.clone()).and_modify(|count| *count += 1).or_insert(1);
                    if *count == 1 { title } else { format!("{title} ({count})") }
                }
            };
            let key = key.replace('\n', " ").trim().to_owned();
            for alias in given.or(Some(title)).into_iter().chain(row.get(&id)).filter(|alias| *alias != key) {
                self.aliases.entry(alias.to_owned()).or_insert_with(|| key.clone());
            }
            self.keys.insert(row.number, key);
        }
    }

    pub fn dates_in(&self, row: &Row) -> Vec<(usize, String)> {
        self.dates.iter().filter_map(|column| Some((row.number, row.text(column)?))).collect()
    }

    pub fn draft<'a>(&self, row: &Row, dates: &'a Dates) -> Result<Draft<'a>, &'static str> {
        let (title, key) = row.text(&self.title).zip(self.keys.get(&row.number)).ok_or("It has no title.")?;
        let ticket = ImportedTicket {
            description: row.text(&self.description).unwrap_or_default(),
            raw_status: row.text(&self.status),
            labels: row.list(&self.labels).map(str::to_owned).collect(),
            assignee: row.text(&self.assignee),
            creator: row.text(&self.creator),
            project: row.text(&self.project),
            iteration: row.text(&self.iteration),
            url: row.text(&self.url),
            relations: self.relations(row),
            ..ImportedTicket::new(row.number, key.clone(), title)
        };
        let mut draft = Draft { ticket, status: None, facts: Vec::new(), problems: Vec::new(), dates };

        let [created, updated, started, completed, cancelled, due, start] =
            self.dates.each_ref().map(|column| row.get(column));
        let instant = |text: &str| dates.instant(text);
        draft.ticket.priority = draft.read("priority", row.get(&self.priority), words::priority).unwrap_or_default();
        draft.ticket.due_date = draft.read("due date", due, |text| dates.day(text));
        draft.ticket.start_date = draft.read("start date", start, |text| dates.day(text));
        let mut estimates = self.estimates.iter().filter_map(|column| row.get(column));
        draft.ticket.estimate = draft.read("estimate", estimates.next(), whole_points);
        draft.facts.extend(estimates.map(|other| format!("- estimate: {other}")));
        draft.ticket.created_at = draft.read("time of creation", created, instant);
        draft.ticket.updated_at = draft.read("time of the last update", updated, instant);
        draft.ticket.started_at = draft.read("time of starting", started, instant);
        let completed = draft.read("time of completion", completed, instant);
        let cancelled = draft.read("time of cancellation", cancelled, instant);
        draft.ticket.finished_at = cancelled.or(completed);

        // A team's own name for a state says nothing, but the times that it has passed do.
        let times =
            [(cancelled, Status::Cancelled), (completed, Status::Done), (draft.ticket.started_at, Status::InProgress)];
        let by_time = times.into_iter().find_map(|(at, status)| at.map(|_| status));
        draft.status = row.get(&self.status).and_then(words::status).or(by_time);
        Ok(draft)
    }

    fn relations(&self, row: &Row) -> Vec<ImportedRelation> {
        let relation = |kind, name: &str| {
            let target = self.aliases.get(name).or_else(|| self.aliases.get(name.trim_start_matches('#')));
            ImportedRelation { kind, target: target.map_or(name, String::as_str).to_owned() }
        };
        let parent = self.parents.iter().find_map(|column| row.get(column));
        let mut relations: Vec<_> = parent.map(|name| relation(RelationKind::SubIssueOf, name)).into_iter().collect();
        for (kind, column) in &self.links {
            relations.extend(row.list(column).map(|name| relation(*kind, name)));
        }
        relations
    }
}

/// Jira writes three points as `3.0`.
fn whole_points(text: &str) -> Option<u32> {
    let whole = text.strip_suffix(".0").or(text.strip_suffix(",0")).unwrap_or(text);
    check_estimate(whole.parse().ok()).ok()?
}

impl Draft<'_> {
    /// A value that cannot be read is reported, and kept as text.
    pub(super) fn read<T>(&mut self, what: &str, text: Option<&str>, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let text = text?;
        let value = read(text);
        if value.is_none() {
            self.problems.push(format!("Its {what} \"{text:.60}\" cannot be read, so it was kept in the description."));
            self.facts.push(format!("- {what}: {text}"));
        }
        value
    }
}
