//! A coding agent, over the Agent Client Protocol. The runner offers it no files and no terminal: it uses its own.

mod calls;
mod cost;
mod gate;
mod link;
mod updates;

use std::collections::HashSet;
use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, AuthMethod, CancelNotification, HttpHeader, InitializeRequest, LoadSessionRequest, McpServer,
    McpServerHttp, NewSessionRequest, PromptRequest, ResumeSessionRequest, SessionId, StopReason,
};
use agent_client_protocol::{Error, ErrorCode, JsonRpcRequest};
use anyhow::{Context, Result, anyhow, bail, ensure};
use baton_domain::assignments::FollowUp;
use baton_domain::coding::PassageKind;
use baton_domain::ids::FollowUpId;
use tokio::time::timeout;

pub use self::gate::Allowance;
use self::gate::Gate;
use self::link::{Heard, Link};
use self::updates::Updates;
use super::run::Run;
use crate::agent::work::{News, Stopped};
use crate::bridge::frames::FromAgent;

const OPENCODE_PERMISSION: &str = "OPENCODE_PERMISSION";
/// Enough to download the agent first, as `npx` does.
const TO_START: Duration = Duration::from_mins(5);
/// For a turn that is cancelled to end, and to say what it has cost.
const TO_CANCEL: Duration = Duration::from_secs(2);

pub struct Acp {
    pub allowed: Vec<Allowance>,
    pub most_tool_calls: usize,
}

pub struct Session<'a> {
    run: &'a Run<'a>,
    folder: &'a Path,
    link: Link,
    /// Set once it is open. What is heard before that is the replay of an earlier run.
    id: Option<SessionId>,
    ways_to_sign_in: Vec<AuthMethod>,
    updates: Updates<'a>,
    gate: Gate<'a>,
    follow_ups: Vec<FollowUp>,
    known_follow_ups: HashSet<FollowUpId>,
    /// The last message of each turn.
    results: Vec<String>,
}

/// The agent's answer to a request, where that is an error.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Declined(String);

impl<'a> Session<'a> {
    pub fn start(run: &'a Run<'a>, acp: &'a Acp, folder: &'a Path) -> Result<Self> {
        let mut command = run.command(folder);
        if std::env::var_os(OPENCODE_PERMISSION).is_none() {
            command.env(OPENCODE_PERMISSION, gate::opencode_permission(&acp.allowed));
        }
        Ok(Self {
            run,
            folder,
            link: Link::start(command, run.transcript.clone()).with_context(|| run.unrunnable())?,
            id: None,
            ways_to_sign_in: Vec::new(),
            updates: Updates::new(run, acp.most_tool_calls),
            gate: Gate::new(run, &acp.allowed),
            follow_ups: Vec::new(),
            known_follow_ups: HashSet::new(),
            results: Vec::new(),
        })
    }

    /// Takes a turn, and another for whatever people have said meanwhile. Gives the run's result so far.
    pub async fn say(&mut self, prompt: &str) -> Result<String> {
        let id = match self.id.clone() {
            Some(id) => id,
            None => {
                timeout(TO_START, self.open()).await.context("The command does not answer. Does it speak ACP?")??
            }
        };
        self.take_turn(&id, prompt.trim()).await?;
        while !self.follow_ups.is_empty() {
            let mut said = Vec::new();
            for follow_up in std::mem::take(&mut self.follow_ups) {
                let assignment_id = self.run.job.briefing.assignment_id;
                self.run.reports.send(FromAgent::FollowUpAck { assignment_id, follow_up_id: follow_up.id });
                said.push(format!("## {}\n\n{}", follow_up.heading(), follow_up.in_words()));
            }
            self.take_turn(&id, &said.join("\n\n")).await?;
        }
        Ok(self.results.join("\n\n"))
    }

    pub async fn end(self) {
        self.link.end().await;
    }

    async fn open(&mut self) -> Result<SessionId> {
        let greeting = self.request(InitializeRequest::new(ProtocolVersion::V1)).await?;
        let version = greeting.protocol_version;
        ensure!(version == ProtocolVersion::V1, "The agent speaks version {version} of ACP, and Baton version 1.");
        self.ways_to_sign_in = greeting.auth_methods;

        let (run, abilities) = (self.run, greeting.agent_capabilities);
        let (servers, earlier) = (self.mcp_servers(&abilities)?, run.runner.memory.recall(&run.job.briefing));
        let mut resumed = None;
        if let Some(id) = earlier.session.map(SessionId::new) {
            match self.resume(id.clone(), &abilities, servers.clone()).await {
                Ok(()) => resumed = Some(id),
                Err(why) if why.is::<Declined>() => run.notice(&format!("A new conversation begins. {why}")),
                Err(error) => return Err(error),
            }
        }
        let (id, dollars) = match resumed {
            Some(id) => {
                run.notice("The conversation of the run before goes on.");
                (id, earlier.dollars)
            }
            None => (self.request(NewSessionRequest::new(self.folder).mcp_servers(servers)).await?.session_id, 0.0),
        };
        run.runner
            .memory
            .revise(&run.job.briefing, |memo| (memo.session, memo.dollars) = (Some(id.to_string()), dollars));
        self.updates.count_cost_from(dollars);
        Ok(self.id.insert(id).clone())
    }

