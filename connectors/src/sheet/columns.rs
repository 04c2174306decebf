//! The columns that mean the same in every sheet.

use std::collections::BTreeMap;

use baton_domain::import::{ColumnUse, ImportOptions, ImportedTicket, chosen_for};
use baton_domain::tickets::{Status, check_estimate};

use super::dates::Dates;
use super::links::Links;
use super::table::{Column, Row, Table, items};
use super::{Draft, words};

const DATES: [ColumnUse; 7] = {
    use ColumnUse::*;
    [Created, Updated, Started, Finished, Cancelled, Due, Start]
};

/// Those of which a ticket has one, though a sheet may repeat their heading.
const SINGLE: [ColumnUse; 9] = {
    use ColumnUse::*;
    [Title, Description, Status, Priority, Assignee, Project, Url, Due, Start]
};

pub struct Columns<'a> {
    links: Links,
    columns: BTreeMap<ColumnUse, Column>,
    repeated: Vec<(ColumnUse, Column)>,
    options: &'a ImportOptions,
}

impl<'a> Columns<'a> {
    pub fn of(table: &Table, options: &'a ImportOptions) -> Self {
        // "Done" may be the hours or the share that is.
        let is_amount = |cell: &str| cell.ends_with('%') || cell.parse().is_ok_and(|it: f64| it > 1.0 && it < 1e4);
        let counts_done = table.any_cell(ColumnUse::Finished, is_amount);
        let used = ColumnUse::ALL.iter().filter(|it| !matches!(it, ColumnUse::Note | ColumnUse::Ignore));
        let used = used.filter(|&&it| it != ColumnUse::Finished || !counts_done);
        Self {
            columns: used.map(|&it| (it, table.column(it))).collect(),
            links: Links::of(table),
            repeated: SINGLE.into_iter().filter_map(|it| Some((it, table.repeated(it)?))).collect(),
            options,
        }
    }

    pub fn all<'r>(&'r self, row: &'r Row, column: ColumnUse) -> impl Iterator<Item = &'r str> {
        self.columns.get(&column).into_iter().flat_map(|column| row.all(column))
    }

    /// Nothing, too, for what people type where there is no value.
    pub fn get<'r>(&'r self, row: &'r Row, column: ColumnUse) -> Option<&'r str> {
        self.all(row, column).find(|cell| !words::is_nothing(cell))
    }

    pub fn dates_in(&self, row: &Row) -> Vec<(usize, String)> {
        DATES.iter().filter_map(|&column| Some((row.number, self.get(row, column)?.to_owned()))).collect()
    }

    fn second_values<'r>(&'r self, row: &'r Row) -> impl Iterator<Item = String> + use<'r, 'a> {
        self.repeated.iter().flat_map(move |(what, column)| {
            let others = row.all(column).filter(move |&cell| Some(cell) != row.get(column));
            others.map(move |cell| format!("- {}: {}", what.label(), cell.replace('\n', "\n  ")))
        })
    }

    pub fn draft<'d>(&self, row: &Row, dates: &'d Dates) -> Result<Draft<'d>, &'static str> {
        let (title, identity) = self.links.identity(row).ok_or("It has no title.")?;
        let text = |column| self.all(row, column).next().map(str::to_owned);
        // "Needs legal sign-off" names no ticket, here or in a later file.
        let (remarks, relations): (Vec<_>, _) = self
            .links
            .relations(row)
            .into_iter()
            .partition(|it| it.target.contains(' ') && !self.links.is_key(&it.target));
        let facts = remarks.iter().map(|it| format!("- {}: {}", it.kind.label(), it.target)).collect();
        let ticket = ImportedTicket {
            key_by_title: Some(identity.by_title.clone()),
            alias: identity.alias.clone(),
            description: text(ColumnUse::Description).unwrap_or_default(),
            raw_status: text(ColumnUse::Status),
            labels: self.all(row, ColumnUse::Labels).flat_map(items).map(str::to_owned).collect(),
            creator: self.get(row, ColumnUse::Creator).map(person),
            project: self.get(row, ColumnUse::Project).map(str::to_owned),
            url: text(ColumnUse::Url),
            relations,
            ..ImportedTicket::new(row.number, identity.key.clone(), title.to_owned())
        };
        let mut draft = Draft { ticket, status: None, facts, problems: Vec::new(), dates };
        draft.facts.extend(self.second_values(row));

        if let Some(cell) = self.get(row, ColumnUse::Assignee) {
            // "Holt, Mira" is one person, so only brackets tell of several.
            let people: Vec<_> = match cell.starts_with('[') {
                true => items(cell).collect(),
                false => cell.split_inclusive('>').map(|it| it.trim_start_matches([',', ';', ' '])).collect(),
            };
            let mut people = people.into_iter();
            draft.ticket.assignee = people.next().map(person);
            draft.facts.extend(people.map(|name| format!("- also assigned: {name}")));
        }
        // Jira lists every sprint that a ticket has been in, and Azure DevOps the whole path to one.
        let sprint = self.all(row, ColumnUse::Iteration).filter(|cell| !words::is_nothing(cell)).last();
        let sprint =
            sprint.and_then(|cell| if cell.starts_with('[') { items(cell).last() } else { cell.rsplit('\\').next() });
        draft.ticket.iteration = sprint.map(str::to_owned);

        let priority =
            |name: &str| chosen_for(&self.options.priorities, name).copied().or_else(|| words::priority(name));
        draft.ticket.priority =
            draft.read("priority", self.get(row, ColumnUse::Priority), priority).unwrap_or_default();
        let mut estimates = self.all(row, ColumnUse::Estimate).filter(|cell| !words::is_nothing(cell));
        let [created, updated, started, completed, cancelled, due, start] = DATES.map(|column| self.get(row, column));
        let instant = |text: &str| dates.instant(text);
        draft.ticket.due_date = draft.read("due date", due, |text| dates.day(text));
        draft.ticket.start_date = draft.read("start date", start, |text| dates.day(text));
        draft.ticket.estimate = draft.read("estimate", estimates.next(), whole_points);
        draft.facts.extend(estimates.map(|other| format!("- estimate: {other}")));
        draft.ticket.created_at = draft.read("time of creation", created, instant);
        draft.ticket.updated_at = draft.read("time of the last update", updated, instant);
        draft.ticket.started_at = draft.read("time of starting", started, instant);
        let tick = completed.and_then(words::tick);
        let completed = draft.read("time of completion", completed.filter(|_| tick.is_none()), instant);
        let cancelled = draft.read("time of cancellation", cancelled, instant);
        draft.ticket.finished_at = cancelled.or(completed);

        // A team's own name for a state says nothing, but the times that it has passed do.
        let times =
            [(cancelled, Status::Cancelled), (completed, Status::Done), (draft.ticket.started_at, Status::InProgress)];
        let by_time = times.into_iter().find_map(|(at, status)| at.map(|_| status));
        let named = draft.ticket.raw_status.as_deref().and_then(words::status);
        let ticked = (tick == Some(true) && cancelled.is_none()).then_some(Status::Done);
        if ticked.is_some() && named.is_some_and(|status| !status.is_terminal()) {
            draft.problems.push("It is ticked as done, but its status says otherwise. The status stands.".to_owned());
        }
        draft.status = named.or(ticked).or(by_time);
        Ok(draft)
    }
}

/// Of "Mira Holt <mira@example.com>", the address.
fn person(text: &str) -> String {
    match text.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')) {
        Some((_, address)) if address.contains('@') => address,
        Some((name, _)) if !name.is_empty() => name.trim(),
        _ => text,
    }
    .to_owned()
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
