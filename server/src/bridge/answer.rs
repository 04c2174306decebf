//! What an agent is sent when its frame was not carried out.

use baton_domain::assignments::ChannelEvent;
use baton_domain::ids::ChannelRef;
use baton_domain::members::Actor;
use baton_domain::{Code, Refusal};
use baton_workflow::{Baton, random_secret};

use super::frames::{FrameId, FromServer};

/// A change that awaits approval is stored, so it is acknowledged: an error would have clients fail or send it again.
pub fn to_client(refusal: Refusal, id: Option<FrameId>) -> Option<FromServer> {
    match refusal.approval_id {
        Some(_) => id.map(|id| FromServer::Ack { id, approval_id: refusal.approval_id, message: Some(refusal.detail) }),
        None => Some(FromServer::refusal(refusal, id)),
    }
}

/// Many clients only log a `bridge_error`, so what the model must know also comes as an event of the message's channel.
pub async fn to_model(baton: &Baton, actor: &Actor, channel: &ChannelRef, refusal: &Refusal) -> Option<FromServer> {
    use Code::*;
    let is_guard = matches!(refusal.code, DelegationDepth | DelegationCycle | DelegationAutonomy | DelegationBudget);
    if !is_guard && !matches!(refusal.code, LoopBreaker | ObserveOnly | AwaitingApproval) {
        return None;
    }
    let channel = baton.channel(actor, channel).await.ok()?.id;
    let notice = ChannelEvent::notice(channel, format!("notice-{:.16}", random_secret()), &refusal.detail);
    Some(FromServer::ChannelEvent(Box::new(notice)))
}
