//! A file's keys: which rows they mean from one file to the next, the numbers that they get, and the texts that name them.

use std::collections::{BTreeMap, HashMap, HashSet};

use baton_domain::Refusal;
use baton_domain::import::{
    Import, ImportedRelation, ImportedTicket, OWN_CSV, PLAIN, Unrelated, is_native, native_provider, short_digest,
};
use baton_domain::links::RelationKind;
use baton_domain::members::Workspace;
use baton_domain::tickets::Ticket;
use baton_domain::{limits, prose};
use pulldown_cmark::{Event, Tag, TagEnd};

use super::origins::{Known, aliases_of};
use crate::command::Reader;
use crate::{Error, Result};

/// Relations of one source that wait for a later file.
const MOST_AWAITED: usize = 20_000;

type Waiting = BTreeMap<String, Vec<ImportedRelation>>;

impl Reader {
    pub(super) async fn check_is_foreign(&mut self, import: &Import) -> Result<()> {
        let mut is_own = import.provider == native_provider(self.workspace);
        if let Some(row) = import.tickets.first().filter(|_| import.format == OWN_CSV) {
            let namesake = Error::unless_refused(self.ticket_even_in_trash(&row.external_key.as_str().into()).await)?;
            is_own = namesake.is_some_and(|ticket| Some(ticket.created_at) == row.created_at);
        }
        match is_own {
            true => {
                Err(Refusal::invalid("This file was exported from this very workspace. Import it into another.").into())
            }
            false => Ok(()),
        }
    }

    /// A parent that someone has set meanwhile stays.
    pub(super) async fn without_second_parents(
        &mut self,
        source: &str,
        mut rows: Vec<Unrelated>,
    ) -> Result<Vec<Unrelated>> {
        let tickets = self.imported(source, rows.iter().map(|row| row.key.as_str()).collect()).await?;
        for row in rows.iter_mut().filter(|row| tickets.get(&row.key).is_some_and(|it| it.parent_id.is_some())) {
            row.relations.retain(|it| it.kind != RelationKind::SubIssueOf);
        }
        Ok(rows)
    }

    /// Gives rows and the targets of their relations the keys by which the source knows them.
    pub(super) async fn recognise(
        &mut self,
        Import { tickets, provider, .. }: &mut Import,
        source: &str,
        known: &HashMap<String, Known>,
    ) -> Result<()> {
        if known.is_empty() {
            return Ok(());
        }
        self.tell_namesakes_apart(tickets, source, known).await?;
        let mut taken: HashSet<_> = tickets.iter().map(|row| row.external_key.clone()).collect();
        let targets = tickets.iter().flat_map(|row| &row.relations).map(|it| it.target.as_str());
        // Two Jira sites have the same ids, and are one source.
        let is_plain = provider == PLAIN;
        let new = tickets.iter().filter(|row| is_plain && !known.contains_key(&row.external_key));
        let unknown = targets.filter(|key| !taken.contains(*key) && !known.contains_key(*key));
        let unknown = unknown.chain(new.filter_map(|row| row.alias.as_deref())).collect();
        let mut renamed = self.keys_by_alias(source, unknown, known).await?;
        for row in tickets.iter_mut().filter(|row| !known.contains_key(&row.external_key)) {
            let by_alias = row.alias.as_ref().and_then(|alias| renamed.get(alias)).filter(|_| is_plain).cloned();
            let former = by_alias.or(row.key_by_title.take());
            if let Some(key) = former.filter(|key| known.contains_key(key) && taken.insert(key.clone())) {
                renamed.insert(std::mem::replace(&mut row.external_key, key.clone()), key);
            }
        }
        retarget(tickets, &renamed);
        Ok(())
    }

