//! What a run of plain text points to.

use std::ops::Range;

use super::Glossary;
use super::addresses::addresses_in;
use crate::ids::PrincipalId;
use crate::members::Workspace;
use crate::search::is_unspaced;

#[derive(Debug, PartialEq)]
pub enum Reference<'a> {
    Address,
    /// With its key.
    Ticket(String),
    Mention(&'a [PrincipalId]),
}

/// Whether a key or a name beside this character would be part of a longer word.
fn joins(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && !is_unspaced(c)
}

/// Each with its place, in order. Keys are looked for only if a workspace is given.
pub fn references<'a>(
    text: &str,
    workspace: Option<&Workspace>,
    glossary: &'a Glossary,
) -> Vec<(Range<usize>, Reference<'a>)> {
    let (mut found, mut addresses) = (Vec::<(Range<usize>, _)>::new(), addresses_in(text).into_iter().peekable());
    for (at, c) in text.char_indices() {
        let (before, rest, read) = (&text[..at], &text[at..], found.last().map_or(0, |(place, _)| place.end));
        let reference = match c {
            _ if let Some(address) = addresses.next_if(|address| address.start <= at) => {
                Some((address.len(), Reference::Address)).filter(|_| at >= read)
            }
            _ if at < read || before.ends_with(joins) => None,
            // `npm/@scope` is a path, and `@jon/@ada` two people.
            '@' if before.strip_suffix('/').is_some_and(|path| path.len() != read && path.ends_with(joins)) => None,
            '@' => glossary.leading(&rest[1..]).map(|(length, named)| (1 + length, Reference::Mention(named))),
            '#' => leading_number(&rest[1..]).and_then(|digits| {
                Some((1 + digits.len(), Reference::Ticket(glossary.issues.get(&digits.parse().ok()?)?.clone())))
            }),
            _ if before.strip_suffix('-').is_some_and(|word| word.ends_with(joins)) => None,
            _ => workspace.and_then(|workspace| leading_key(rest, workspace)),
        };
        found.extend(reference.map(|(length, reference)| (at..at + length, reference)));
    }
    found
}

fn leading_key(text: &str, workspace: &Workspace) -> Option<(usize, Reference<'static>)> {
    let (prefix, rest) = text.split_at_checked(workspace.key_prefix.len())?;
    let digits =
        leading_number(rest.strip_prefix('-').filter(|_| prefix.eq_ignore_ascii_case(&workspace.key_prefix))?)?;
    Some((prefix.len() + 1 + digits.len(), Reference::Ticket(workspace.ticket_key(digits.parse().ok()?))))
}

/// The digits that `text` starts with, if no word goes on from them.
fn leading_number(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let goes_on = rest.strip_prefix('-').unwrap_or(rest).starts_with(joins);
    Some(&text[..text.len() - rest.len()]).filter(|digits| !digits.is_empty() && !goes_on)
}
