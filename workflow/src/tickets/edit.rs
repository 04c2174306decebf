//! Creating a ticket and editing its fields.

use baton_domain::ids::TicketRef;
use baton_domain::members::Principal;
use baton_domain::tickets::{
    CreateTicket, EditTicket, LinkPullRequest, Status, Ticket, TicketPatch, UnlinkPullRequest,
};

use super::Grounds;
use crate::Result;
use crate::command::{Handle, Writer};

impl Handle for CreateTicket {
    async fn handle(self, writer: &mut Writer) -> Result<Ticket> {
        let ticket = writer.create_ticket(self.clone()).await?;
        if self.sub_tickets.is_empty() {
            return writer.set_team_to_work(None, &ticket).await.map(|()| ticket);
        }
        for part in self.parts(&ticket)? {
            writer.create_ticket(part).await?;
        }
        writer.set_team_to_work(None, &ticket).await?;
        writer.ticket(&ticket.id.into()).await
    }
}

impl Handle for EditTicket {
    async fn handle(self, writer: &mut Writer) -> Result<Ticket> {
        let before = writer.ticket(&self.ticket).await?;
        let mut after = before.clone();
        writer.apply_patch(&self.patch, &mut after).await?;
        before.check_version(
            &self.patch.contested(before.changes_to(&after)),
            self.patch.expected_version,
            &writer.actor,
        )?;
        writer.check_unlocked(&before, &after).await?;
        writer.check_assignee(before.assignee.as_ref(), &after).await?;
        let grounds = Grounds { make_public: self.patch.make_public, ..Grounds::default() };
        let after = writer.update_ticket_on(grounds, &before, after).await?;
        if self.patch.with_descendants && self.patch.project.is_some() {
            writer.take_descendants_along(&before, &after).await?;
        }
        writer.set_team_to_work(before.team.as_ref(), &after).await.map(|()| after)
    }
}

impl Handle for LinkPullRequest {
    async fn handle(self, writer: &mut Writer) -> Result<Ticket> {
        edit_pull_requests(writer, self.ticket, |urls| urls.push(self.url)).await
    }
}

impl Handle for UnlinkPullRequest {
    async fn handle(self, writer: &mut Writer) -> Result<Ticket> {
        edit_pull_requests(writer, self.ticket, |urls| urls.retain(|url| url != self.url.trim())).await
    }
}

async fn edit_pull_requests(
    writer: &mut Writer,
    ticket: TicketRef,
    edit: impl FnOnce(&mut Vec<String>),
) -> Result<Ticket> {
    let mut urls = writer.ticket(&ticket).await?.fields.linked_prs;
    edit(&mut urls);
    EditTicket { ticket, patch: TicketPatch { linked_prs: Some(urls), ..TicketPatch::default() } }.handle(writer).await
}

impl Writer {
    async fn create_ticket(&mut self, fields: CreateTicket) -> Result<Ticket> {
        let status = fields.status.unwrap_or(Status::Open);
        status.check_initial(&self.actor)?;
        let mut ticket = self.draft_ticket();
        ticket.enter(status, None, self.now);
        self.fill_new_ticket(fields, &mut ticket).await?;
        ticket.channel_id = self.trace.current_channel().map(|channel| channel.id);
        self.insert_ticket(&ticket).await?;
        if self.actor.is_automation() {
            self.trace.touch(ticket.parent_id.map(Into::into));
            let chain = self.chain_below(ticket.parent_id).await?;
            self.record_chain(ticket.id, &chain).await?;
        }
        Ok(ticket)
    }

    /// One that names no project starts in its parent's, in the private one that its author is at work in, or in a
    /// guest's only one.
    pub async fn fill_new_ticket(&mut self, fields: CreateTicket, ticket: &mut Ticket) -> Result<()> {
        self.apply_patch(&fields.into_patch(), ticket).await?;
        if ticket.project.is_none() {
            let parents = self.place_of(ticket.parent_id.map(Into::into)).await?.project;
            let mut home = parents;
            for channel in
                self.trace.possible_channels().into_iter().filter(|_| ticket.parent_id.is_none()).collect::<Vec<_>>()
            {
                home = home.or(self.private_home_of(Some(channel)).await?);
            }
            let home = home.or(self.scope().only_project());
            if let Some(home) = home {
                ticket.project = self.seeing_all().find_project_tag(&home.into()).await?;
            }
        }
        self.check_assignee(None, ticket).await
    }

    async fn check_assignee(&mut self, before: Option<&Principal>, ticket: &Ticket) -> Result<()> {
        match ticket
            .assignee
            .as_ref()
            .filter(|&assignee| Some(assignee) != before && Some(assignee.id) != self.actor.id())
        {
            Some(assignee) => {
                self.scope().check_assigns(assignee)?;
                Ok(self.scope_of(assignee.id).await?.check_sees_part(assignee, ticket)?)
            }
            None => Ok(()),
        }
    }

    async fn apply_patch(&mut self, patch: &TicketPatch, ticket: &mut Ticket) -> Result<()> {
        patch.apply_values(ticket)?;
        if patch.labels.is_some() || !patch.add_labels.is_empty() {
            self.spell_labels([&mut ticket.fields.labels]).await?;
        }
        match &patch.iteration {
            Some(Some(iteration)) => self.plan_for(ticket, iteration).await?,
            Some(None) => ticket.iteration = None,
            None => {}
        }
        match &patch.assignee {
            Some(Some(assignee)) => ticket.set_assignee(Some(self.principal(assignee).await?)),
            Some(None) => ticket.set_assignee(None),
            None => {}
        }
        match &patch.team {
            Some(Some(team)) => self.place_with(ticket, team).await?,
            Some(None) => ticket.team = None,
            None => {}
        }
        match &patch.project {
            Some(Some(project)) => ticket.project = Some(self.project_tag(project).await?),
            Some(None) => ticket.project = None,
            None => {}
        }
        match &patch.parent {
            Some(Some(parent)) => {
                let parent = self.ticket(parent).await?.tag();
                self.place_under(ticket, &parent).await?;
            }
            Some(None) => ticket.set_parent(None),
            None => {}
        }
        Ok(())
    }
}
