//! The agent's process, and the JSON-RPC connection over its pipes.

use std::io;

use agent_client_protocol::v1::schema::{
    RequestPermissionRequest, RequestPermissionResponse, SessionNotification, SessionUpdate,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Agent, Client, Error, Lines, on_receive_notification, on_receive_request};
use anyhow::anyhow;
use futures::{Sink, Stream};
use serde::de::IgnoredAny;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::agent::runner::process::{self, GRACE, Group, LINGER, Tail};
use crate::agent::transcript::Transcript;

/// A longer line is no message.
const MESSAGE_BYTES: u64 = 32 * 1024 * 1024;

pub enum Heard {
    Update(Box<SessionUpdate>),
    Request(Box<RequestPermissionRequest>, Box<Responder<RequestPermissionResponse>>),
}

pub struct Link {
    group: Group,
    exited_at: Option<Instant>,
    agent: watch::Receiver<Option<ConnectionTo<Agent>>>,
    heard: mpsc::UnboundedReceiver<Heard>,
    connection: AbortOnDropHandle<Result<(), Error>>,
    stderr: Option<AbortOnDropHandle<Tail>>,
}

pub fn is_lost(error: &Error) -> bool {
    agent_client_protocol::is_incoming_transport_closed(error) || agent_client_protocol::is_connection_terminated(error)
}

impl Link {
    pub fn start(mut command: Command, transcript: Transcript) -> io::Result<Self> {
        let mut group = Group::spawn(&mut command)?;
        let (stdin, stdout, stderr) = group.pipes()?;
        let ((updates, heard), (connected, agent)) = (mpsc::unbounded_channel(), watch::channel(None));
        let requests = updates.clone();
        let connection = Client
            .v1()
            .on_receive_notification(
                async move |it: SessionNotification, _| {
                    _ = updates.send(Heard::Update(it.update.into()));
                    Ok(())
                },
                on_receive_notification!(),
            )
            .on_receive_request(
                async move |it: RequestPermissionRequest, responder, _| {
                    _ = requests.send(Heard::Request(it.into(), Box::new(responder)));
                    Ok(())
                },
                on_receive_request!(),
            )
            .connect_with(
                Lines::new(writing(stdin), messages(stdout, transcript.clone())),
                |agent: ConnectionTo<Agent>| async move {
                    connected.send_replace(Some(agent.clone()));
                    agent.incoming_closed().await;
                    Ok(())
                },
            );
        let stderr = async move {
            let mut tail = Tail::default();
            let on_line = |line: &str| {
                transcript.output(line);
                tail.push(line);
            };
            _ = process::lines(stderr, on_line).await;
            tail
        };
        let (connection, stderr) =
            (AbortOnDropHandle::new(tokio::spawn(connection)), AbortOnDropHandle::new(tokio::spawn(stderr)));
        Ok(Self { group, exited_at: None, agent, heard, connection, stderr: Some(stderr) })
    }

    pub async fn agent(&mut self) -> Option<ConnectionTo<Agent>> {
        self.agent.wait_for(Option::is_some).await.ok()?.clone()
    }

    /// Nothing once the agent is gone, even if a child of its own holds the pipes open. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Heard> {
        loop {
            let last_moment = self.exited_at.map(|at| at + LINGER);
            tokio::select! {
                biased;
                heard = self.heard.recv() => return heard,
                _ = self.group.leader.wait(), if last_moment.is_none() => self.exited_at = Some(Instant::now()),
                () = sleep_until(last_moment.unwrap_or_else(Instant::now)), if last_moment.is_some() => return None,
            }
        }
    }

    pub fn try_next(&mut self) -> Option<Heard> {
        self.heard.try_recv().ok()
    }

    /// What there is to say of an agent that has gone unasked.
    pub async fn crash(&mut self) -> anyhow::Error {
        let how = match timeout(LINGER, self.group.leader.wait()).await {
            Ok(Ok(status)) => format!("ended ({status})"),
            _ => "closed its output".to_owned(),
        };
        // A child of its own may hold stderr open.
        self.group.ask_to_end();
        anyhow!("The agent {how} before it had finished.\n\n{}", self.last_lines().await.as_code())
    }

    /// Closing its input is the protocol's way to end an agent.
    pub async fn end(mut self) {
        self.connection.abort();
        if timeout(LINGER, self.group.leader.wait()).await.is_err() {
            self.group.ask_to_end();
            _ = timeout(GRACE / 2, self.group.leader.wait()).await;
        }
        self.group.ask_to_end();
        self.last_lines().await;
    }

    async fn last_lines(&mut self) -> Tail {
        let Some(stderr) = self.stderr.take() else { return Tail::default() };
        timeout(LINGER, stderr).await.ok().and_then(Result::ok).unwrap_or_default()
    }
}

fn writing(stdin: ChildStdin) -> impl Sink<String, Error = io::Error> {
    futures::sink::unfold(stdin, |mut stdin, line: String| async move {
        stdin.write_all((line + "\n").as_bytes()).await.map(|()| stdin)
    })
}

/// Agents and their tools do print other things. Those go to the transcript, as if they were on stderr.
fn messages(stdout: ChildStdout, transcript: Transcript) -> impl Stream<Item = io::Result<String>> {
    futures::stream::try_unfold((BufReader::new(stdout), transcript), |(mut stdout, transcript)| async move {
        loop {
            let mut line = Vec::new();
            if (&mut stdout).take(MESSAGE_BYTES).read_until(b'\n', &mut line).await? == 0 {
                return Ok(None);
            }
            let line = String::from_utf8_lossy(&line);
            if line.starts_with('{') && serde_json::from_str::<IgnoredAny>(&line).is_ok() {
                return Ok(Some((line.into_owned(), (stdout, transcript))));
            }
            transcript.output(&line);
        }
    })
}
