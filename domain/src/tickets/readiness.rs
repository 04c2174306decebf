//! Whether a ticket can be picked up now, and if not, why.

use serde::{Deserialize, Serialize};

use super::{Status, Ticket, TicketTag};
use crate::{
    assignments::Assignment,
    links::{Relation, RelationKind},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Readiness {
    pub ready: bool,
    /// A sentence for each obstacle.
    pub reasons: Vec<String>,
}

/// What in its tree keeps a ticket from being ready.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hold {
    UnfinishedSubTickets,
    CancelledAncestor(TicketTag),
    /// The blocker lies outside the ancestor's subtree.
    BlockedAncestor {
        ancestor: TicketTag,
        blocker: TicketTag,
    },
}

impl Hold {
    fn reason(&self) -> String {
        match self {
            Self::UnfinishedSubTickets => "It has unfinished sub-tickets.".into(),
            Self::CancelledAncestor(ancestor) => format!("It is part of {}, which is cancelled.", ancestor.key),
            Self::BlockedAncestor { ancestor, blocker } => {
                format!("It is part of {}, which is blocked by {}.", ancestor.key, blocker.key)
            }
        }
    }
}

impl Readiness {
    /// The only status in which a ticket can be ready.
    pub const STATUS: Status = Status::Open;
    /// The statuses in which a blocker no longer blocks. One that failed still does.
    pub const CLEARED: [Status; 2] = [Status::Done, Status::Cancelled];

    pub fn of(ticket: &Ticket, links: &[Relation], holds: &[Hold], active: &[Assignment]) -> Self {
        let words = |status: Status| status.label().to_lowercase();
        let mut reasons = Vec::new();
        if ticket.status != Self::STATUS {
            reasons.push(format!("Its status is {}, not open.", words(ticket.status)));
        }
        reasons.extend(
            links
                .iter()
                .filter(|link| link.kind == RelationKind::BlockedBy && !Self::CLEARED.contains(&link.status))
                .map(|blocker| format!("It is blocked by {} ({}).", blocker.name(), words(blocker.status))),
        );
        reasons.extend(holds.iter().map(Hold::reason));
        reasons.extend(active.iter().map(|it| format!("{} has an assignment on it ({}).", it.agent, it.status)));
        Self { ready: reasons.is_empty(), reasons }
    }
}
