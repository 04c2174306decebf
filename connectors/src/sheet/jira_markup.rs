//! Jira's wiki markup as Markdown. What Markdown lacks, such as colour, is dropped and its text kept.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::pattern;

/// Stands for a finished piece while the emphasis around it is converted. Unicode sets it aside for such use.
const HELD: char = '\u{fdd0}';

/// Stands for a star that is emphasis, while the others are escaped.
const STAR: &str = "\u{fdd1}";
/// Stands for a bar within a cell, while its row is cut at the others.
const BAR: &str = "\u{fdd2}";

/// Code, and the blocks that can hold it.
static SPAN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?sx) \{code(?::(?<options>[^}]*))?\}(?<code>.*?)\{code\} | \{noformat[^}]*\}(?<verbatim>.*?)\{noformat\}
        | \{quote\}(?<quote>.*?)\{quote\} | \{panel(?::(?<looks>[^}]*))?\}(?<panel>.*?)\{panel\}",
    )
});
/// The editor writes a mark in braces where no space is beside it.
static BRACED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{([*_+-])\}(.+?)\{[*_+-]\}"));
static ESCAPED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\([[:punct:]&&[^\\]])"));
static BLOCK: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:h([1-6])\.|(bq)\.|([*#]+|-))\s+(.*)"));
static ATOM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) \{\{\{\}(?<braced>.+?)\{\}\}\} | \{\{(?<code>(?:\\.|.)+?)\}\} | \[~(?:accountid:)?(?<person>[^\]]+)\] | \[\^(?<file>[^\]]+)\]
        | \[(?:(?<text>[^\[\]|]*)\|)?(?<address>(?:https?://|mailto:)[^\]|\s]+)(?:\|[^\]]*)?\]
        | !(?<image>[^!|\s][^!|]*\.[A-Za-z]{3,4})(?:\|[^!]*)?!
        | (?<gone>\{color[^}]*\}|\{anchor:[^}]*\}) | (?<path>\B\\\\[\w.$-]+\\\S*) | (?<break>\\\\) | https?://[^\s|]+ | \\[[:punct:]]",
    )
});
static EMPHASIS: LazyLock<[(Regex, &str); 4]> = LazyLock::new(|| {
    [(r"\*", "\u{fdd1}\u{fdd1}"), ("-", "~~"), (r"\+", ""), (r"\?\?", "_")].map(|(mark, markdown)| {
        let inner = format!(r"[^\s){mark}](?:[^{mark}]*[^\s({mark}])?");
        (pattern(&format!(r"(^|[\s(_{HELD}]){mark}({inner}){mark}($|[\s.,:;!)_{HELD}])")), markdown)
    })
});

pub struct Markup<'a> {
    pub people: &'a HashMap<String, String>,
    /// The ticket's attachments: names and addresses.
    pub files: &'a [(&'a str, &'a str)],
}

/// A cloud account whose name the file lacks is told apart by the end of its id.
pub fn name_of(id: &str, people: &HashMap<String, String>) -> String {
    let is_account = id.len() >= 20 && id.chars().all(|c| c.is_ascii_hexdigit() || ":-".contains(c));
    match people.get(id) {
        Some(name) => name.clone(),
        None if is_account => format!("Jira user {}", &id[id.len() - 4..]),
        None => id.to_owned(),
    }
}

