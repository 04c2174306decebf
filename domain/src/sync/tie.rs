//! What Baton remembers of one synced ticket, and how it merges the two sides' changes.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{Connection, Fate, Mirror, Provider, RemoteName, RemoteTicket};
use crate::{
    Refusal,
    audit::Field,
    ids::{ConnectionId, MessageId, PrincipalId, TicketId},
};

/// A creation that got no answer may still arrive. By this time a pull has shown whether it did.
const DOUBT: SignedDuration = SignedDuration::from_mins(2);
/// No tracker's limit on a title is shorter.
const SHORTEST_CUT_BYTES: usize = 200;
/// The first refusal after an edit may be of a push that began before it.
const TRIES: u8 = 2;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tie {
    pub ticket: TicketId,
    pub connection: ConnectionId,
    pub provider: Provider,
    /// Absent until a published ticket has been created there.
    pub remote: Option<RemoteName>,
    pub publication: Option<Sending>,
    pub fate: Option<Fate>,
    /// The outbox: the fields to push, each with who last edited it.
    pub pending: BTreeMap<Field, Option<PrincipalId>>,
    pub comments: Vec<(MessageId, Sending)>,
    /// The comments that the other tracker has, each with the version whose text it has. 0 is none of them.
    #[serde(default)]
    pub shared: BTreeMap<MessageId, i64>,
    /// Why the last push was refused.
    pub refusal: Option<String>,
    /// How often a push has been refused since anything was queued.
    #[serde(default)]
    pub refusals: u8,
    /// A digest of each field as the other tracker last had it. The text itself would be one more copy to redact.
    remote_values: BTreeMap<Field, String>,
    remote_updated_at: Option<Timestamp>,
}

/// Something to create remotely, once. It carries the token, by which a pull knows it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sending {
    pub token: Uuid,
    attempted_at: Option<Timestamp>,
}

impl Sending {
    pub fn new(token: Uuid) -> Self {
        Self { token, attempted_at: None }
    }

    /// Of something that may have been sent before.
    pub fn in_doubt(token: Uuid, now: Timestamp) -> Self {
        Self { token, attempted_at: Some(now) }
    }

    /// Whether it may be sent now, which then counts as an attempt.
    pub fn claim(&mut self, now: Timestamp, is_pulled: bool) -> bool {
        let free = self.attempted_at.is_none_or(|at| is_pulled && at + DOUBT <= now);
        if free {
            self.attempted_at = Some(now);
        }
        free
    }
}

/// A local edit that the other tracker's value has replaced.
#[derive(Clone, Debug, PartialEq)]
pub struct Lost {
    pub field: Field,
    pub author: Option<PrincipalId>,
    pub text: String,
}

impl Tie {
    pub fn new(ticket: TicketId, connection: &Connection) -> Self {
        Self {
            ticket,
            connection: connection.id,
            provider: connection.provider,
            remote: None,
            publication: None,
            fate: None,
            pending: BTreeMap::new(),
            comments: Vec::new(),
            shared: BTreeMap::new(),
            refusal: None,
            refusals: 0,
            remote_values: BTreeMap::new(),
            remote_updated_at: None,
        }
    }

    /// Whether anything waits to be pushed.
    pub fn is_waiting(&self) -> bool {
        self.fate.is_none() && (self.remote.is_none() || !self.pending.is_empty() || !self.comments.is_empty())
    }

    /// Whether another try would only use up the tracker's rate limit.
    pub fn is_stuck(&self) -> bool {
        self.refusals >= TRIES
    }

    /// The mirror without the labels that are too long for the tracker, if the others are still to be pushed.
    pub fn without_long_labels(&self, local: &Mirror) -> Option<Mirror> {
        let (longest, mut rest) = (self.provider.label_chars()?, local.clone());
        rest.labels.retain(|label| label.chars().count() <= longest);
        (rest.labels != local.labels && self.differs(Field::Labels, &rest)).then_some(rest)
    }

    /// Whether the other tracker has changed since the last refresh. An answer that has been overtaken is no news.
    pub fn is_news(&self, remote: &RemoteTicket) -> bool {
        // Times may be in whole seconds, so an equal one proves nothing.
        let differs = || self.provider.fields().iter().any(|&field| self.differs(field, &remote.mirror));
        match self.remote_updated_at {
            Some(last) if remote.updated_at < last => false,
            Some(last) if remote.updated_at == last => {
                differs() || self.remote.as_ref() != Some(&remote.name) || self.fate != remote.fate
            }
            _ => true,
        }
    }

    /// Queues a local edit, or takes one out of the outbox that has been undone.
    pub fn edit(&mut self, before: &Mirror, after: &Mirror, author: Option<PrincipalId>) {
        for field in self.changed(before, after) {
            if self.differs(field, after) {
                self.pending.insert(field, author);
            } else {
                self.pending.remove(&field);
            }
        }
    }

    /// Under a read-only connection, refuses an edit of anything that the other tracker holds.
    pub fn check_edit(&self, connection: &Connection, before: &Mirror, after: &Mirror) -> Result<(), Refusal> {
        let same_state = self.provider.state_of(before.status) == self.provider.state_of(after.status);
        let locked = self.changed(before, after).into_iter().find(|&field| field != Field::Status || !same_state);
        match locked.filter(|_| connection.read_only && self.fate.is_none()) {
            Some(field) => Err(Refusal::forbidden(format!(
                "The {} belongs to {}, and that connection is read-only. Change it there.",
                field.label(),
                connection.name()
            ))),
            None => Ok(()),
        }
    }