    fn mcp_servers(&self, abilities: &AgentCapabilities) -> Result<Vec<McpServer>> {
        if !abilities.mcp_capabilities.http {
            self.run.notice("The agent takes no MCP server over HTTP, so it does not get Baton's tools.");
            return Ok(Vec::new());
        }
        let bearer = HttpHeader::new("Authorization", format!("Bearer {}", self.run.token.0));
        Ok(vec![McpServer::Http(
            McpServerHttp::new("baton", self.run.runner.server.join("/mcp")?).headers(vec![bearer]),
        )])
    }

    async fn resume(&mut self, id: SessionId, abilities: &AgentCapabilities, servers: Vec<McpServer>) -> Result<()> {
        if abilities.session_capabilities.resume.is_some() {
            self.request(ResumeSessionRequest::new(id, self.folder).mcp_servers(servers)).await.map(drop)
        } else if abilities.load_session {
            self.request(LoadSessionRequest::new(id, self.folder).mcp_servers(servers)).await.map(drop)
        } else {
            bail!(Declined("The agent cannot resume one.".into()))
        }
    }

    async fn take_turn(&mut self, id: &SessionId, prompt: &str) -> Result<()> {
        self.run.transcript.note(PassageKind::Prompt, prompt);
        self.run.reports.update("Working");
        let answer = self.request(PromptRequest::new(id.clone(), vec![prompt.to_owned().into()])).await?;
        let said = self.updates.take_last_message();
        let why = match answer.stop_reason {
            StopReason::EndTurn => {
                self.results.extend((!said.is_empty()).then_some(said));
                return Ok(());
            }
            StopReason::MaxTokens => "at its limit of tokens (max_tokens)".into(),
            StopReason::MaxTurnRequests => "at its limit of requests in one turn (max_turn_requests)".into(),
            StopReason::Refusal => "because its model refused (refusal)".into(),
            StopReason::Cancelled => "because its turn was cancelled (cancelled)".into(),
            other => format!("for another reason ({other:?})"),
        };
        bail!("The agent stopped {why}.\n\n{said}")
    }

    /// Attends to the agent and to the server until the answer comes. If the run must end first, so does the turn.
    async fn request<R: JsonRpcRequest>(&mut self, request: R) -> Result<R::Response> {
        let job = self.run.job;
        let Some(agent) = self.link.agent().await else { return Err(self.link.crash().await) };
        let (mut answer, mut news) = (pin!(agent.send_request(request).block_task()), job.news.lock().await);
        let halt = loop {
            tokio::select! {
                // All that the agent said before its answer is heard before it.
                biased;
                () = job.stop.cancelled() => break Stopped.into(),
                Some(news) = news.recv() => self.take_news(news),
                heard = self.link.next() => match heard.map(|heard| self.hear(heard)) {
                    Some(Ok(())) => {}
                    Some(Err(limit)) => break limit,
                    None => match timeout(Duration::ZERO, &mut answer).await {
                        Ok(Ok(answer)) => return Ok(answer),
                        Ok(Err(error)) if !link::is_lost(&error) => return Err(self.declined(error)),
                        _ => return Err(self.link.crash().await),
                    },
                },
                answer = &mut answer => {
                    while let Some(heard) = self.link.try_next() {
                        self.hear(heard)?;
                    }
                    return match answer {
                        Ok(answer) => Ok(answer),
                        Err(error) if link::is_lost(&error) => Err(self.link.crash().await),
                        Err(error) => Err(self.declined(error)),
                    };
                }
            }
        };
        if let Some(id) = self.id.clone() {
            _ = agent.send_notification(CancelNotification::new(id));
            self.gate.close();
            let last_words = async {
                while let Some(heard) = self.link.next().await {
                    _ = self.hear(heard);
                }
            };
            _ = timeout(TO_CANCEL, futures::future::select(answer, pin!(last_words))).await;
            while let Some(heard) = self.link.try_next() {
                _ = self.hear(heard);
            }
        }
        Err(halt)
    }

    fn hear(&mut self, heard: Heard) -> Result<()> {
        match heard {
            Heard::Update(_) if self.id.is_none() => Ok(()),
            Heard::Update(update) => self.updates.take(*update),
            Heard::Request(request, responder) => {
                let call = self.updates.revise_call(request.tool_call.clone())?;
                self.gate.consider(&call, request.options, *responder);
                Ok(())
            }
        }
    }

    fn take_news(&mut self, news: News) {
        match news {
            News::Answer(permission, answer) => self.gate.answer(permission, answer),
            News::FollowUp(it) => self.follow_ups.extend(self.known_follow_ups.insert(it.id).then_some(it)),
        }
    }

    fn declined(&self, Error { code, message, data, .. }: Error) -> anyhow::Error {
        if code == ErrorCode::AUTH_REQUIRED {
            let ways: String = self
                .ways_to_sign_in
                .iter()
                .map(|way| format!("\n- {}", way.description().unwrap_or(way.name())))
                .collect();
            return anyhow!("The agent needs to sign in, on the runner's machine: {message}\n{ways}");
        }
        Declined(format!(
            "The agent answered with an error: {message} {}",
            data.map(|it| it.to_string()).unwrap_or_default()
        ))
        .into()
    }
}
