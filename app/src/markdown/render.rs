//! From Markdown to sanitized HTML.

use std::sync::LazyLock;

use baton_domain::channels::Artifact;
use baton_domain::ids::ArtifactId;
use baton_domain::members::Workspace;
use baton_domain::prose::{DEEPEST, Glossary, Reference, references, tamed, with_whole_addresses};
use baton_domain::search::is_unspaced;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd, TextMergeStream, html};

use super::{Html, colours, stretches, tasks};

static SANITIZER: LazyLock<ammonia::Builder> = LazyLock::new(|| {
    let mut sanitizer = ammonia::Builder::default();
    sanitizer
        .add_tags(["input"])
        .add_tag_attributes("input", ["type", "checked", "disabled", "data-task", "aria-label"])
        .add_allowed_classes("div", ["stretch", "continued"])
        .add_allowed_classes("span", colours::CLASSES.iter().map(|(_, class)| class).chain(&["mention"]))
        .set_tag_attribute_value("img", "loading", "lazy")
        // They scroll sideways, which must be possible by keyboard.
        .set_tag_attribute_value("pre", "tabindex", "0")
        .set_tag_attribute_value("table", "tabindex", "0");
    sanitizer
});

impl Html {
    /// For a text in which a mention tells nobody.
    pub fn from_markdown(markdown: &str, workspace: &Workspace) -> Self {
        Self::with_glossary(markdown, workspace, &Glossary::default())
    }

    /// An image that was not uploaded to this workspace becomes a link to itself, so that reading a ticket loads nothing
    /// from another host.
    pub fn with_glossary(markdown: &str, workspace: &Workspace, glossary: &Glossary) -> Self {
        if markdown.is_empty() {
            return Self::default();
        }
        let whole = with_whole_addresses(markdown);
        let Some(events) = events(tamed(&whole), tasks::of(markdown), workspace, glossary) else {
            return Self(format!("<pre>{}</pre>", ammonia::clean_text(markdown)));
        };
        let mut markup = String::new();
        html::push_html(&mut markup, stretches::cut(events).into_iter());
        // The router would take a link to a file for one to a page, unless it has a target.
        let to_file = format!(r#"href="{}"#, Artifact::folder(workspace));
        let markup = SANITIZER.clean(&markup).to_string().replace("<p></p>", "");
        Self(markup.replace(&format!("<a {to_file}"), &format!(r#"<a target="_blank" {to_file}"#)))
    }
}

/// None if the text is nested too deeply.
fn events<'a>(
    read: Vec<Event<'a>>,
    tasks: Vec<tasks::Task>,
    workspace: &Workspace,
    glossary: &Glossary,
) -> Option<Vec<Event<'a>>> {
    let folder = Artifact::folder(workspace);
    let is_upload = |address: &str| address.strip_prefix(&folder).is_some_and(|id| id.parse::<ArtifactId>().is_ok());
    let mut boxes = tasks.into_iter().map(|task| Event::InlineHtml(task.checkbox().into()));
    let (mut read, mut events) = (TextMergeStream::new(read.into_iter()).peekable(), Vec::new());
    // For each open tag, the ends of what was written for it.
    let (mut open, mut room_for_colours) = (Vec::<Vec<TagEnd>>::new(), colours::MOST_BYTES);
    while let Some(event) = read.next() {
        let is_literal = || open.iter().flatten().any(|end| matches!(end, TagEnd::Link | TagEnd::CodeBlock));
        match event {
            Event::Start(_) if open.len() == DEEPEST => return None,
            Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
                let is_wordless = matches!(read.peek(), Some(Event::End(TagEnd::Image)));
                let words = if is_upload(&dest_url) { "Image".into() } else { dest_url.clone() };
                let link = (!is_literal()).then(|| link_to(dest_url.to_string()));
                let image = is_upload(&dest_url).then_some(Tag::Image { link_type, dest_url, title, id });
                let tags: Vec<_> = link.into_iter().chain(image).collect();
                open.push(tags.iter().rev().map(Tag::to_end).collect());
                events.extend(tags.into_iter().map(Event::Start).chain(is_wordless.then_some(Event::Text(words))));
            }
            Event::Start(tag) => {
                open.push(vec![tag.to_end()]);
                events.push(Event::Start(tag));
            }
            Event::End(_) => events.extend(open.pop().into_iter().flatten().map(Event::End)),
            Event::TaskListMarker(_) => events.extend(boxes.next()),
            Event::Text(code)
                if let Some(Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(fence)))) = events.last()
                    && let Some(left) = room_for_colours.checked_sub(code.len()) =>
            {
                room_for_colours = left;
                events.push(colours::coloured(&code, fence).map_or(Event::Text(code), |it| Event::Html(it.into())));
            }
            Event::Text(text) if !is_literal() => {
                for (piece, is_bold) in with_unspaced_bold(&text) {
                    events.extend(is_bold.then_some(Event::Start(Tag::Strong)));
                    link_words(piece, workspace, glossary, &mut events);
                    events.extend(is_bold.then_some(Event::End(TagEnd::Strong)));
                }
            }
            event => events.push(event),
        }
    }
    Some(events)
}

