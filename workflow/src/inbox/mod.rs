//! Reading an inbox, and settling or clearing what is in it.

mod new_item;
mod reminders;
mod routing;
mod sending;

use baton_domain::Refusal;
use baton_domain::assignments::TimerKind;
use baton_domain::audit::EventKind;
use baton_domain::ids::{AssignmentId, InboxItemId, PrincipalId, TicketId};
use baton_domain::inbox::{Dismiss, InboxCounts, InboxFilter, InboxItem, InboxKind, MarkRead, Snooze};
use baton_domain::members::{Access, Actor};
use baton_domain::page::{Page, Paging, Pair};
use jiff::Timestamp;
use uuid::Uuid;

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::store::{Json, Sql};
use crate::{Baton, Result};

pub(crate) use self::new_item::NewInboxItem;

load_fields!(InboxCounts { unread, decisions });

impl Baton {
    /// What waits for the caller: decisions and then notices, each newest first.
    pub async fn inbox(&self, actor: &Actor, paging: &Paging) -> Result<Page<InboxItem>> {
        self.inbox_by(actor, InboxFilter::default(), paging).await
    }

    pub async fn inbox_by(&self, actor: &Actor, filter: InboxFilter, paging: &Paging) -> Result<Page<InboxItem>> {
        let (mut reader, size) = (self.reader(actor).await?, paging.size()?);
        let mut wanted = if filter.snoozed { sql!("i.snoozed_until > ?", reader.now) } else { reader.is_awake() };
        if let Some(Pair(decision, Pair(seq, id))) = paging.position::<Pair<Pair<InboxItemId>>>()? {
            wanted.and(sql!(
                "(i.decision, i.seq) <= (?, ?) AND (i.decision, i.seq, i.id) < (?, ?, ?)",
                decision,
                seq,
                decision,
                seq,
                id
            ));
        }
        let rows = reader
            .own_items(sql!("? ORDER BY i.decision DESC, i.seq DESC, i.id DESC LIMIT ?", wanted, size + 1))
            .await?;
        let page = Page::cut(rows, size, |(seq, item)| Pair(i64::from(item.decision), Pair(*seq, item.id)));
        Ok(page.map(|(_, item)| item))
    }

    pub async fn inbox_counts(&self, actor: &Actor) -> Result<InboxCounts> {
        self.reader(actor).await?.inbox_counts().await
    }
}

fn own(actor: &Actor) -> Sql {
    sql!("recipient_id = ?", actor.id())
}

impl Reader {
    /// Whether the actor has a decision about this.
    pub async fn is_asked_about(&mut self, about: impl Into<Uuid>) -> Result<bool> {
        let items = sql!("@inbox WHERE ? AND about_id = ? AND decision = 1", own(&self.actor), about.into());
        self.db.exists(items).await
    }
}

impl Writer {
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
        self.settle_items(&settled).await
    }

    pub async fn settle_items(&mut self, items: &[InboxItemId]) -> Result<()> {
        self.remove_items(sql!("id IN ?", items)).await.map(drop)
    }

    pub async fn settle_on_ticket(&mut self, ticket: TicketId, kinds: &[InboxKind]) -> Result<Vec<InboxItem>> {
        self.remove_items(sql!("ticket_id = ? AND kind IN ?", ticket, kinds)).await
    }

    /// For someone who has the same result before them as a decision.
    pub async fn mark_outcome_read(&mut self, run: AssignmentId, person: PrincipalId) -> Result<()> {
        let notice =
            columns! { workspace_id: self.workspace, about_id: run, recipient_id: person, kind: InboxKind::Outcome };
        self.db.execute(sql!("UPDATE inbox SET read = 1 WHERE ?", notice.conditions())).await.map(drop)
    }

    /// Whoever answers a result needs no notice of it.
    pub async fn settle_own_outcome(&mut self, run: AssignmentId) -> Result<()> {
        let Some(actor) = self.actor.id() else { return Ok(()) };
        let notice = columns! { about_id: run, recipient_id: actor, kind: InboxKind::Outcome };
        self.remove_items(notice.conditions()).await.map(drop)
    }

    /// A ticket that leaves an inbox may need a timer in its place.
    async fn remove_items(&mut self, condition: Sql) -> Result<Vec<InboxItem>> {
        let delete = sql!(
            "DELETE FROM inbox WHERE workspace_id = ? AND ? RETURNING ticket_id, record",
            self.workspace,
            condition
        );
        let removed: Vec<(Option<TicketId>, Json<InboxItem>)> = self.db.all(delete).await?;
        let decisions = || removed.iter().filter(|(_, Json(item))| item.decision);
        self.trace.tickets.extend(decisions().filter_map(|(ticket, _)| *ticket));
        for (_, Json(item)) in decisions().collect::<Vec<_>>() {
            self.set_timer(TimerKind::Decision, item.id, None).await?;
        }
        Ok(removed.into_iter().map(|(_, Json(item))| item).collect())
    }
}

