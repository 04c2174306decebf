//! Sheets: any tracker's CSV, and any other with a title column. They share their columns, and differ by dialect.

mod columns;
mod cycles;
mod dates;
mod dialect;
mod feeders;
mod headings;
mod html;
mod jira;
mod jira_markup;
mod links;
mod plane;
mod table;
mod words;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;

use baton_domain::Refusal;
use baton_domain::import::{
    ColumnMapping, ColumnUse, FACTS_HEADING, Import, ImportOptions, ImportedTicket, Note, PLAIN, PriorityMapping,
    chosen_for,
};
use baton_domain::tickets::Status;
use regex::Regex;

use self::columns::Columns;
use self::cycles::Cycles;
use self::dates::Dates;
pub(crate) use self::dates::zone_of;
use self::dialect::Dialect;
use self::table::{Column, Row, Table, plain};
pub(crate) use self::words::status as status_named;
use crate::{Format, ReadError, is_json};

/// Of a sheet without a title column, in the refusal.
const HEADINGS_TOLD: usize = 100;

pub struct Sheet;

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
        "a CSV or an Excel workbook with a title column"
    }

    fn recognises(&self, text: &str) -> bool {
        !is_json(text) && Table::find(text, &BTreeMap::new()).is_some()
    }

    fn provider(&self, text: &str) -> Option<(&'static str, Option<String>)> {
        Table::find(&with_line_feeds(text), &BTreeMap::new()).map(|table| {
            let dialect = Dialect::of(&table);
            (dialect.names().1, dialect.source_name(&table))
        })
    }

    fn read(&self, text: &str, options: &ImportOptions) -> Result<Import, ReadError> {
        let text = with_line_feeds(text);
        let table = Table::find(&text, &options.columns).ok_or(ReadError::UnknownFormat)?;
        if !table.is_titled() {
            let headings =
                table.headings().take(HEADINGS_TOLD).map(|it| format!("{:.100}", it.replace(char::is_control, " ")));
            return Err(ReadError::Untitled { headings: headings.collect() });
        }
        table.check_quotes()?;
        let (columns, dialect, mut cycles) = (Columns::of(&table, options), Dialect::of(&table), Cycles::of(&table));
        let dates = Dates::of(table.rows().flat_map(|row| columns.dates_in(&row)), options)?;
        let notes = table.rest(|name| dialect.keeps(name));

        let feeders =
            feeders::of(&table, table.headings().chain(notes.iter().map(|(heading, _)| &**heading)).map(name_of_fact));
        let (format, provider, source) = dialect.names();
        let mut import = Import { format, provider: provider.to_owned(), feeders, ..Import::default() };
        let (mut unknown, mut priorities) = (BTreeMap::new(), BTreeMap::<_, usize>::new());
        for row in table.rows() {
            // A tracker gives each of its tickets a key, so such a row is a total or a remark.
            let keyless =
                (provider != PLAIN && columns.get(&row, ColumnUse::Key).is_none()).then_some("It has no key.");
            let mut draft = match table.fault_in(&row).or(keyless).map_or_else(|| columns.draft(&row, &dates), Err) {
                Ok(draft) => draft,
                Err(reason) => {
                    import.skipped.push(Note { row: row.number, reason: reason.to_owned() });
                    continue;
                }
            };
            dialect.read(&row, &mut draft);
            cycles.read(&row, &mut draft);
            if let Some(column) = dialect.lasting_id() {
                draft.ticket.alias = columns.get(&row, column).map(str::to_owned);
            }
            draft.facts.extend(notes.iter().filter_map(|(heading, column)| fact(heading, &row, column, &dialect)));
            if let (None, Some(name)) = (draft.status, &draft.ticket.raw_status) {
                unknown.entry(name.clone()).or_insert(row.number);
            }
            if let Some(name) = columns.get(&row, ColumnUse::Priority) {
                *priorities.entry((name.to_owned(), draft.ticket.priority)).or_default() += 1;
            }
            let mut ticket = draft.finish(source, &mut import.warnings);
            if columns.get(&row, ColumnUse::Archived).is_some_and(words::is_yes) {
                ticket.shelve("archived", &options.statuses);
            }
            import.tickets.push(ticket);
        }
        dialect.finish(&mut import.tickets);
        import.planning.iterations = cycles.iterations();

        let mapping = |((name, priority), tickets)| PriorityMapping { name, priority, tickets };
        (import.priorities, import.columns) = (priorities.into_iter().map(mapping).collect(), table.mappings());
        import.warnings.extend(unknown_statuses(unknown, options));
        let unused = unused_columns(&import.columns, options).map(|reason| Note { row: table.header.number, reason });
        import.warnings.extend(unused);
        Ok(import)
    }
}

