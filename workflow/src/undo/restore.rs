//! Puts tickets back, under the rules that bind any person's edit. What those refuse is kept, and listed.

use std::collections::HashSet;

use baton_domain::{
    audit::{Change, Field, Tie},
    collaborators::{Collaborator, RemoveCollaborator, SetCollaborator},
    ids::TicketId,
    links::{AddRelation, RemoveRelation},
    members::Principal,
    projects::ProjectTag,
    teams::TeamTag,
    tickets::{DeleteTicket, Ticket},
    undo::{Reversal, Strand, UndoneTicket},
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result, tickets::Grounds, transaction::Writer};

impl Writer {
    pub(super) async fn restore_all(&mut self, tickets: Vec<(TicketId, Reversal)>) -> Result<Vec<UndoneTicket>> {
        let mut report = Vec::new();
        // Latest first, so that a tree is taken apart in the order opposite to that in which it was built.
        for (id, reversal) in tickets.into_iter().rev() {
            let ticket = self.ticket_even_in_trash(&id.into()).await?;
            let mut entry =
                UndoneTicket { ticket: ticket.tag(), trashed: false, restored: Vec::new(), kept: Vec::new() };
            match (reversal.created, ticket.deleted_at, &reversal.edited_by) {
                (true, Some(_), _) => {}
                (true, None, None) => entry.trashed = true,
                (true, None, Some(name)) => {
                    entry.keep(None, format!("The agent created it, but {name} has changed it since."))
                }
                (false, Some(_), _) => entry.keep(None, "It is in the trash.".into()),
                (false, None, _) => self.restore(ticket, reversal.into_strands(), &mut entry).await?,
            }
            report.push(entry);
        }
        report.retain(|entry| entry.is_changed() || !entry.kept.is_empty());
        report.reverse();

        let doomed: HashSet<_> = report.iter().filter(|entry| entry.trashed).map(|entry| entry.ticket.id).collect();
        for entry in report.iter_mut().filter(|entry| entry.trashed) {
            let id = entry.ticket.id;
            if !self.subtree(id).await?.iter().all(|(below, _)| doomed.contains(below)) {
                entry.trashed = false;
                entry.keep(None, "The agent created it, but it has sub-tickets that stay.".into());
            } else if self.ticket_even_in_trash(&id.into()).await?.deleted_at.is_none() {
                self.perform(DeleteTicket { ticket: id.into() }).await?;
            }
        }
        Ok(report)
    }

    async fn restore(&mut self, before: Ticket, strands: Vec<Strand>, entry: &mut UndoneTicket) -> Result<()> {
        let mut after = before.clone();
        for Strand { mut way_back, overtaken_by } in strands {
            if let Some(name) = overtaken_by {
                entry.keep(Some(way_back.field), format!("{name} has changed it since."));
                continue;
            }
            match self.put_back(after.clone(), &way_back).await {
                Err(Error::Refused(refusal)) => entry.keep(Some(way_back.field), refusal.detail),
                ticket => {
                    after = ticket?;
                    way_back.abridge();
                    entry.restored.push(way_back);
                }
            }
        }
        let forced = !before.status.successors().contains(&after.status);
        self.update_ticket_on(Grounds { forced, ..Grounds::default() }, &before, after).await.map(drop)
    }

    /// Returns the ticket with a field set, to be stored. A link or a role is changed at once.
    async fn put_back(&mut self, before: Ticket, change: &Change) -> Result<Ticket> {
        let (mut ticket, value) = (before.clone(), &change.after);
        match change.field {
            Field::Title => ticket.title = read(value)?,
            Field::Description => ticket.description = read(value)?,
            Field::Priority => ticket.priority = read(value)?,
            Field::Labels => ticket.labels = read(value)?,
            Field::DueDate => ticket.due_date = read(value)?,
            Field::LinkedPrs => ticket.linked_prs = read(value)?,
            Field::Status => ticket.enter(read(value)?, None, self.now),
            Field::ErrorMessage => ticket.error_message = read(value)?,
            Field::ExternalAssignee => ticket.external_assignee = read(value)?,
            Field::Assignee => match read::<Option<Principal>>(value)? {
                Some(assignee) => ticket.set_assignee(Some(self.principal(&assignee.id.into()).await?)),
                None => ticket.set_assignee(None),
            },
            Field::Team => match read::<Option<TeamTag>>(value)? {
                Some(team) => ticket.team = Some(self.team(&team.id.into()).await?.tag()),
                None => ticket.team = None,
            },
            Field::Project => match read::<Option<ProjectTag>>(value)? {
                Some(project) => ticket.project = Some(self.project_tag(&project.id.into()).await?),
                None => ticket.project = None,
            },
            Field::Parent => match read::<Option<String>>(value)? {
                Some(key) => {
                    let parent = self.ticket(&key.into()).await?.tag();
                    self.place_under(&mut ticket, &parent).await?;
                }
                None => ticket.set_parent(None),
            },
            Field::Relation => self.put_back_link(ticket.id, change).await?,
            Field::Collaborator => self.put_back_role(ticket.id, change).await?,
            field => {
                return Err(
                    baton_domain::Refusal::invalid(format!("An undo leaves the {} alone.", field.label())).into()
                );
            }
        }
        self.check_unlocked(&before, &ticket).await.map(|()| ticket)
    }

    async fn put_back_link(&mut self, ticket: TicketId, change: &Change) -> Result<()> {
        let ticket = ticket.into();
        if let Some(Tie { kind, id, .. }) = read(&change.after)? {
            return self.perform(AddRelation { ticket, kind, target: id.into() }).await.map(drop);
        }
        let Tie { kind, id, .. } = read(&change.before)?;
        self.perform(RemoveRelation { ticket, kind, target: id.into() }).await
    }

    async fn put_back_role(&mut self, ticket: TicketId, change: &Change) -> Result<()> {
        let ticket = ticket.into();
        if let Some(Collaborator { principal_id, role, .. }) = read(&change.after)? {
            return self.perform(SetCollaborator { ticket, principal: principal_id.into(), role }).await.map(drop);
        }
        let Collaborator { principal_id, .. } = read(&change.before)?;
        self.perform(RemoveCollaborator { ticket, principal: principal_id.into() }).await
    }
}

fn read<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(value).map_err(Error::fault)
}
