//! The records of artifacts. Their bytes are the server's business.

use baton_domain::assignments::TimerKind;
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::channels::{
    AnnounceArtifact, Artifact, ArtifactState, ChannelTag, ClaimUpload, DeleteArtifact, MarkArtifactStored,
    PublishArtifact, UNPOSTED, UPLOAD_SETTLED,
};
use baton_domain::ids::{ArtifactId, WorkspaceId};
use baton_domain::members::Actor;
use baton_domain::tickets::Ticket;
use baton_domain::{Code, Refusal};

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::secrets::new_id;
use crate::store::{Json, Sql};
use crate::{Baton, Result};

const MOST_LISTED: usize = 500;

impl Baton {
    /// In any state. Only a published one may be downloaded.
    pub async fn artifact(&self, actor: &Actor, id: ArtifactId) -> Result<Artifact> {
        self.reader(actor).await?.artifact(id).await.map(|(artifact, _)| artifact)
    }

    /// The published files of every workspace. Every other has a timer.
    pub async fn all_files(&self) -> Result<Vec<(WorkspaceId, ArtifactId)>> {
        let published = sql!(
            "SELECT workspace_id, id FROM artifacts WHERE id NOT IN (SELECT subject_id FROM timers WHERE kind = ?)",
            TimerKind::Artifact
        );
        self.pools().read().await?.all(published).await
    }

    /// Some of the files whose bytes are to be removed. Report each with [`Self::forget_file`].
    pub async fn discarded_files(&self) -> Result<Vec<(WorkspaceId, ArtifactId)>> {
        self.pools().read().await?.all(sql!("SELECT workspace_id, id FROM discarded_files LIMIT ?", MOST_LISTED)).await
    }

    pub async fn forget_file(&self, id: ArtifactId) -> Result<()> {
        self.pools().write(sql!("DELETE FROM discarded_files WHERE id = ?", id)).await.map(drop)
    }
}

impl Reader {
    /// The files that a ticket's description and comments link to, oldest first.
    pub async fn files_of(&mut self, ticket: &Ticket) -> Result<Vec<Artifact>> {
        let texts = sql!(
            "SELECT content FROM @messages[by_channel] WHERE channel_id = ? AND content LIKE '%/artifacts/%'",
            ticket.id
        );
        let texts: Vec<String> = self.db.all(texts).await?;
        let mut ids: Vec<_> =
            texts.iter().chain([&ticket.description]).flat_map(|text| Artifact::ids_in(text)).collect();
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        ids.sort_unstable();
        ids.dedup();
        ids.truncate(MOST_LISTED);
        let query = sql!(
            "SELECT record FROM ? AS wanted CROSS JOIN @artifacts WHERE id = wanted.column1 ORDER BY id",
            Sql::table(&ids)
        );
        let found: Vec<(Artifact, Option<ChannelTag>)> = self.db.records(query).await?;
        Ok(found.into_iter().map(|(artifact, _)| artifact).collect())
    }

    async fn artifact(&mut self, id: ArtifactId) -> Result<(Artifact, Option<ChannelTag>)> {
        let query = sql!("SELECT record FROM @artifacts WHERE id = ?", id);
        Ok(self.db.records(query).await?.pop().ok_or_else(|| Refusal::not_found("artifact", id))?)
    }
}

impl Writer {
    async fn store_artifact(&mut self, artifact: &Artifact, channel: Option<&ChannelTag>) -> Result<()> {
        let rest = columns! { workspace_id: self.workspace, channel_id: artifact.channel_id, uploader_id: artifact.uploader.id, record: Json((artifact, channel)) };
        self.db.execute(columns! { id: artifact.id }.upsert_into("artifacts", rest)).await.map(drop)
    }

    async fn publish(&mut self, mut artifact: Artifact, channel: Option<&ChannelTag>) -> Result<Artifact> {
        artifact.state = ArtifactState::Published;
        self.store_artifact(&artifact, channel).await?;
        self.set_timer(TimerKind::Artifact, artifact.id, None).await?;
        self.set_timer(TimerKind::Attachment, artifact.id, channel.is_none().then_some(self.now + UNPOSTED)).await?;
        let kind = if channel.is_some() { EventKind::ArtifactPublished } else { EventKind::FileAttached };
        let shared = Entry::anywhere(kind, channel, &artifact.filename).under(artifact.assignment_id);
        self.record(shared.changes([Change::added(Field::Artifact, &artifact)])).await?;
        Ok(artifact)
    }

