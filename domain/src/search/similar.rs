//! What a title is about, and how much of that another title shares.

use std::cmp::Reverse;

use super::{Field, Pattern, Term, Token, is_unspaced, terms};
use crate::{Refusal, limits};

/// Each word costs a look-up in the index, so later ones are left out.
const MOST_WORDS: usize = 8;
const SHORTEST_STEM: usize = 4;
const ENDINGS: [&str; 7] = ["ies", "ing", "ed", "es", "s", "e", "y"];
/// English words that say nothing of what a ticket is about.
const FILLER: &str = "about add after all an and any are as at be been before but by can cannot could do does doesn \
    don fix for from has have how if in into is isn it its make more no not of on or our should so some than that \
    the their then there this to too up us was we were what when where which while why will with would you your";

/// The significant words of a title, without their endings.
#[derive(Clone, Debug)]
pub struct Topic {
    stems: Vec<Term>,
}

impl Topic {
    pub fn of(title: &str) -> Result<Self, Refusal> {
        let mut stems = Vec::new();
        for stem in terms(&limits::line("title", title, limits::TITLE_CHARS)?).iter().flat_map(stems_of) {
            if stems.len() < MOST_WORDS && !stems.contains(&stem) {
                stems.push(stem);
            }
        }
        Ok(Self { stems })
    }

    /// The patterns of titles with any one word, with all but one, and with all. An index gives only its newest matches
    /// of a common word, so it takes the longer patterns to find an old ticket that shares most of them. Each comes with
    /// its number of words.
    pub fn patterns(&self) -> Vec<(usize, Pattern)> {
        let each: Vec<Vec<Token>> = self.stems.iter().map(|stem| stem.tokens(Field::Title).collect()).collect();
        let all_but = |skipped| [&each[..skipped], &each[skipped + 1..]].concat();
        let most = (0..each.len()).filter(|_| each.len() > 2).map(all_but);
        let all = (each.len() > 1).then(|| each.clone());
        let single = each.chunks(1).map(<[_]>::to_vec);
        single.chain(most).chain(all).map(|words| (words.len(), vec![vec![words.concat()]])).collect()
    }

    /// Orders titles, best first: by the words that they share, then by how few others they have. None if they share none.
    pub fn rank(&self, title: &str) -> Option<impl Ord + use<>> {
        let words = terms(title);
        let begins =
            |stem: &Term, word: &Term| stem.is_in(word) && (is_unspaced(stem.0[0]) || word.0.starts_with(&stem.0));
        let shared = self.stems.iter().filter(|stem| words.iter().any(|word| begins(stem, word))).count();
        (shared > 0).then(|| (Reverse(shared), words.iter().flat_map(stems_of).count()))
    }
}

/// A word's stem, unless it is filler. In a script without spaces, each pair of characters may be a word.
fn stems_of(Term(letters): &Term) -> Vec<Term> {
    if is_unspaced(letters[0]) {
        return letters.windows(2).map(|pair| Term(pair.to_vec())).collect();
    }
    let word: String = letters.iter().collect();
    if letters.len() < 2 || FILLER.split(' ').any(|filler| filler == word) {
        return Vec::new();
    }
    let mut stems = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
    let stem = stems.find(|stem| stem.chars().count() >= SHORTEST_STEM).unwrap_or(&word);
    vec![Term(stem.chars().collect())]
}
