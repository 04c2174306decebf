//! Times `/assign`, from sending the message to the agent's `assignment` frame. `scripts/bench-agents` runs it.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use futures::{SinkExt, StreamExt, future};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::{interval, interval_at, sleep, timeout};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

const WARM_UP: usize = 50;
const HEARTBEAT: Duration = Duration::from_secs(30);
const PATIENCE: Duration = Duration::from_secs(30);

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

#[derive(Parser)]
struct Plan {
    /// Of a server on 127.0.0.1, which has the empty workspace `bench`
    #[arg(long, env = "PORT")]
    port: u16,
    /// An admin's
    #[arg(long, env = "TOKEN", hide_env_values = true)]
    token: String,
    #[arg(long, env = "AGENTS", default_value_t = 1000)]
    agents: usize,
    /// Every agent in a channel is sent each of its events
    #[arg(long, env = "AGENTS_PER_CHANNEL", default_value_t = 10)]
    agents_per_channel: usize,
    #[arg(long, env = "ASSIGNMENTS", default_value_t = 2000)]
    assignments: usize,
    /// Assignments a second, whether or not the earlier ones have arrived
    #[arg(long, env = "RATE", default_value_t = 50)]
    rate: u32,
}

#[derive(Clone)]
struct Api {
    http: reqwest::Client,
    url: String,
    token: String,
}

impl Api {
    async fn send(&self, request: reqwest::RequestBuilder) -> Result<Value> {
        Ok(request.bearer_auth(&self.token).send().await?.error_for_status()?.json().await?)
    }

    async fn post(&self, route: &str, body: Value) -> Result<Value> {
        self.send(self.http.post(format!("{}{route}", self.url)).json(&body)).await
    }

    async fn has_assignments(&self, statuses: &str) -> Result<bool> {
        let page = self.send(self.http.get(format!("{}/assignments?status={statuses}", self.url))).await?;
        Ok(page["items"] != json!([]))
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let plan = Plan::parse();
    ensure!(plan.agents * plan.agents_per_channel * plan.assignments > 0 && plan.rate > 0, "no setting may be 0");
    baton::install_tls_provider();
    let api = Api {
        http: reqwest::Client::builder().no_proxy().timeout(PATIENCE).build()?,
        url: format!("http://127.0.0.1:{}/api/v1/workspaces/bench", plan.port),
        token: plan.token.clone(),
    };
    let (arrived, mut arrivals) = mpsc::unbounded_channel();
    for number in 0..plan.agents {
        let (socket, arrived) = (enrol(&plan, &api, number).await?, arrived.clone());
        let first_heartbeat = HEARTBEAT.mul_f64(number as f64 / plan.agents as f64);
        tokio::spawn(async move {
            if let Err(error) = work(socket, first_heartbeat, &arrived).await {
                _ = arrived.send(Err(error));
            }
        });
    }

    let sent = assign_all(&plan, &api).await?;
    let mut waits = Vec::new();
    for _ in &sent {
        let (task, at) = timeout(PATIENCE, arrivals.recv()).await?.context("an assignment never arrived")??;
        waits.extend((task >= WARM_UP).then(|| at - sent[task]));
    }
    let finished = async {
        while api.has_assignments("queued,dispatched,accepted,running").await? {
            sleep(Duration::from_millis(100)).await;
        }
        anyhow::Ok(())
    };
    timeout(PATIENCE, finished).await??;
    ensure!(!api.has_assignments("failed,cancelled,timed_out").await?, "not every assignment was completed");

    waits.sort();
    let ms = |percent: usize| waits[(waits.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0;
    let Plan { agents, agents_per_channel, assignments, rate, .. } = plan;
    println!("{agents} agents, {agents_per_channel} in a channel; {assignments} assignments, {rate} a second");
    println!("From /assign to the agent's frame: p50 {:.1} ms, p99 {:.1} ms, most {:.1} ms", ms(50), ms(99), ms(100));
    Ok(())
}

/// Makes an agent, adds it to its channel, and connects it.
async fn enrol(plan: &Plan, api: &Api, number: usize) -> Result<Socket> {
    let (name, channel) = (format!("agent-{number}"), format!("channel-{}", number / plan.agents_per_channel));
    if number.is_multiple_of(plan.agents_per_channel) {
        api.post("/channels", json!({ "name": channel })).await?;
    }
    let agent = api.post("/agents", json!({ "name": name })).await?;
    api.post(&format!("/channels/{channel}/agents"), json!({ "agent": name })).await?;

    let config = WebSocketConfig::default().read_buffer_size(16 * 1024);
    let url = format!("ws://127.0.0.1:{}/bridge/ws", plan.port);
    let (mut socket, _) = connect_async_with_config(url, Some(config), true).await?;
    send(&mut socket, "bridge_auth", json!({ "token": agent["token"] })).await?;
    let result = timeout(PATIENCE, socket.next()).await?.context("the server closed a connection")??;
    ensure!(result.to_text()?.contains(r#""success":true"#), "an agent was refused: {result}");
    Ok(socket)
}

/// Returns when each was sent.
async fn assign_all(plan: &Plan, api: &Api) -> Result<Vec<Instant>> {
    let mut ticks = interval(Duration::from_secs(1) / plan.rate);
    let (mut sent, mut requests) = (Vec::new(), Vec::new());
    for task in 0..WARM_UP + plan.assignments {
        // A prime stride visits the agents in no order that follows their channels.
        let (agent, api) = (task * 7919 % plan.agents, api.clone());
        let route = format!("/channels/channel-{}/messages", agent / plan.agents_per_channel);
        let message = json!({ "content": format!("/assign @agent-{agent} {task}") });
        ticks.tick().await;
        sent.push(Instant::now());
        requests.push(tokio::spawn(async move { api.post(&route, message).await }));
    }
    future::try_join_all(requests).await?.into_iter().try_for_each(|reply| reply.map(drop))?;
    Ok(sent)
}

/// Reports when each task arrives, and then acknowledges and completes it.
async fn work(
    mut socket: Socket,
    first_heartbeat: Duration,
    arrived: &mpsc::UnboundedSender<Result<(usize, Instant)>>,
) -> Result<()> {
    let mut heartbeats = interval_at((Instant::now() + first_heartbeat).into(), HEARTBEAT);
    loop {
        let message = tokio::select! {
            message = socket.next() => message.context("the server closed a connection")??,
            _ = heartbeats.tick() => {
                send(&mut socket, "heartbeat", Value::Null).await?;
                continue;
            }
        };
        let (at, text) = (Instant::now(), message.to_text()?);
        // Only assignments are parsed, to leave the processor to the server.
        if text.starts_with(r#"{"type":"bridge_error""#) {
            bail!("the server refused a frame: {text}");
        }
        if text.starts_with(r#"{"type":"assignment""#) {
            let frame: Value = serde_json::from_str(text)?;
            let (id, task) = (&frame["payload"]["assignment_id"], frame["payload"]["description"].as_str());
            arrived.send(Ok((task.unwrap_or_default().parse()?, at)))?;
            send(&mut socket, "assignment_ack", json!({ "assignment_id": id })).await?;
            send(
                &mut socket,
                "assignment_complete",
                json!({ "assignment_id": id, "success": true, "result": "Done." }),
            )
            .await?;
        }
    }
}

async fn send(socket: &mut Socket, kind: &str, payload: Value) -> Result<()> {
    Ok(socket.send(json!({ "type": kind, "payload": payload }).to_string().into()).await?)
}
