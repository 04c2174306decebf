//! What one reader may not learn of the tickets that a value points at.
//!
//! It is used twice. The first pass changes nothing that needs looking up, and notes what it would like to know. The
//! second has the answers.

use std::collections::{BTreeSet, HashMap};

use super::Scope;
use crate::{ids::TicketId, members::Workspace, tickets::Progress};

/// Stands where a key would.
pub const HIDDEN_TICKET: &str = "a hidden ticket";

pub struct Veil<'a> {
    pub scope: &'a Scope,
    workspace: &'a Workspace,
    pub questions: Questions,
    answers: Option<Answers>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Questions {
    /// Which of the tickets with these numbers are hidden?
    pub numbers: BTreeSet<i64>,
    /// Which sub-tickets of these can be seen?
    pub parents: BTreeSet<TicketId>,
}

#[derive(Debug, Default)]
pub struct Answers {
    pub hidden: BTreeSet<i64>,
    pub children: HashMap<TicketId, Progress>,
}

impl<'a> Veil<'a> {
    pub fn new(scope: &'a Scope, workspace: &'a Workspace, answers: Option<Answers>) -> Self {
        Self { scope, workspace, questions: Questions::default(), answers }
    }

    pub fn hides(&mut self, key: &str) -> bool {
        let Some(number) = self.workspace.ticket_number(key) else { return key == HIDDEN_TICKET };
        self.questions.numbers.insert(number);
        self.answers.as_ref().is_some_and(|answers| answers.hidden.contains(&number))
    }

    /// Takes the key away, and says whether it did.
    pub fn take(&mut self, key: &mut Option<String>) -> bool {
        key.take_if(|key| self.hides(key)).is_some()
    }

    pub fn recount(&mut self, parent: TicketId, children: &mut Progress) {
        match &self.answers {
            _ if children.is_empty() => {}
            Some(answers) => *children = answers.children.get(&parent).copied().unwrap_or_default(),
            None => _ = self.questions.parents.insert(parent),
        }
    }

    /// Takes hidden keys out of a sentence of Baton's own. What people wrote is never changed.
    pub fn reword(&mut self, sentence: &mut String) {
        let is_in_key = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let mut reworded = String::with_capacity(sentence.len());
        for piece in sentence.split_inclusive(|c| !is_in_key(c)) {
            let (word, end) = piece.split_at(piece.trim_end_matches(|c| !is_in_key(c)).len());
            reworded.extend([if self.hides(word) { HIDDEN_TICKET } else { word }, end]);
        }
        *sentence = reworded;
    }
}
