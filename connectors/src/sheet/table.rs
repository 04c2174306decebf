//! A delimited file as people save it: any delimiter, a title above the header, short rows, repeated headings.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Read;

use baton_domain::import::{ColumnMapping, ColumnUse, chosen_for};
use baton_domain::search::fold;
use csv::{ReaderBuilder, StringRecord};

use super::headings::{self, TELLING};
use crate::ReadError;

const DELIMITERS: [u8; 4] = *b",;\t|";
const BLANKS: [char; 2] = [' ', '\t'];
const ROWS_ABOVE_HEADER: usize = 30;
const LONGEST_HEADING: usize = 300;
const EXAMPLE_CHARS: usize = 60;
/// Follows the file as a last row. The parser takes a quote that is never closed to run to the end, and swallows this.
const END: &str = "\0";

pub struct Table<'a> {
    text: &'a str,
    delimiter: u8,
    pub header: Row,
    /// As [`headings::name_of`] gives them.
    pub names: Vec<String>,
    chosen: Vec<Option<ColumnUse>>,
    uses: Vec<Cell<Use>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    None,
    As(ColumnUse),
    /// In its tracker's own way.
    Own,
}

pub struct Row {
    /// As a spreadsheet counts, from 1.
    pub number: usize,
    cells: StringRecord,
}

/// The places of one heading: Jira repeats it for each value.
#[derive(Default)]
pub struct Column(pub Vec<usize>);

pub fn plain(heading: &str) -> String {
    fold(heading).chars().filter(|c| c.is_alphanumeric()).collect()
}

impl<'a> Table<'a> {
    /// The header is the row with the most known headings, under whichever delimiter.
    pub fn find(text: &'a str, choices: &BTreeMap<String, ColumnUse>) -> Option<Self> {
        let mut candidates = Vec::new();
        for delimiter in DELIMITERS {
            let mut widest = 0;
            for header in rows(text, delimiter).take(ROWS_ABOVE_HEADER).filter(|row| !row.is_end()) {
                let (width, table) = (header.filled().count(), Self::under(header, text, delimiter, choices));
                if table.header.is_label_and_value() && table.known() < 2 {
                    continue;
                }
                // Below a row as wide as itself it is more likely data, in which a type can be "Task".
                let has_values = table.header.filled().any(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
                let is_surely_one = if width > 1 { table.known() > 1 + usize::from(has_values) } else { widest == 1 };
                candidates.extend((width > widest || is_surely_one).then_some(table));
                widest = widest.max(width);
            }
        }
        // A title above the header may be "Summary" too, but it is alone in its row.
        let is_wide = |table: &Self| table.header.filled().count() > 1;
        let best =
            candidates.into_iter().min_by_key(|table| Reverse((table.known(), table.is_titled(), is_wide(table))));
        best.filter(|table| table.is_titled() || is_wide(table))
    }

    fn under(header: Row, text: &'a str, delimiter: u8, choices: &BTreeMap<String, ColumnUse>) -> Self {
        // What is longer is a value, and not worth looking up.
        let headings = || header.cells.iter().map(|cell| if cell.len() > LONGEST_HEADING { "" } else { cell });
        let chosen: Vec<_> = headings().map(|heading| chosen_for(choices, heading).copied()).collect();
        let names: Vec<_> = headings().map(headings::name_of).collect();
        Self { text, delimiter, uses: vec![Cell::new(Use::None); names.len()], names, chosen, header }
    }

    fn known(&self) -> usize {
        TELLING.into_iter().filter(|&it| !self.places_of(it).is_empty()).count()
    }

    pub fn is_titled(&self) -> bool {
        !self.places_of(ColumnUse::Title).is_empty()
    }

    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.header.filled()
    }