    /// Rows with one title and no key are numbered in the file's order, which a new one upsets. Their parents do not change.
    async fn tell_namesakes_apart(
        &mut self,
        tickets: &mut [ImportedTicket],
        source: &str,
        known: &HashMap<String, Known>,
    ) -> Result<()> {
        let is_keyless = |row: &ImportedTicket| row.key_by_title.as_ref() == Some(&row.external_key);
        let numbered = known.keys().chain(tickets.iter().map(|row| &row.external_key));
        let shared: HashSet<_> = numbered.filter_map(|key| Some(key.rsplit_once(" (")?.0)).collect();
        let namesakes =
            tickets.iter().filter(|row| is_keyless(row) && shared.contains(format!("{:.100}", row.title).trim()));
        let aliases = namesakes.filter_map(|row| row.alias.as_deref()).collect();
        let by_alias = self.keys_by_alias(source, aliases, known).await?;
        let (mut renamed, mut claimed) = (HashMap::new(), HashSet::new());
        for row in tickets.iter().filter(|row| is_keyless(row)) {
            let own = row.alias.as_ref().and_then(|alias| by_alias.get(alias)).filter(|&key| claimed.insert(key));
            renamed.extend(own.map(|key| (row.external_key.clone(), key.clone())));
        }
        for row in tickets.iter_mut().filter(|row| is_keyless(row)) {
            if claimed.contains(&row.external_key) && !renamed.contains_key(&row.external_key) {
                let place = short_digest(row.alias.as_deref().unwrap_or(&row.external_key));
                renamed.insert(row.external_key.clone(), format!("{:.100} ({place:.6})", row.title));
            }
            if let Some(key) = renamed.get(&row.external_key) {
                (row.external_key, row.key_by_title) = (key.clone(), None);
            }
        }
        retarget(tickets, &renamed);
        Ok(())
    }

    async fn keys_by_alias(
        &mut self,
        source: &str,
        aliases: Vec<&str>,
        known: &HashMap<String, Known>,
    ) -> Result<HashMap<String, String>> {
        let by_alias = self.imported(&aliases_of(source), aliases).await?;
        let by_number: HashMap<_, _> = known.iter().map(|(key, it)| (it.number, key)).collect();
        let key_of = |(alias, ticket): (_, Ticket)| Some((alias, (*by_number.get(&ticket.number)?).clone()));
        Ok(by_alias.into_iter().filter_map(key_of).collect())
    }
}

fn retarget(tickets: &mut [ImportedTicket], renamed: &HashMap<String, String>) {
    for relation in tickets.iter_mut().flat_map(|row| &mut row.relations) {
        if let Some(key) = renamed.get(&relation.target) {
            relation.target.clone_from(key);
        }
    }
}

/// Gives the relations of earlier files that this one completes, and those that still wait, `dangling` among them.
pub(super) fn complete_awaited(
    awaited: &Waiting,
    tickets: &[ImportedTicket],
    known: &HashMap<String, Known>,
    dangling: Waiting,
) -> (Vec<Unrelated>, Waiting) {
    let aliases = tickets.iter().filter_map(|row| Some((row.alias.as_ref()?, &row.external_key)));
    let keys: HashMap<_, _> = aliases.chain(tickets.iter().map(|row| (&row.external_key, &row.external_key))).collect();
    let (mut completed, mut waiting) = (Vec::new(), dangling);
    for (key, relations) in awaited {
        // A row that the file has again speaks for itself.
        let Some(Known { digest, synced: false, .. }) = known.get(key).filter(|_| keys.get(key) != Some(&key)) else {
            continue;
        };
        let (found, left): (Vec<_>, Vec<_>) = relations.iter().cloned().partition(|it| keys.contains_key(&it.target));
        let relations: Vec<_> =
            found.into_iter().map(|it| ImportedRelation { target: keys[&it.target].clone(), ..it }).collect();
        if !relations.is_empty() {
            let digest = digest.clone().unwrap_or_default();
            completed.push(Unrelated { row: 0, key: key.clone(), relations, digest, updated_at: None });
        }
        waiting.insert(key.clone(), left);
    }
    let mut room = MOST_AWAITED;
    waiting.retain(|_, relations| {
        !relations.is_empty() && room.checked_sub(relations.len()).inspect(|&left| room = left).is_some()
    });
    (completed, waiting)
}