impl Handle for MarkRead {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let mut update =
            sql!("UPDATE inbox SET read = 1 WHERE workspace_id = ? AND ?", writer.workspace, own(&writer.actor));
        update.and(self.item.map_or(sql!("read = 0 AND ?", writer.is_awake()), |item| sql!("id = ?", item)));
        match (writer.db.execute(update).await?, self.item) {
            (0, Some(item)) => Err(Refusal::not_found("inbox item", item).into()),
            _ => Ok(()),
        }
    }
}

impl Handle for Dismiss {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let item = writer.own_item(self.item).await?;
        // The coordinator may have a copy of a decision.
        let filing = sql!("SELECT about_id, project_id FROM @inbox WHERE id = ?", item.id);
        let (about, project): (Uuid, _) = writer.db.one(filing).await?;
        let copies = sql!("about_id = ? AND kind = ? AND (id = ? OR decision = 1)", about, item.kind, item.id);
        let copies: Vec<InboxItem> = writer.db.records(sql!("SELECT record FROM @inbox WHERE ?", copies)).await?;
        let copies = copies.iter().filter(|copy| copy.assignment_id == item.assignment_id).map(|copy| copy.id);
        writer.settle_items(&copies.collect::<Vec<_>>()).await?;
        if item.decision {
            writer.actor.authorize(Access::HumanContributor)?;
            item.kind.check_dismissal()?;
            match (item.kind, item.assignment_id) {
                (InboxKind::Waiting, Some(id)) => writer.wait_longer(id).await?,
                (InboxKind::Returned, Some(id)) => writer.put_off(id).await?,
                (InboxKind::Stalled, _) | (InboxKind::BudgetStop, None) => writer.wait_longer_for(about).await?,
                _ => {}
            }
            let dismissed = Entry::anywhere(EventKind::DecisionDismissed, item.channel.as_ref(), &item.subject)
                .under(item.assignment_id)
                .or_project(project);
            writer.record(dismissed.note(Some(item.kind.label().into()))).await?;
        }
        Ok(())
    }
}

impl Handle for Snooze {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        self.check(writer.now)?;
        let item = writer.own_item(self.item).await?;
        let mail_at = self.until.and_then(|until| writer.if_mailed(item.kind.mail_time(until)));
        let state = columns! { snoozed_until: self.until, read: false, mail_at: mail_at };
        writer.db.execute(sql!("UPDATE inbox SET ? WHERE id = ?", state.assignments(), item.id)).await.map(drop)
    }
}

impl Reader {
    /// Each with its seq. `rest` goes on from a `WHERE` on `inbox i`.
    pub async fn own_items(&mut self, rest: Sql) -> Result<Vec<(i64, InboxItem)>> {
        let query = sql!(
            "SELECT i.seq, i.record, i.read, i.snoozed_until, t.title FROM @inbox i LEFT JOIN @tickets t ON t.id = i.channel_id
             WHERE ? AND ?",
            own(&self.actor),
            rest
        );
        let rows = self.db.all(query).await?;
        let item = |(seq, Json(item), (read, until, ticket_title)): (_, _, (_, Option<Timestamp>, _))| {
            (seq, InboxItem { read, ticket_title, snoozed_until: until.filter(|&until| until > self.now), ..item })
        };
        Ok(rows.into_iter().map(item).collect())
    }

    async fn own_item(&mut self, id: InboxItemId) -> Result<InboxItem> {
        let found = self.own_items(sql!("i.id = ?", id)).await?.pop();
        Ok(found.ok_or_else(|| Refusal::not_found("inbox item", id))?.1)
    }

    /// The condition that an item is not snoozed.
    pub fn is_awake(&self) -> Sql {
        sql!("(snoozed_until IS NULL OR snoozed_until <= ?)", self.now)
    }

    pub async fn inbox_counts(&mut self) -> Result<InboxCounts> {
        let count = |condition| {
            sql!("(SELECT COUNT(*) FROM @inbox WHERE ? AND ? AND ?)", own(&self.actor), self.is_awake(), condition)
        };
        let (notices, decisions) = (count(sql!("read = 0 AND decision = 0")), count(sql!("decision = 1")));
        self.db.one(sql!("SELECT ? + ?, ?", notices, decisions, decisions)).await
    }
}
