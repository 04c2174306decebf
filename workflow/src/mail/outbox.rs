//! The outbox. It spans workspaces, as accounts do, so a mail is claimed and settled by one statement and no lock.

use baton_domain::Refusal;
use baton_domain::ids::{InboxItemId, MailId, WorkspaceId};
use baton_domain::mail::{Bounce, MAIL_CLAIM, MAILS_KEPT, MailKind, OutboxEntry, SendTestMail, check_mail_is_set_up};
use baton_domain::members::{Access, Actor};
use baton_domain::page::{Page, Paging};
use jiff::Timestamp;
use uuid::Uuid;

use crate::command::{Handle, Writer};
use crate::secrets::new_id;
use crate::store::{Connection, Json};
use crate::{Baton, Result};

load_columns! {
    const ENTRY for OutboxEntry {
        id: "id",
        kind: "kind",
        to: "address",
        created_at: "created_at",
        tries: "tries",
        next_try_at: "due_at",
        sent_at: "sent_at",
        error: "error",
    }
}

pub(crate) struct NewMail<'a> {
    pub kind: MailKind,
    pub to: &'a str,
    pub workspace: Option<WorkspaceId>,
    /// Its reader, its invitation or its account.
    pub about: Option<Uuid>,
    pub items: &'a [InboxItemId],
}

/// A mail that this node is to send.
pub struct ClaimedMail {
    pub entry: OutboxEntry,
    pub(super) about: Option<Uuid>,
    pub(super) items: Vec<InboxItemId>,
}

load_fields!(ClaimedMail { entry, about, items });

impl<'a> NewMail<'a> {
    pub fn new(kind: MailKind, to: &'a str, about: impl Into<Uuid>) -> Self {
        Self { kind, to, workspace: None, about: Some(about.into()), items: &[] }
    }

    pub async fn queue(self, db: &mut Connection, now: Timestamp) -> Result<OutboxEntry> {
        let row = columns! {
            id: new_id::<MailId>(),
            workspace_id: self.workspace,
            kind: self.kind,
            address: self.to,
            about_id: self.about,
            items: Json(self.items),
            created_at: now,
            tries: 0_i64,
            due_at: now,
        };
        db.one(sql!("? RETURNING {ENTRY}", row.insert_into("mails"))).await
    }
}

impl Baton {
    /// The workspace's mails of the last week, newest first.
    pub async fn outbox(&self, actor: &Actor, paging: &Paging) -> Result<Page<OutboxEntry>> {
        actor.authorize(Access::Admin)?;
        let size = paging.size()?;
        let older = paging.position::<MailId>()?.map_or(sql!("TRUE"), |last| sql!("id < ?", last));
        let query = sql!("SELECT {ENTRY} FROM @mails WHERE ? ORDER BY id DESC LIMIT ?", older, size + 1);
        Ok(Page::cut(self.reader(actor).await?.db.all(query).await?, size, |entry: &OutboxEntry| entry.id))
    }

    /// The mail that has been due for longest. No other node gets it, unless this one fails to settle it in time.
    pub async fn claim_mail(&self) -> Result<Option<ClaimedMail>> {
        loop {
            let now = self.now();
            let first = sql!("SELECT id FROM mails WHERE due_at <= ? ORDER BY due_at, id LIMIT 1", now);
            let Some(id) = self.pools().read().await?.first::<Uuid>(first).await? else { return Ok(None) };
            let claim = sql!(
                "UPDATE mails SET due_at = ? WHERE id = ? AND due_at <= ? RETURNING {ENTRY}, about_id, items",
                now + MAIL_CLAIM,
                id,
                now
            );
            let mut db = self.pools().begin().await?;
            let claimed = db.first(claim).await?;
            db.commit().await?;
            if claimed.is_some() {
                return Ok(claimed);
            }
        }
    }

    pub async fn settle_mail(
        &self,
        ClaimedMail { mut entry, .. }: ClaimedMail,
        outcome: Result<(), Bounce>,
    ) -> Result<()> {
        entry.settle(outcome, self.now());
        let state =
            columns! { tries: entry.tries, due_at: entry.next_try_at, sent_at: entry.sent_at, error: entry.error };
        let mut db = self.pools().begin().await?;
        db.execute(sql!("UPDATE mails SET ? WHERE id = ?", state.assignments(), entry.id)).await?;
        db.execute(sql!("DELETE FROM mails WHERE created_at < ? AND due_at IS NULL", self.now() - MAILS_KEPT)).await?;
        db.commit().await
    }

    /// For one that has nothing left to say.
    pub async fn discard_mail(&self, mail: ClaimedMail) -> Result<()> {
        self.pools().write(sql!("DELETE FROM mails WHERE id = ?", mail.entry.id)).await.map(drop)
    }
}

impl Writer {
    pub async fn queue_mail(&mut self, mail: NewMail<'_>) -> Result<OutboxEntry> {
        let (workspace, now) = (Some(self.workspace), self.now);
        NewMail { workspace, ..mail }.queue(&mut self.db, now).await
    }
}

impl Handle for SendTestMail {
    async fn handle(self, writer: &mut Writer) -> Result<OutboxEntry> {
        check_mail_is_set_up(writer.baton.sends_mail())?;
        let me = writer.member(&"me".into()).await?;
        let address = me.email.ok_or_else(|| Refusal::not_found("address of", &me.name))?;
        writer.queue_mail(NewMail::new(MailKind::Test, &address, me.id)).await
    }
}
