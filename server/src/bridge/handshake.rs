//! A connection until it is an agent's: joining, waiting for an admin, and authenticating.

use std::pin::pin;
use std::time::Duration;

use baton_domain::agents::{CloseJoin, Offer, RequestToJoin};
use baton_domain::ids::PrincipalId;
use baton_domain::limits;
use baton_domain::members::{Actor, NewSecret, Via};
use baton_domain::{Code, Refusal};
use baton_workflow::{AgentLink, Error};
use jiff::SignedDuration;
use serde_json::Value;
use tokio::time::{Instant, interval_at, sleep};

use super::authentication::{Proof, authenticate, refresh};
use super::frames::{Envelope, FrameId, FromAgent, FromServer, Hello};
use super::socket::{Hangup, Patience, Received, Socket};
use crate::state::AppState;

const AUTHENTICATE_WITHIN: SignedDuration = SignedDuration::from_secs(10);
/// A pending client sends nothing. Pings keep proxies from dropping it, and find out if it has vanished.
const PING_EVERY: Duration = Duration::from_secs(30);
/// Stands in for the rate limit, which needs a token to count by.
const PACE: Duration = Duration::from_millis(10);

/// Ends with the agent connected and welcomed.
pub async fn admit(socket: &mut Socket, state: &AppState) -> Result<(Proof, AgentLink), Hangup> {
    let from_now = || Patience::Until(state.baton.now() + AUTHENTICATE_WITHIN);
    let (mut patience, mut offer) = (from_now(), Offer::default());
    loop {
        let (proof, id) = match socket.receive(patience).await? {
            Ok(Envelope { frame: FromAgent::BridgeAuth { token, parallel, mentions }, id, .. }) => {
                offer = Offer { parallel, ignores_mentions: mentions == Some(false) };
                (authenticate(socket, state, &token).await?, id)
            }
            Ok(Envelope { frame: FromAgent::BridgeRefresh { agent_id, refresh_token }, id, .. }) => {
                (Some(refresh(socket, state, &agent_id, &refresh_token).await?), id)
            }
            Ok(Envelope { frame: FromAgent::BridgeHello(hello), id, .. }) => {
                join(socket, state, hello, id).await?;
                patience = from_now();
                continue;
            }
            early => (refuse(socket, early, "Send bridge_auth or bridge_hello first.").await.map(|()| None)?, None),
        };
        let Some(proof) = proof else {
            sleep(PACE).await;
            continue;
        };
        let link = match state.baton.connect(&proof.actor, offer).await {
            Err(Error::Refused(refusal)) if refusal.code == Code::LimitExceeded => {
                return socket.send(&FromServer::refusal(refusal, id)).await.and(Err(Hangup::Refused));
            }
            link => link?,
        };
        let welcome = async {
            proof.welcome(socket).await?;
            socket.acknowledge(id).await
        };
        return match welcome.await {
            Ok(()) => Ok((proof, link)),
            Err(why) => link.close().await.map_err(Hangup::from).and(Err(why)),
        };
    }
}

/// Ends with the credentials handed over.
async fn join(socket: &mut Socket, state: &AppState, hello: Hello, id: Option<FrameId>) -> Result<(), Hangup> {
    let (doorkeeper, request) = match ask_to_join(state, hello).await {
        Ok(asked) => asked,
        Err(error) => {
            socket.send(&FromServer::refusal(error.into_refusal(), id)).await?;
            return Err(Hangup::Refused);
        }
    };
    let waited = await_decision(socket, state, &doorkeeper, request, id).await;
    // However the wait ended: a request must not outlast the one connection that could be given its credentials.
    let joined = state.baton.execute(&doorkeeper, CloseJoin { request }).await;
    waited?;

    if let Some(refresh_token) = joined?.0.and_then(|issued| issued.token).map(NewSecret::reveal)
        && let Some(proof) = Proof::of(state.baton.actor_for_token(&refresh_token.0, Via::Bridge).await)?
    {
        let approved = FromServer::BridgeApproved { agent_id: proof.agent, jwt: proof.jwt(state)?, refresh_token };
        return socket.send(&approved).await;
    }
    socket.send(&FromServer::BridgeRejected {}).await?;
    Err(Hangup::Refused)
}

async fn ask_to_join(state: &AppState, hello: Hello) -> Result<(Actor, PrincipalId), Error> {
    let doorkeeper = state.baton.doorkeeper(&hello.join_token.0).await?;
    let runtime = ["language", "platform", "sdk_version"].into_iter().filter_map(|key| hello.runtime[key].as_str());
    let request = RequestToJoin {
        name: hello.agent_name,
        description: hello.description.unwrap_or_default(),
        capabilities: capability_names(&hello.capabilities),
        runtime: runtime.collect::<Vec<_>>().join(", "),
    };
    let request = state.baton.execute(&doorkeeper, request).await?;
    Ok((doorkeeper, request.id))
}

/// `{"mentions": true, "tools": ["search"]}` is `mentions` and `search`. What is over the limits is left out.
fn capability_names(capabilities: &Value) -> Vec<String> {
    let mut fields = capabilities.as_object().cloned().unwrap_or_default();
    fields.sort_keys();
    let mut fields: Vec<_> = fields.iter().collect();
    // These say how work is delivered, so a long list of tools must not push them out.
    fields.sort_by_key(|(_, value)| value.is_array());
    let names = fields.into_iter().flat_map(|(name, value)| match value {
        Value::Bool(true) => vec![name.as_str()],
        Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    });
    names.filter_map(|name| limits::line("capability", name, limits::NAME_CHARS).ok()).take(limits::LABELS).collect()
}

async fn await_decision(
    socket: &mut Socket,
    state: &AppState,
    doorkeeper: &Actor,
    request: PrincipalId,
    id: Option<FrameId>,
) -> Result<(), Hangup> {
    let message = "Waiting for an admin to approve this agent on the Agents page.";
    socket.send(&FromServer::BridgePending { agent_id: request, message: message.to_owned() }).await?;
    socket.acknowledge(id).await?;

    // The two run side by side, so that a peer that is slow to read never suspends a query.
    let decided = pin!(state.baton.join_decided(doorkeeper, request));
    let attend = async {
        let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
        loop {
            tokio::select! {
                _ = pings.tick() => socket.ping().await?,
                early = socket.receive(Patience::Endless) => {
                    refuse(socket, early?, message).await?;
                    sleep(PACE).await;
                }
            }
        }
    };
    tokio::select! {
        decided = decided => Ok(decided?),
        ended = attend => ended,
    }
}

/// Answers a frame that has come too early. A heartbeat is let pass, since a client's timer knows nothing of this.
async fn refuse(socket: &mut Socket, early: Received, advice: &str) -> Result<(), Hangup> {
    match early {
        Ok(Envelope { frame: FromAgent::Heartbeat, id, .. }) => socket.acknowledge(id).await,
        Ok(Envelope { id, .. }) => {
            socket.send(&FromServer::refusal(Refusal::new(Code::Unauthenticated, advice), id)).await
        }
        Err(error) => socket.send(&error).await,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_capabilities_are_clipped_and_the_flags_stay() {
        let tools: Vec<_> = (0..150).map(|place| format!("tool{place}")).chain(["x".repeat(200)]).rev().collect();
        let names = capability_names(&serde_json::json!({ "actions": tools, "assignments": true }));
        assert_eq!((names.len(), &*names[0], &*names[1]), (limits::LABELS, "assignments", "tool149"));
    }
}