    /// The parser lets a quotation mark that was typed as text swallow every row up to the next one.
    pub fn check_quotes(&self) -> Result<(), ReadError> {
        let mut rows = rows(self.text, self.delimiter).peekable();
        while let Some(row) = rows.next() {
            let rest = row.written_in(self.text);
            let written = &rest[..rest.len() - rows.peek().map_or(0, |next| next.written_in(self.text).len())];
            let is_quoted = |cell: &str| {
                let opened = format!("\"{}", cell.trim_end_matches(BLANKS).replace('"', "\"\""));
                written.split(&opened).skip(1).any(|after| after.trim_start_matches(BLANKS).starts_with('"'))
            };
            let is_stray = |cell: &str| cell.contains('\n') && !is_quoted(cell);
            match rows.peek() {
                None if !row.is_end() => return Err(ReadError::OpenQuote { row: row.number }),
                _ if row.cells.iter().any(is_stray) => return Err(ReadError::StrayQuote { row: row.number }),
                _ => {}
            }
        }
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|other| other == name)
    }

    fn places(&self, wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.names.len()).filter(|&place| wanted(place)).collect()
    }

    /// One whose use has been chosen is not found by its name.
    fn places_named(&self, wanted: impl Fn(&str) -> bool) -> Vec<usize> {
        self.places(|place| self.chosen[place].is_none() && wanted(&self.names[place]))
    }

    fn places_of(&self, wanted: ColumnUse) -> Vec<usize> {
        let named = headings::names(wanted).split_whitespace().map(|name| self.places_named(|it| it == name));
        let chosen = self.places(|place| self.chosen[place] == Some(wanted));
        let most = match wanted {
            _ if !chosen.is_empty() => 1,
            // Asana has an address for only some people.
            ColumnUse::Assignee if self.has("assigneeemail") && self.has("assignee") => 2,
            _ if headings::is_by_row(wanted) => usize::MAX,
            _ => 1,
        };
        [chosen].into_iter().chain(named).filter(|places| !places.is_empty()).take(most).flatten().collect()
    }

    fn used(&self, places: Vec<usize>, how: Use) -> Column {
        let unused = places.iter().map(|&place| &self.uses[place]).filter(|it| it.get() == Use::None);
        unused.for_each(|it| it.set(how));
        Column(places)
    }

    pub fn column(&self, wanted: ColumnUse) -> Column {
        self.used(self.places_of(wanted), Use::As(wanted))
    }

    /// Looks into a column without putting it to its use.
    pub fn any_cell(&self, wanted: ColumnUse, holds: impl Fn(&str) -> bool) -> bool {
        let column = Column(self.places_of(wanted));
        !column.0.is_empty() && self.rows().any(|row| row.all(&column).any(&holds))
    }

    /// The column, if several have its one heading.
    pub fn repeated(&self, wanted: ColumnUse) -> Option<Column> {
        let mut places = self.places_of(wanted);
        let first = &self.names[*places.first()?];
        places.retain(|&place| self.names[place] == *first);
        (places.len() > 1).then_some(Column(places))
    }

    /// Whether it has such a column, even one that has been put to another use.
    pub fn has_any(&self, wanted: ColumnUse) -> bool {
        self.chosen.contains(&Some(wanted)) || headings::names(wanted).split_whitespace().any(|name| self.has(name))
    }

    /// One of a tracker's own, under the first of these names that the file has.
    pub fn take(&self, names: &[&str]) -> Column {
        names.iter().find(|name| self.has(name)).map_or_else(Column::default, |name| self.take_where(|it| it == *name))
    }

    pub fn take_where(&self, wanted: impl Fn(&str) -> bool) -> Column {
        self.used(self.places_named(wanted), Use::Own)
    }

    fn heading(&self, place: usize) -> String {
        self.header.cell(place).map_or_else(|| format!("Column {}", place + 1), str::to_owned)
    }

    /// Ends the taking, and gives the columns for the description with their headings. Of those that nothing has taken,
    /// `keeps` says by their names which these are.
    pub fn rest(&self, keeps: impl Fn(&str) -> bool) -> Vec<(String, Column)> {
        let mut rest = Vec::<(String, Column)>::new();
        // The workspace may have no iteration of that name.
        let is_left = |place: usize| [Use::None, Use::As(ColumnUse::Iteration)].contains(&self.uses[place].get());
        for place in self.places(is_left) {
            let is_kept = self.chosen[place].map_or_else(|| keeps(&self.names[place]), |it| it != ColumnUse::Ignore);
            self.used(vec![place], Use::As(if is_kept { ColumnUse::Note } else { ColumnUse::Ignore }));
            let heading = self.heading(place);
            match rest.iter_mut().find(|(other, _)| *other == heading) {
                Some((_, column)) => column.0.push(place),
                None if is_kept => rest.push((heading, Column(vec![place]))),
                None => {}
            }
        }
        rest
    }

    /// What became of each heading that has values.
    pub fn mappings(&self) -> Vec<ColumnMapping> {
        let mut examples = vec![None; self.names.len()];
        for row in self.rows().filter(|row| self.fault_in(row).is_none()) {
            for (place, example) in examples.iter_mut().enumerate().filter(|(_, example)| example.is_none()) {
                *example = row.cell(place).map(|cell| format!("{cell:.EXAMPLE_CHARS$}"));
            }
        }
        let mut mappings = Vec::<ColumnMapping>::new();
        for (place, example) in examples.into_iter().enumerate() {
            let heading = self.heading(place);
            let read_as = if let Use::As(it) = self.uses[place].get() { Some(it) } else { None };
            if let Some(example) = example.filter(|_| mappings.iter().all(|it| it.heading != heading)) {
                mappings.push(ColumnMapping { heading, example, read_as });
            }
        }
        mappings
    }

    /// Those below the header that are not blank. They are parsed afresh, which is cheaper than keeping them.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        let is_data = |row: &Row| row.number > self.header.number && !row.is_end() && row.filled().next().is_some();
        rows(self.text, self.delimiter).filter(is_data)
    }

    /// Why a row cannot be read as a ticket, whatever its cells say.
    pub fn fault_in(&self, row: &Row) -> Option<&'static str> {
        if (self.names.len()..row.cells.len()).any(|place| row.cell(place).is_some()) {
            return Some("It has more cells than the header. Put quotes around a value that holds the delimiter.");
        }
        if row.filled().eq(["```"]) {
            return Some("It ends a Markdown code block.");
        }
        row.filled().eq(self.header.filled()).then_some("It repeats the header.")
    }
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let source = text.as_bytes().chain(&b"\n"[..]).chain(END.as_bytes());
    let reader = ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(source);
    // Text in memory that is valid UTF-8 leaves the parser nothing to fail on.
    reader.into_records().map_while(Result::ok).scan(0, move |number, cells| {
        let row = Row { number: *number, cells };
        *number += 1 + row.written_in(text).bytes().take_while(|&byte| byte == b'\n').count();
        Some(Row { number: *number, ..row })
    })
}

