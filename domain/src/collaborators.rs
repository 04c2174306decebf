//! Who works on a ticket, in which role, and what a reviewer guards.

use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    ids::{PrincipalId, PrincipalRef, TicketRef},
    members::{Actor, Principal, PrincipalKind},
    tickets::Ticket,
};

vocabulary! {
    pub enum CollaboratorRole("role on a ticket") {
        Assignee = "assignee",
        Collaborator = "collaborator",
        Reviewer = "reviewer",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Collaborator {
    pub principal_id: PrincipalId,
    pub collaborator_type: PrincipalKind,
    pub name: String,
    pub role: CollaboratorRole,
}

impl Collaborator {
    pub fn new(principal: Principal, role: CollaboratorRole) -> Self {
        Self { principal_id: principal.id, collaborator_type: principal.kind, name: principal.name, role }
    }

    pub fn principal(&self) -> Principal {
        Principal { id: self.principal_id, name: self.name.clone(), kind: self.collaborator_type }
    }

    pub fn is_reviewer(&self) -> bool {
        self.role == CollaboratorRole::Reviewer
    }
}

/// The stored collaborators, with the ticket's assignee among them. Being assigned never ends a reviewer's role.
pub fn with_assignee(mut stored: Vec<Collaborator>, assignee: Option<&Principal>) -> Vec<Collaborator> {
    if let Some(assignee) = assignee {
        stored.retain(|row| row.principal_id != assignee.id || row.is_reviewer());
        if stored.iter().all(|row| row.principal_id != assignee.id) {
            stored.insert(0, Collaborator::new(assignee.clone(), CollaboratorRole::Assignee));
        }
    }
    stored.sort_by_key(|row| row.role);
    stored
}

/// Decides a change of `principal`'s stored role on a ticket, where `None` is no role.
pub fn check_role_change(
    actor: &Actor,
    ticket: &Ticket,
    principal: &Principal,
    from: Option<CollaboratorRole>,
    to: Option<CollaboratorRole>,
) -> Result<(), Refusal> {
    let reviewer = Some(CollaboratorRole::Reviewer);
    if actor.is_automation() && from == reviewer && to != reviewer {
        return Err(Refusal::forbidden("An agent cannot remove a reviewer. Ask a person."));
    }
    if actor.is_automation() && from != reviewer && to == reviewer && actor.id() == Some(principal.id) {
        return Err(Refusal::forbidden("An agent cannot make itself a reviewer. Ask a person."));
    }
    let is_assignee = ticket.assignee.as_ref().is_some_and(|assignee| assignee.id == principal.id);
    if is_assignee && from != reviewer && matches!(to, None | Some(CollaboratorRole::Collaborator)) {
        let detail = format!("{} is the assignee of {}. Change the assignee first.", principal.name, ticket.key);
        return Err(Refusal::invalid(detail));
    }
    Ok(())
}

/// A ticket that has a reviewer is moved to `done` only by a reviewer or a human.
pub fn check_completion(actor: &Actor, ticket: &Ticket, collaborators: &[Collaborator]) -> Result<(), Refusal> {
    let reviewers: Vec<_> = collaborators.iter().filter(|row| row.is_reviewer()).collect();
    // A person's token over MCP does not carry that person's role as a reviewer.
    let is_caller =
        |row: &&Collaborator| Some(row.principal_id) == actor.id() && row.collaborator_type == PrincipalKind::Agent;
    if !actor.is_automation() || reviewers.is_empty() || reviewers.iter().any(is_caller) {
        return Ok(());
    }
    let names: Vec<_> = reviewers.iter().map(|row| row.name.as_str()).collect();
    Err(Refusal::forbidden(format!(
        "Only a reviewer ({}) or a person can move {} to `done`. Move it to `inReview`.",
        names.join(", "),
        ticket.key
    )))
}

/// Adds a collaborator, or changes their role: a principal has one role on a ticket.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetCollaborator {
    pub ticket: TicketRef,
    pub principal: PrincipalRef,
    pub role: CollaboratorRole,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RemoveCollaborator {
    pub ticket: TicketRef,
    pub principal: PrincipalRef,
}
