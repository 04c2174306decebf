//! From Markdown to sanitized HTML.

use std::sync::LazyLock;

use baton_domain::channels::Artifact;
use baton_domain::ids::ArtifactId;
use baton_domain::members::Workspace;
use pulldown_cmark::{Event, LinkType, Tag, TagEnd, TextMergeStream, html};

use super::syntax::parse;
use super::{Html, stretches, tasks};

/// The sanitizer's time grows with the square of the depth.
const DEEPEST: usize = 64;

static SANITIZER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let mut sanitizer = ammonia::Builder::default();
    sanitizer
        .add_tags(["input"])
        .add_tag_attributes("input", ["type", "checked", "disabled", "data-task", "aria-label"])
        .add_allowed_classes("div", ["stretch", "continued"])
        .set_tag_attribute_value("img", "loading", "lazy")
        // They scroll sideways, which must be possible by keyboard.
        .set_tag_attribute_value("pre", "tabindex", "0")
        .set_tag_attribute_value("table", "tabindex", "0");
    sanitizer
});

impl Html {
    /// Raw HTML stays text, since in a tracker `<T>` is more often code than markup. An image that was not uploaded to
    /// this workspace becomes a link to itself, so that reading a ticket loads nothing from another host.
    pub fn from_markdown(markdown: &str, workspace: &Workspace) -> Self {
        if markdown.is_empty() {
            return Self::default();
        }
        let Some(events) = events(markdown, workspace) else {
            return Self(format!("<pre>{}</pre>", ammonia::clean_text(markdown)));
        };
        let mut markup = String::new();
        html::push_html(&mut markup, stretches::cut(events).into_iter());
        // The router would take a link to a file for one to a page, unless it has a target.
        let to_file = format!(r#"href="{}"#, Artifact::folder(workspace));
        let markup = SANITIZER.clean(&markup).to_string();
        Self(markup.replace(&format!("<a {to_file}"), &format!(r#"<a target="_blank" {to_file}"#)))
    }
}

/// None if the text is nested too deeply.
fn events<'a>(markdown: &'a str, workspace: &Workspace) -> Option<Vec<Event<'a>>> {
    let folder = Artifact::folder(workspace);
    let is_upload = |address: &str| address.strip_prefix(&folder).is_some_and(|id| id.parse::<ArtifactId>().is_ok());
    let mut boxes = tasks::of(markdown).into_iter().map(|task| Event::InlineHtml(task.checkbox().into()));
    let mut events = Vec::new();
    // For each open tag, the ends of what was written for it.
    let mut open: Vec<Vec<TagEnd>> = Vec::new();
    for event in TextMergeStream::new(parse(markdown).map(tame)) {
        let is_literal = || open.iter().flatten().any(|end| matches!(end, TagEnd::Link | TagEnd::CodeBlock));
        match event {
            Event::Start(_) if open.len() == DEEPEST => return None,
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                let link = (!is_literal()).then(|| link_to(dest_url.to_string()));
                let image = is_upload(&dest_url).then_some(Tag::Image { link_type, dest_url, title, id });
                let tags: Vec<_> = link.into_iter().chain(image).collect();
                open.push(tags.iter().rev().map(Tag::to_end).collect());
                events.extend(tags.into_iter().map(Event::Start));
            }
            Event::Start(tag) => {
                open.push(vec![tag.to_end()]);
                events.push(Event::Start(tag));
            }
            Event::End(_) => events.extend(open.pop().into_iter().flatten().map(Event::End)),
            Event::TaskListMarker(_) => events.extend(boxes.next()),
            Event::Text(text) if !is_literal() => link_words(&text, workspace, &mut events),
            event => events.push(event),
        }
    }
    Some(events)
}

fn tame(event: Event) -> Event {
    match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::SoftBreak => Event::HardBreak,
        event => event,
    }
}

fn link_to(address: String) -> Tag<'static> {
    Tag::Link { link_type: LinkType::Inline, dest_url: address.into(), title: "".into(), id: "".into() }
}

