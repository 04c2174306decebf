//! Folds and tokenizes text, so that both databases find the same tickets.
//!
//! The databases see only opaque tokens: a hash of a word, or of a few characters of a title. No character of a query
//! can be an operator there.

mod similar;

use std::{collections::BTreeSet, fmt, hash::Hasher};

pub use similar::Topic;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::{Refusal, limits};

/// Stored tokens depend on how these are hashed: a change needs a migration that rebuilds the index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Token(u64);

#[derive(Clone, Copy)]
enum Field {
    /// A whole word anywhere.
    Word = 0,
    /// A trigram of a title's word, or a word too short to have one.
    Title = 1,
}

impl Token {
    fn new(field: Field, text: &[char]) -> Self {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(&[field as u8]);
        text.iter().for_each(|c| hasher.write(c.encode_utf8(&mut [0; 4]).as_bytes()));
        let hash = hasher.finish();
        Self((hash ^ (hash >> 48)) & 0xffff_ffff_ffff)
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:012x}", self.0)
    }
}

/// The text without case or accents.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for c in text.nfkd().filter(|&c| !is_combining_mark(c)).nfc().flat_map(char::to_lowercase) {
        // Letters that Unicode does not decompose, though people type them plain.
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            _ => folded.push(c),
        }
    }
    folded
}

/// A run of letters and digits, or of a script that is written without spaces.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Term(Vec<char>);

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{323af}')
}

fn terms(text: &str) -> Vec<Term> {
    let chars: Vec<char> = fold(text).chars().collect();
    chars
        .split(|c| !c.is_alphanumeric())
        .flat_map(|run| run.chunk_by(|&a, &b| is_unspaced(a) == is_unspaced(b)))
        .map(|term| Term(term.to_vec()))
        .collect()
}

impl Term {
    /// The tokens that a text must have in `field` to hold this term.
    fn tokens(&self, field: Field) -> impl Iterator<Item = Token> {
        let width = match field {
            _ if is_unspaced(self.0[0]) => 2,
            Field::Title => 3,
            Field::Word => usize::MAX,
        };
        self.0.windows(width.min(self.0.len())).map(move |gram| Token::new(field, gram))
    }

    /// The tokens to store for this term. Single characters of an unspaced script can be words.
    fn stored(&self, field: Field) -> impl Iterator<Item = Token> {
        let singles = self.0.chunks(1).filter(|c| is_unspaced(c[0])).map(move |c| Token::new(field, c));
        self.tokens(field).chain(singles)
    }

    fn is_in(&self, word: &Self) -> bool {
        let may_be_part = self.0.len() >= 3 || is_unspaced(self.0[0]);
        self == word || may_be_part && word.0.windows(self.0.len()).any(|part| part == self.0)
    }
}

/// The tokens to store for a ticket, or with an empty title for a comment.
pub fn index(title: &str, body: &str) -> BTreeSet<Token> {
    let (title, body) = (terms(title), terms(body));
    let words = title.iter().chain(&body).flat_map(|term| term.stored(Field::Word));
    words.chain(title.iter().flat_map(|term| term.stored(Field::Title))).collect()
}

/// Tokens to look for: every group must have an alternative whose tokens are all there.
pub type Pattern = Vec<Vec<Vec<Token>>>;

/// What someone typed into a search box.
#[derive(Clone, Debug)]
pub struct Query {
    terms: Vec<Term>,
}

impl Query {
    pub fn parse(text: &str) -> Result<Self, Refusal> {
        Ok(Self { terms: terms(&limits::line("search", text, limits::QUERY_CHARS)?) })
    }

    /// Whether it holds no word at all, as `"*"` does.
    pub fn is_wordless(&self) -> bool {
        self.terms.is_empty()
    }

    /// Finds every title that [`Self::matches_title`] accepts, and rarely one that only has the same trigrams.
    pub fn in_title(&self) -> Pattern {
        self.terms.iter().map(|term| vec![term.tokens(Field::Title).collect()]).collect()
    }

    /// Finds the tickets and comments that hold each term as a word, or in their title as part of one.
    pub fn anywhere(&self) -> Pattern {
        let either = |term: &Term| vec![term.tokens(Field::Word).collect(), term.tokens(Field::Title).collect()];
        self.terms.iter().map(either).collect()
    }

    pub fn matches_title(&self, title: &str) -> bool {
        let words = terms(title);
        self.terms.iter().all(|term| words.iter().any(|word| term.is_in(word)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_found_by_what_people_type() {
        let table = [
            ("retry", "billing_retryWorker", true),
            ("CAFE", "Café menu", true),
            ("strasse", "Straße", true),
            ("登录", "修复用户登录失败", true),
            ("录", "修复用户登录失败", true),
            ("登败", "修复用户登录失败", false),
            ("db", "Slow db query", true),
            ("\"cats\" AND dogs*", "Cats and dogs", true),
            ("cats AND dogs", "Cats, dogs", false),
            ("100%", "CPU at 100%", true),
        ];
        for (typed, title, expected) in table {
            let (query, stored) = (Query::parse(typed).unwrap(), index(title, ""));
            assert_eq!(query.matches_title(title), expected, "{typed} in {title}");
            let indexed = query.in_title().concat().concat().iter().all(|token| stored.contains(token));
            assert_eq!(indexed, expected, "{typed} in the tokens of {title}");
        }
    }
}
