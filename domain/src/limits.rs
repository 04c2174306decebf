//! The limits on what callers send, and the checks on text that apply them.

use crate::{Code, Refusal};

pub const TITLE_CHARS: usize = 500;
pub const NAME_CHARS: usize = 100;
pub const SUMMARY_CHARS: usize = 2_000;
pub const URL_CHARS: usize = 2_000;
pub const QUERY_CHARS: usize = 500;
/// A description or a message.
pub const TEXT_BYTES: usize = 256 * 1024;
pub const LABELS: usize = 100;
pub const PULL_REQUESTS: usize = 100;
/// Those that are made together with their parent.
pub const SUB_TICKETS: usize = 100;
/// One ticket's estimate.
pub const POINTS: u32 = 10_000;
/// Tickets on the way from a root to a leaf, both included.
pub const TREE_DEPTH: usize = 100;
pub const PAGE_SIZE: u32 = 200;
pub const BODY_BYTES: usize = 1024 * 1024;
pub const ARTIFACT_BYTES: u64 = 100 * 1024 * 1024;
/// Any time limit: 30 days.
pub const LONGEST_SECONDS: u32 = 30 * 24 * 60 * 60;
/// Any one sum of cents or tokens. Totals of such sums stay far from overflowing.
pub const AMOUNT: i64 = 1_000_000_000_000;
pub const IMPORT_BYTES: u64 = 200 * 1024 * 1024;
pub const IDEMPOTENCY_KEY_CHARS: usize = 255;
pub const REQUESTS_PER_SECOND: u32 = 100;

/// Text that must say something on one line. Returns it trimmed, with line breaks as spaces.
pub fn line(what: &str, text: &str, most_chars: usize) -> Result<String, Refusal> {
    refuse_nul(what, text)?;
    let text = text.trim();
    match text.chars().count() {
        0 => Err(Refusal::invalid(format!("The {what} is empty. Give one."))),
        count if count > most_chars => {
            Err(Refusal::over_limit(format!("The {what} has {count} characters; the limit is {most_chars}.")))
        }
        _ => Ok(text.replace("\r\n", " ").replace(['\r', '\n'], " ")),
    }
}

/// Markdown or other free text, which may be empty.
pub fn prose(what: &str, text: &str) -> Result<String, Refusal> {
    if text.len() > TEXT_BYTES {
        let detail = format!("The {what} has {} bytes; the limit is 256 KB ({TEXT_BYTES} bytes).", text.len());
        return Err(Refusal::over_limit(detail));
    }
    refuse_nul(what, text)?;
    Ok(text.to_owned())
}

/// Free text made to pass as [`prose`], for a sender that would not hear a refusal.
pub fn fitted(text: &str) -> String {
    const CUT: &str = "\n\n[Cut here: a text can have 256 KB at most.]";
    let mut text = text.replace('\0', "\u{fffd}");
    if text.len() > TEXT_BYTES {
        text.truncate(text.floor_char_boundary(TEXT_BYTES - CUT.len()));
        text += CUT;
    }
    text
}

/// Free text under a tighter limit.
pub fn short_prose(what: &str, text: &str, most_bytes: usize) -> Result<String, Refusal> {
    if text.len() > most_bytes {
        return Err(Refusal::over_limit(format!("The {what} has {} bytes; the limit is {most_bytes}.", text.len())));
    }
    prose(what, text)
}

/// Free text that must say something.
pub fn required_prose(what: &str, text: &str) -> Result<String, Refusal> {
    if text.trim().is_empty() {
        return Err(Refusal::invalid(format!("The {what} is empty. Write something.")));
    }
    prose(what, text)
}

pub fn file_size(bytes: u64) -> Result<i64, Refusal> {
    if bytes > ARTIFACT_BYTES {
        let detail = format!("The file has {bytes} bytes; the limit is 100 MB ({ARTIFACT_BYTES}).");
        return Err(Refusal::new(Code::TooLarge, detail));
    }
    Ok(bytes as i64)
}

