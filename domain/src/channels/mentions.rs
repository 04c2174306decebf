//! The words that can follow `@`.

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_is_read_back_whole() {
        for (name, word) in [("Sean O'Brien", "SeanOBrien"), ("Doe, J. (ops)", "DoeJ.ops"), ("Al Jr.", "AlJr")] {
            assert_eq!(leading_name(&format!("{}.", handle(name))), word);
        }
    }
}
