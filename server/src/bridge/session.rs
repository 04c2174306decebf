//! An agent's connection: pushes go out, and its frames are carried out one at a time, in order.

use std::convert::Infallible;

use baton_domain::Refusal;
use baton_domain::ids::ChannelRef;
use baton_workflow::{AgentLink, Parting};
use jiff::{SignedDuration, Timestamp};

use super::answer;
use super::authentication::{Proof, authenticate, refresh};
use super::frames::{Envelope, FrameId, FromAgent, FromServer};
use super::socket::{Hangup, Patience, Socket};
use super::translate::carry_out;
use crate::origin::Origin;
use crate::state::AppState;

/// Any frame keeps an agent present, but only this often does one that is no heartbeat cost a write.
const PRESENCE_EVERY: SignedDuration = SignedDuration::from_secs(30);

struct Session<'a> {
    socket: &'a mut Socket,
    state: &'a AppState,
    origin: &'a Origin,
    proof: Proof,
    link: AgentLink,
    present_at: Timestamp,
}

pub async fn run(socket: &mut Socket, state: &AppState, origin: &Origin, proof: Proof, link: AgentLink) {
    let mut session = Session { socket, state, origin, proof, link, present_at: state.baton.now() };
    let Err(why) = session.converse().await;
    let Session { socket, proof, link, .. } = session;
    if let Err(cause) = link.close().await {
        tracing::warn!(%cause, "an agent stays present until its silence is noticed");
    }
    socket.hang_up(why).await;
    // A client that does not resend would otherwise lose a result that was on its way.
    while let Some(envelope) = socket.leftover().await {
        state.rate_limit.wait_for(proof.token).await;
        let _nobody_to_tell = carry_out(state, origin, &proof.actor, envelope).await;
    }
}

impl Session<'_> {
    async fn converse(&mut self) -> Result<Infallible, Hangup> {
        loop {
            tokio::select! {
                // Pushes come first, so that a talkative agent does not fill its own queue.
                biased;
                push = self.link.next() => self.socket.send(&push.map_err(Hangup::Parted)?.into()).await?,
                received = self.socket.receive(Patience::UntilSilent) => {
                    let received = received?;
                    // While this waits nothing is read, so a flood backs up into its sender and no frame is lost.
                    self.state.rate_limit.wait_for(self.proof.token).await;
                    match received {
                        Ok(envelope) => self.answer(envelope).await?,
                        Err(error) => self.socket.send(&error).await?,
                    }
                }
            }
        }
    }

    async fn answer(&mut self, envelope: Envelope) -> Result<(), Hangup> {
        let (id, is_heartbeat) = (envelope.id.clone(), envelope.frame == FromAgent::Heartbeat);
        let posted_in = match &envelope.frame {
            FromAgent::Message { channel_id, .. } => Some(channel_id.clone()),
            _ => None,
        };
        let outcome = match &envelope.frame {
            FromAgent::BridgeAuth { token, .. } => match authenticate(self.socket, self.state, token).await? {
                Some(proof) => self.welcome_again(proof).await?,
                None => return Ok(()),
            },
            FromAgent::BridgeRefresh { agent_id, refresh_token } => {
                let proof = refresh(self.socket, self.state, agent_id, refresh_token).await?;
                self.welcome_again(proof).await?
            }
            _ => carry_out(self.state, self.origin, &self.proof.actor, envelope).await,
        };
        if is_heartbeat || self.state.baton.now() >= self.present_at + PRESENCE_EVERY {
            self.stay_present().await?;
        }
        match outcome {
            Ok(reply) => {
                if let Some(reply) = reply {
                    self.socket.send(&reply).await?;
                }
                self.socket.acknowledge(id).await
            }
            Err(refusal) => self.refuse(refusal, id, posted_in).await,
        }
    }

    async fn refuse(&mut self, why: Refusal, id: Option<FrameId>, posted_in: Option<ChannelRef>) -> Result<(), Hangup> {
        let notice = match &posted_in {
            Some(channel) => answer::to_model(&self.state.baton, &self.proof.actor, channel, &why).await,
            None => None,
        };
        for frame in answer::to_client(why, id).into_iter().chain(notice) {
            self.socket.send(&frame).await?;
        }
        Ok(())
    }

    /// A client may renew its JWT on a live connection. The link stays, so that nothing is sent twice.
    async fn welcome_again(&mut self, proof: Proof) -> Result<Result<Option<FromServer>, Refusal>, Hangup> {
        if proof.token != self.proof.token {
            return Ok(Err(Refusal::invalid("This connection has a token already. Open a new one for another token.")));
        }
        proof.welcome(self.socket).await.map(|()| Ok(None))
    }

    async fn stay_present(&mut self) -> Result<(), Hangup> {
        self.present_at = self.state.baton.now();
        if self.link.heartbeat().await? { Ok(()) } else { Err(Hangup::Parted(Parting::Replaced)) }
    }
}
