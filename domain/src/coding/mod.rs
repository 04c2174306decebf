//! From a ticket to merged code: what a run does and asks, the change that it makes, and how that lands.

mod change;
mod diff;
mod permission;
mod pull_request;
mod transcript;

pub use change::*;
pub use diff::*;
pub use permission::*;
pub use pull_request::*;
pub use transcript::*;

/// Whether a character would not show, or would reorder others.
pub fn is_hidden(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with an escape in the place of each hidden character.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) { shown.extend(c.escape_unicode()) } else { shown.push(c) }
    }
    shown
}

/// As a block of Markdown. It is indented, since no text can break out of that as it can out of a fence.
pub fn code_block(text: &str) -> String {
    text.lines().flat_map(|line| line.split('\r')).flat_map(|line| ["    ", line, "\n"]).collect()
}
