//! Cuts a long text into stretches, which the browser lays out only as they come into view.

use pulldown_cmark::{Event, Tag, TagEnd};

/// `prose.css` takes a stretch to be about this long until it has been seen.
const LINES: usize = 100;

/// A cut falls between blocks, or between the lines of a list, a paragraph or a piece of code.
pub fn cut(events: Vec<Event>) -> Vec<Event> {
    let events = by_line(events);
    // A cut would close an element that the text itself has opened.
    let is_opening =
        |event: &Event| matches!(event, Event::InlineHtml(tag) if ["<details>", "<table>", "<pre>"].contains(&&**tag));
    if events.iter().filter(|event| ends_line(event)).count() <= 3 * LINES || events.iter().any(is_opening) {
        return events;
    }
    let mut cut = vec![Event::Html(r#"<div class="stretch">"#.into())];
    // `block` is the outermost open tag, as it would have to be opened again.
    let (mut depth, mut lines, mut block) = (0, 0, Tag::Paragraph);
    for event in events {
        let is_due = lines >= LINES && !matches!(event, Event::End(_));
        let is_between_lines = match block {
            Tag::List(_) | Tag::CodeBlock(_) => true,
            Tag::Paragraph => cut.last() == Some(&Event::HardBreak),
            _ => false,
        };
        if is_due && depth == 0 {
            cut.push(Event::Html(r#"</div><div class="stretch">"#.into()));
            lines = 0;
        } else if is_due && depth == 1 && is_between_lines {
            let next = Event::Html(r#"</div><div class="stretch continued">"#.into());
            cut.extend([Event::End(block.to_end()), next, Event::Start(block.clone())]);
            lines = 0;
        }
        match (&event, &mut block) {
            (Event::Start(tag), block) if depth == 0 => *block = tag.clone(),
            (Event::Start(_), Tag::List(Some(number))) if depth == 1 => *number += 1,
            _ => {}
        }
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        lines += usize::from(ends_line(&event));
        cut.push(event);
    }
    cut.push(Event::Html("</div>".into()));
    cut
}

/// The events, with each line of code as one of its own.
fn by_line(events: Vec<Event>) -> Vec<Event> {
    let mut split = Vec::with_capacity(events.len());
    for event in events {
        match event {
            Event::Text(text) if text.contains('\n') => {
                split.extend(text.split_inclusive('\n').map(|line| Event::Text(line.to_owned().into())));
            }
            event => split.push(event),
        }
    }
    split
}

fn ends_line(event: &Event) -> bool {
    match event {
        Event::End(end) => matches!(end, TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::Item | TagEnd::TableRow),
        Event::Text(text) => text.ends_with('\n'),
        event => *event == Event::HardBreak,
    }
}
