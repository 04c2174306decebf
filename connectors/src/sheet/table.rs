//! A delimited file as people save it: any delimiter, a title above the header, short rows, repeated headings.

use std::cell::Cell;
use std::io::Read;

use csv::{ReaderBuilder, StringRecord};

use super::headings::{ALL, TITLE};
use crate::ReadError;

const DELIMITERS: [u8; 4] = *b",;\t|";
const ROWS_ABOVE_HEADER: usize = 30;
/// Follows the file as a last row. The parser takes a quote that is never closed to run to the end, and swallows this.
const END: &str = "\0";

pub struct Table<'a> {
    text: &'a str,
    delimiter: u8,
    pub header: Row,
    /// The headings without case, spaces or punctuation.
    pub names: Vec<String>,
    taken: Vec<Cell<bool>>,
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
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl<'a> Table<'a> {
    /// The header is the row with the most known headings, under whichever delimiter. It must have a title column.
    pub fn find(text: &'a str) -> Option<Self> {
        let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
            rows(text, delimiter).take(ROWS_ABOVE_HEADER).map(move |header| {
                let names: Vec<_> = header.cells.iter().map(plain).collect();
                Self { text, delimiter, taken: vec![Cell::new(false); names.len()], names, header }
            })
        });
        let known = |table: &Self| ALL.iter().filter(|names| names.iter().any(|name| table.has(name))).count();
        let is_titled = |table: &Self| TITLE.iter().any(|name| table.has(name));
        // A title above the header may be "Summary" too, but it is alone in its row.
        let rank =
            |table: &Self| std::cmp::Reverse((known(table), is_titled(table), table.header.filled().count() > 1));
        candidates.min_by_key(rank).filter(is_titled)
    }

    pub fn check_quotes(&self) -> Result<(), ReadError> {
        match rows(self.text, self.delimiter).last() {
            Some(last) if !last.is_end() => Err(ReadError::OpenQuote { row: last.number }),
            _ => Ok(()),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.iter().any(|other| other == name)
    }

    /// The column under the first of these names that the file has.
    pub fn take(&self, names: &[&str]) -> Column {
        names.iter().find(|name| self.has(name)).map_or_else(Column::default, |name| self.take_where(|it| it == *name))
    }

    pub fn take_where(&self, wanted: impl Fn(&str) -> bool) -> Column {
        let places: Vec<_> = (0..self.names.len()).filter(|&place| wanted(&self.names[place])).collect();
        places.iter().for_each(|&place| self.taken[place].set(true));
        Column(places)
    }

    /// The columns that nothing has taken, with their headings as written.
    pub fn rest(&self) -> Vec<(String, Column)> {
        let mut rest = Vec::<(String, Column)>::new();
        for place in (0..self.names.len()).filter(|&place| !self.taken[place].get()) {
            let heading = self.header.cell(place).map_or_else(|| format!("Column {}", place + 1), str::to_owned);
            match rest.iter_mut().find(|(other, _)| *other == heading) {
                Some((_, column)) => column.0.push(place),
                None => rest.push((heading, Column(vec![place]))),
            }
        }
        rest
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
        let start = cells.position().and_then(|position| text.get(position.byte() as usize..)).unwrap_or_default();
        *number += 1 + start.bytes().take_while(|&byte| byte == b'\n').count();
        Some(Row { number: *number, cells })
    })
}

impl Row {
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
        self.all(column).flat_map(|cell| cell.split([',', ';'])).map(str::trim).filter(|item| !item.is_empty())
    }
}
