//! What agents may do without asking, and people's answers when they ask.

use axum::http::StatusCode;
use baton_domain::channels::Channel;
use baton_domain::delegation::{Approval, Autonomy, DecideApproval, SetChannelAutonomy};
use baton_domain::ids::{ChannelRef, PrincipalRef};
use serde::Deserialize;
use serde::de::IgnoredAny;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, OrEmpty, Path, PathTo};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(set_channel_autonomy, clear_channel_autonomy))
        .routes(routes!(get_approval))
        .routes(routes!(approve_change))
        .routes(routes!(reject_change))
}

type AgentInChannel = Path<(IgnoredAny, ChannelRef, PrincipalRef)>;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewAutonomy {
    autonomy: Autonomy,
}

/// Set an agent's autonomy in a channel
#[utoipa::path(put, path = "/channels/{channel}/autonomy/{agent}", tag = "Delegation",
    request_body = NewAutonomy, responses((status = OK, body = Channel)))]
async fn set_channel_autonomy(
    caller: Caller,
    Path((_, channel, agent)): AgentInChannel,
    Json(new): Json<NewAutonomy>,
) -> Answer<Channel> {
    caller.execute(SetChannelAutonomy { channel, agent, autonomy: Some(new.autonomy) }).await
}

/// Remove a channel's own level of autonomy for an agent
#[utoipa::path(delete, path = "/channels/{channel}/autonomy/{agent}", tag = "Delegation",
    responses((status = NO_CONTENT)))]
async fn clear_channel_autonomy(
    caller: Caller,
    Path((_, channel, agent)): AgentInChannel,
) -> Result<StatusCode, Problem> {
    caller.execute(SetChannelAutonomy { channel, agent, autonomy: None }).await.map(|_| StatusCode::NO_CONTENT)
}

/// Get an approval
///
/// `preview` is what the change would do, and `outcome` what came of it.
#[utoipa::path(get, path = "/approvals/{id}", tag = "Delegation", responses((status = OK, body = Approval)))]
async fn get_approval(caller: Caller, Path((_, id)): PathTo<String>) -> Answer<Approval> {
    Ok(Json(caller.baton.approval(&caller.actor, id.parse()?).await?))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Decision {
    reason: Option<String>,
    /// The `fingerprint` of the approval as it was read. Without it, that of the request in the inbox counts.
    preview: Option<String>,
}

/// Approve an agent's change
///
/// It runs once, under the rules as they stand now. If they refuse it, `status` is `refused` and `outcome` says why.
/// If it would now do something other than was shown, the answer is 409 and it is asked again.
#[utoipa::path(post, path = "/approvals/{id}/approve", tag = "Delegation",
    request_body = Option<Decision>, responses((status = OK, body = Approval)))]
async fn approve_change(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    OrEmpty(body): OrEmpty<Decision>,
) -> Answer<Approval> {
    caller
        .execute(DecideApproval { approval: id.parse()?, approve: true, reason: body.reason, preview: body.preview })
        .await
}

/// Reject an agent's change
#[utoipa::path(post, path = "/approvals/{id}/reject", tag = "Delegation",
    request_body = Option<Decision>, responses((status = OK, body = Approval)))]
async fn reject_change(
    caller: Caller,
    Path((_, id)): PathTo<String>,
    OrEmpty(body): OrEmpty<Decision>,
) -> Answer<Approval> {
    caller
        .execute(DecideApproval { approval: id.parse()?, approve: false, reason: body.reason, preview: body.preview })
        .await
}
