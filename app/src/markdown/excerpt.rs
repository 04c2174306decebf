//! The words of a Markdown text without its markup, for places with room for a line or two.

use baton_domain::prose::with_whole_addresses;
use pulldown_cmark::{Event, Tag, TagEnd};

/// A page may have many excerpts, so no more of each text than this is read.
const OPENING_BYTES: usize = 16 * 1024;

/// At most `most` characters, on one line.
pub fn excerpt(markdown: &str, most: usize) -> String {
    let mut words = String::new();
    let opening = with_whole_addresses(&markdown[..markdown.floor_char_boundary(OPENING_BYTES)]);
    for event in baton_domain::prose::tamed(&opening) {
        match event {
            Event::Text(text) | Event::Code(text) => words += &text,
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image) => {}
            Event::Start(Tag::Item) | Event::End(_) | Event::InlineHtml(_) | Event::SoftBreak | Event::HardBreak => {
                words.push(' ');
            }
            _ => {}
        }
    }
    baton_domain::limits::clipped(&words.split_whitespace().collect::<Vec<_>>().join(" "), most)
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_excerpt_keeps_the_words_and_drops_the_markup() {
        for (markdown, words) in [
            ("All **three** `checks` pass.", "All three checks pass."),
            ("# Done\n\n- one\n  - [two](https://example.com)\n- [x] three", "Done one two three"),
            ("Vec<T> and snake_case_name, 2 * 3", "Vec<T> and snake_case_name, 2 * 3"),
        ] {
            assert_eq!(super::excerpt(markdown, 100), words);
        }
    }
}
