//! Jira's wiki markup as Markdown. What Markdown lacks, such as colour, is dropped and its text kept.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::pattern;

/// Stands for a finished piece while the emphasis around it is converted. Unicode sets it aside for such use.
const HELD: char = '\u{fdd0}';

static CODE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)\{code(?::([^}]*))?\}(.*?)\{code\}|\{noformat[^}]*\}(.*?)\{noformat\}"));
static QUOTE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)\{(?:quote|panel[^}]*)\}(.*?)\{(?:quote|panel)\}"));
static BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:h([1-6])\.|(bq)\.|([*#]+|-))\s+(.*)"));
static ATOM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) \{\{(?<code>.+?)\}\} | \[~(?:accountid:)?(?<person>[^\]]+)\] | \[\^(?<file>[^\]]+)\]
        | \[(?:(?<text>[^\[\]|]*)\|)?(?<address>(?:https?://|mailto:)[^\]|\s]+)(?:\|[^\]]*)?\]
        | !(?<image>[^!|\s][^!|]*\.[A-Za-z]{3,4})(?:\|[^!]*)?!
        | (?<gone>\{color[^}]*\}|\{anchor:[^}]*\}) | (?<break>\\\\) | https?://[^\s|]+ | \\[[:punct:]]",
    )
});
static EMPHASIS: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
    [(r"\*", "**"), ("-", "~~"), (r"\+", ""), (r"\?\?", "_")].map(|(mark, markdown)| {
        let inner = format!(r"[^\s{mark}](?:[^{mark}]*[^\s{mark}])?");
        (pattern(&format!(r"(^|[\s(_{HELD}]){mark}({inner}){mark}($|[\s.,:;!)_{HELD}])")), markdown)
    })
});

pub struct Markup<'a> {
    pub people: &'a HashMap<String, String>,
    /// The ticket's attachments: names and addresses.
    pub files: &'a [(&'a str, &'a str)],
}