/// Refuses a heading or a priority that the file lacks, which is more likely a slip than a wish.
pub(crate) fn check_choices(text: &str, import: &Import, given: &ImportOptions) -> Result<(), Refusal> {
    let text = with_line_feeds(if given.columns.is_empty() || import.columns.is_empty() { "" } else { text });
    let table = Table::find(&text, &given.columns);
    let headings: Vec<_> = table.iter().flat_map(Table::headings).collect();
    if let Some(name) = given.columns.keys().find(|name| headings.iter().all(|it| plain(it) != plain(name))) {
        return Err(Refusal::invalid(format!("the file has no column \"{name:.60}\"")));
    }
    match given.priorities.keys().find(|name| import.priorities.iter().all(|it| plain(&it.name) != plain(name))) {
        Some(name) => Err(Refusal::invalid(format!("no ticket in the file has the priority \"{name:.60}\""))),
        None => Ok(()),
    }
}

/// `unknown` has the first row of each.
pub(crate) fn unknown_statuses(
    unknown: BTreeMap<String, usize>,
    options: &ImportOptions,
) -> impl Iterator<Item = Note> {
    unknown.into_iter().filter(|(name, _)| chosen_for(&options.statuses, name).is_none()).map(|(name, row)| Note {
        row,
        reason: format!("The status \"{name:.60}\" is unknown, so its tickets are open. It can be mapped."),
    })
}

fn unused_columns(columns: &[ColumnMapping], options: &ImportOptions) -> impl Iterator<Item = String> {
    let unchosen = |read_as| {
        let all = columns.iter().filter(move |it| it.read_as == Some(read_as)).map(|it| it.heading.as_str());
        all.filter(|heading| chosen_for(&options.columns, heading).is_none())
    };
    let structure =
        unchosen(ColumnUse::Note).filter(|heading| headings::suggests_structure(&headings::name_of(heading)));
    let lists: [(_, Vec<_>); 2] = [
        (
            "These columns may name parents or links, but are only listed in descriptions. They can be mapped",
            structure.collect(),
        ),
        ("These columns were not imported", unchosen(ColumnUse::Ignore).collect()),
    ];
    lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(lead, list)| format!("{lead}: {}.", list.join(", ")))
}

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    match (text.contains('\r'), text.contains('\n')) {
        (false, _) => Cow::Borrowed(text),
        (true, true) => Cow::Owned(text.replace("\r\n", "\n")),
        (true, false) => Cow::Owned(text.replace('\r', "\n")),
    }
}

fn name_of_fact(heading: &str) -> &str {
    let custom = heading.split_once('(').filter(|_| headings::name_of(heading).starts_with("customfield"));
    custom.and_then(|(_, name)| name.strip_suffix(')')).unwrap_or(heading)
}

/// Converted markup of several lines starts on its own, so that its headings and lists are such.
fn fact(heading: &str, row: &Row, column: &Column, dialect: &Dialect) -> Option<String> {
    let values: Vec<_> =
        row.all(column).filter(|value| *value != "[]").map(|value| dialect.as_markdown(value)).collect();
    let (name, text) = (name_of_fact(heading), values.join(", "));
    let gap = if text.contains('\n') && row.get(column) != values.first().map(String::as_str) { "\n  " } else { " " };
    (!values.is_empty()).then(|| format!("- {name}:{gap}{}", text.replace('\n', "\n  ")))
}

impl Draft<'_> {
    /// For a comment that has no id of its own: its time and author, and how many earlier ones share those.
    fn comment_id(&self, at: impl Display, author: Option<&str>) -> String {
        let stamp = format!("{at} {} ", author.unwrap_or_default());
        format!("{stamp}{}", self.ticket.comments.iter().filter(|it| it.external_id.starts_with(&stamp)).count())
    }

    fn finish(self, source: &str, warnings: &mut Vec<Note>) -> ImportedTicket {
        let Self { mut ticket, status, facts, problems, .. } = self;
        ticket.status = status.unwrap_or(Status::Open);
        if !facts.is_empty() {
            let gap = if ticket.description.is_empty() { "" } else { "\n\n" };
            ticket.description += &format!("{gap}{FACTS_HEADING}{source}\n\n{}", facts.join("\n"));
        }
        warnings.extend(problems.iter().map(|problem| ticket.note(problem)));
        ticket
    }
}

#[expect(clippy::unwrap_used, reason = "each pattern is a constant, which the tests compile")]
fn pattern(source: &str) -> Regex {
    Regex::new(source).unwrap()
}
