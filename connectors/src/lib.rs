//! Other trackers: their files, read into `baton_domain::import::Import`, and their APIs, behind [`remote::Tracker`].
//! Nothing here touches the database.
//!
//! To add a format, implement `Format` in a module of its own and list it in `FORMATS`.

mod beads;
mod github;
mod linear;
pub mod native;
pub mod remote;
mod sheet;
mod trackers;
mod trello;
mod workbook;

use std::borrow::Cow;

use baton_domain::Refusal;
use baton_domain::import::{Import, ImportOptions, Note, Source, is_native};

pub use self::trackers::tracker;

/// The first that recognises a file reads it.
const FORMATS: &[&dyn Format] = &[&native::Native, &trello::Trello, &beads::Beads, &github::GitHubJson, &sheet::Sheet];
/// Bytes at the start of a file in which a NUL shows that it is not text.
const OPENING: usize = 8 * 1024;

/// One tracker's export format.
trait Format {
    fn name(&self) -> &'static str;

    /// Whether `text` is meant to be in this format, even if it is damaged.
    fn recognises(&self, text: &str) -> bool;

    /// For a format that has to know how its source was read before: the provider, and what stands for the file's name.
    fn provider(&self, _text: &str) -> Option<(&'static str, Option<String>)> {
        None
    }

    /// A row that is no ticket is skipped, with its reason. An error is for damage that casts doubt on the whole file.
    fn read(&self, text: &str, options: &ImportOptions) -> Result<Import, ReadError>;
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ReadError {
    #[error(
        "line {line} is not {encoding} text. Choose the encoding that it was saved in, such as windows-1252 for Excel's \
         plain CSV, or save it as UTF-8"
    )]
    Misencoded { line: usize, encoding: &'static str },
    #[error("the file is not text. If it is UTF-16 without a byte-order mark, choose that encoding")]
    NotText,
    #[error("the workbook cannot be read: {0}")]
    Workbook(String),
    #[error("this is Jira's JSON. Export the issues as CSV, with all fields")]
    JiraJson,
    #[error("no column is known to hold the titles. Choose one of its headings: {}", .headings.join(", "))]
    Untitled { headings: Vec<String> },
    #[error("the file was read as {format}, and has no tickets{}", .why.as_ref().map(|it| format!(". Row {}: {}", it.row, it.reason.trim_end_matches('.'))).unwrap_or_default())]
    NoTickets { format: &'static str, why: Option<Note> },
    #[error("the file is empty")]
    Empty,
    #[error("the file is not in a format that Baton reads: {}", format_names())]
    UnknownFormat,
    #[error("line {line} cannot be read: {reason}")]
    Damaged { line: usize, reason: String },
    #[error("a quotation mark in row {row} is never closed. The file may have been cut short")]
    OpenQuote { row: usize },
    #[error(
        "a cell in row {row} starts with a quotation mark, and runs on into the rows below. Put quotation marks around \
         the whole cell, and double those in it"
    )]
    StrayQuote { row: usize },
    #[error(
        "\"{value}\" in row {row} could be day-first or month-first, and no other date in the file says which. \
         Choose a date order"
    )]
    AmbiguousDates { row: usize, value: String },
    #[error("row {day_first} has its day first and row {month_first} its month. Write all dates one way")]
    MixedDates { day_first: usize, month_first: usize },
    #[error("{0}")]
    Option(#[from] Refusal),
}

impl ReadError {
    fn in_json(line: usize, error: &serde_json::Error) -> Self {
        let reason = match error.classify() {
            serde_json::error::Category::Eof => "it breaks off. The file may have been cut short".to_owned(),
            serde_json::error::Category::Data => format!("{:.300}", error.to_string()),
            _ => format!("it stops being JSON at column {}", error.column().max(1)),
        };
        Self::Damaged { line, reason }
    }
}

/// Reads an export of any known format.
pub fn read(bytes: &[u8], options: &ImportOptions) -> Result<Import, ReadError> {
    read_among(&[], bytes, options)
}

/// As [`read`]. A file from one of the `known` sources is read as that was, unless the options say otherwise.
pub fn read_among(known: &[Source], bytes: &[u8], options: &ImportOptions) -> Result<Import, ReadError> {
    let text = text_of(bytes, options.encoding.as_deref())?;
    if text.trim().is_empty() {
        return Err(ReadError::Empty);
    }
    let unknown = || match is_json(&text) && text.contains("\"fields\"") && text.contains("\"summary\"") {
        true => ReadError::JiraJson,
        false => ReadError::UnknownFormat,
    };
    let format = FORMATS.iter().find(|format| format.recognises(&text)).ok_or_else(unknown)?;
    let source_of = |provider: &str, name: Option<String>| {
        let file_name = name.or_else(|| options.file_name.clone());
        Source::of(provider, &text, &ImportOptions { file_name, ..options.clone() }, known)
    };
    let source = format.provider(&text).map(|(provider, name)| source_of(provider, name));
    let mut import = format.read(&text, &source.as_ref().map_or_else(|| options.clone(), Source::options))?;
    let mut source = source.unwrap_or_else(|| source_of(&import.provider, None));
    source.aim(&import, options.project.as_ref());
    if import.tickets.is_empty() && !is_native(&import.provider) {
        return Err(ReadError::NoTickets { format: import.format, why: import.skipped.into_iter().next() });
    }
    sheet::check_choices(&text, &import, options)?;
    import.check_mapping(&options.statuses)?;
    import.map_statuses(&source.statuses);
    Ok(Import { source: Some(source), ..import })
}

/// A workbook becomes CSV. A byte-order mark wins over the encoding that is given.
fn text_of<'a>(bytes: &'a [u8], label: Option<&str>) -> Result<Cow<'a, str>, ReadError> {
    if workbook::is_one(bytes) {
        return workbook::as_csv(bytes).map(Cow::Owned);
    }
    let label = label.unwrap_or("utf-8");
    let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| Refusal::invalid(format!("there is no encoding \"{label:.60}\"")))?;
    if encoding.decode(&bytes[..bytes.len().min(OPENING)]).0.contains('\0') {
        return Err(ReadError::NotText);
    }
    match encoding.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, encoding, true) => {
            let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
            Err(ReadError::Misencoded { line, encoding: encoding.name() })
        }
    }
}

fn is_json(text: &str) -> bool {
    text.trim_start_matches(|c: char| c == '[' || c.is_whitespace()).starts_with('{')
}

fn format_names() -> String {
    FORMATS.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
}

/// The lines that hold something, each with its number.
fn json_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim)).filter(|(_, line)| !line.is_empty())
}
