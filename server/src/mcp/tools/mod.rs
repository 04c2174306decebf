//! The tools, in groups. Each only translates to commands and reads.

mod channels;
mod delegation;
mod directory;
mod handoffs;
mod links;
mod planning;
mod plans;
mod status;
mod tickets;
mod work;

use baton_domain::ids::{AssignmentId, TicketRef};
use serde::Deserialize;
use utoipa::ToSchema;

use super::tool::Tool;

pub fn all() -> Vec<Tool> {
    let groups = [
        tickets::tools(),
        status::tools(),
        links::tools(),
        directory::tools(),
        planning::tools(),
        work::tools(),
        channels::tools(),
        delegation::tools(),
        handoffs::tools(),
        plans::tools(),
    ];
    groups.into_iter().flatten().collect()
}

#[derive(Deserialize, ToSchema)]
struct OnTicket {
    ticket: TicketRef,
}

#[derive(Deserialize, ToSchema)]
struct OnAssignment {
    /// It may be left out while you have exactly one active assignment.
    assignment_id: Option<AssignmentId>,
}