/// The text in pieces, each with whether it is bold. Markdown wants a space beside `**注意：**`, which these scripts lack.
fn with_unspaced_bold(mut text: &str) -> Vec<(&str, bool)> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = text.split_once("**")
        && let Some((bold, after)) = rest.split_once("**")
        && !bold.is_empty()
        && bold.trim() == bold
        && (before.ends_with(is_unspaced) || after.starts_with(is_unspaced))
    {
        pieces.extend([(before, false), (bold, true)]);
        text = after;
    }
    pieces.push((text, false));
    pieces
}

fn link_to(address: String) -> Tag<'static> {
    Tag::Link { link_type: LinkType::Inline, dest_url: address.into(), title: "".into(), id: "".into() }
}

/// Adds `text`, with its addresses and tickets as links and its mentions marked.
fn link_words(text: &str, workspace: &Workspace, glossary: &Glossary, events: &mut Vec<Event>) {
    let plain = |text: &str| Event::Text(text.to_owned().into());
    let link = |address| [Event::Start(link_to(address)), Event::End(TagEnd::Link)];
    let mut written = 0;
    for (place, reference) in references(text, Some(workspace), glossary) {
        let [start, end] = match reference {
            Reference::Address => link(text[place.clone()].to_owned()),
            Reference::Ticket(key) => link(format!("/w/{}/tickets/{key}", workspace.slug)),
            Reference::Mention(_) => [r#"<span class="mention">"#, "</span>"].map(|it| Event::InlineHtml(it.into())),
        };
        events.extend([plain(&text[written..place.start]), start, plain(&text[place.clone()]), end]);
        written = place.end;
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

    /// The text and the address of each link.
    fn links(markdown: &str) -> Vec<(String, String)> {
        let link = |rest: &str| {
            let (address, rest) = rest.split_once("\">")?;
            Some((rest.split_once("</a>")?.0.to_owned(), address.to_owned()))
        };
        render(markdown).split("<a href=\"").skip(1).filter_map(link).collect()
    }

    #[test]
    fn an_address_links_whole_and_no_further() {
        for path in ["Rust_(language)", "x?sig=YWJj==", "pkg/__init__.py", "Köln", "ACME-1"] {
            let address = format!("https://example.com/{path}");
            for text in
                ["@", "Docs:@", "(see @).", "**@**", "_@ is it_", "见 @。下一句", "文档：@", "| a |\n|-|\n| @ |"]
            {
                let link = (address.clone(), address.replace('ö', "%C3%B6"));
                assert_eq!(links(&text.replace('@', &address)), [link], "{text}");
            }
        }
    }

    #[test]
    fn a_key_links_wherever_it_is_a_word() {
        let keys = |text| links(text).into_iter().map(|(key, _)| key).collect::<Vec<_>>();
        assert_eq!(keys("ACME-1/ACME-2 and ACME-3's, 请看ACME-4的说明"), ["ACME-1", "ACME-2", "ACME-3", "ACME-4"]);
        assert!(keys("XACME-1 ACME-1x ACME-1-fix old-ACME-1 ACME- #1").is_empty());
        assert_eq!(render("**注意：**请先备份。"), "<p><strong>注意：</strong>请先备份。</p>");
    }

    #[test]
    fn the_html_of_a_forges_issue_is_rendered_and_other_html_stays_text() {
        for (markdown, expected) in [
            ("<!-- Tell us\nwhat -->\nIt broke", "<p>It broke</p>"),
            (
                "<details onclick=a><summary>Log</summary>\n\nboom\n\n</details>",
                "<details><summary>Log</summary><p>boom</p></details>",
            ),
            (
                r#"<img width=4 alt="<b>" src="https://example.com/a?b&amp;c" />"#,
                r#"<p><a href="https://example.com/a?b&amp;c">&lt;b&gt;</a></p>"#,
            ),
            (
                "![](https://example.com/b.png)",
                r#"<p><a href="https://example.com/b.png">https://example.com/b.png</a></p>"#,
            ),
            ("<a href='javascript:a()'>b</a>", "<p><a>b</a></p>"),
            ("Vec<T>, the <b> tag, <img src=x>", "<p>Vec&lt;T&gt;, the &lt;b&gt; tag, &lt;img src=x&gt;</p>"),
            ("a <b>b\n\nc </b>", "<p>a <b>b</b></p><p>c </p>"),
            ("<!-- never closed", "<p>&lt;!-- never closed</p>"),
        ] {
            assert_eq!(render(markdown).replace('\n', ""), expected);
        }
    }

    #[test]
    fn code_in_a_known_language_has_colours_and_keeps_its_text() {
        let html = render("```json\n[\"<b>\", 1]\n```");
        assert!(html.contains(r#"<span class="code-string">&lt;b&gt;</span>"#), "{html}");
        assert!(!render("```unknown\n1\n```").contains("<span"));
    }

    #[test]
    fn text_nested_past_the_limit_is_shown_as_written() {
        assert!(render(&">".repeat(10_000)).starts_with("<pre>&gt;&gt;"));
    }
}