    /// A file that a text links to is kept, and is seen with the text. Nobody gains sight of one by linking to it.
    pub async fn keep_posted_files(&mut self) -> Result<()> {
        while let Some((id, seq)) = self.trace.posted.pop_first() {
            if self.db.exists(sql!("@artifacts WHERE id = ?", id)).await? {
                let posting =
                    columns! { workspace_id: self.workspace, artifact_id: id, seq: seq }.insert_into("postings");
                self.db.execute(posting).await?;
                self.set_timer(TimerKind::Attachment, id, None).await?;
            }
        }
        Ok(())
    }

    /// An upload that arrived but was never declared complete is published; one that never arrived is forgotten.
    pub async fn settle_upload(&mut self, id: ArtifactId) -> Result<()> {
        match self.artifact(id).await? {
            (artifact, channel) if artifact.state == ArtifactState::Stored => {
                self.publish(artifact, channel.as_ref()).await.map(drop)
            }
            _ => self.discard(id).await,
        }
    }

    /// Forgets an artifact, and has its bytes removed.
    pub async fn discard(&mut self, id: ArtifactId) -> Result<()> {
        self.db.execute(sql!("DELETE FROM artifacts WHERE id = ?", id)).await?;
        let postings = columns! { workspace_id: self.workspace, artifact_id: id };
        self.db.execute(sql!("DELETE FROM postings WHERE ?", postings.conditions())).await?;
        for kind in [TimerKind::Artifact, TimerKind::Attachment] {
            self.set_timer(kind, id, None).await?;
        }
        let row = columns! { id: id, workspace_id: self.workspace }.insert_into("discarded_files");
        self.db.execute(sql!("? ON CONFLICT DO NOTHING", row)).await.map(drop)
    }
}

impl Handle for AnnounceArtifact {
    async fn handle(self, writer: &mut Writer) -> Result<Artifact> {
        let (filename, content_type, size_bytes) = self.checked()?;
        let channel = match &self.channel_id {
            Some(channel) => Some(writer.channel(channel).await?),
            None => None,
        };
        if let Some(assignment) = self.assignment_id {
            writer.assignment(assignment).await?.check_worker(&writer.actor)?;
        }
        let artifact = Artifact {
            id: new_id(),
            channel_id: channel.as_ref().map(|channel| channel.id),
            assignment_id: self.assignment_id,
            filename,
            content_type,
            size_bytes,
            state: ArtifactState::Announced,
            uploader: writer.principal(&"me".into()).await?,
            created_at: writer.now,
        };
        writer.store_artifact(&artifact, channel.as_ref()).await?;
        writer.set_timer(TimerKind::Artifact, artifact.id, Some(writer.now + UPLOAD_SETTLED)).await?;
        Ok(artifact)
    }
}

impl Handle for ClaimUpload {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let Self { artifact, claimed } = self;
        let update = sql!(
            "UPDATE artifacts SET claimed = ? WHERE workspace_id = ? AND id = ? AND claimed <> ?",
            claimed,
            writer.workspace,
            artifact,
            claimed
        );
        if writer.db.execute(update).await? == 0 && claimed {
            return Err(Refusal::new(Code::AlreadyExists, "This file has been uploaded already.").into());
        }
        Ok(())
    }
}

impl Handle for DeleteArtifact {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let (artifact, channel) = writer.artifact(self.artifact).await?;
        artifact.check_deleter(&writer.actor)?;
        writer.discard(artifact.id).await?;
        let deleted = Entry::anywhere(EventKind::FileDeleted, channel.as_ref(), &artifact.filename);
        writer.record(deleted.changes([Change::removed(Field::Artifact, &artifact)])).await.map(drop)
    }
}

impl Handle for MarkArtifactStored {
    async fn handle(self, writer: &mut Writer) -> Result<Artifact> {
        let (mut artifact, channel) = writer.artifact(self.artifact).await?;
        artifact.state = artifact.state.max(ArtifactState::Stored);
        writer.store_artifact(&artifact, channel.as_ref()).await.map(|()| artifact)
    }
}

impl Handle for PublishArtifact {
    async fn handle(self, writer: &mut Writer) -> Result<Artifact> {
        let (artifact, channel) = writer.artifact(self.artifact).await?;
        if writer.actor.id() != Some(artifact.uploader.id) {
            return Err(Refusal::forbidden(format!("This upload is {}'s.", artifact.uploader.name)).into());
        }
        match artifact.state {
            ArtifactState::Announced => {
                Err(Refusal::invalid("The file has not arrived. PUT it to its upload URL first.").into())
            }
            ArtifactState::Stored => writer.publish(artifact, channel.as_ref()).await,
            ArtifactState::Published => Ok(artifact),
        }
    }
}
