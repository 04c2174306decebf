//! Who is acting, by which way in, and what that lets them do.

use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::{
    Refusal,
    ids::{AssignmentId, PrincipalId, TokenId},
};

/// The name under which Baton itself acts.
pub const SYSTEM_NAME: &str = "Baton";

vocabulary! {
    /// In rising order of reach.
    pub enum Role("role") {
        /// Works in the projects that it is a member of, and sees nothing else.
        Guest = "guest",
        Viewer = "viewer",
        Member = "member",
        Admin = "admin",
        Owner = "owner",
    }
}

vocabulary! {
    pub enum PrincipalKind("kind of principal") {
        Human = "human",
        Agent = "agent",
    }
}

vocabulary! {
    /// The way by which a change came in.
    pub enum Via("way in") {
        Page = "page",
        Rest = "rest",
        Mcp = "mcp",
        Bridge = "bridge",
        Import = "import",
        Sync = "sync",
        Pipeline = "pipeline",
        Timer = "timer",
        CommandLine = "cli",
        Undo = "undo",
        /// A merge, here or on a forge.
        Merge = "merge",
    }
}

/// A human or an agent.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Principal {
    pub id: PrincipalId,
    pub name: String,
    pub kind: PrincipalKind,
}

/// What authentication established about a caller. It never comes from a request's body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Actor {
    pub workspace: Workspace,
    /// Absent when Baton itself acts, or the operator at the command line.
    pub principal: Option<Principal>,
    pub role: Role,
    pub via: Via,
    /// The API token that was presented, if one was.
    pub token: Option<TokenId>,
    /// The run that the caller's changes belong to, if it has said.
    pub run: Option<StatedRun>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatedRun {
    pub id: AssignmentId,
    /// Whether the caller has only that run's token, which stands for the API token while the run lasts.
    pub by_token: bool,
}

/// Who may issue a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Anyone in the workspace: the command concerns only the caller's own inbox.
    Anyone,
    /// Any person, viewers too: the command concerns the caller's own affairs, or has a finer rule of its own.
    Person,
    /// Guests too, as far as they see: the command concerns a ticket, and starts no agent's work.
    Participant,
    /// Guests and members, but not agents.
    HumanParticipant,
    /// Members and agents.
    Contributor,
    /// Members, but not agents.
    HumanContributor,
    Admin,
    Owner,
    /// Baton itself.
    System,
}

impl Role {
    /// Whether a person with this role may issue such commands. Pages ask this before they offer one.
    pub fn allows(self, access: Access) -> bool {
        self.obstacle_to(access).is_none()
    }

    /// Whether it sees channels, agents and their work, automation and budgets.
    pub fn sees_beyond_projects(self) -> bool {
        self != Self::Guest
    }

    /// The roles that someone who has this one can give, and take away.
    pub fn grantable(self) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |&role| self.allows(Access::Admin) && role <= self)
    }

    fn obstacle_to(self, access: Access) -> Option<&'static str> {
        use Access::*;
        match (access, self) {
            (System, _) => Some("Only Baton itself does this."),
            (Participant | HumanParticipant | Contributor | HumanContributor, Self::Viewer) => {
                Some("A viewer can only read. Ask an admin for the member role.")
            }
            (Contributor | HumanContributor, Self::Guest) => {
                Some("A guest creates, edits and comments on tickets. Ask a member to do this.")
            }
            (Admin, role) if role < Self::Admin => Some("Only an admin or an owner can do this."),
            (Owner, role) if role < Self::Owner => Some("Only an owner can do this."),
            (Anyone | Person | Participant | HumanParticipant | Contributor | HumanContributor | Admin | Owner, _) => {
                None
            }
        }
    }
}

impl Actor {
    pub fn system(workspace: Workspace, via: Via) -> Self {
        Self { workspace, principal: None, role: Role::Owner, via, token: None, run: None }
    }

    /// The caller as it acts in the run that it names.
    pub fn in_run(mut self, named: Option<AssignmentId>) -> Result<Self, Refusal> {
        if let Some(id) = named {
            self.check_reaches(id)?;
            self.run = Some(StatedRun { id, by_token: self.run.is_some_and(|run| run.by_token) });
        }
        Ok(self)
    }

    /// A run's token speaks for no other run.
    pub fn check_reaches(&self, assignment: AssignmentId) -> Result<(), Refusal> {
        if self.run.is_some_and(|run| run.id == assignment) { Ok(()) } else { self.check_own_token() }
    }

    /// Refuses a run's token, for what would outlast its run.
    pub fn check_own_token(&self) -> Result<(), Refusal> {
        match self.run.filter(|run| run.by_token) {
            Some(run) => Err(Refusal::forbidden(format!("This token is only for the work of assignment {}.", run.id))),
            None => Ok(()),
        }
    }

    pub fn principal(&self) -> Option<&Principal> {
        self.principal.as_ref()
    }

    pub fn id(&self) -> Option<PrincipalId> {
        self.principal().map(|principal| principal.id)
    }

    pub fn name(&self) -> &str {
        self.principal().map_or(SYSTEM_NAME, |principal| &principal.name)
    }

    pub fn is_system(&self) -> bool {
        self.principal.is_none()
    }

    /// MCP and a run's token are for automation whoever holds them, so a call with either is never a human's.
    pub fn is_human(&self) -> bool {
        self.via != Via::Mcp
            && self.check_own_token().is_ok()
            && self.principal().is_some_and(|principal| principal.kind == PrincipalKind::Human)
    }

    /// Whether the rules for agents bind this caller.
    pub fn is_automation(&self) -> bool {
        !self.is_human() && !self.is_system()
    }

    pub fn authorize(&self, access: Access) -> Result<(), Refusal> {
        use Access::*;
        let obstacle = match access {
            _ if self.is_system() => None,
            Person | HumanParticipant | HumanContributor | Admin | Owner if !self.is_human() => {
                Some("Only a person can do this, not an agent. Ask one in a comment.")
            }
            _ => self.role.obstacle_to(access),
        };
        obstacle.map_or(Ok(()), |reason| Err(Refusal::forbidden(reason)))
    }
}
