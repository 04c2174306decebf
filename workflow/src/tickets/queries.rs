//! The queries on tickets that callers see.

use baton_domain::{
    ids::TicketRef,
    members::Actor,
    page::{Page, Paging},
    tickets::{Readiness, Ticket, TicketDetail, TicketFilter, TicketRow},
};

use crate::{Baton, Result, command::Reader};

impl Baton {
    pub async fn ticket(&self, actor: &Actor, ticket: &TicketRef) -> Result<Ticket> {
        self.reader(actor).await?.ticket(ticket).await
    }

    /// Unless the filter has a sort order, a search puts a key's ticket first, then matches in titles, then the rest.
    pub async fn tickets(&self, actor: &Actor, filter: &TicketFilter, paging: &Paging) -> Result<Page<TicketRow>> {
        self.reader(actor).await?.tickets(filter, paging).await
    }

    /// Also finds a ticket in the trash, so that its page can offer to restore it.
    pub async fn ticket_detail(&self, actor: &Actor, ticket: &TicketRef) -> Result<TicketDetail> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket_even_in_trash(ticket).await?;
        let links = reader.links(ticket.id).await?;
        let assignments = reader.latest_assignments(sql!("ticket_id = ?", ticket.id), &Paging::first(20)).await?.items;
        let active = if assignments.is_empty() && !reader.scope().is_guests() {
            Vec::new()
        } else {
            reader.active_on(ticket.id).await?
        };
        Ok(TicketDetail {
            ancestors: match ticket.parent_id {
                Some(parent) => reader.lineage(parent).await?,
                None => Vec::new(),
            },
            children: match ticket.children.is_empty() {
                true => Page::default(),
                false => reader.children(ticket.id, &Paging::default()).await?,
            },
            collaborators: reader.collaborators(&ticket).await?,
            timeline: reader.timeline(&(&ticket).into(), &Paging::default()).await?,
            readiness: Readiness::of(&ticket, &links, &active),
            handoff: if assignments.is_empty() { None } else { reader.handoff_on(ticket.id).await? },
            meter: match assignments.is_empty() && ticket.children.is_empty() && ticket.budget_cents.is_none() {
                true => None,
                false => Some(reader.tree_meter(&ticket).await?).filter(|meter| *meter != Default::default()),
            },
            assignments,
            links,
            ticket,
        })
    }

    pub async fn readiness(&self, actor: &Actor, ticket: &TicketRef) -> Result<Readiness> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket(ticket).await?;
        reader.readiness(&ticket).await
    }
}

impl Reader {
    pub async fn readiness(&mut self, ticket: &Ticket) -> Result<Readiness> {
        Ok(Readiness::of(ticket, &self.links(ticket.id).await?, &self.active_on(ticket.id).await?))
    }
}
