//! Who sees which projects. Everything else is seen with the project or the ticket that it belongs to.

use serde_json::Value;

use crate::audit::{Event, EventKind, Field, Replay};
use crate::ids::{ChannelId, ProjectId, TicketId};
use crate::members::{Principal, PrincipalKind, Role};
use crate::tickets::Ticket;
use crate::{Code, Refusal};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    Everything,
    /// The workspace without these private projects, save for the tickets that an agent is at work on.
    AllBut {
        projects: Vec<ProjectId>,
        at_work_in: Vec<ChannelId>,
    },
    /// A guest's: these projects and their people, and nothing of agents' work, automation or budgets.
    Only {
        projects: Vec<ProjectId>,
    },
}

impl Scope {
    /// Whether the role settles it, so that nothing need be looked up.
    pub fn is_whole_for(role: Role) -> bool {
        role >= Role::Admin
    }

    /// What can be seen before anything is looked up.
    pub fn by_role_alone(role: Role) -> Self {
        if Self::is_whole_for(role) { Self::Everything } else { Self::Only { projects: Vec::new() } }
    }

    /// `private` are the workspace's private projects, deleted ones too, and `joined` those that the reader is in.
    pub fn of(role: Role, mut private: Vec<ProjectId>, mut joined: Vec<ProjectId>) -> Self {
        joined.sort_unstable();
        private.retain(|project| joined.binary_search(project).is_err());
        private.sort_unstable();
        match role {
            Role::Guest => Self::Only { projects: joined },
            _ if Self::is_whole_for(role) || private.is_empty() => Self::Everything,
            _ => Self::AllBut { projects: private, at_work_in: Vec::new() },
        }
    }

    /// Adds the tickets in whose channels an agent has work.
    pub fn let_into(&mut self, channels: impl IntoIterator<Item = ChannelId>) {
        if let Self::AllBut { at_work_in, .. } = self {
            at_work_in.extend(channels);
        }
    }

    pub fn is_guests(&self) -> bool {
        matches!(self, Self::Only { .. })
    }

    pub fn check_member(&self, what: &str) -> Result<(), Refusal> {
        match self.is_guests() {
            true => Err(Refusal::new(Code::NotFound, format!("A guest sees no {what}."))),
            false => Ok(()),
        }
    }

    /// `None` stands for all that lies outside any project.
    pub fn sees_project(&self, project: Option<ProjectId>) -> bool {
        let is_among = |projects: &[ProjectId]| project.is_some_and(|id| projects.binary_search(&id).is_ok());
        match self {
            Self::Everything => true,
            Self::AllBut { projects, .. } => !is_among(projects),
            Self::Only { projects } => is_among(projects),
        }
    }

    pub fn sees(&self, place: Place) -> bool {
        let is_at_work =
            |id: TicketId| matches!(self, Self::AllBut { at_work_in, .. } if at_work_in.contains(&id.into()));
        self.sees_project(place.project) || place.ticket.is_some_and(is_at_work)
    }

    /// Whether the event moves a ticket out of sight.
    pub fn loses_sight_by(&self, event: &Event) -> bool {
        let sees = |project: &Value| self.sees_project(project["id"].as_str().and_then(|id| id.parse().ok()));
        event
            .change(Field::Project)
            .is_some_and(|moved| event.kind != EventKind::TicketCreated && sees(&moved.before) && !sees(&moved.after))
    }

    /// The project of a new ticket that names none: a guest has no other place for it.
    pub fn only_project(&self) -> Option<ProjectId> {
        match self {
            Self::Only { projects } if projects.len() == 1 => projects.first().copied(),
            _ => None,
        }
    }

    /// A guest keeps tickets where it can see them.
    pub fn check_keeps(&self, ticket: &Ticket) -> Result<(), Refusal> {
        match self.is_guests() && !self.sees(ticket.into()) {
            true => Err(Refusal::forbidden("A guest's tickets are in its projects. Choose one of those.")),
            false => Ok(()),
        }
    }

    /// An agent takes up what is assigned to it, so a guest assigns only people.
    pub fn check_assigns(&self, assignee: &Principal) -> Result<(), Refusal> {
        match self.is_guests() && assignee.kind == PrincipalKind::Agent {
            true => Err(Refusal::forbidden("A guest gives no work to an agent. Ask a member to.")),
            false => Ok(()),
        }
    }

    /// Refuses to give a person a part in a ticket that they would never see. An agent is let in by its work.
    pub fn check_sees_part(&self, who: &Principal, ticket: &Ticket) -> Result<(), Refusal> {
        if who.kind == PrincipalKind::Agent || self.sees(ticket.into()) {
            return Ok(());
        }
        let home = ticket.project.as_ref().map_or("a project that they are in", |project| &project.name);
        Err(Refusal::invalid(format!("{} cannot see this ticket. It is for members of {home}.", who.name)))
    }

    /// The kinds of event that a guest sees, on its tickets and projects.
    pub fn guests_events() -> Vec<EventKind> {
        use EventKind::*;
        let of_projects = [
            ProjectCreated,
            ProjectUpdated,
            ProjectMemberAdded,
            ProjectMemberRemoved,
            ProjectUpdatePosted,
            ProjectUpdateDeleted,
        ];
        [Replay::KINDS, &[MessagePosted, MessageEdited, ArtifactPublished], &of_projects].concat()
    }
}

/// Where something is, as far as that decides who sees it. The default is the workspace at large.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub project: Option<ProjectId>,
    pub ticket: Option<TicketId>,
}

impl From<&Ticket> for Place {
    fn from(ticket: &Ticket) -> Self {
        Self { project: ticket.project.as_ref().map(|project| project.id), ticket: Some(ticket.id) }
    }
}