impl Markup<'_> {
    pub fn to_markdown(&self, wiki: &str) -> String {
        let (wiki, mut parts, mut read) = (wiki.replace(HELD, ""), Vec::new(), 0);
        for found in CODE.captures_iter(&wiki) {
            let (Some(whole), Some(code)) = (found.get(0), found.get(2).or(found.get(3))) else { continue };
            let options = found.get(1).map_or("", |options| options.as_str());
            let language = options.split('|').map(|it| it.trim_start_matches("language=")).find(|it| !it.contains('='));
            let fence = if code.as_str().contains("```") { "~~~~" } else { "```" };
            parts.push(self.prose(&wiki[read..whole.start()]));
            parts.push(format!(
                "{fence}{}\n{}\n{fence}",
                language.unwrap_or_default(),
                code.as_str().trim_matches('\n')
            ));
            read = whole.end();
        }
        parts.push(self.prose(&wiki[read..]));
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }

    fn prose(&self, wiki: &str) -> String {
        let quoted = |found: &Captures| format!("\nbq. {}\n\n", found[1].trim().replace('\n', "\nbq. "));
        let (mut lines, mut in_table) = (Vec::new(), false);
        for line in QUOTE.replace_all(wiki, quoted).lines().map(str::trim) {
            let starts_table = line.starts_with('|') && !in_table;
            if in_table != line.starts_with('|') {
                lines.push(String::new());
                in_table = !in_table;
            }
            lines.push(if in_table { self.table_row(line, starts_table) } else { self.line(line) });
        }
        lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
        lines.join("\n").trim().to_owned()
    }

    fn line(&self, line: &str) -> String {
        let Some(block) = BLOCK.captures(line) else {
            return match line {
                // Three dashes would make a heading of the line above.
                "----" => "***".to_owned(),
                "bq." => ">".to_owned(),
                _ => self.inline(line),
            };
        };
        let lead = match (
            block.get(1).and_then(|level| level.as_str().parse().ok()),
            block.get(3).map(|marks| marks.as_str()),
        ) {
            (Some(level), _) => "#".repeat(level),
            (_, Some(marks)) => "    ".repeat(marks.len() - 1) + if marks.ends_with('#') { "1." } else { "-" },
            _ => ">".to_owned(),
        };
        format!("{lead} {}", self.inline(&block[4]))
    }

    /// Markdown's tables must have a header, so one is left blank if need be.
    fn table_row(&self, line: &str, is_first: bool) -> String {
        let row = self.inline(line).replace("||", "|").replace('\n', " ");
        let cells = row.trim_end_matches('|').matches('|').count();
        match (is_first, line.starts_with("||")) {
            (false, _) => row,
            (true, true) => format!("{row}\n{}|", "|---".repeat(cells)),
            (true, false) => format!("{}|\n{}|\n{row}", "| ".repeat(cells), "|---".repeat(cells)),
        }
    }

    fn inline(&self, wiki: &str) -> String {
        let mut held = Vec::new();
        let hold = |atom: &Captures| {
            held.push(self.atom(atom));
            HELD.to_string()
        };
        let mut text = ATOM.replace_all(wiki, hold).into_owned();
        for (marks, markdown) in EMPHASIS.iter() {
            // Twice, because neighbours share the space between them.
            for _ in 0..2 {
                text = marks.replace_all(&text, format!("${{1}}{markdown}${{2}}{markdown}${{3}}")).into_owned();
            }
        }
        let mut held = held.into_iter();
        text.split(HELD).flat_map(|piece| [piece.to_owned(), held.next().unwrap_or_default()]).collect()
    }

    fn atom(&self, atom: &Captures) -> String {
        let part = |name: &str| atom.name(name).map(|part| part.as_str());
        if let Some(code) = part("code") {
            format!("`{code}`")
        } else if let Some(id) = part("person") {
            format!("@{}", self.people.get(id).map_or(id, String::as_str))
        } else if let Some(name) = part("file").or(part("image")) {
            let attached = self.files.iter().find(|(file, _)| *file == name);
            attached.map_or_else(|| name.to_owned(), |(_, address)| format!("[{name}](<{address}>)"))
        } else if let Some(address) = part("address") {
            part("text")
                .filter(|text| !text.is_empty() && *text != address)
                .map_or_else(|| format!("<{address}>"), |text| format!("[{text}](<{address}>)"))
        } else if part("gone").is_some() {
            String::new()
        } else if part("break").is_some() {
            "\n".to_owned()
        } else {
            atom[0].to_owned()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_becomes_markdown() {
        let people = HashMap::from([("7:a".to_owned(), "Ada".to_owned())]);
        let markup = Markup { people: &people, files: &[("a b.png", "https://example.com/1")] };
        for (wiki, markdown) in [
            ("h2. Steps\n# One\n## Two\n#* Three\n* Four", "## Steps\n1. One\n    1. Two\n    - Three\n- Four"),
            ("*Result:* {color:#f00}*FAIL*{color}, *a* *b*", "**Result:** **FAIL**, **a** **b**"),
            (
                "_kept_, -gone-, +under+, a - b - c, well-known 2*3*4",
                "_kept_, ~~gone~~, under, a - b - c, well-known 2*3*4",
            ),
            ("Run {{a *b* c}} for [~accountid:7:a]", "Run `a *b* c` for @Ada"),
            ("*see [the docs|https://example.com/a-b-]*", "**see [the docs](<https://example.com/a-b->)**"),
            ("[https://example.com|https://example.com|smart-link]", "<https://example.com>"),
            ("!a b.png|width=5! and [WIP] Wow! Yes!", "[a b.png](<https://example.com/1>) and [WIP] Wow! Yes!"),
            ("Before{code:rust}\n*a* = 1;\n{code}after", "Before\n\n```rust\n*a* = 1;\n```\n\nafter"),
            ("{quote}One\nTwo{quote}\nText\n----", "> One\n> Two\n\nText\n***"),
            ("||A||B||\n|1|2|\nEnd", "|A|B|\n|---|---|\n|1|2|\n\nEnd"),
        ] {
            assert_eq!(markup.to_markdown(wiki), markdown, "{wiki}");
        }
    }
}
