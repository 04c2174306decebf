//! A WebSocket that carries frames, and gives up on a peer that is silent or does not read.

use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, close_code};
use baton_domain::agents::SILENCE;
use baton_domain::{Code, Refusal};
use baton_workflow::{Baton, Error, Parting};
use jiff::Timestamp;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::frames::{Envelope, FrameId, FromServer, REPLACED, REVOKED};
use crate::state::AppState;

const SEND_WITHIN: Duration = Duration::from_secs(10);
/// How long the peer has to answer a closing frame.
const LINGER: Duration = Duration::from_secs(2);
const CLOCK_CHECK: Duration = Duration::from_secs(1);

/// Why a connection ends.
pub enum Hangup {
    /// The peer has closed, or cannot be reached.
    Gone,
    /// A frame has told the peer why.
    Refused,
    Unreadable(axum::Error),
    Overdue,
    Stopping,
    Parted(Parting),
}

/// A failure of the server's own is not told as a refusal, or the agent would erase credentials that are good.
impl From<Error> for Hangup {
    fn from(cause: Error) -> Self {
        tracing::warn!(%cause, "closing a bridge connection");
        Self::Parted(Parting::Fault)
    }
}

/// How long to wait for a frame.
#[derive(Clone, Copy)]
pub enum Patience {
    /// Whatever arrives meanwhile.
    Until(Timestamp),
    UntilSilent,
    Endless,
}

/// A frame, or the `bridge_error` for something that was not one.
pub type Received = Result<Envelope, FromServer>;

pub struct Socket {
    inner: WebSocket,
    baton: Baton,
    shutdown: CancellationToken,
    heard_at: Timestamp,
    lingers_until: Instant,
}

impl Socket {
    pub fn new(inner: WebSocket, state: &AppState) -> Self {
        let (baton, shutdown) = (state.baton.clone(), state.shutdown.clone());
        Self { inner, heard_at: baton.now(), baton, shutdown, lingers_until: Instant::now() }
    }

    /// It is safe to cancel.
    pub async fn receive(&mut self, patience: Patience) -> Result<Received, Hangup> {
        loop {
            let deadline = match patience {
                Patience::Until(deadline) if self.baton.now() >= deadline => return Err(Hangup::Overdue),
                Patience::Until(deadline) => deadline,
                Patience::UntilSilent => self.heard_at + SILENCE,
                Patience::Endless => Timestamp::MAX,
            };
            let message = tokio::select! {
                biased;
                () = self.shutdown.cancelled() => return Err(Hangup::Stopping),
                message = self.inner.recv() => message.ok_or(Hangup::Gone)?.map_err(Hangup::Unreadable)?,
                () = reach(&self.baton, deadline) => return Err(Hangup::Overdue),
            };
            self.heard_at = self.baton.now();
            match message {
                Message::Text(text) => return Ok(Envelope::parse(&text)),
                Message::Binary(_) => {
                    let refusal = Refusal::new(Code::BadRequest, "The frame is binary. Send JSON in a text frame.");
                    return Ok(Err(FromServer::refusal(refusal, None)));
                }
                Message::Close(_) => return Err(Hangup::Gone),
                Message::Ping(_) | Message::Pong(_) => {}
            }
        }
    }

    pub async fn send(&mut self, frame: &FromServer) -> Result<(), Hangup> {
        let text = serde_json::to_string(frame).map_err(|cause| Error::Fault(cause.to_string()))?;
        self.write(Message::text(text)).await
    }

    /// Sends `ack`, for a frame that had an id.
    pub async fn acknowledge(&mut self, id: Option<FrameId>) -> Result<(), Hangup> {
        match id {
            Some(id) => self.send(&FromServer::Ack { id, approval_id: None, message: None }).await,
            None => Ok(()),
        }
    }

    pub async fn ping(&mut self) -> Result<(), Hangup> {
        self.write(Message::Ping(Default::default())).await
    }

    async fn write(&mut self, message: Message) -> Result<(), Hangup> {
        let sent = timeout(SEND_WITHIN, self.inner.send(message)).await;
        sent.or(Err(Hangup::Parted(Parting::TooSlow)))?.or(Err(Hangup::Gone))
    }

    /// Says why the connection ends, if the peer still listens.
    pub async fn hang_up(&mut self, why: Hangup) {
        let error = |code: &str, message: &str| FromServer::BridgeError {
            code: code.to_owned(),
            message: message.to_owned(),
            id: None,
        };
        let (code, reason, last_frame) = match why {
            Hangup::Gone => (close_code::NORMAL, "", None),
            Hangup::Refused => (close_code::POLICY, "refused", None),
            Hangup::Overdue => (close_code::POLICY, "timed out", None),
            Hangup::Stopping => (close_code::AWAY, "the server is stopping", None),
            Hangup::Unreadable(cause) => {
                let detail = format!("The frame cannot be read ({cause}). Send UTF-8 text of at most 1 MB.");
                let refusal = FromServer::refusal(Refusal::new(Code::BadRequest, detail), None);
                (close_code::PROTOCOL, "unreadable frame", Some(refusal))
            }
            Hangup::Parted(Parting::Replaced) => {
                (close_code::NORMAL, REPLACED, Some(error(REPLACED, "This agent has a newer connection.")))
            }
            Hangup::Parted(Parting::Revoked) => {
                (close_code::POLICY, REVOKED, Some(error(REVOKED, "This agent's token has been revoked.")))
            }
            Hangup::Parted(Parting::TooSlow) => (close_code::AGAIN, "too slow", None),
            Hangup::Parted(Parting::Fault) => (close_code::ERROR, "connect again", None),
        };
        self.lingers_until = Instant::now() + LINGER;
        let _peer_may_be_gone = timeout(LINGER, async {
            if let Some(frame) = last_frame {
                self.send(&frame).await?;
            }
            self.write(Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await
        })
        .await;
    }

    /// After hanging up, the next frame that the peer had sent before it knew.
    pub async fn leftover(&mut self) -> Option<Envelope> {
        while Instant::now() < self.lingers_until {
            if let Message::Text(text) = timeout_at(self.lingers_until, self.inner.recv()).await.ok()??.ok()?
                && let Ok(envelope) = Envelope::parse(&text)
            {
                return Some(envelope);
            }
        }
        None
    }
}

/// Waits by Baton's clock, which is also the one that presence is judged by.
async fn reach(baton: &Baton, deadline: Timestamp) {
    while baton.now() < deadline {
        sleep(CLOCK_CHECK).await;
    }
}
