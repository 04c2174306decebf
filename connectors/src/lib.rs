//! Other trackers' files, read into `baton_domain::import::Import`. Nothing here touches the database.
//!
//! To add a format, implement `Format` in a module of its own and list it in `FORMATS`.

mod beads;

use baton_domain::import::Import;

/// The first that recognises a file reads it.
const FORMATS: &[&dyn Format] = &[&beads::Beads];

/// One tracker's export format.
trait Format {
    fn name(&self) -> &'static str;

    /// Whether `text` is meant to be in this format, even if it is damaged.
    fn recognises(&self, text: &str) -> bool;

    /// A row that is no ticket is skipped, with its reason. An error is for damage that casts doubt on the whole file.
    fn read(&self, text: &str) -> Result<Import, ReadError>;
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("line {line} is not Unicode text. Save the file as UTF-8")]
    NotUnicode { line: usize },
    #[error("the file is empty")]
    Empty,
    #[error("the file is not in a format that Baton reads: {}", format_names())]
    UnknownFormat,
    #[error("line {line} cannot be read: {reason}")]
    Damaged { line: usize, reason: String },
}

/// Reads an export of any known format, in UTF-8 or, with a byte-order mark, UTF-16.
pub fn read(bytes: &[u8]) -> Result<Import, ReadError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
        return Err(ReadError::NotUnicode { line });
    }
    if text.trim().is_empty() {
        return Err(ReadError::Empty);
    }
    FORMATS.iter().find(|format| format.recognises(&text)).ok_or(ReadError::UnknownFormat)?.read(&text)
}

fn format_names() -> String {
    FORMATS.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
}