/// Puts the rows in the order of their making, in which keys rise with age. One whose key could be the workspace's own
/// keeps its number if that is free. Each old key in a text becomes a link, unless it is its ticket's key here too.
pub(super) fn number(
    import: &mut Import,
    source: &str,
    known: &HashMap<String, Known>,
    workspace: &Workspace,
    mut last: i64,
) {
    let is_native = is_native(&import.provider);
    for row in import.tickets.iter_mut().filter(|_| !is_native) {
        row.keep_number(workspace.ticket_number(&row.external_key));
    }
    let kept = |row: &ImportedTicket| row.number.filter(|&number| is_native || number > last).unwrap_or(i64::MAX);
    import.tickets.sort_by_key(|row| (kept(row), row.created_at, row.row));

    let mut numbers: HashMap<_, _> = known.iter().map(|(key, it)| (key.clone(), it.number)).collect();
    for row in import.tickets.iter().filter(|row| !known.contains_key(&row.external_key)) {
        last = (last + 1).max(row.number.unwrap_or(0));
        numbers.insert(row.external_key.clone(), last);
    }
    let shares_prefix = numbers.keys().any(|key| workspace.ticket_number(key).is_some());
    let address = |key: &str| {
        let is_astray = match numbers.get(key) {
            Some(&number) => workspace.ticket_number(key) != Some(number),
            None => shares_prefix && workspace.ticket_number(key).is_some(),
        };
        is_astray.then(|| format!("/w/{}/tickets/{source}:{key}", workspace.slug))
    };
    for ImportedTicket { description, comments, .. } in &mut import.tickets {
        for text in comments.iter_mut().map(|it| &mut it.content).chain([description]) {
            link_keys(text, address);
        }
    }
}

/// The words of the shape `OPS-12` that stand alone, each with its place.
fn keys_in(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_part = |c: char| c.is_alphanumeric() || "-_/=#@\\".contains(c);
    let is_key = |word: &str| {
        word.split_once('-').is_some_and(|(prefix, number)| {
            prefix.starts_with(char::is_alphabetic)
                && prefix.chars().all(char::is_alphanumeric)
                && number.parse::<u32>().is_ok()
        })
    };
    let words = text.split_inclusive(move |c| !is_part(c)).scan(0, move |next, piece| {
        Some((std::mem::replace(next, *next + piece.len()), piece.trim_end_matches(|c| !is_part(c))))
    });
    words.filter(move |(_, word)| is_key(word))
}

/// Code and links stay as they are, and so does a text that would grow past its limit.
fn link_keys(text: &mut String, address: impl Fn(&str) -> Option<String>) {
    let mut keys = keys_in(text).filter_map(|(at, key)| Some((at, key, address(key)?))).peekable();
    if keys.peek().is_none() {
        return;
    }
    let (mut linked, mut copied, mut depth) = (String::new(), 0, 0);
    for (event, range) in prose::parse(text).into_offset_iter() {
        match event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::CodeBlock(_)) => depth += 1,
            Event::End(TagEnd::Link | TagEnd::Image | TagEnd::CodeBlock) => depth -= 1,
            Event::Text(_) if depth == 0 => {
                while let Some((at, key, address)) = keys.next_if(|(at, ..)| *at < range.end) {
                    if range.start <= at && at + key.len() <= range.end && !text[..at].ends_with('!') {
                        linked += &format!("{}[{key}]({address})", &text[copied..at]);
                        copied = at + key.len();
                    }
                }
            }
            _ => {}
        }
    }
    linked += &text[copied..];
    drop(keys);
    if linked.len() <= limits::TEXT_BYTES {
        *text = linked;
    }
}
