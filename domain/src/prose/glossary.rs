//! What the names and the numbers in a text stand for.

use std::collections::HashMap;

use crate::channels::{handle, leading_name};
use crate::ids::PrincipalId;
use crate::limits::NAME_CHARS;
use crate::members::{Member, PrincipalKind};
use crate::search::{fold, is_unspaced};

#[derive(Clone, Debug, Default)]
pub struct Glossary {
    /// By the folded word that follows `@`.
    names: HashMap<String, Vec<PrincipalId>>,
    /// In a ticket from a forge: by its number there, the key of each other issue that is a ticket here.
    pub issues: HashMap<u64, String>,
}

impl Glossary {
    /// Anyone answers to their name without its spaces. A person also answers to the start of their address, and to a
    /// first name that means nobody else.
    pub fn of(members: &[Member]) -> Self {
        let (mut names, mut first_names) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for member in members {
            let user = member.email.as_deref().and_then(|address| address.split('@').next());
            for name in [Some(handle(&member.name).as_str()), user].into_iter().flatten() {
                names.entry(fold(name)).or_default().push(member.id);
            }
            if let Some(first) = member.name.split_whitespace().next().filter(|_| member.kind == PrincipalKind::Human) {
                first_names.entry(fold(&handle(first))).or_default().push(member.id);
            }
        }
        for (name, bearers) in first_names.into_iter().filter(|(_, bearers)| bearers.len() == 1) {
            names.entry(name).or_insert(bearers);
        }
        Self { names, issues: HashMap::new() }
    }

    /// All whom a text may mention. Only its Markdown says whether it does.
    pub fn named_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = PrincipalId> + 'a {
        text.split('@').skip(1).filter_map(|rest| self.leading(rest)).flat_map(|(_, named)| named).copied()
    }

    /// Makes a name plain text, unless someone else has it too.
    pub fn forget(&mut self, member: PrincipalId) {
        self.names.retain(|_, bearers| {
            bearers.retain(|&id| id != member);
            !bearers.is_empty()
        });
    }

    /// The length of the name that `text` starts with, and who has it. In a script without spaces, the sentence may go
    /// straight on.
    pub(super) fn leading(&self, text: &str) -> Option<(usize, &[PrincipalId])> {
        let word = leading_name(&text[..text.floor_char_boundary(4 * NAME_CHARS + 4)]);
        let cuts = word.char_indices().filter(|&(_, c)| is_unspaced(c)).map(|(at, _)| at).take(MOST_CUTS);
        let ends = cuts.chain([word.len()]).filter(|&end| end > 0);
        ends.filter_map(|end| Some((end, self.names.get(&fold(&word[..end]))?.as_slice()))).last()
    }
}

/// No name in such a script is longer.
const MOST_CUTS: usize = 12;
