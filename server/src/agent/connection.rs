//! A connection that outlives its sockets: it reconnects, and sends each request until the server answers it.

use std::convert::Infallible;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use baton_domain::Code;

use futures::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{self, Instant, MissedTickBehavior, timeout};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};
use url::Url;

use crate::bridge::frames::{Envelope, FrameId, FromAgent, FromServer, REPLACED, REVOKED};

const HEARTBEAT: Duration = Duration::from_secs(30);
/// For connecting, and for the socket to take one frame.
const PATIENCE: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Well inside the 30 seconds that an agent has to acknowledge an assignment.
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub struct Request {
    pub id: FrameId,
    pub frame: FromAgent,
    pub answer: oneshot::Sender<FromServer>,
}

/// An end that connecting again would not mend.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct TurnedAway(String);

pub struct Connection {
    url: String,
    greeting: FromAgent,
    requests: mpsc::UnboundedReceiver<Request>,
    /// Oldest first, which is the order to send them again in.
    unanswered: Vec<Request>,
    pause: Duration,
}

impl Connection {
    pub fn new(server: &Url, greeting: FromAgent, requests: mpsc::UnboundedReceiver<Request>) -> Self {
        let url = format!("{}/bridge/ws", server.origin().ascii_serialization().replacen("http", "ws", 1));
        Self { url, greeting, requests, unanswered: Vec::new(), pause: FIRST_PAUSE }
    }

    /// Passes on the frames that answer no request. Ends only when the server turns the agent away.
    pub async fn run(mut self, pushes: mpsc::UnboundedSender<FromServer>) -> anyhow::Error {
        loop {
            let Err(error) = self.use_one_socket(&pushes).await;
            if error.is::<TurnedAway>() {
                return error;
            }
            tracing::warn!("no connection to {}, trying again: {error}", self.url);
            time::sleep(self.pause).await;
            self.pause = LONGEST_PAUSE.min(2 * self.pause);
        }
    }

    async fn use_one_socket(&mut self, pushes: &mpsc::UnboundedSender<FromServer>) -> Result<Infallible> {
        let (mut socket, welcome) = timeout(PATIENCE, self.sign_in()).await.context("the server does not answer")??;
        tracing::info!("the agent is connected to {}", self.url);
        self.pause = FIRST_PAUSE;
        pushes.send(welcome)?;
        self.unanswered.retain(|request| !request.answer.is_closed());
        for request in &self.unanswered {
            send(&mut socket, encode(&request.frame, Some(&request.id))?).await?;
        }

        let mut heartbeats = time::interval_at(Instant::now() + HEARTBEAT, HEARTBEAT);
        heartbeats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut heard = true;
        loop {
            tokio::select! {
                frame = receive(&mut socket) => {
                    heard = true;
                    if let Some(push) = frame?.map(|frame| self.settle(frame)).transpose()?.flatten() {
                        pushes.send(push)?;
                    }
                }
                Some(request) = self.requests.recv() => {
                    let message = encode(&request.frame, Some(&request.id))?;
                    self.unanswered.push(request);
                    send(&mut socket, message).await?;
                }
                _ = heartbeats.tick() => {
                    if !std::mem::take(&mut heard) {
                        bail!("the server has gone silent");
                    }
                    send(&mut socket, encode(&FromAgent::Heartbeat, None)?).await?;
                    // A heartbeat has no answer, so the pong is what shows a dead socket.
                    send(&mut socket, Message::Ping(Default::default())).await?;
                }
            }
        }
    }

    async fn sign_in(&self) -> Result<(Socket, FromServer)> {
        let (mut socket, _) = connect_async_with_config(&self.url, None, true).await?;
        send(&mut socket, encode(&self.greeting, None)?).await?;
        loop {
            match receive(&mut socket).await? {
                Some(welcome @ FromServer::BridgeWelcome { .. }) => return Ok((socket, welcome)),
                Some(FromServer::BridgeAuthResult { success: false, .. }) => {
                    bail!(TurnedAway("the server refused the token. Use an agent's, from the Agents page".into()))
                }
                Some(FromServer::BridgeError { message, .. }) => bail!(message),
                _ => {}
            }
        }
    }

    /// Hands an answer to whoever waits for it, and gives back any other frame.
    fn settle(&mut self, frame: FromServer) -> Result<Option<FromServer>> {
        let id = match &frame {
            FromServer::BridgeError { code, message, .. } if code == REPLACED || code == REVOKED => {
                bail!(TurnedAway(message.clone()))
            }
            // The server is busy or has lost its database. Connecting again waits a little, and sends the request again.
            FromServer::BridgeError { code, message, .. } if code == Code::Unavailable.as_str() => {
                bail!(message.clone())
            }
            FromServer::Ack { id, .. }
            | FromServer::BridgeError { id: Some(id), .. }
            | FromServer::RunToken { id: Some(id), .. }
            | FromServer::ArtifactUploadReady { request_id: Some(id), .. } => id,
            _ => return Ok(Some(frame)),
        };
        if let Some(position) = self.unanswered.iter().position(|request| request.id == *id) {
            _ = self.unanswered.remove(position).answer.send(frame);
        }
        Ok(None)
    }
}

fn encode(frame: &FromAgent, id: Option<&FrameId>) -> Result<Message> {
    Ok(Message::text(serde_json::to_string(&Envelope { frame: frame.clone(), id: id.cloned(), assignment_id: None })?))
}

async fn send(socket: &mut Socket, message: Message) -> Result<()> {
    Ok(timeout(PATIENCE, socket.send(message)).await.context("the server is not reading")??)
}

/// `None` for a ping, a pong, or a frame that only a newer Baton knows.
async fn receive(socket: &mut Socket) -> Result<Option<FromServer>> {
    match socket.next().await.transpose()? {
        Some(Message::Text(text)) => Ok(serde_json::from_str(&text).ok()),
        Some(Message::Close(_)) | None => Err(anyhow!("the server closed the connection")),
        Some(_) => Ok(None),
    }
}
