//! Who follows a ticket or a project, and telling them what happens there.

mod due_dates;
mod tidings;

use baton_domain::following::{Follow, Followed, Interest, followers};
use baton_domain::ids::{PrincipalId, ProjectId, TicketId};
use baton_domain::members::{Actor, Principal, PrincipalKind};
use uuid::Uuid;

pub(crate) use self::tidings::Tidings;
use crate::command::{Handle, Reader, Writer};
use crate::store::Sql;
use crate::{Baton, Result};

impl Baton {
    pub async fn follows(&self, actor: &Actor, subject: &Followed) -> Result<bool> {
        let mut reader = self.reader(actor).await?;
        let id = reader.id_of(subject).await?;
        match subject {
            Followed::Ticket(_) => reader.follows_ticket(id.into()).await,
            Followed::Project(_) => reader.is_among_followers(interests_in_project(sql!("?", id))).await,
        }
    }
}

fn interests_in_project(project: Sql) -> Sql {
    sql!(
        "SELECT principal_id, interest FROM @follows WHERE subject_id = ?
         UNION ALL SELECT lead.id, ? FROM @all_projects CROSS JOIN @all_principals lead
         WHERE projects.id = ? AND lead.id = lead_id AND lead.kind = ?",
        project,
        Interest::LeadsProject,
        project,
        PrincipalKind::Human
    )
}

fn interests_in(ticket: TicketId) -> Sql {
    sql!(
        "? UNION ALL SELECT principal_id, interest FROM @follows WHERE subject_id = ?
         UNION ALL SELECT p.id, ? FROM (
             SELECT created_by AS id FROM @all_tickets WHERE id = ? UNION SELECT assignee_id FROM @all_tickets WHERE id = ?
             UNION SELECT principal_id FROM @collaborators WHERE ticket_id = ?
         ) part CROSS JOIN @all_principals p WHERE p.id = part.id AND p.kind = ?",
        interests_in_project(sql!("(SELECT project_id FROM @all_tickets WHERE id = ?)", ticket)),
        ticket,
        Interest::TakesPart,
        ticket,
        ticket,
        ticket,
        PrincipalKind::Human
    )
}

impl Reader {
    pub async fn follows_ticket(&mut self, ticket: TicketId) -> Result<bool> {
        self.is_among_followers(interests_in(ticket)).await
    }

    async fn is_among_followers(&mut self, interests: Sql) -> Result<bool> {
        Ok(followers(self.db.all(interests).await?).into_iter().any(|follower| Some(follower) == self.actor.id()))
    }

    /// Some may not see it. Their inboxes hide what they are told, for as long as that is so.
    async fn followers_of(&mut self, ticket: TicketId) -> Result<Vec<PrincipalId>> {
        self.followers_among(interests_in(ticket)).await
    }

    pub async fn followers_of_project(&mut self, project: ProjectId) -> Result<Vec<PrincipalId>> {
        self.followers_among(interests_in_project(sql!("?", project))).await
    }

    async fn followers_among(&mut self, interests: Sql) -> Result<Vec<PrincipalId>> {
        let present = sql!(
            "SELECT principal_id, interest FROM (?) it CROSS JOIN @all_principals p
             WHERE p.id = principal_id AND p.removed_at IS NULL",
            interests
        );
        self.db.all(present).await.map(followers)
    }

    async fn id_of(&mut self, subject: &Followed) -> Result<Uuid> {
        Ok(match subject {
            Followed::Ticket(ticket) => self.ticket(ticket).await?.id.into(),
            Followed::Project(project) => self.project_tag(project).await?.id.into(),
        })
    }
}

impl Writer {
    /// The people among these follow the ticket from now on, even if they had left it.
    pub async fn follow_for(&mut self, ticket: TicketId, all: impl IntoIterator<Item = Principal>) -> Result<()> {
        let people: Vec<_> =
            all.into_iter().filter(|it| it.kind == PrincipalKind::Human && self.actor.makes_news()).collect();
        for person in people {
            self.store_interest(ticket.into(), person.id, Interest::Follows).await?;
        }
        Ok(())
    }

    pub async fn forget_followers(&mut self, project: ProjectId) -> Result<()> {
        let theirs = columns! { workspace_id: self.workspace, subject_id: project };
        self.db.execute(sql!("DELETE FROM follows WHERE ?", theirs.conditions())).await.map(drop)
    }

    async fn store_interest(&mut self, subject: Uuid, principal: PrincipalId, interest: Interest) -> Result<()> {
        let key = columns! { workspace_id: self.workspace, subject_id: subject, principal_id: principal };
        self.db.execute(key.upsert_into("follows", columns! { interest: interest })).await.map(drop)
    }
}

impl Handle for Follow {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let (subject, me) = (writer.id_of(&self.subject).await?, writer.principal(&"me".into()).await?);
        writer.store_interest(subject, me.id, self.interest()).await
    }
}
