//! Remembers the reply to a keyed command, in the command's own transaction, so that a retry does nothing twice.

use baton_domain::{Code, Command, Refusal, Reply, limits, members::Actor};
use jiff::SignedDuration;

use crate::{Error, Result, secrets::sha256, store::Json, transaction::Writer};

const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

pub(crate) struct KeyedCommand {
    /// Each caller has keys of its own.
    caller: String,
    key: String,
    command_hash: String,
}

impl KeyedCommand {
    pub fn new(actor: &Actor, key: &str, command: &Command) -> Result<Self> {
        Ok(Self {
            caller: actor.id().map(|id| id.to_string()).unwrap_or_default(),
            key: limits::line("idempotency key", key, limits::IDEMPOTENCY_KEY_CHARS)?,
            command_hash: command_hash(command)?,
        })
    }

    pub async fn earlier_reply(&self, writer: &mut Writer) -> Result<Option<Reply>> {
        let (workspace, cutoff) = (writer.workspace, writer.now - REMEMBERED_FOR);
        let forget = sql!("DELETE FROM idempotency_keys WHERE workspace_id = ? AND created_at < ?", workspace, cutoff);
        writer.db.execute(forget).await?;
        let query = sql!(
            "SELECT command_hash, reply FROM idempotency_keys WHERE workspace_id = ? AND caller = ? AND key = ?",
            workspace,
            self.caller,
            self.key
        );
        match writer.db.first::<(String, Json<Reply>)>(query).await? {
            Some((hash, _)) if hash != self.command_hash => {
                let detail = "This idempotency key was used for a different request. Use a new key for each.";
                Err(Refusal::new(Code::IdempotencyMismatch, detail).into())
            }
            earlier => Ok(earlier.map(|(_, Json(reply))| reply)),
        }
    }

    pub async fn keep(self, writer: &mut Writer, reply: &Reply) -> Result<()> {
        let row = columns! {
            workspace_id: writer.workspace,
            caller: self.caller,
            key: self.key,
            command_hash: self.command_hash,
            created_at: writer.now,
            reply: Json(reply.clone().without_secrets()),
        };
        writer.db.execute(row.insert_into("idempotency_keys")).await.map(drop)
    }
}

pub(crate) fn command_hash(command: &Command) -> Result<String> {
    Ok(sha256(&serde_json::to_string(command).map_err(Error::fault)?))
}
