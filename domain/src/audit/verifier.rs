//! Checks a chain, and names the first event that was altered, removed or reordered.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{ChainHead, EventKind, Field, GENESIS, Record};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChainReport {
    pub ok: bool,
    /// The last event that follows from all before it.
    pub head: ChainHead,
    /// The first thing wrong.
    pub problem: Option<ChainProblem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChainProblem {
    pub seq: i64,
    pub detail: String,
}

/// Checks a log one record at a time, oldest first.
#[derive(Debug)]
pub struct Verifier {
    head: ChainHead,
    /// Hashes known from elsewhere that the log has yet to show.
    awaited: Vec<String>,
    /// The events whose content is not the original, by the digest that the chain has for each.
    rewritten: BTreeMap<String, Rewritten>,
    /// The first redaction that names an event whose content is the original again.
    undone: Option<i64>,
    broken: Option<ChainProblem>,
}

#[derive(Debug)]
struct Rewritten {
    seq: i64,
    digest: String,
    /// Whether the latest redaction to name the event gave it this digest.
    vouched: bool,
}

impl Verifier {
    /// Each of `known_hashes` was once the log's head, and must still be in it.
    pub fn new<'a>(known_hashes: impl IntoIterator<Item = &'a str>) -> Self {
        let awaited = known_hashes.into_iter().map(|hash| hash.trim().to_ascii_lowercase()).collect();
        let head = ChainHead { seq: 0, hash: GENESIS.into() };
        Self { head, awaited, rewritten: BTreeMap::new(), undone: None, broken: None }
    }

    /// Takes the next record. Returns false once the verdict is settled, when reading on is pointless.
    pub fn push(&mut self, record: &Record) -> bool {
        let seq = self.head.seq + 1;
        if self.broken.is_none() && record.seq != seq {
            let detail = format!("Event {seq} was removed or reordered: event {} stands in its place.", record.seq);
            self.broken = Some(ChainProblem { seq, detail });
        }
        if self.broken.is_none() && record.hash != record.hash_after(&self.head.hash) {
            self.broken = Some(ChainProblem { seq, detail: format!("Event {seq} was altered: its hash is wrong.") });
        }
        if record.kind == EventKind::ContentRedacted.as_str() {
            self.heed_redaction(record);
        }
        if self.broken.is_some() {
            // Redactions beyond the break still count, or an event that was rightly redacted would get the blame.
            return !self.rewritten.is_empty();
        }
        let digest = record.content_digest();
        if digest != record.digest {
            self.rewritten.insert(record.digest.clone(), Rewritten { seq, digest, vouched: false });
        }
        self.awaited.retain(|hash| *hash != record.hash);
        self.head = ChainHead { seq, hash: record.hash.clone() };
        true
    }

    /// A redaction pairs each event's original digest with its new one, so content cannot move between events.
    fn heed_redaction(&mut self, record: &Record) {
        let changes = record.to_event().map(|event| event.changes).unwrap_or_default();
        for change in changes.iter().filter(|change| change.field == Field::Digest) {
            match change.before.as_str().and_then(|original| self.rewritten.get_mut(original)) {
                Some(event) => event.vouched = change.after == event.digest,
                None if self.broken.is_none() => self.undone = self.undone.or(Some(record.seq)),
                None => {}
            }
        }
    }

    pub fn finish(self) -> ChainReport {
        let altered = self.rewritten.values().filter(|event| !event.vouched).map(|event| event.seq).min();
        let altered = altered.map(|seq| ChainProblem {
            seq,
            detail: format!("Event {seq} was altered: its content does not match its digest."),
        });
        let undone = self.undone.map(|seq| ChainProblem {
            seq,
            detail: format!("The redaction in event {seq} was undone: an earlier event has its old content again."),
        });
        let cut = self.awaited.first().map(|hash| ChainProblem {
            seq: self.head.seq + 1,
            detail: format!("No event has the hash {hash:.64}: the log was shortened or rebuilt."),
        });
        let problem = altered.or(undone).or(self.broken).or(cut);
        ChainReport { ok: problem.is_none(), head: self.head, problem }
    }
}
