//! The HTML in a Markdown text. What issues on a forge use is kept, without its attributes. All else stays text, since in
//! a tracker `<T>` is more often code than markup.

use std::collections::HashSet;

use html5gum::{Token, Tokenizer};
use pulldown_cmark::{Event, LinkType, Tag, TagEnd};

use super::parse;
use crate::limits::URL_CHARS;

/// Each counts only in a text that also closes it.
const PAIRED: &str = "a b blockquote code dd del details dl dt em h1 h2 h3 h4 h5 h6 i ins kbd li mark ol p pre s samp strike \
    strong sub summary sup table tbody td tfoot th thead tr tt u ul";
/// As those, but only their content is kept.
const WRAPPERS: &str = "center div font picture span";
/// HTML opens these again in each block until they are closed, so they end with their own.
const FORMATTING: [&str; 10] = ["a", "b", "code", "em", "i", "s", "strike", "strong", "tt", "u"];
const SINGLE: [&str; 2] = ["br", "hr"];
/// The sanitizer's time grows with the square of the depth.
const MOST_TAGS: usize = 1_000;

/// The text's events, in which the only HTML is whole tags of the kinds above, as [`Event::InlineHtml`].
pub fn tamed(markdown: &str) -> Vec<Event<'_>> {
    let closed = markdown.split("</").skip(1).map(|rest| name_at(rest).to_ascii_lowercase()).collect();
    let (mut raw, mut block) = (Raw { closed, room: MOST_TAGS, open: Vec::new(), events: Vec::new() }, String::new());
    for event in parse(markdown) {
        match event {
            Event::Start(Tag::HtmlBlock) => raw.events.push(Event::Start(Tag::Paragraph)),
            Event::Html(line) => block += &line,
            Event::End(TagEnd::HtmlBlock) => {
                raw.read(std::mem::take(&mut block).trim_end());
                raw.end_block(TagEnd::Paragraph);
            }
            Event::End(end @ (TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableCell)) => {
                raw.end_block(end);
            }
            Event::InlineHtml(tag) => raw.read(&tag),
            Event::SoftBreak => raw.events.push(Event::HardBreak),
            event => raw.events.push(event),
        }
    }
    raw.events
}

fn name_at(text: &str) -> &str {
    text.split(|c: char| c.is_whitespace() || "/<>".contains(c)).next().unwrap_or_default()
}

/// Of what `html` starts with: up to its `>` or the next `<`, outside of any quoted value.
fn tag_length(html: &str) -> usize {
    let mut quote = None;
    for (at, c) in html.char_indices().skip(1) {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '"' | '\'') if html[..at].ends_with('=') => quote = Some(c),
            (None, '<') => return at,
            (None, '>') => return at + 1,
            _ => {}
        }
    }
    html.len()
}

struct Raw<'a> {
    closed: HashSet<String>,
    room: usize,
    /// The [`FORMATTING`] tags of the present block.
    open: Vec<&'static str>,
    events: Vec<Event<'a>>,
}

impl Raw<'_> {
    fn read(&mut self, mut html: &str) {
        let mut has_comments = true;
        while let Some(start) = html.find('<') {
            self.say(&html[..start]);
            html = &html[start..];
            if html.starts_with("<!--") && has_comments {
                let after = html.split_once("-->");
                has_comments = after.is_some();
                html = after.map_or(html, |(_, rest)| rest);
                continue;
            }
            let (tag, rest) = html.split_at(tag_length(html));
            match self.kept(tag) {
                Some(events) => {
                    self.room -= 1;
                    self.events.extend(events);
                }
                None => self.say(tag),
            }
            html = rest;
        }
        self.say(html);
    }

    fn end_block(&mut self, end: TagEnd) {
        let closing = self.open.drain(..).rev().map(|name| Event::InlineHtml(format!("</{name}>").into()));
        self.events.extend(closing.chain([Event::End(end)]));
    }

    fn say(&mut self, text: &str) {
        self.events.extend((!text.is_empty()).then(|| Event::Text(text.to_owned().into())));
    }

    fn kept(&mut self, tag: &str) -> Option<Vec<Event<'static>>> {
        let inside = tag.strip_prefix('<')?.strip_suffix('>').filter(|_| self.room > 0)?;
        let (slash, rest) = inside.strip_prefix('/').map_or(("", inside), |rest| ("/", rest));
        let name = name_at(rest).to_ascii_lowercase();
        let is_among = |names: &str| self.closed.contains(&name) && names.split_whitespace().any(|it| it == name);
        let markup = match (slash, name.as_str()) {
            ("", "img") => return image(tag),
            ("", "a") if is_among(PAIRED) => {
                let address = attribute(tag, "href").filter(|it| it.len() <= URL_CHARS)?;
                format!(r#"<a href="{}">"#, address.replace('&', "&amp;").replace('"', "&quot;"))
            }
            _ if is_among(PAIRED) || SINGLE.contains(&name.as_str()) => format!("<{slash}{name}>"),
            _ => return is_among(WRAPPERS).then(Vec::new),
        };
        match (slash, self.open.iter().rposition(|open| *open == name)) {
            ("", _) => self.open.extend(FORMATTING.iter().find(|it| **it == name)),
            (_, Some(last)) => _ = self.open.remove(last),
            (_, None) => {}
        }
        Some(vec![Event::InlineHtml(markup.into())])
    }
}

/// As if it were written in Markdown.
fn image(tag: &str) -> Option<Vec<Event<'static>>> {
    let source =
        attribute(tag, "src").filter(|it| ["https://", "http://", "/w/"].iter().any(|start| it.starts_with(start)))?;
    let image = Tag::Image { link_type: LinkType::Inline, dest_url: source.into(), title: "".into(), id: "".into() };
    let words = attribute(tag, "alt").filter(|alt| !alt.trim().is_empty()).map(|alt| Event::Text(alt.into()));
    Some([Event::Start(image)].into_iter().chain(words).chain([Event::End(TagEnd::Image)]).collect())
}

fn attribute(tag: &str, name: &str) -> Option<String> {
    let Token::StartTag(tag) = Tokenizer::new(tag).flatten().next()? else { return None };
    String::from_utf8(tag.attributes.get(name.as_bytes())?.to_vec()).ok()
}
