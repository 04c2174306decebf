//! Storing and finding handoffs.

use baton_domain::{
    Refusal,
    audit::{Change, EventKind, Field},
    handoffs::Handoff,
    ids::TicketId,
    members::Actor,
    page::{Page, Paging},
};

use crate::{
    Baton, Result,
    audit::Entry,
    store::{Json, Sql},
    transaction::{Reader, Writer},
};

impl Baton {
    pub async fn handoff(&self, actor: &Actor, task_id: &str) -> Result<Handoff> {
        self.reader(actor).await?.handoff(task_id).await
    }

    /// Newest first.
    pub async fn handoffs(&self, actor: &Actor, paging: &Paging) -> Result<Page<Handoff>> {
        let (mut reader, size) = (self.reader(actor).await?, paging.size()?);
        let older = paging.position::<TicketId>()?.map_or(sql!("TRUE"), |last| sql!("ticket_id < ?", last));
        let handoffs = reader.handoffs_where(sql!("? ORDER BY ticket_id DESC LIMIT ?", older, size + 1)).await?;
        Ok(Page::cut(handoffs, size, |handoff| handoff.ticket_id))
    }
}

impl Reader {
    pub async fn handoff(&mut self, task_id: &str) -> Result<Handoff> {
        Ok(self.find_handoff(task_id).await?.ok_or_else(|| Refusal::not_found("handoff", task_id))?)
    }

    pub async fn find_handoff(&mut self, task_id: &str) -> Result<Option<Handoff>> {
        Ok(self.handoffs_where(sql!("task_id = ?", task_id.trim())).await?.pop())
    }

    pub async fn handoff_on(&mut self, ticket: TicketId) -> Result<Option<Handoff>> {
        Ok(self.handoffs_where(sql!("ticket_id = ?", ticket)).await?.pop())
    }

    pub async fn open_handoff_on(&mut self, ticket: TicketId) -> Result<Option<Handoff>> {
        Ok(self.handoff_on(ticket).await?.filter(Handoff::is_open))
    }

    async fn handoffs_where(&mut self, condition: Sql) -> Result<Vec<Handoff>> {
        self.db
            .records(sql!("SELECT record FROM handoffs WHERE workspace_id = ? AND ?", self.workspace, condition))
            .await
    }
}

impl Writer {
    pub(super) async fn store_handoff(&mut self, handoff: &Handoff) -> Result<()> {
        self.trace.tickets.insert(handoff.ticket_id);
        self.db
            .execute(sql!("UPDATE handoffs SET record = ? WHERE ticket_id = ?", Json(handoff), handoff.ticket_id))
            .await
            .map(drop)
    }
}

pub(super) fn entry(kind: EventKind, handoff: &Handoff) -> Entry {
    let facts = [Change::added(Field::Handoff, &handoff.contract.task_id), Change::added(Field::Agent, &handoff.agent)];
    Entry::in_channel(kind, &handoff.channel()).under(Some(handoff.assignment_id)).changes(facts)
}