impl Markup<'_> {
    pub fn to_markdown(&self, wiki: &str) -> String {
        let (wiki, mut parts, mut read) = (wiki.replace(HELD, "").replace(STAR, ""), Vec::new(), 0);
        for found in SPAN.captures_iter(&wiki) {
            parts.extend([self.prose(&wiki[read..found.get_match().start()]), self.span(&found)]);
            read = found.get_match().end();
        }
        parts.push(self.prose(&wiki[read..]));
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n")
    }

    fn span(&self, found: &Captures) -> String {
        let part = |name: &str| found.name(name).map(|part| part.as_str());
        let mut options = part("options").or(part("looks")).unwrap_or_default().split('|');
        let title = options
            .clone()
            .find_map(|it| it.strip_prefix("title="))
            .map(|it| format!("**{}**\n\n", self.inline(it.trim())));
        let title = title.unwrap_or_default();
        if let Some(code) = part("code").or(part("verbatim")) {
            let language =
                options.find_map(|it| Some(it.trim_start_matches("language=")).filter(|it| !it.contains('=')));
            let fence = if code.contains("```") { "~~~~" } else { "```" };
            return format!("{title}{fence}{}\n{}\n{fence}", language.unwrap_or_default(), code.trim_matches('\n'));
        }
        let inside = title + &self.to_markdown(part("quote").or(part("panel")).unwrap_or_default());
        inside.trim_end().lines().map(|line| format!("> {line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
    }

    fn prose(&self, wiki: &str) -> String {
        let (mut lines, mut left) = (Vec::new(), wiki.lines().map(str::trim).peekable());
        while let Some(line) = left.next() {
            if !line.starts_with('|') {
                lines.push(self.line(line));
                continue;
            }
            // A row goes on until a line ends it with a bar.
            let mut rows = vec![line.to_owned()];
            while let Some(last) = rows.last_mut()
                && let Some(next) =
                    left.next_if(|next| next.starts_with('|') || !next.is_empty() && !last.ends_with('|'))
            {
                if next.starts_with('|') && (last.ends_with('|') || next.len() > 1) {
                    rows.push(next.to_owned())
                } else {
                    *last += &format!(" {next}")
                }
            }
            lines.extend([String::new(), self.table(&rows), String::new()]);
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
                // Markdown would take it for the definition of a link, and show nothing.
                _ if line.starts_with('[') && line.find(']').is_some_and(|end| line[end..].starts_with("]:")) => {
                    self.inline(line).replacen("]:", "]\\:", 1)
                }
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

    /// Markdown's tables must have a header, and show no cell beyond it. So it is made as wide as the widest row.
    fn table(&self, rows: &[String]) -> String {
        let cells_of = |row: &String| {
            let row = self.converted(row, |atom| atom.replace("\\|", "|").replace('|', BAR));
            let row = row.replace("||", "|").replace('\n', " ");
            let row = row.strip_prefix('|').unwrap_or(&row);
            row.strip_suffix('|').unwrap_or(row).split('|').map(|cell| cell.replace(BAR, "\\|")).collect::<Vec<_>>()
        };
        let mut table: Vec<_> = rows.iter().map(cells_of).collect();
        let width = table.iter().map(Vec::len).max().unwrap_or(1);
        if !rows[0].starts_with("||") {
            table.insert(0, Vec::new());
        }
        table[0].resize(width, " ".to_owned());
        table.insert(1, vec!["---".to_owned(); width]);
        table.iter().map(|cells| format!("|{}|", cells.join("|"))).collect::<Vec<_>>().join("\n")
    }

    fn inline(&self, wiki: &str) -> String {
        self.converted(wiki, |atom| atom)
    }

    /// `finish` is given each piece that is no plain text, such as code or a link.
    fn converted(&self, wiki: &str, finish: impl Fn(String) -> String) -> String {
        let mut held = Vec::new();
        let hold = |atom: &Captures| {
            held.push(finish(self.atom(atom)));
            HELD.to_string()
        };
        let braced = |found: &Captures| {
            let mark = match &found[1] {
                "*" => STAR.repeat(2),
                "_" => STAR.to_owned(),
                "-" => "~~".to_owned(),
                _ => String::new(),
            };
            format!("{mark}{}{mark}", &found[2])
        };
        let mut text = BRACED.replace_all(&ATOM.replace_all(wiki, hold), braced).into_owned();
        for (marks, markdown) in EMPHASIS.iter() {
            // Twice, because neighbours share the space between them.
            for _ in 0..2 {
                text = marks.replace_all(&text, format!("${{1}}{markdown}${{2}}{markdown}${{3}}")).into_owned();
            }
        }
        let (text, mut held) = (text.replace('*', "\\*").replace(STAR, "*"), held.into_iter());
        text.split(HELD).flat_map(|piece| [piece.to_owned(), held.next().unwrap_or_default()]).collect()
    }

    fn atom(&self, atom: &Captures) -> String {
        let part = |name: &str| atom.name(name).map(|part| part.as_str());
        if let Some(code) = part("braced").or(part("code")) {
            let code = ESCAPED.replace_all(code, "$1");
            if code.contains('`') { format!("`` {code} ``") } else { format!("`{code}`") }
        } else if let Some(path) = part("path") {
            path.replace('\\', "\\\\")
        } else if let Some(id) = part("person") {
            format!("@{}", name_of(id, self.people))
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
                "_kept_, ~~gone~~, under, a - b - c, well-known 2\\*3\\*4",
            ),
            ("Run {{a *b* c}} for [~accountid:7:a]", "Run `a *b* c` for @Ada"),
            ("*see [the docs|https://example.com/a-b-]*", "**see [the docs](<https://example.com/a-b->)**"),
            ("[https://example.com|https://example.com|smart-link]", "<https://example.com>"),
            ("!a b.png|width=5! and [WIP] Wow! Yes!", "[a b.png](<https://example.com/1>) and [WIP] Wow! Yes!"),
            ("Before{code:rust}\n*a* = 1;\n{code}after", "Before\n\n```rust\n*a* = 1;\n```\n\nafter"),
            ("{quote}One\nTwo{quote}\nText\n----", "> One\n> Two\n\nText\n***"),
            ("||A||B||\n|1|2|\nEnd", "|A|B|\n|---|---|\n|1|2|\n\nEnd"),
            ("||A||\n|1|2|", "|A| |\n|---|---|\n|1|2|"),
            ("|{{x || y}}|one\ntwo|\n|3|4|", "| | |\n|---|---|\n|`x \\|\\| y`|one two|\n|3|4|"),
            ("{panel:bgColor=#fff|title=Risks}\nRain\n{panel}", "> **Risks**\n>\n> Rain"),
            ("{quote}\nSee\n{code}1 + 1{code}\n{quote}", "> See\n>\n> ```\n> 1 + 1\n> ```"),
            ("sum(*) or max(*)", r"sum(\*) or max(\*)"),
            ("[WARN]: slow", "[WARN]\\: slow"),
            (r"On \\nas\share now\\next", "On \\\\\\\\nas\\\\share now\nnext"),
            (r"un{*}sure{*} {{{}a.txt{}}} {{/a/\{b\}}} {{c\-d}}", "un**sure** `a.txt` `/a/{b}` `c-d`"),
            ("Ask [~accountid:712020:00000000-beef]", "Ask @Jira user beef"),
        ] {
            assert_eq!(markup.to_markdown(wiki), markdown, "{wiki}");
        }
    }
}