impl Row {
    /// The file from the end of the row before.
    fn written_in<'a>(&self, text: &'a str) -> &'a str {
        self.cells.position().and_then(|position| text.get(position.byte() as usize..)).unwrap_or_default()
    }

    /// As "Owner:" and "Ann" are, above the header.
    fn is_label_and_value(&self) -> bool {
        matches!(self.filled().collect::<Vec<_>>()[..], [label, value] if label.ends_with(':') && !value.ends_with(':'))
    }

    fn is_end(&self) -> bool {
        self.cells.len() == 1 && &self.cells[0] == END
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).filter_map(|place| self.cell(place))
    }

    /// Nothing if it is blank. Exports put an apostrophe before what a spreadsheet would take for a formula.
    pub fn cell(&self, place: usize) -> Option<&str> {
        let cell = self.cells.get(place)?.trim();
        let is_formula = |rest: &&str| rest.trim_start().starts_with(|c| "=+-@>＝＋－＠∑√∏<".contains(c));
        Some(cell.strip_prefix('\'').filter(is_formula).unwrap_or(cell)).filter(|cell| !cell.is_empty())
    }

    pub fn all<'a>(&'a self, column: &'a Column) -> impl Iterator<Item = &'a str> {
        column.0.iter().filter_map(|&place| self.cell(place))
    }

    pub fn get(&self, column: &Column) -> Option<&str> {
        column.0.iter().find_map(|&place| self.cell(place))
    }

    pub fn text(&self, column: &Column) -> Option<String> {
        self.get(column).map(str::to_owned)
    }

    /// The values of a column whose cells may each hold several.
    pub fn list<'a>(&'a self, column: &'a Column) -> impl Iterator<Item = &'a str> {
        self.all(column).flat_map(items)
    }
}

/// With commas or semicolons between them, or written as a program writes a list: `["one", "two"]`.
pub fn items(cell: &str) -> impl Iterator<Item = &str> {
    let inside = cell.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let inside = inside.filter(|inside| inside.is_empty() || inside.starts_with(['"', '\'']));
    let quotes: &[char] = if inside.is_some() { &['"', '\''] } else { &[] };
    inside
        .unwrap_or(cell)
        .split([',', ';'])
        .map(move |item| item.trim().trim_matches(quotes))
        .filter(|item| !item.is_empty())
}
