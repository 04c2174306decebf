//! How `@name` is read in a text.

/// Further mentions in one message are plain text.
const MOST_MENTIONS: usize = 50;

/// The name that `text` starts with, as it would follow `@`. A full stop that ends a sentence is no part of it.
pub fn leading_name(text: &str) -> &str {
    let end = text.find(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.')).unwrap_or(text.len());
    text[..end].trim_end_matches('.')
}

/// The word by which `@` reaches a person: their name without its spaces.
pub fn handle(name: &str) -> String {
    name.split_whitespace().collect()
}

/// The names that follow `@`, each once. An e-mail address is no mention, and nor is anything in backticks.
pub fn mentioned_names(content: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for prose in content.split('`').step_by(2) {
        for (at, _) in prose.match_indices('@') {
            let inside_word = prose[..at].chars().next_back().is_some_and(|c| c.is_alphanumeric() || c == '/');
            let name = leading_name(&prose[at + 1..]);
            if !inside_word && !name.is_empty() && names.len() < MOST_MENTIONS && !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_is_a_name_after_an_at_sign_outside_code() {
        let table: [(&str, &[&str]); 5] = [
            ("@a, ask @code-reviewer. Then @a again", &["a", "code-reviewer"]),
            ("(@v1.2) and **@bold**", &["v1.2", "bold"]),
            ("write to me@example.com or see npm/@scope", &[]),
            ("`@inline` and\n```\n@fenced\n```\n@after", &["after"]),
            ("@ @@", &[]),
        ];
        for (content, names) in table {
            assert_eq!(mentioned_names(content), names, "{content}");
        }
    }
}
