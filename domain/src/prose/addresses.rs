//! Web addresses in running text.

use std::borrow::Cow;
use std::ops::Range;

use linkify::{LinkFinder, LinkKind};
use pulldown_cmark::{Event, Tag};

use super::{DEEPEST, literal_depth, parse};

/// The punctuation of scripts without spaces, which ends an address as a space does.
fn is_full_width_sign(c: char) -> bool {
    matches!(c, '\u{3000}'..='\u{301f}' | '\u{ff01}'..='\u{ff0f}' | '\u{ff1a}'..='\u{ff1f}')
}

/// The places of those that start with `http://` or `https://`.
pub(super) fn addresses_in(text: &str) -> Vec<Range<usize>> {
    let (mut finder, mut found, mut offset) = (LinkFinder::new(), Vec::new(), 0);
    finder.kinds(&[LinkKind::Url]);
    for piece in text.split_inclusive(is_full_width_sign) {
        let links = finder.links(piece.trim_end_matches(is_full_width_sign));
        let on_the_web = links.filter(|link| ["http://", "https://"].iter().any(|it| link.as_str().starts_with(it)));
        found.extend(on_the_web.map(|link| offset + link.start()..offset + link.end()));
        offset += piece.len();
    }
    found
}

/// The text with angle brackets around each bare address in which Markdown would see emphasis, as in `/__init__.py`.
pub fn with_whole_addresses(markdown: &str) -> Cow<'_, str> {
    let is_at_risk = |place: &Range<usize>| {
        let address = &markdown[place.clone()];
        address.contains(['_', '*', '~']) && !address.contains('\\') && !markdown[place.end..].starts_with('\\')
    };
    let mut at_risk = addresses_in(markdown).into_iter().filter(is_at_risk).peekable();
    if at_risk.peek().is_none() {
        return Cow::Borrowed(markdown);
    }
    // For each open tag, where its content ends, and whether the mark there could be part of an address.
    let (mut whole, mut copied, mut depth, mut ends) = (String::new(), 0, 0, Vec::new());
    for (event, range) in parse(markdown).into_offset_iter() {
        depth += literal_depth(&event);
        match event {
            Event::Start(_) if ends.len() == DEEPEST => return Cow::Borrowed(markdown),
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough) => {
                let is_single = matches!(event, Event::Start(Tag::Emphasis))
                    || markdown[range.clone()].starts_with('~') && !markdown[range.clone()].starts_with("~~");
                ends.push((range.end - if is_single { 1 } else { 2 }, true));
            }
            Event::Start(_) => ends.push((range.end, false)),
            Event::End(_) => _ = ends.pop(),
            Event::Text(_) if depth == 0 => {
                while let Some(place) = at_risk.next_if(|place| place.start < range.end) {
                    let goes_on = |end| markdown[end..place.end].contains(|c: char| c.is_ascii_alphanumeric());
                    let cut = ends.iter().rev().find(|&&(end, is_mark)| end < place.end && !(is_mark && goes_on(end)));
                    let end = cut.map_or(place.end, |&(end, _)| end);
                    if let Some(address) =
                        markdown.get(place.start..end).filter(|_| place.start >= range.start.max(copied))
                    {
                        whole.extend([&markdown[copied..place.start], "<", address, ">"]);
                        copied = end;
                    }
                }
            }
            _ => {}
        }
    }
    Cow::Owned(whole + &markdown[copied..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_nested_past_the_limit_is_left_as_it_is() {
        let quoted = |depth| format!("{} https://example.com/a/_b_/c", ">".repeat(depth));
        assert!(with_whole_addresses(&quoted(DEEPEST - 2)).ends_with("<https://example.com/a/_b_/c>"));
        assert_eq!(with_whole_addresses(&quoted(DEEPEST)), quoted(DEEPEST));
    }
}
