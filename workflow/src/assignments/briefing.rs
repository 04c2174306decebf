//! Gathers what an agent is told with an assignment.

use baton_domain::assignments::{Assignment, Background, Briefing, CONTEXT_EVENTS, CONTEXT_KINDS, FOLLOW_UP_KINDS};
use baton_domain::ids::{AssignmentId, TicketId};
use baton_domain::links::{Relation, RelationKind};
use baton_domain::members::Actor;
use baton_domain::tickets::{Ticket, TicketTag};

use crate::command::Reader;
use crate::{Baton, Result};

impl Baton {
    /// What the bridge would send for this assignment, for an agent that pulls its work.
    pub async fn briefing(&self, actor: &Actor, id: AssignmentId) -> Result<Briefing> {
        let mut reader = self.reader(actor).await?;
        let assignment = reader.assignment(id).await?;
        reader.briefing(&assignment).await
    }
}

impl Reader {
    pub async fn briefing(&mut self, assignment: &Assignment) -> Result<Briefing> {
        let mut background = match assignment.ticket_id {
            Some(ticket) => self.background_of(ticket).await?,
            None => Background::default(),
        };
        if let Some(terms) = &assignment.handoff {
            background.handoff = self.find_handoff(&terms.task_id).await?;
        }
        if let Some(earlier) = assignment.continues {
            background.earlier_run = Some(self.assignment(earlier).await?);
        }
        let kinds = [CONTEXT_KINDS.as_slice(), &FOLLOW_UP_KINDS].concat();
        let context = self.latest_of_kinds(&assignment.channel, &kinds, CONTEXT_EVENTS + 1).await?;
        background.has_earlier_messages = context.len() > CONTEXT_EVENTS;
        Ok(Briefing::new(assignment, &background, &context[context.len().saturating_sub(CONTEXT_EVENTS)..]))
    }

    async fn background_of(&mut self, id: TicketId) -> Result<Background> {
        let ticket = self.ticket_even_in_trash(&id.into()).await?;
        let mut background = Background::default();
        if let Some(parent) = ticket.parent_id
            && self.may_quote(parent, &ticket).await?
        {
            background.parent = Some(self.ticket_even_in_trash(&parent.into()).await?.tag());
        }
        let links = self.links(id).await?;
        for Relation { id, key, title, status, hidden, .. } in
            links.into_iter().filter(|link| link.kind == RelationKind::BlockedBy)
        {
            if hidden || background.blockers.len() == Background::BLOCKERS || !self.may_quote(id, &ticket).await? {
                background.other_blockers += 1;
                continue;
            }
            let result = self.runs_on(id).await?.iter().find_map(Assignment::achievement).map(str::to_owned);
            background.blockers.push((TicketTag { id, key, title, status }, result));
        }
        Ok(Background { ticket: Some(ticket), ..background })
    }

    /// An agent may repeat its briefing in its result, so that holds nothing from another private project.
    async fn may_quote(&mut self, other: TicketId, ticket: &Ticket) -> Result<bool> {
        let home = self.private_home_of(Some(other.into())).await?;
        Ok(home.is_none() || home == ticket.project_id())
    }
}
