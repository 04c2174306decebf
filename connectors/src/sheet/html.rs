//! Descriptions that are HTML, as Azure DevOps writes them.

use std::collections::HashMap;
use std::sync::LazyLock;

use htmd::HtmlToMarkdown;
use regex::Regex;

use super::pattern;

/// The converter recurses, so what is nested deeper stays as it is.
const DEEPEST: usize = 100;

static OPENING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^<(?:div|p|span|html|ul|ol|h[1-6])[\s>]"));
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"<(/?)([A-Za-z][^\s/>]*)"));

/// `is_likely` is for a tracker whose texts are HTML even if they start with a word.
pub fn to_markdown(text: &str, is_likely: bool) -> Option<String> {
    // Markdown can begin with a tag too.
    let is_whole = OPENING.is_match(text) && text.ends_with('>') && !text.contains("\n\n") && !text.contains("```");
    let is_html = is_whole || is_likely && ["</", "<br", "&nbsp;"].iter().any(|it| text.contains(it));
    let converter = || HtmlToMarkdown::builder().skip_tags(vec!["script", "style", "head"]).build();
    (is_html && is_shallow(text)).then(|| converter().convert(text).ok())?
}

/// An element counts until an end tag of its name comes.
fn is_shallow(html: &str) -> bool {
    let (mut open, mut depth) = (HashMap::<_, usize>::new(), 0);
    TAG.captures_iter(html).all(|tag| {
        let name = tag[2].to_ascii_lowercase();
        let is_empty = ["br", "hr", "img", "col", "meta"].contains(&&*name);
        let count = open.entry(name).or_default();
        match &tag[1] {
            "" if !is_empty => (*count, depth) = (*count + 1, depth + 1),
            "/" if *count > 0 => (*count, depth) = (*count - 1, depth - 1),
            _ => {}
        }
        depth <= DEEPEST
    })
}
