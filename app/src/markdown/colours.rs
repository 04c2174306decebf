//! Colours for code whose fence names its language.

use std::sync::LazyLock;

use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use crate::ui::escaped;

/// Of one text. Parsing is slow, and slower on a long line.
pub const MOST_BYTES: usize = 12 * 1024;
const LONGEST_LINE: usize = 400;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);

/// The start of a scope's name, and its class. The first that fits is taken.
pub const CLASSES: [(&str, &str); 9] = [
    ("comment", "code-comment"),
    ("string", "code-string"),
    ("constant", "code-constant"),
    ("keyword.operator", "code-sign"),
    ("keyword", "code-keyword"),
    ("storage", "code-keyword"),
    ("entity.name", "code-name"),
    ("markup.inserted", "code-added"),
    ("markup.deleted", "code-removed"),
];

/// The code as markup, if its language is known.
pub fn coloured(code: &str, fence: &str) -> Option<String> {
    let language = match fence.split([' ', ',']).next()? {
        "ts" | "tsx" | "typescript" | "jsx" => "js",
        "shell" | "console" => "sh",
        "jsonc" | "jsonl" => "json",
        "" | "text" | "txt" => return None,
        other => other,
    };
    let syntax = SYNTAXES.find_syntax_by_token(language).filter(|_| code.lines().all(|it| it.len() <= LONGEST_LINE))?;
    let classes: Vec<_> = CLASSES.iter().filter_map(|&(scope, class)| Some((Scope::new(scope).ok()?, class))).collect();
    let (mut parser, mut scopes, mut markup) = (ParseState::new(syntax), ScopeStack::new(), String::new());
    for line in code.split_inclusive('\n') {
        for (text, step) in ScopeRegionIterator::new(&parser.parse_line(line, &SYNTAXES).ok()?, line) {
            scopes.apply(step).ok()?;
            let fits = |(start, _): &&(Scope, _)| scopes.as_slice().iter().any(|&scope| start.is_prefix_of(scope));
            markup += &match classes.iter().find(fits).filter(|_| !text.is_empty()) {
                Some((_, class)) => format!(r#"<span class="{class}">{}</span>"#, escaped(text)),
                None => escaped(text),
            };
        }
    }
    Some(markup)
}