/// An address that is safe to put in a link.
pub fn web_address(what: &str, text: &str) -> Result<String, Refusal> {
    let address = line(what, text, URL_CHARS)?;
    let rest = address.strip_prefix("https://").or_else(|| address.strip_prefix("http://"));
    if rest.is_none_or(|rest| rest.is_empty() || rest.contains(char::is_whitespace)) {
        return Err(Refusal::invalid(format!(
            "The {what} must be a web address that starts with https:// or http://."
        )));
    }
    Ok(address)
}

pub fn refuse_nul(what: &str, text: &str) -> Result<(), Refusal> {
    if text.contains('\0') {
        return Err(Refusal::invalid(format!("The {what} holds a NUL character. Remove it.")));
    }
    Ok(())
}

/// The checked values in their order, each once.
pub fn distinct(
    noun: &str,
    values: &[String],
    most: usize,
    check: impl Fn(&str) -> Result<String, Refusal>,
) -> Result<Vec<String>, Refusal> {
    let mut kept = Vec::new();
    for value in values {
        let value = check(value)?;
        if !kept.contains(&value) {
            kept.push(value);
        }
        if kept.len() > most {
            return Err(Refusal::over_limit(format!("There can be at most {most} {noun}.")));
        }
    }
    Ok(kept)
}

pub fn time_limit(name: &str, seconds: Option<u32>) -> Result<Option<u32>, Refusal> {
    match seconds {
        None | Some(1..=LONGEST_SECONDS) => Ok(seconds),
        Some(seconds) => Err(Refusal::over_limit(format!("`{name}` is {seconds}; it can be 1 to {LONGEST_SECONDS}."))),
    }
}

pub fn count(name: &str, count: u32) -> Result<u32, Refusal> {
    match count {
        1..=10_000 => Ok(count),
        _ => Err(Refusal::over_limit(format!("`{name}` is {count}; it can be 1 to 10000."))),
    }
}

pub fn amount(name: &str, amount: i64) -> Result<i64, Refusal> {
    match amount {
        0..=AMOUNT => Ok(amount),
        ..0 => Err(Refusal::invalid(format!("`{name}` is {amount}; it cannot be negative."))),
        _ => Err(Refusal::over_limit(format!("`{name}` is {amount}; the limit is {AMOUNT}."))),
    }
}

/// Free text that may be left out, or left blank.
pub fn optional_prose(what: &str, text: Option<&str>) -> Result<Option<String>, Refusal> {
    text.filter(|text| !text.trim().is_empty()).map(|text| prose(what, text)).transpose()
}

/// The text, or its first `most_chars` characters and an ellipsis.
pub fn clipped(text: &str, most_chars: usize) -> String {
    text.char_indices().nth(most_chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// The first line of a text, short enough to name it by.
pub fn headline(text: &str) -> String {
    clipped(text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default(), 120)
}

/// "30 seconds", "5 minutes" or "1 hour": in the largest unit that divides it.
pub fn span(seconds: u32) -> String {
    let units = [(3600, "hour"), (60, "minute")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds.is_multiple_of(size)).unwrap_or((1, "second"));
    counted(i64::from(seconds / size), unit)
}

/// "1 ticket" or "4 tickets".
pub fn counted(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_measured_in_characters() {
        assert!(line("title", &"語".repeat(500), TITLE_CHARS).is_ok());
        assert_eq!(line("title", &"a".repeat(501), TITLE_CHARS).unwrap_err().code, Code::LimitExceeded);
    }

    #[test]
    fn only_http_addresses_become_links() {
        assert!(web_address("link", "https://example.com/pull/1").is_ok());
        for address in ["javascript:alert(1)", "data:text/html,x", "//example.com", "https://", "https://a b"] {
            assert!(web_address("link", address).is_err(), "{address}");
        }
    }
}
