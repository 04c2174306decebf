//! Stores a run's transcript. It makes no events, so a page that shows one asks for more as the run goes on.

use baton_domain::audit::{Change, Field};
use baton_domain::coding::{AppendTranscript, TranscriptEntry, TranscriptHead};
use baton_domain::ids::AssignmentId;
use baton_domain::members::Actor;
use baton_domain::page::{Page, Paging};
use uuid::Uuid;

use crate::audit::new_salt;
use crate::command::{Handle, Reader, Writer};
use crate::store::Json;
use crate::{Baton, Result};

load_fields!(TranscriptHead { entries, bytes, digest });

impl Baton {
    /// Oldest first. A cursor is the position of the last entry that was read.
    pub async fn transcript(&self, actor: &Actor, run: AssignmentId, paging: &Paging) -> Result<Page<TranscriptEntry>> {
        let (mut reader, size) = (self.reader(actor).await?, paging.size()?);
        reader.assignment(run).await?;
        let query = sql!(
            "SELECT position, at, salt, record FROM @transcripts[by_position]
             WHERE assignment_id = ? AND position > ? ORDER BY position LIMIT ?",
            run,
            paging.position::<i64>()?.unwrap_or(0),
            size + 1
        );
        let entry = |(position, at, salt, Json(passage))| TranscriptEntry { position, at, salt, passage };
        let entries = reader.db.all(query).await?.into_iter().map(entry).collect();
        Ok(Page::cut(entries, size, |entry| entry.position))
    }
}

impl Handle for AppendTranscript {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let run = writer.own_assignment(self.assignment).await?;
        writer.actor.check_own_token()?;
        let (mut head, mut rows) = (writer.transcript_head(run.id).await?.unwrap_or_default(), Vec::new());
        for passage in self.news(&run, &head)? {
            let Some(entry) = head.append(passage, new_salt(), writer.now) else { break };
            rows.push(columns! {
                id: Uuid::now_v7(),
                workspace_id: writer.workspace,
                assignment_id: run.id,
                channel_id: run.channel_id,
                position: entry.position,
                at: entry.at,
                salt: entry.salt,
                record: Json(&entry.passage),
                bytes: head.bytes,
                digest: head.digest,
            });
        }
        writer.db.insert_later("transcripts", rows, "")
    }
}

impl Reader {
    async fn transcript_head(&mut self, run: AssignmentId) -> Result<Option<TranscriptHead>> {
        let last = sql!(
            "SELECT position, bytes, digest FROM @all_transcripts[by_position]
             WHERE assignment_id = ? ORDER BY position DESC LIMIT 1",
            run
        );
        self.db.first(last).await
    }

    /// For the event that closes the run.
    pub async fn transcript_seal(&mut self, run: AssignmentId) -> Result<Option<Change>> {
        Ok(self.transcript_head(run).await?.map(|head| Change::added(Field::Transcript, head)))
    }
}