    /// The mirror after a refresh. An edit that waits is kept, unless that field has changed remotely too.
    pub fn refresh(&mut self, mut local: Mirror, remote: &RemoteTicket) -> (Mirror, Vec<Lost>) {
        let (theirs, mut lost) = (&remote.mirror, Vec::new());
        let published = self.remote.is_none() && self.publication.take().is_some();
        for &field in self.provider.fields() {
            let (changed, value) = (self.differs(field, theirs), self.digest(field, theirs));
            if self.digest(field, &local) == value {
                self.pending.remove(&field);
            } else if published {
                self.pending.entry(field).or_default();
            } else if changed || !self.pending.contains_key(&field) && !self.covers(field, theirs, &local) {
                lost.extend(self.pending.remove(&field).map(|author| Lost {
                    field,
                    author,
                    text: local.text_of(field),
                }));
                local.take(field, theirs);
            }
            self.remote_values.insert(field, value);
        }
        (self.remote, self.remote_updated_at) = (Some(remote.name.clone()), Some(remote.updated_at));
        self.fate = remote.fate;
        (Mirror { url: theirs.url.clone(), raw_status: theirs.raw_status.clone(), ..local }, lost)
    }

    /// The other tracker has taken `fields` of `sent`, and answered with `theirs`. A refresh should follow.
    pub fn pushed(&mut self, fields: &[Field], [sent, local, theirs]: [&Mirror; 3]) -> Vec<Lost> {
        let mut lost = Vec::new();
        for &field in fields {
            self.remote_values.insert(field, self.digest(field, theirs));
            // An edit that was made meanwhile is still to be pushed, even one that went back to the old value.
            if self.digest(field, local) != self.digest(field, sent) {
                self.pending.entry(field).or_default();
                continue;
            }
            let author = self.pending.remove(&field).flatten();
            // GitHub ignores labels from a token that cannot push, and says nothing.
            if field == Field::Labels && theirs.labels.len() != sent.labels.len() {
                lost.push(Lost { field, author, text: sent.text_of(field) });
            }
        }
        lost
    }

    /// Whether the other tracker has taken only the start of the title.
    pub fn is_title_cut(&self, local: &Mirror) -> bool {
        let is_long = local.title.len() > SHORTEST_CUT_BYTES;
        is_long
            && self.remote.is_some()
            && !self.pending.contains_key(&Field::Title)
            && self.differs(Field::Title, local)
    }

    /// The mirror of a local ticket that takes the place of `copy`.
    pub fn take_over(&self, mut local: Mirror, copy: &Mirror) -> Mirror {
        for &field in self.provider.fields() {
            if !self.covers(field, copy, &local) {
                local.take(field, copy);
            }
        }
        Mirror { url: copy.url.clone(), raw_status: copy.raw_status.clone(), ..local }
    }

    fn changed(&self, before: &Mirror, after: &Mirror) -> Vec<Field> {
        let changed = |field: &Field| self.digest(*field, before) != self.digest(*field, after);
        self.provider.fields().iter().copied().filter(changed).collect()
    }

    fn differs(&self, field: Field, mirror: &Mirror) -> bool {
        self.remote_values.get(&field) != Some(&self.digest(field, mirror))
    }

    /// Whether the remote value is as much of the local one as the tracker can hold: its state, or the start of its title.
    fn covers(&self, field: Field, theirs: &Mirror, local: &Mirror) -> bool {
        let start = theirs.title.trim_end_matches(['…', '.', ' ']);
        match field {
            Field::Status => self.provider.state_of(theirs.status) == self.provider.state_of(local.status),
            Field::Title => start.len() >= SHORTEST_CUT_BYTES && local.title.starts_with(start),
            _ => false,
        }
    }

    fn digest(&self, field: Field, mirror: &Mirror) -> String {
        let text = match field {
            Field::Status if !self.provider.has_finer_states() => self.provider.state_of(mirror.status).to_string(),
            _ => mirror.text_of(field),
        };
        hex::encode(&Sha256::digest(text)[..12])
    }
}

/// How a synced ticket stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SyncState {
    pub connection: ConnectionId,
    pub provider: Provider,
    /// Absent while it waits to be published.
    pub key: Option<String>,
    /// The keys that it had in the trackers that it came from before.
    #[serde(default)]
    pub former_keys: Vec<String>,
    pub read_only: bool,
    pub fate: Option<Fate>,
    /// The fields that wait to be pushed.
    pub pending: Vec<Field>,
    pub pending_comments: Vec<MessageId>,
    /// The comments that the other tracker has too.
    pub shared_comments: Vec<MessageId>,
    /// Those of them whose text has been edited here since.
    #[serde(default)]
    pub edited_comments: Vec<MessageId>,
    /// Whether the other tracker has only the start of the title.
    #[serde(default)]
    pub title_cut: bool,
    /// Why pushing has failed: the refusal of this ticket, or else the connection's last error.
    pub error: Option<String>,
}

/// A ticket whose changes its tracker will not take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RefusedPush {
    pub connection: ConnectionId,
    pub key: String,
    pub reason: String,
}
