//! How `@name` is read in a text.

/// Further mentions in one message are plain text.
const MOST_MENTIONS: usize = 50;

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '.')
}

/// The name that `text` starts with, as it would follow `@`. A full stop that ends a sentence is no part of it.
pub fn leading_name(text: &str) -> &str {
    let end = text.find(|c| !is_in_name(c)).unwrap_or(text.len());
    text[..end].trim_end_matches('.')
}

/// The word by which `@` reaches a person: their name without the spaces and signs that would end it.
pub fn handle(name: &str) -> String {
    leading_name(&name.replace(|c| !is_in_name(c), "")).to_owned()
}

/// The names that follow `@`, each once. An e-mail address is no mention, and nor is anything in backticks.
pub fn mentioned_names(content: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let unclosed = content.rsplit('`').next().filter(|_| content.matches('`').count() % 2 == 1);
    for prose in content.split('`').step_by(2).chain(unclosed) {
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
        let table: [(&str, &[&str]); 6] = [
            ("it`s for @you", &["you"]),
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

    #[test]
    fn a_handle_is_read_back_whole() {
        for (name, word) in [("Sean O'Brien", "SeanOBrien"), ("Doe, J. (ops)", "DoeJ.ops"), ("Al Jr.", "AlJr")] {
            assert_eq!(mentioned_names(&format!("@{}", handle(name))), [word]);
        }
    }
}
