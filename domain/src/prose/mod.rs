//! The Markdown that Baton reads, and what its words point to: addresses, tickets and people. Whoever is told of a
//! mention and the page that shows it both ask here, so a mention works exactly if it looks like one.

mod addresses;
mod glossary;
mod raw;
mod references;

pub use addresses::with_whole_addresses;
pub use glossary::Glossary;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeStream};
pub use raw::tamed;
pub use references::{Reference, references};

use crate::members::Member;

/// A text that nests deeper is shown as it is written. The sanitizer's time grows with the square of the depth.
pub const DEEPEST: usize = 64;
/// Further mentions in one text tell nobody.
const MOST_MENTIONS: usize = 50;

pub fn parse(markdown: &str) -> Parser<'_> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS)
}

/// How much deeper an event leads into code, a link or an image, where words point to nothing.
fn literal_depth(event: &Event) -> i32 {
    match event {
        Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_)) => 1,
        Event::End(TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock) => -1,
        _ => 0,
    }
}

/// Those of `members` whom a text mentions, in their own order.
pub fn mentioned<'a>(markdown: &str, members: &'a [Member]) -> Vec<&'a Member> {
    let (glossary, mut depth, mut found) = (Glossary::of(members), 0, Vec::new());
    for event in TextMergeStream::new(tamed(&with_whole_addresses(markdown)).into_iter()) {
        depth += literal_depth(&event);
        let (Event::Text(text), 0) = (event, depth) else { continue };
        for (_, reference) in references(&text, None, &glossary) {
            if let Reference::Mention(named) = reference
                && found.len() < MOST_MENTIONS
                && !found.contains(&named)
            {
                found.push(named);
            }
        }
    }
    members.iter().filter(|member| found.iter().any(|named| named.contains(&member.id))).collect()
}
