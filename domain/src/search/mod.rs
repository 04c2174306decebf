//! Folds and tokenizes text, so that both databases find the same tickets.
//!
//! The databases see only opaque tokens: a hash of a word, or of a few characters of a title. No character of a query
//! can be an operator there.

mod similar;

use std::{collections::BTreeSet, fmt, hash::Hasher, ops::RangeInclusive};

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
    /// The start of a longer word anywhere.
    Start = 2,
    /// The start of a title's word, if that is too short for a trigram.
    TitleStart = 3,
}

impl Field {
    fn start_lengths(self) -> RangeInclusive<usize> {
        if matches!(self, Self::TitleStart) { 1..=2 } else { 2..=16 }
    }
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
    fold_letters(text.nfkd().filter(|&c| !is_combining_mark(c)).nfc())
}

/// As [`fold`], for letters that have lost their combining marks.
pub fn fold_letters(letters: impl Iterator<Item = char>) -> String {
    let mut folded = String::new();
    for c in letters.flat_map(char::to_lowercase) {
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
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Term(Vec<char>);

/// Whether its script is written without spaces between words.
pub fn is_unspaced(c: char) -> bool {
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
            Field::Word | Field::Start | Field::TitleStart => usize::MAX,
        };
        self.0.windows(width.min(self.0.len())).map(move |gram| Token::new(field, gram))
    }

    /// The tokens to store for this term. Single characters of an unspaced script can be words.
    fn stored(&self, field: Field) -> impl Iterator<Item = Token> {
        let singles = self.0.chunks(1).filter(|c| is_unspaced(c[0])).map(move |c| Token::new(field, c));
        self.tokens(field).chain(singles)
    }

    /// Whether it can stand for the start of a word in `field`. `12` does not find 120.
    fn can_start(&self, field: Field) -> bool {
        field.start_lengths().contains(&self.0.len()) && self.has_starts()
    }

    fn has_starts(&self) -> bool {
        !is_unspaced(self.0[0]) && !self.0.iter().all(char::is_ascii_digit)
    }

    fn starts(&self, field: Field) -> impl Iterator<Item = Token> {
        let lengths = field.start_lengths().take_while(|&length| length < self.0.len() && self.has_starts());
        lengths.map(move |length| Token::new(field, &self.0[..length]))
    }

    fn is_in(&self, word: &Self) -> bool {
        let may_be_part = self.0.len() >= 3 || is_unspaced(self.0[0]);
        self == word || may_be_part && word.0.windows(self.0.len()).any(|part| part == self.0)
    }
}

/// The tokens to store for a ticket, or with an empty title for a comment.
pub fn index(title: &str, body: &str) -> BTreeSet<Token> {
    let (title, mut body) = (terms(title), terms(body));
    body.sort_unstable();
    body.dedup();
    let words = title.iter().chain(&body).flat_map(|term| term.stored(Field::Word).chain(term.starts(Field::Start)));
    words.chain(title.iter().flat_map(|term| term.stored(Field::Title).chain(term.starts(Field::TitleStart)))).collect()
}

/// Tokens to look for: every group must have an alternative whose tokens are all there.
pub type Pattern = Vec<Vec<Vec<Token>>>;

/// What someone typed into a search box. Its last word may be unfinished.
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
        self.pattern(&[Field::Title], &[Field::TitleStart])
    }

    /// Finds the tickets and comments that hold each term as a word, or in their title as part of one.
    pub fn anywhere(&self) -> Pattern {
        self.pattern(&[Field::Word, Field::Title], &[Field::Start, Field::TitleStart])
    }

    fn pattern(&self, whole: &[Field], as_start: &[Field]) -> Pattern {
        let ways = |(place, term): (usize, &Term)| {
            let unfinished = as_start.iter().filter(|&&field| place + 1 == self.terms.len() && term.can_start(field));
            whole.iter().chain(unfinished).map(|&field| term.tokens(field).collect()).collect()
        };
        self.terms.iter().enumerate().map(ways).collect()
    }

    pub fn matches_title(&self, title: &str) -> bool {
        let words = terms(title);
        self.terms.iter().enumerate().all(|(place, term)| {
            let may_start = place + 1 == self.terms.len() && term.has_starts();
            words.iter().any(|word| term.is_in(word) || may_start && word.0.starts_with(&term.0))
        })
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
            ("Checkout Sa", "Checkout fails in Safari", true),
            ("Sa checkout", "Checkout fails in Safari", false),
            ("12", "Raise it to 120", false),
        ];
        for (typed, title, expected) in table {
            let (query, stored) = (Query::parse(typed).unwrap(), index(title, ""));
            assert_eq!(query.matches_title(title), expected, "{typed} in {title}");
            let is_stored = |tokens: &Vec<Token>| tokens.iter().all(|token| stored.contains(token));
            let indexed = query.in_title().iter().all(|ways| ways.iter().any(is_stored));
            assert_eq!(indexed, expected, "{typed} in the tokens of {title}");
        }
    }
}
