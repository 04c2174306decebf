//! CSV files: Jira's, Linear's, and any other with a title column. They share their columns, and differ by dialect.

mod columns;
mod dates;
mod headings;
mod jira;
mod jira_markup;
mod table;
mod words;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use baton_domain::import::{Import, ImportOptions, ImportedTicket, Note, PLAIN};
use baton_domain::tickets::Status;
use regex::Regex;

use self::columns::Columns;
use self::dates::Dates;
use self::jira::Jira;
use self::table::{Column, Row, Table, plain};
pub(crate) use self::words::status as status_named;
use crate::{Format, ReadError};

/// Linear's columns that are worth a line in the description. The rest are times and ids of its own.
const LINEAR_KEPT: [&str; 4] = ["cyclename", "projectmilestone", "initiatives", "roadmaps"];

pub struct Sheet;

enum Dialect {
    Jira(Box<Jira>),
    Linear,
    Plain,
}

/// A ticket while its row is being read.
struct Draft<'a> {
    ticket: ImportedTicket,
    /// Absent while nothing has said what its status is.
    status: Option<Status>,
    /// Lines for the end of its description.
    facts: Vec<String>,
    problems: Vec<String>,
    dates: &'a Dates,
}

impl Format for Sheet {
    fn name(&self) -> &'static str {
        "Jira CSV, Linear CSV, a CSV with a title column"
    }

    fn recognises(&self, text: &str) -> bool {
        Table::find(text).is_some()
    }

    fn provider(&self, text: &str) -> Option<&'static str> {
        Table::find(&with_line_feeds(text)).map(|table| Dialect::of(&table).names().1)
    }

    fn read(&self, text: &str, options: &ImportOptions) -> Result<Import, ReadError> {
        let text = with_line_feeds(text);
        let table = Table::find(&text).ok_or(ReadError::UnknownFormat)?;
        table.check_quotes()?;
        let dialect = Dialect::of(&table);
        let columns = Columns::of(&table);
        let dates = Dates::of(table.rows().flat_map(|row| columns.dates_in(&row)), options)?;
        let (kept, unread): (Vec<_>, Vec<_>) =
            table.rest().into_iter().partition(|(heading, _)| dialect.keeps(heading));

        let (format, provider, source) = dialect.names();
        let mut import = Import { format, provider: provider.to_owned(), ..Import::default() };
        let (mut dropped, mut unknown) = (BTreeSet::new(), BTreeMap::new());
        let key = (!matches!(dialect, Dialect::Plain)).then(|| table.take(headings::KEY));
        for row in table.rows() {
            // A tracker gives each of its tickets a key, so such a row is a total or a remark.
            let keyless = key.as_ref().filter(|key| row.get(key).is_none()).map(|_| "It has no key.");
            let mut draft = match table.fault_in(&row).or(keyless).map_or_else(|| columns.draft(&row, &dates), Err) {
                Ok(draft) => draft,
                Err(reason) => {
                    import.skipped.push(Note { row: row.number, reason: reason.to_owned() });
                    continue;
                }
            };
            if let Dialect::Jira(jira) = &dialect {
                jira.read(&row, &mut draft);
            }
            draft.facts.extend(kept.iter().filter_map(|(heading, column)| fact(heading, &row, column)));
            dropped.extend((0..unread.len()).filter(|&index| row.get(&unread[index].1).is_some()));
            if let (None, Some(name)) = (draft.status, &draft.ticket.raw_status) {
                unknown.entry(name.clone()).or_insert(row.number);
            }
            import.tickets.push(draft.finish(source, &mut import.warnings));
        }

        unknown.retain(|name, _| !options.statuses.keys().any(|mapped| plain(mapped) == plain(name)));
        for (name, row) in unknown {
            let reason = format!("The status \"{name:.60}\" is unknown, so its tickets are open. It can be mapped.");
            import.warnings.push(Note { row, reason });
        }
        if !dropped.is_empty() {
            let headings: Vec<_> = dropped.into_iter().map(|index| unread[index].0.as_str()).collect();
            let reason = format!("These columns were not imported: {}.", headings.join(", "));
            import.warnings.push(Note { row: table.header.number, reason });
        }
        Ok(import)
    }
}

impl Dialect {
    fn of(table: &Table) -> Self {
        let is_linear = ["triaged", "cyclenumber", "parentissue", "projectid"].iter().any(|name| table.has(name));
        match () {
            () if table.has("issuekey") => Self::Jira(Box::new(Jira::of(table))),
            () if is_linear && table.has("id") && table.has("team") => Self::Linear,
            () => Self::Plain,
        }
    }

    /// The format, the provider, and what a description calls its source.
    fn names(&self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Jira(_) => ("Jira CSV", "jira", "Jira"),
            Self::Linear => ("Linear CSV", "linear", "Linear"),
            Self::Plain => ("CSV", PLAIN, "the file"),
        }
    }

    /// Whether a column that has no field goes into the description.
    fn keeps(&self, heading: &str) -> bool {
        match self {
            Self::Jira(_) => Jira::keeps(&plain(heading)),
            Self::Linear => LINEAR_KEPT.contains(&plain(heading).as_str()),
            Self::Plain => true,
        }
    }
}

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    match (text.contains('\r'), text.contains('\n')) {
        (false, _) => Cow::Borrowed(text),
        (true, true) => Cow::Owned(text.replace("\r\n", "\n")),
        (true, false) => Cow::Owned(text.replace('\r', "\n")),
    }
}

fn fact(heading: &str, row: &Row, column: &Column) -> Option<String> {
    let values: Vec<_> = row.all(column).collect();
    let name = heading.strip_prefix("Custom field (").and_then(|name| name.strip_suffix(')')).unwrap_or(heading);
    (!values.is_empty()).then(|| format!("- {name}: {}", values.join(", ").replace('\n', "\n  ")))
}

impl Draft<'_> {
    fn finish(self, source: &str, warnings: &mut Vec<Note>) -> ImportedTicket {
        let Self { mut ticket, status, facts, problems, .. } = self;
        ticket.status = status.unwrap_or(Status::Open);
        if !facts.is_empty() {
            let gap = if ticket.description.is_empty() { "" } else { "\n\n" };
            ticket.description += &format!("{gap}## From {source}\n\n{}", facts.join("\n"));
        }
        warnings.extend(problems.iter().map(|problem| ticket.note(problem)));
        ticket
    }
}

#[expect(clippy::unwrap_used, reason = "each pattern is a constant, which the tests compile")]
fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap()
}
