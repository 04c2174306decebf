//! The arguments that a route and a tool share, where they are only a part of a command. The rest comes from the route's
//! path, or from more of the tool's arguments. A command that is given whole is its own declaration, in `domain`.

mod both;

use baton_domain::assignments::Outcome;
use baton_domain::handoffs::Texts;
use baton_domain::ids::TicketRef;
use baton_domain::links::RelationKind;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

pub use self::both::Both;

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Cancellation {
    /// Its agent is told this.
    pub reason: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FinalReport {
    pub status: Outcome,
    /// The result or, if it failed, the reason and what was tried.
    pub summary: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEscalation {
    /// What is in the way, and what you need.
    pub reason: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct UsageReport {
    /// Spent since your last report, not in all.
    pub cost_cents: Option<i64>,
    /// Used since your last report, not in all.
    pub tokens: Option<i64>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Declination {
    /// Why you cannot do it.
    pub reason: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReceipt {
    /// What you did or found, in the contract's output format.
    pub result: String,
    /// How each criterion is met, in their order.
    pub evidence: Option<Texts>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Verdict {
    pub accept: bool,
    /// Needed to reject: what is missing. The next attempt is told.
    pub reason: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewLink {
    /// How the ticket stands to `target`.
    #[serde(rename = "type")]
    pub kind: RelationKind,
    pub target: TicketRef,
}

#[derive(Deserialize, IntoParams, ToSchema)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct PullRequest {
    /// The pull request's web address.
    pub url: String,
}
