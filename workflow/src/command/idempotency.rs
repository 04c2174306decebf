//! Remembers the reply to a keyed command, in the command's own transaction, so that a retry does nothing twice.

use baton_domain::members::Actor;
use baton_domain::{Code, Command, Refusal, Reply, limits};
use jiff::{SignedDuration, Timestamp};

use crate::command::{Reader, Writer};
use crate::secrets::fingerprint;
use crate::store::{Bulk, Json, Sql};
use crate::{Baton, Error, Result};

const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);
const FORGET: Bulk = Bulk::new(
    "idempotency_keys",
    "DELETE FROM idempotency_keys WHERE (workspace_id, caller, key) IN (
         SELECT old.workspace_id, old.caller, old.key FROM ? CROSS JOIN idempotency_keys old
         WHERE old.workspace_id = column1 AND old.created_at < column2)",
);

pub(crate) struct KeyedCommand {
    /// Each caller has keys of its own.
    caller: String,
    key: String,
    command_hash: String,
}

impl KeyedCommand {
    pub fn new(actor: &Actor, key: &str, command: &Command) -> Result<Self> {
        Ok(Self {
            caller: caller(actor),
            key: limits::line("idempotency key", key, limits::IDEMPOTENCY_KEY_CHARS)?,
            command_hash: fingerprint(command)?,
        })
    }

    pub async fn earlier_reply(&self, writer: &mut Writer) -> Result<Option<Reply>> {
        let query = sql!(
            "SELECT created_at, command_hash, reply FROM @idempotency_keys WHERE caller = ? AND key = ?",
            self.caller,
            self.key
        );
        match writer.db.first::<(Timestamp, String, Json<Reply>)>(query).await? {
            Some((at, ..)) if at < writer.now - REMEMBERED_FOR => {
                let cutoff = row![writer.workspace, writer.now - REMEMBERED_FOR];
                writer.db.execute_for_each(&FORGET, vec![cutoff]).await.map(|()| None)
            }
            Some((_, hash, _)) if hash != self.command_hash => {
                let detail = "This idempotency key was used for a different request. Use a new key for each.";
                Err(Refusal::new(Code::IdempotencyMismatch, detail).into())
            }
            earlier => Ok(earlier.map(|(.., Json(reply))| reply)),
        }
    }

    /// The command's events are those after `since`.
    pub fn keep(self, writer: &mut Writer, reply: &Reply, since: i64) -> Result<()> {
        let row = columns! {
            workspace_id: writer.workspace,
            caller: self.caller,
            key: self.key,
            command_hash: self.command_hash,
            created_at: writer.now,
            after_seq: since,
            last_seq: writer.counters.head.seq,
            reply: reply.kept().map_err(Error::fault)?,
        };
        let cutoff = row![writer.workspace, writer.now - REMEMBERED_FOR];
        writer.db.later(FORGET, vec![cutoff])?;
        writer.db.insert_later("idempotency_keys", vec![row], "")
    }
}

impl Baton {
    /// Whether the actor's request under this key was carried out.
    pub async fn has_answered(&self, actor: &Actor, key: &str) -> Result<bool> {
        Ok(self.reader(actor).await?.events_of_request(key).await?.is_some())
    }
}

impl Reader {
    /// The condition that picks the events which the actor's request under this key made, if there was one.
    pub async fn events_of_request(&mut self, key: &str) -> Result<Option<Sql>> {
        let key = limits::line("idempotency key", key, limits::IDEMPOTENCY_KEY_CHARS)?;
        let request = columns! { caller: caller(&self.actor), key: key };
        let query = sql!("SELECT after_seq, last_seq FROM @idempotency_keys WHERE ?", request.conditions());
        Ok(self.db.first::<(i64, i64)>(query).await?.map(|(after, last)| sql!("seq > ? AND seq <= ?", after, last)))
    }
}

fn caller(actor: &Actor) -> String {
    actor.id().map(|id| id.to_string()).unwrap_or_default()
}
