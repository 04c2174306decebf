//! Teams. Assigning one is the only assignment of ownership that starts work: its leader is dispatched.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::{
    Refusal,
    ids::{PrincipalRef, TeamId, TeamRef},
    limits,
    members::Principal,
    tickets::Ticket,
};

pub const MOST_TEAMS: usize = 100;
const MOST_MEMBERS: usize = 50;
/// With the roster, it fits in the part of a briefing that is never cut.
const PROTOCOL_BYTES: usize = 8_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Team {
    pub id: TeamId,
    #[serde(default = "crate::versions::first")]
    pub version: i64,
    pub name: String,
    /// Null once that agent has been removed. The team can then take no ticket.
    pub leader: Option<Principal>,
    pub members: Vec<TeamMember>,
    /// How the team works. The leader is sent it with every ticket.
    pub protocol: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TeamMember {
    pub principal: Principal,
    /// What the leader should turn to this member for. It may be empty.
    pub role: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TeamTag {
    pub id: TeamId,
    pub name: String,
}

/// A member to put in a team: a name alone, or with a role.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(untagged, deny_unknown_fields, expecting = "a member's name, or an object with `principal` and `role`")]
pub enum Seat {
    Named(PrincipalRef),
    WithRole {
        #[serde(alias = "agent")]
        principal: PrincipalRef,
        #[serde(default)]
        role: String,
    },
}

impl Seat {
    /// Who it is for, and the checked role.
    pub fn read(&self) -> Result<(&PrincipalRef, String), Refusal> {
        match self {
            Self::WithRole { principal, role } if !role.trim().is_empty() => {
                Ok((principal, limits::line("role", role, limits::NAME_CHARS)?))
            }
            Self::Named(principal) | Self::WithRole { principal, .. } => Ok((principal, String::new())),
        }
    }
}

impl Team {
    pub fn tag(&self) -> TeamTag {
        TeamTag { id: self.id, name: self.name.clone() }
    }

    pub fn led_by(&self) -> Result<&Principal, Refusal> {
        self.leader.as_ref().ok_or_else(|| Refusal::invalid(format!("{} has no leader. Give it one.", self.name)))
    }

    pub fn check_roster(&self) -> Result<(), Refusal> {
        let mut seen: Vec<_> = self.leader.iter().map(|leader| leader.id).collect();
        for TeamMember { principal, .. } in &self.members {
            if seen.contains(&principal.id) {
                return Err(Refusal::invalid(format!("{} is in the team twice.", principal.name)));
            }
            seen.push(principal.id);
        }
        Ok(())
    }

    /// The leader's task. The ticket's own text is sent beside it.
    pub fn orders(&self, ticket: &Ticket) -> String {
        let (key, name) = (&ticket.key, &self.name);
        let mut text = format!(
            "{}\n\nYou lead the team {name}, which has been assigned {key}. Delegate its parts to the members, as \
             sub-tickets of {key}.",
            ticket.title
        );
        if !self.protocol.trim().is_empty() {
            let _ = write!(text, "\n\n## Operating protocol\n\n{}", self.protocol.trim());
        }
        text += if self.members.is_empty() { "\n\nThe team has no other members." } else { "\n\n## Roster\n" };
        for TeamMember { principal, role } in &self.members {
            let colon = if role.is_empty() { "" } else { ": " };
            let _ = write!(text, "\n- {} ({}){colon}{role}", principal.name, principal.kind);
        }
        text
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct CreateTeam {
    pub name: String,
    /// An agent.
    pub leader: PrincipalRef,
    #[serde(default)]
    pub members: Vec<Seat>,
    #[serde(default)]
    pub protocol: String,
}

impl From<CreateTeam> for TeamPatch {
    fn from(CreateTeam { name, leader, members, protocol }: CreateTeam) -> Self {
        Self {
            expected_version: None,
            name: Some(name),
            leader: Some(leader),
            members: Some(members),
            protocol: Some(protocol),
        }
    }
}

/// What is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct TeamPatch {
    /// The version that the edit's author saw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_version: Option<i64>,
    pub name: Option<String>,
    pub leader: Option<PrincipalRef>,
    /// Replaces the whole roster.
    pub members: Option<Vec<Seat>>,
    pub protocol: Option<String>,
}

impl TeamPatch {
    /// Checks and sets all but the leader and the members, who need looking up.
    pub fn apply_values(&self, team: &mut Team) -> Result<(), Refusal> {
        if self.members.as_ref().is_some_and(|members| members.len() > MOST_MEMBERS) {
            return Err(Refusal::over_limit(format!("A team can have {MOST_MEMBERS} members.")));
        }
        if let Some(name) = &self.name {
            team.name = limits::line("name", name, limits::NAME_CHARS)?;
        }
        if let Some(protocol) = &self.protocol {
            team.protocol = limits::short_prose("protocol", protocol, PROTOCOL_BYTES)?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EditTeam {
    pub team: TeamRef,
    pub patch: TeamPatch,
}

/// Its tickets stay with their assignee, and work under way goes on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeleteTeam {
    pub team: TeamRef,
}
