//! Creating a ticket and editing its fields.

use baton_domain::{
    ids::TicketRef,
    tickets::{CreateTicket, EditTicket, LinkPullRequest, Status, Ticket, TicketPatch, UnlinkPullRequest},
};

use crate::{Result, execute::Handle, transaction::Writer};

impl Handle for CreateTicket {
    async fn handle(self, writer: &mut Writer) -> Result<Ticket> {
        let status = self.status.unwrap_or(Status::Open);
        status.check_initial(&writer.actor)?;
        let mut ticket = writer.draft_ticket();
        writer.apply_patch(&self.into_patch(), &mut ticket).await?;
        ticket.enter(status, None, writer.now);
        ticket.channel_id = writer.trace.current_channel().map(|channel| channel.id);
        writer.insert_ticket(&ticket).await?;
        if writer.actor.is_automation() {
            writer.trace.touch(ticket.parent_id.map(Into::into));
            let chain = writer.chain_below(ticket.parent_id).await?;
            writer.record_chain(ticket.id, &chain).await?;
        }
        writer.set_team_to_work(None, &ticket).await.map(|()| ticket)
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
        let after = writer.update_ticket(&before, after).await?;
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
    pub async fn apply_patch(&mut self, patch: &TicketPatch, ticket: &mut Ticket) -> Result<()> {
        patch.apply_values(ticket)?;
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
