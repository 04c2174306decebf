//! A ticket's collaborators.

use baton_domain::audit::{Change, EventKind, Field};
use baton_domain::collaborators::{
    Collaborator, CollaboratorRole, RemoveCollaborator, SetCollaborator, check_role_change, with_assignee,
};
use baton_domain::ids::{PrincipalId, TicketId, TicketRef};
use baton_domain::inbox::InboxKind;
use baton_domain::members::{Access, Actor, Principal};
use baton_domain::tickets::{EditTicket, Ticket, TicketPatch};

use crate::audit::Entry;
use crate::command::{Handle, Reader, Writer};
use crate::inbox::NewInboxItem;
use crate::members::PRINCIPAL;
use crate::{Baton, Result};

load_fields!(Collaborator { principal_id, name, collaborator_type, role });

impl Baton {
    pub async fn collaborators(&self, actor: &Actor, ticket: &TicketRef) -> Result<Vec<Collaborator>> {
        let mut reader = self.reader(actor).await?;
        let ticket = reader.ticket(ticket).await?;
        reader.collaborators(&ticket).await
    }
}

impl Reader {
    /// By role, with the ticket's own assignee among them.
    pub async fn collaborators(&mut self, ticket: &Ticket) -> Result<Vec<Collaborator>> {
        Ok(with_assignee(self.stored_collaborators(ticket).await?, ticket.assignee.as_ref()))
    }

    /// The reviewers whom a person, or the sender of the ticket's handoff, added.
    pub async fn appointed_reviewers(&mut self, ticket: TicketId) -> Result<Vec<PrincipalId>> {
        let reviewer = columns! { ticket_id: ticket, role: CollaboratorRole::Reviewer, appointed: true };
        self.db.all(sql!("SELECT principal_id FROM @collaborators WHERE ?", reviewer.conditions())).await
    }

    async fn stored_collaborators(&mut self, ticket: &Ticket) -> Result<Vec<Collaborator>> {
        let query = sql!(
            "SELECT {PRINCIPAL}, c.role FROM @collaborators c JOIN @all_principals p ON p.id = c.principal_id
             WHERE c.ticket_id = ? ORDER BY c.principal_id",
            ticket.id
        );
        self.db.all(query).await
    }
}

impl Writer {
    /// Gives back a role that another workspace's export records, unless the principal has one. Nobody is told.
    pub async fn restore_role(&mut self, ticket: &Ticket, principal: &Principal, role: CollaboratorRole) -> Result<()> {
        let row = columns! {
            workspace_id: self.workspace, ticket_id: ticket.id, principal_id: principal.id, role: role, appointed: true
        };
        if self.db.execute(sql!("? ON CONFLICT DO NOTHING", row.insert_into("collaborators"))).await? == 1 {
            let change = Change::added(Field::Collaborator, Collaborator::new(principal.clone(), role));
            self.record(Entry::on_ticket(EventKind::CollaboratorChanged, ticket).changes([change])).await?;
        }
        Ok(())
    }

    pub async fn set_role_on(
        &mut self,
        ticket: &Ticket,
        principal: &Principal,
        role: Option<CollaboratorRole>,
    ) -> Result<()> {
        let stored = self.stored_collaborators(ticket).await?;
        let before = stored.into_iter().find(|row| row.principal_id == principal.id);
        check_role_change(&self.actor, ticket, principal, before.as_ref().map(|row| row.role), role)?;
        if role.is_some() {
            self.scope_of(principal.id).await?.check_sees_part(principal, ticket)?;
        }
        let after = role.map(|role| Collaborator::new(principal.clone(), role));
        let appointed = self.actor.authorize(Access::HumanContributor).is_ok()
            || self.handoff_on(ticket.id).await?.is_some_and(|it| it.is_sender(&self.actor));
        let confirms = appointed
            && role == Some(CollaboratorRole::Reviewer)
            && !self.appointed_reviewers(ticket.id).await?.contains(&principal.id);
        if before == after && !confirms {
            return Ok(());
        }
        let change = Change::new(Field::Collaborator, before, after);
        self.follow_for(ticket.id, role.map(|_| principal.clone())).await?;

        let (workspace, principal) = (self.workspace, principal.id);
        let key = columns! { workspace_id: workspace, ticket_id: ticket.id, principal_id: principal };
        let statement = match role {
            Some(role) => key.upsert_into("collaborators", columns! { role: role, appointed: appointed }),
            None => sql!("DELETE FROM collaborators WHERE ?", key.conditions()),
        };
        self.db.execute(statement).await?;
        self.record(Entry::on_ticket(EventKind::CollaboratorChanged, ticket).changes([change])).await?;
        let kind = match role {
            Some(CollaboratorRole::Reviewer) => InboxKind::ReviewRequested,
            Some(CollaboratorRole::Assignee) => InboxKind::Assigned,
            Some(CollaboratorRole::Collaborator) | None => return Ok(()),
        };
        self.notify(principal, NewInboxItem::on_ticket(kind, ticket, "")).await
    }

    /// Makes them the ticket's own assignee, in place of any role that they had.
    async fn make_assignee(&mut self, ticket: &Ticket, principal: &Principal) -> Result<()> {
        let is_reviewer = |row: &Collaborator| row.principal_id == principal.id && row.is_reviewer();
        if ticket.assignee.is_none() || self.stored_collaborators(ticket).await?.iter().any(is_reviewer) {
            self.set_role_on(ticket, principal, None).await?;
        }
        let patch = TicketPatch { assignee: Some(Some(principal.id.into())), ..TicketPatch::default() };
        self.perform(EditTicket { ticket: ticket.id.into(), patch }).await.map(drop)
    }
}

impl Handle for SetCollaborator {
    async fn handle(self, writer: &mut Writer) -> Result<Collaborator> {
        let (ticket, principal) = (writer.ticket(&self.ticket).await?, writer.principal(&self.principal).await?);
        match self.role {
            CollaboratorRole::Assignee if ticket.assignee.as_ref().is_none_or(|it| it.id == principal.id) => {
                writer.make_assignee(&ticket, &principal).await?;
            }
            role => writer.set_role_on(&ticket, &principal, Some(role)).await?,
        }
        Ok(Collaborator::new(principal, self.role))
    }
}

impl Handle for RemoveCollaborator {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let ticket = writer.ticket(&self.ticket).await?;
        let id = match self.principal.id() {
            Some(id) => id,
            None => writer.principal_past_or_present(&self.principal).await?,
        };
        match writer.collaborators(&ticket).await?.iter().find(|row| row.principal_id == id) {
            Some(row) => writer.set_role_on(&ticket, &row.principal(), None).await,
            None => Ok(()),
        }
    }
}
