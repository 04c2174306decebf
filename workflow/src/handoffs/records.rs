//! Storing and finding handoffs.

use baton_domain::Refusal;
use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::handoffs::Handoff;
use baton_domain::ids::TicketId;
use baton_domain::members::{Actor, PrincipalKind};
use baton_domain::page::{Page, Paging};

use crate::audit::Entry;
use crate::command::{Reader, Writer};
use crate::store::{Json, Sql};
use crate::{Baton, Result};

impl Baton {
    pub async fn handoff(&self, actor: &Actor, task_id: &str) -> Result<Handoff> {
        let mut reader = self.reader(actor).await?;
        match reader.find_handoff(task_id).await? {
            Some(handoff) => Ok(handoff),
            // Its sender has yet to verify it.
            None => Ok(reader
                .own_hidden_handoff(task_id)
                .await?
                .filter(|it| it.is_open() && it.is_sender(actor))
                .ok_or_else(|| Refusal::not_found("handoff", task_id))?),
        }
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
    /// For a command on it. Its parties find it even where they do not see its ticket.
    pub(super) async fn handoff(&mut self, task_id: &str) -> Result<Handoff> {
        let found = match self.find_handoff(task_id).await? {
            None => self.own_hidden_handoff(task_id).await?,
            seen => seen,
        };
        Ok(found.ok_or_else(|| Refusal::not_found("handoff", task_id))?)
    }

    /// One that the actor, an agent, sent or has had the latest attempt at.
    async fn own_hidden_handoff(&mut self, task_id: &str) -> Result<Option<Handoff>> {
        let Some(agent) = self.actor.principal().filter(|it| it.kind == PrincipalKind::Agent).map(|it| it.id) else {
            return Ok(None);
        };
        let query = sql!("SELECT record FROM @all_handoffs WHERE task_id = ?", task_id.trim());
        let Some(handoff): Option<Handoff> = self.db.records(query).await?.pop() else { return Ok(None) };
        let attempts = sql!("@all_assignments WHERE id = ? AND agent_id = ?", handoff.assignment_id, agent);
        Ok((handoff.sender.id == agent || self.db.exists(attempts).await?).then_some(handoff))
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
        self.db.records(sql!("SELECT record FROM @handoffs WHERE ?", condition)).await
    }
}

impl Writer {
    /// As the command has left it.
    pub(super) async fn handoff_now(&mut self, task_id: &str) -> Result<Handoff> {
        self.pass_on_news().await?;
        self.seeing_all().handoff(task_id).await
    }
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
