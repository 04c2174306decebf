//! The one order in which pickers, completion and the palette offer what matches a typed text.

use baton_domain::search::fold_letters;

/// The closest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    Exact,
    Start,
    /// Each typed word starts one of the name's.
    WordStarts,
    Within,
    /// For a choice that takes a value away, which a stray match must never put first.
    LastResort,
}

impl Closeness {
    /// Nothing, unless the name holds each word that is typed. Case and accents do not count.
    pub fn of(name: &str, typed: &str) -> Option<Self> {
        let (name, typed) = (plain(name), plain(typed.trim()));
        let starts_a_word = |word: &str| name.split(|c: char| !c.is_alphanumeric()).any(|own| own.starts_with(word));
        match () {
            () if name == typed => Some(Self::Exact),
            () if name.starts_with(&typed) => Some(Self::Start),
            () if typed.split_whitespace().all(starts_a_word) => Some(Self::WordStarts),
            () => typed.split_whitespace().all(|word| name.contains(word)).then_some(Self::Within),
        }
    }
}

/// The browser takes the accents off, which spares the client Unicode's tables.
fn plain(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let apart = String::from(js_sys::JsString::from(text).normalize("NFKD"));
    fold_letters(apart.chars().filter(|c| !matches!(c, '\u{300}'..='\u{36f}')))
}

#[cfg(test)]
mod tests {
    use super::Closeness::{self, *};

    #[test]
    fn a_whole_name_is_closer_than_its_start_and_that_than_its_middle() {
        let found = ["UI", "uikit", "web-ui", "build", "bug"].map(|name| Closeness::of(name, " ui"));
        assert_eq!(found, [Some(Exact), Some(Start), Some(WordStarts), Some(Within), None]);
    }
}
