//! Reading an inbox, and settling or clearing what is in it.

mod routing;
mod sending;

use baton_domain::Refusal;
use baton_domain::audit::EventKind;
use baton_domain::ids::TicketId;
use baton_domain::inbox::{Dismiss, InboxCounts, InboxItem, InboxKind, MarkRead};
use baton_domain::members::{Access, Actor};
use baton_domain::page::{Page, Paging, Pair};
use uuid::Uuid;

use crate::audit::Entry;
use crate::command::{Handle, Writer};
use crate::store::{Json, Sql};
use crate::{Baton, Result};

pub(crate) use self::sending::NewInboxItem;

load_fields!(InboxCounts { unread, decisions });

impl Baton {
    /// What waits for the caller: decisions and then notices, each newest first.
    pub async fn inbox(&self, actor: &Actor, paging: &Paging) -> Result<Page<InboxItem>> {
        let (size, Pair(decision, seq)) = (paging.size()?, paging.position()?.unwrap_or(Pair(2, 0)));
        let query = sql!(
            "SELECT seq, read, record FROM @inbox WHERE ? AND (decision, seq) < (?, ?) ORDER BY decision DESC, seq DESC LIMIT ?",
            own(actor),
            decision,
            seq,
            size + 1
        );
        let rows: Vec<(i64, bool, Json<InboxItem>)> = self.reader(actor).await?.db.all(query).await?;
        let page = Page::cut(rows, size, |(seq, _, Json(item))| Pair(item.decision.into(), *seq));
        Ok(page.map(|(_, read, Json(item))| InboxItem { read, ..item }))
    }

    pub async fn inbox_counts(&self, actor: &Actor) -> Result<InboxCounts> {
        let count = |condition| sql!("(SELECT COUNT(*) FROM @inbox WHERE ? AND ?)", own(actor), condition);
        let (notices, decisions) = (count(sql!("read = 0 AND decision = 0")), count(sql!("decision = 1")));
        self.reader(actor).await?.db.one(sql!("SELECT ? + ?, ?", notices, decisions, decisions)).await
    }
}

fn own(actor: &Actor) -> Sql {
    sql!("recipient_id = ?", actor.id())
}

impl Writer {
    /// Whether the actor has a decision about this.
    pub async fn is_asked_about(&mut self, about: impl Into<Uuid>) -> Result<bool> {
        let items = sql!("@inbox WHERE ? AND about_id = ? AND decision = 1", own(&self.actor), about.into());
        self.db.exists(items).await
    }

    pub async fn settle(&mut self, about: impl Into<Uuid>, kinds: &[InboxKind]) -> Result<()> {
        let condition = sql!("about_id = ? AND kind IN ?", about.into(), kinds);
        self.remove_items(condition).await.map(drop)
    }

    /// Settles those whose text no longer `stands`.
    pub async fn settle_unless(
        &mut self,
        about: impl Into<Uuid>,
        kind: InboxKind,
        stands: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let about = columns! { about_id: about.into(), kind: kind };
        let items: Vec<InboxItem> =
            self.db.records(sql!("SELECT record FROM @inbox WHERE ?", about.conditions())).await?;
        let settled: Vec<_> = items.iter().filter(|item| !stands(&item.text)).map(|item| item.id).collect();
        self.remove_items(sql!("id IN ?", settled.as_slice())).await.map(drop)
    }

    pub async fn settle_on_ticket(&mut self, ticket: TicketId, kinds: &[InboxKind]) -> Result<()> {
        self.remove_items(sql!("ticket_id = ? AND kind IN ?", ticket, kinds)).await.map(drop)
    }

    /// A ticket that leaves an inbox may need a timer in its place.
    async fn remove_items(&mut self, condition: Sql) -> Result<Vec<InboxItem>> {
        let delete = sql!(
            "DELETE FROM inbox WHERE workspace_id = ? AND ? RETURNING ticket_id, record",
            self.workspace,
            condition
        );
        let removed: Vec<(Option<TicketId>, Json<InboxItem>)> = self.db.all(delete).await?;
        self.trace.tickets.extend(removed.iter().filter_map(|(ticket, _)| *ticket));
        Ok(removed.into_iter().map(|(_, Json(item))| item).collect())
    }
}

impl Handle for MarkRead {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let mut update =
            sql!("UPDATE inbox SET read = 1 WHERE workspace_id = ? AND ?", writer.workspace, own(&writer.actor));
        update.and(self.item.map_or(sql!("read = 0"), |item| sql!("id = ?", item)));
        match (writer.db.execute(update).await?, self.item) {
            (0, Some(item)) => Err(Refusal::not_found("inbox item", item).into()),
            _ => Ok(()),
        }
    }
}

impl Handle for Dismiss {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let removed =
            writer.remove_items(sql!("id = ? AND recipient_id = ?", self.item, writer.actor.id())).await?.pop();
        let item = removed.ok_or_else(|| Refusal::not_found("inbox item", self.item))?;
        if item.decision {
            writer.actor.authorize(Access::HumanContributor)?;
            item.kind.check_dismissal()?;
            match (item.kind, item.assignment_id) {
                (InboxKind::Waiting, Some(id)) => writer.wait_longer(id).await?,
                (InboxKind::Returned, Some(id)) => writer.put_off(id).await?,
                _ => {}
            }
            let dismissed = Entry::anywhere(EventKind::DecisionDismissed, item.channel.as_ref(), &item.subject)
                .under(item.assignment_id);
            writer.record(dismissed.note(Some(item.kind.label().into()))).await?;
        }
        Ok(())
    }
}
