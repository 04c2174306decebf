//! Puts back one ticket's fields, links and roles, under the rules that bind any person's edit.

use baton_domain::audit::{Change, Field, RecordedLink};
use baton_domain::collaborators::{Collaborator, RemoveCollaborator};
use baton_domain::ids::TicketId;
use baton_domain::links::{AddRelation, RemoveRelation};
use baton_domain::tickets::{FieldChange, Ticket};
use baton_domain::undo::{Strand, UndoneTicket};
use baton_domain::{Code, Refusal};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::command::Writer;
use crate::tickets::Grounds;
use crate::{Error, Result};

impl Writer {
    pub(super) async fn restore(
        &mut self,
        mut ticket: Ticket,
        strands: Vec<Strand>,
        entry: &mut UndoneTicket,
    ) -> Result<()> {
        let mut marks = Vec::new();
        // Whether someone can lose a role depends on who the assignee is, so the fields are stored first.
        let (links_and_roles, fields): (Vec<_>, Vec<_>) =
            strands.into_iter().partition(|strand| matches!(strand.field(), Field::Relation | Field::Collaborator));
        for strands in [fields, links_and_roles] {
            let mut after = ticket.clone();
            for mut strand in strands {
                match self.put_back(&after, &strand).await {
                    Err(Error::Refused(_)) if strand.way_back.is_empty() => {}
                    Err(Error::Refused(refusal)) => entry.keep(Some(strand.field()), refusal.detail),
                    restored => {
                        after = restored?;
                        strand.way_back.iter_mut().for_each(Change::abridge);
                        entry.restored.extend(strand.way_back);
                        marks.extend(strand.marks);
                    }
                }
            }
            let forced = !ticket.status.successors().contains(&after.status);
            ticket = self.update_ticket_on(Grounds { forced, ..Grounds::default() }, &ticket, after).await?;
        }
        entry.version = ticket.version;
        self.mark_undone(ticket.id, &marks)
    }

    /// Returns the ticket with a strand's fields set, to be stored. A link or a role is changed at once.
    async fn put_back(&mut self, before: &Ticket, strand: &Strand) -> Result<Ticket> {
        if let Some(name) = &strand.overtaken_by {
            return Err(Refusal::invalid(format!("{name} has changed it since.")).into());
        }
        let mut ticket = before.clone();
        for change in &strand.way_back {
            match FieldChange::read(change).map_err(Error::fault)? {
                Some(change) => self.put_back_field(&mut ticket, change).await?,
                None if change.field == Field::Relation => self.put_back_link(ticket.id, change).await?,
                None => self.put_back_role(&ticket, change).await?,
            }
        }
        if let Some(first) = strand.marks.first().filter(|_| ticket.status != before.status) {
            if ticket.status.is_terminal()
                && let Some(agent) = self.agents_at_work_on(&[ticket.id]).await?.get(&ticket.id)
            {
                return Err(
                    Refusal::invalid(format!("{agent} is at work on it, and closing it would stop that.")).into()
                );
            }
            self.put_back_times(&mut ticket, first.seq).await?;
        }
        match self.check_move(before, &ticket, false).await {
            Err(Error::Refused(refusal)) if refusal.code == Code::WouldMakePublic => {
                return Err(Refusal::invalid("That would make it public. Move it yourself, if you mean to.").into());
            }
            other => other?,
        }
        self.check_unlocked(before, &ticket).await.map(|()| ticket)
    }

    /// A value that names something else is looked up again, because that may have gone since.
    async fn put_back_field(&mut self, ticket: &mut Ticket, change: FieldChange) -> Result<()> {
        use FieldChange::*;
        match change {
            Assignee { after: Some(it), .. } => ticket.assignee = Some(self.principal(&it.id.into()).await?),
            Team { after: Some(it), .. } => ticket.team = Some(self.team(&it.id.into()).await?.tag()),
            Project { after: Some(it), .. } => ticket.project = Some(self.project_tag(&it.id.into()).await?),
            Parent { after: Some(key), .. } => {
                let parent = self.ticket(&key.into()).await?.tag();
                self.place_under(ticket, &parent).await?;
            }
            Parent { after: None, .. } => ticket.set_parent(None),
            Iteration { after: Some(it), .. } => self.plan_for(ticket, &it.id.into()).await?,
            Rank { after, .. } => self.put_back_rank(ticket, after).await?,
            Labels { mut after, .. } => {
                self.spell_labels([&mut after]).await?;
                ticket.labels = after;
            }
            plain => ticket.apply(plain),
        }
        Ok(())
    }

    async fn put_back_link(&mut self, ticket: TicketId, change: &Change) -> Result<()> {
        let ticket = ticket.into();
        if let Some(RecordedLink { kind, id, .. }) = read(&change.after)? {
            return self.perform(AddRelation { ticket, kind, target: id.into() }).await.map(drop);
        }
        let RecordedLink { kind, id, .. } = read(&change.before)?;
        self.perform(RemoveRelation { ticket, kind, target: id.into() }).await
    }

    async fn put_back_role(&mut self, ticket: &Ticket, change: &Change) -> Result<()> {
        if let Some(Collaborator { principal_id, role, .. }) = read(&change.after)? {
            let principal = self.principal(&principal_id.into()).await?;
            return self.set_role_on(ticket, &principal, Some(role)).await;
        }
        let Collaborator { principal_id, .. } = read(&change.before)?;
        self.perform(RemoveCollaborator { ticket: ticket.id.into(), principal: principal_id.into() }).await
    }
}

fn read<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(Error::fault)
}
