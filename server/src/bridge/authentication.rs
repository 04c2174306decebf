//! Checks the credentials in `bridge_auth` and `bridge_refresh`, and answers them.

use baton_domain::Code;
use baton_domain::ids::{PrincipalId, TokenId};
use baton_domain::members::{Actor, PrincipalKind, Secret, Via};
use baton_workflow::Error;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::frames::{AuthError, FromServer};
use super::socket::{Hangup, Socket};
use crate::signing::{Grant, Rejection};
use crate::state::AppState;

const JWT_LIFETIME: SignedDuration = SignedDuration::from_hours(1);

/// A JWT stands for the agent's token, so revoking that ends both.
#[derive(Serialize, Deserialize)]
struct Bearer {
    sub: PrincipalId,
    token_id: TokenId,
}

impl Grant for Bearer {
    const AUDIENCE: &str = "bridge";
}

/// An agent that has shown who it is.
pub struct Proof {
    pub actor: Actor,
    pub agent: PrincipalId,
    pub token: TokenId,
    /// The new JWT that a refresh is owed.
    renewed: Option<Secret>,
}

impl Proof {
    /// None if the token is unknown, a person's, or only a run's.
    pub fn of(holder: Result<Actor, Error>) -> Result<Option<Self>, Error> {
        let actor = match holder {
            Err(Error::Refused(refusal)) if refusal.code == Code::Unauthenticated => return Ok(None),
            holder => holder?,
        };
        let agent = actor.principal().filter(|it| it.kind == PrincipalKind::Agent).map(|it| it.id);
        Ok(agent.filter(|_| actor.check_own_token().is_ok()).zip(actor.token).map(|(agent, token)| Self {
            actor,
            agent,
            token,
            renewed: None,
        }))
    }

    pub fn jwt(&self, state: &AppState) -> Result<Secret, Error> {
        let bearer = Bearer { sub: self.agent, token_id: self.token };
        state.signer.sign(bearer, state.baton.now() + JWT_LIFETIME).map(Secret)
    }

    pub async fn welcome(&self, socket: &mut Socket) -> Result<(), Hangup> {
        let (agent_id, token) = (self.agent, self.renewed.clone());
        socket
            .send(&FromServer::BridgeAuthResult { success: true, agent_id: Some(agent_id), error: None, token })
            .await?;
        let (workspace_id, workspace_slug) = (self.actor.workspace.id, self.actor.workspace.slug.clone());
        socket.send(&FromServer::BridgeWelcome { agent_id, workspace_id, workspace_slug }).await
    }
}

/// Takes a JWT or an API token. None if it has expired, which the agent has then been told.
pub async fn authenticate(socket: &mut Socket, state: &AppState, token: &Secret) -> Result<Option<Proof>, Hangup> {
    let holder = match state.signer.verify::<Bearer>(&token.0, state.baton.now()) {
        Ok(bearer) => state.baton.actor_for_token_id(bearer.token_id, Via::Bridge).await,
        Err(Rejection::Expired) => return socket.send(&failure(AuthError::TokenExpired)).await.map(|()| None),
        Err(Rejection::Invalid) => state.baton.actor_for_token(&token.0, Via::Bridge).await,
    };
    match Proof::of(holder)? {
        Some(proof) => Ok(Some(proof)),
        None => turn_away(socket, AuthError::InvalidToken).await,
    }
}

pub async fn refresh(socket: &mut Socket, state: &AppState, agent: &str, token: &Secret) -> Result<Proof, Hangup> {
    match Proof::of(state.baton.actor_for_token(&token.0, Via::Bridge).await)? {
        Some(proof) if agent.parse() == Ok(proof.agent) => Ok(Proof { renewed: Some(proof.jwt(state)?), ..proof }),
        _ => turn_away(socket, AuthError::InvalidRefresh).await,
    }
}

async fn turn_away<T>(socket: &mut Socket, error: AuthError) -> Result<T, Hangup> {
    socket.send(&failure(error)).await?;
    Err(Hangup::Refused)
}

fn failure(error: AuthError) -> FromServer {
    FromServer::BridgeAuthResult { success: false, agent_id: None, error: Some(error), token: None }
}
