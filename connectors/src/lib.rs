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

use baton_domain::Refusal;
use baton_domain::import::{Import, ImportOptions, Source};

pub use self::trackers::tracker;

/// The first that recognises a file reads it.
const FORMATS: &[&dyn Format] = &[&native::Native, &beads::Beads, &github::GitHubJson, &sheet::Sheet];

/// One tracker's export format.
trait Format {
    fn name(&self) -> &'static str;

    /// Whether `text` is meant to be in this format, even if it is damaged.
    fn recognises(&self, text: &str) -> bool;

    /// The provider, for a format that has to know how its source was read before.
    fn provider(&self, _text: &str) -> Option<&'static str> {
        None
    }

    /// A row that is no ticket is skipped, with its reason. An error is for damage that casts doubt on the whole file.
    fn read(&self, text: &str, options: &ImportOptions) -> Result<Import, ReadError>;
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum ReadError {
    #[error("line {line} is not Unicode text. Save the file as UTF-8")]
    NotUnicode { line: usize },
    #[error("the file is empty")]
    Empty,
    #[error("the file is not in a format that Baton reads: {}", format_names())]
    UnknownFormat,
    #[error("line {line} cannot be read: {reason}")]
    Damaged { line: usize, reason: String },
    #[error("a quotation mark in row {row} is never closed. The file may have been cut short")]
    OpenQuote { row: usize },
    #[error(
        "\"{value}\" in row {row} could be day-first or month-first, and no other date in the file says which. \
         Choose a date order (--date-order)"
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

/// Reads an export of any known format, in UTF-8 or, with a byte-order mark, UTF-16.
pub fn read(bytes: &[u8], options: &ImportOptions) -> Result<Import, ReadError> {
    read_among(&[], bytes, options)
}

/// As [`read`]. A file from one of the `known` sources is read as that was, unless the options say otherwise.
pub fn read_among(known: &[Source], bytes: &[u8], options: &ImportOptions) -> Result<Import, ReadError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // UTF-16 without its mark is valid UTF-8, with a NUL in every other place.
    if malformed || text.chars().take(2).any(|c| c == '\0') {
        let line = 1 + text.lines().take_while(|line| !line.contains([char::REPLACEMENT_CHARACTER, '\0'])).count();
        return Err(ReadError::NotUnicode { line });
    }
    if text.trim().is_empty() {
        return Err(ReadError::Empty);
    }
    let format = FORMATS.iter().find(|format| format.recognises(&text)).ok_or(ReadError::UnknownFormat)?;
    let source_of = |provider: &str| Source::of(provider, &text, options, known);
    let source = format.provider(&text).map(source_of);
    let mut import = format.read(&text, &source.as_ref().map_or_else(|| options.clone(), Source::options))?;
    let source = source.unwrap_or_else(|| source_of(&import.provider));
    import.check_mapping(&options.statuses)?;
    import.map_statuses(&source.statuses);
    Ok(Import { source: Some(source), ..import })
}

fn format_names() -> String {
    FORMATS.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
}

/// The lines that hold something, each with its number.
fn json_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim)).filter(|(_, line)| !line.is_empty())
}