/// Adds `text`, with its ticket keys and web addresses as links.
fn link_words(text: &str, workspace: &Workspace, events: &mut Vec<Event>) {
    let plain = |text: &str| Event::Text(text.to_owned().into());
    let (mut written, mut read) = (0, 0);
    for piece in text.split_inclusive(char::is_whitespace) {
        let from_word = piece.trim_start_matches(|c: char| !c.is_alphanumeric());
        let word = from_word.trim_end_matches(|c: char| !c.is_alphanumeric() && c != '/');
        read += piece.len();
        let address = match workspace.ticket_number(word) {
            Some(number) => format!("/w/{}/tickets/{}", workspace.slug, workspace.ticket_key(number)),
            None if word.starts_with("https://") || word.starts_with("http://") => word.to_owned(),
            None => continue,
        };
        let (link, start) = (link_to(address), read - from_word.len());
        events.extend([plain(&text[written..start]), Event::Start(link), plain(word), Event::End(TagEnd::Link)]);
        written = start + word.len();
    }
    events.push(plain(&text[written..]));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(markdown: &str) -> String {
        let id = "00000000-0000-0000-0000-000000000001".parse().unwrap();
        let workspace = Workspace { id, slug: "acme".into(), name: "Acme".into(), key_prefix: "ACME".into() };
        Html::from_markdown(markdown, &workspace).0.replace(r#" rel="noopener noreferrer""#, "").trim().to_owned()
    }

    #[test]
    fn nothing_in_markdown_runs_or_loads() {
        for (markdown, expected) in [
            ("<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>"),
            ("[a](javascript:alert(1))", "<p><a>a</a></p>"),
            ("![a](https://example.com/a.png)", r#"<p><a href="https://example.com/a.png">a</a></p>"#),
        ] {
            assert_eq!(render(markdown), expected);
        }
    }

    #[test]
    fn only_an_upload_of_this_workspace_is_shown_as_an_image() {
        let file = "/w/acme/artifacts/00000000-0000-0000-0000-000000000002";
        let expected =
            format!(r#"<p><a target="_blank" href="{file}"><img src="{file}" alt="a" loading="lazy"></a></p>"#);
        assert_eq!(render(&format!("![a]({file})")), expected);
        for address in [file.replace("acme", "other"), format!("{file}/../../events"), format!("//example.com{file}")] {
            assert!(!render(&format!("![a]({address})")).contains("<img"), "{address}");
        }
    }

    #[test]
    fn ticks_are_read_back_from_the_markup() {
        let html = |marks: &str| {
            Html(render(&format!("- [{marks}] \"a\"\n- [x] b\n\n<input type=\"checkbox\" checked=\"\" >")))
        };
        assert_eq!(html(" ").ticks().collect::<Vec<_>>(), [false, true]);
        assert!(html(" ").is_same_but_for_ticks(&html("x")));
        assert!(!html(" ").is_same_but_for_ticks(&html("y")));
    }

    #[test]
    fn a_long_text_is_cut_into_stretches_even_within_one_block() {
        for (before, line) in [("", "word\n\n"), ("", "word\n"), ("", "- word\n"), ("```\n", "word\n")] {
            let html = render(&format!("{before}{}", line.repeat(450)));
            assert_eq!((html.matches("<div").count(), html.matches("word").count()), (5, 450), "{before}{line}");
        }
        assert!(render(&"3. word\n".repeat(450)).contains(r#"<ol start="103">"#));
        assert!(!render(&"word\n".repeat(250)).contains("<div"));
    }

    #[test]
    fn keys_link_except_in_code() {
        let expected = r#"<p>é (<a href="/w/acme/tickets/ACME-7">ACME-7</a>), <code>ACME-8</code>, UTF-8</p>"#;
        assert_eq!(render("é (ACME-7), `ACME-8`, UTF-8"), expected);
    }

    #[test]
    fn text_nested_past_the_limit_is_shown_as_written() {
        assert!(render(&">".repeat(10_000)).starts_with("<pre>&gt;&gt;"));
    }
}
