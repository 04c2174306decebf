//! From Markdown to sanitized HTML.

use std::sync::LazyLock;

use baton_domain::members::Workspace;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream, html};

use super::Html;

/// The sanitizer's time grows with the square of the depth.
const DEEPEST: usize = 64;

static SANITIZER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let mut sanitizer = ammonia::Builder::default();
    sanitizer.rm_tags(["img"]).add_tags(["input"]).add_tag_attributes("input", ["type", "checked", "disabled"]);
    sanitizer
});

impl Html {
    /// Raw HTML stays text, since in a tracker `<T>` is more often code than markup. An image becomes a link to
    /// itself, so that reading a ticket loads nothing from another host.
    pub fn from_markdown(markdown: &str, workspace: &Workspace) -> Self {
        if markdown.is_empty() {
            return Self(String::new());
        }
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
        let mut events = Vec::new();
        // For each open tag, whether its text must be left as it is.
        let mut open = Vec::new();
        for event in TextMergeStream::new(Parser::new_ext(markdown, options).map(tame)) {
            match &event {
                Event::Start(tag) => open.push(matches!(tag, Tag::Link { .. } | Tag::CodeBlock(_))),
                Event::End(_) => _ = open.pop(),
                Event::Text(text) if !open.contains(&true) => {
                    link_words(text, workspace, &mut events);
                    continue;
                }
                _ => {}
            }
            if open.len() > DEEPEST {
                return Self(format!("<pre>{}</pre>", ammonia::clean_text(markdown)));
            }
            events.push(event);
        }
        let mut markup = String::new();
        html::push_html(&mut markup, events.into_iter());
        Self(SANITIZER.clean(&markup).to_string())
    }
}

fn tame(event: Event) -> Event {
    match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url, title, id })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        Event::SoftBreak => Event::HardBreak,
        event => event,
    }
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
        let link = Tag::Link { link_type: LinkType::Inline, dest_url: address.into(), title: "".into(), id: "".into() };
        let start = read - from_word.len();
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
    fn keys_link_except_in_code() {
        let expected = r#"<p>é (<a href="/w/acme/tickets/ACME-7">ACME-7</a>), <code>ACME-8</code>, UTF-8</p>"#;
        assert_eq!(render("é (ACME-7), `ACME-8`, UTF-8"), expected);
    }

    #[test]
    fn text_nested_past_the_limit_is_shown_as_written() {
        assert!(render(&">".repeat(10_000)).starts_with("<pre>&gt;&gt;"));
    }
}
