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
        reader.detail_of(ticket).await
    }

    pub async fn readiness(&self, actor: &Actor, ticket: &TicketRef) -> Result<Readiness> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket(ticket).await?;
        reader.readiness(&ticket).await
    }

    /// What work on the ticket would wait for: its readiness, if it were open and had nobody on it.
    pub async fn obstacles(&self, actor: &Actor, ticket: &Ticket) -> Result<Vec<String>> {
        let (mut reader, mut open) = (self.reader(actor).await?, ticket.clone());
        open.status = Readiness::STATUS;
        let (links, holds) = (reader.links(open.id).await?, reader.holds_if_open(&open).await?);
        Ok(reader.shown(Readiness::of(&open, &links, &holds, &[])).await?.reasons)
    }
}

impl Reader {
    pub async fn detail_of(&mut self, ticket: Ticket) -> Result<TicketDetail> {
        let (reader, id, paging) = (self, ticket.id, &Paging::default());
        let (links, assignments, ancestors, children, collaborators, timeline, holds, conflicts, points_below) = at_once!(
            reader: reader.links(id).await,
            reader.runs_on(id).await,
            match ticket.parent_id {
                Some(parent) => reader.lineage(parent).await,
                None => Ok(Vec::new()),
            },
            if ticket.children.is_empty() { Ok(Page::default()) } else { reader.children(id, paging).await },
            reader.collaborators(&ticket).await,
            reader.timeline(&(&ticket).into(), paging).await,
            reader.holds_if_open(&ticket).await,
            reader.conflicts_of(&ticket).await,
            if ticket.children.is_empty() { Ok(None) } else { reader.points_below(id).await },
        )?;
        let has_work = !assignments.is_empty();
        let (active, handoff, meter) = at_once!(
            reader: if has_work || reader.scope().is_guests() { reader.active_on(id).await } else { Ok(Vec::new()) },
            if has_work { reader.handoff_on(id).await } else { Ok(None) },
            match has_work || !ticket.children.is_empty() || ticket.budget_cents.is_some() {
                true => reader.tree_meter(&ticket).await,
                false => Ok(Default::default()),
            },
        )?;
        Ok(TicketDetail {
            readiness: reader.shown(Readiness::of(&ticket, &links, &holds, &active)).await?,
            meter: Some(meter).filter(|meter| *meter != Default::default()),
            ancestors,
            children,
            conflicts,
            points_below,
            collaborators,
            timeline,
            handoff,
            assignments,
            links,
            ticket,
        })
    }
}
