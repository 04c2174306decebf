//! Takes assignments from the bridge, runs a worker on each, and reports how it ended.

use std::collections::HashMap;
use std::pin::pin;
use std::time::Duration;

use anyhow::Result;
use baton_domain::agents::Offer;
use baton_domain::assignments::{Briefing, FollowUp, RunsFollowUp};
use baton_domain::coding::{Consent, MergeOrder, MergeOutcome};
use baton_domain::ids::{AssignmentId, ChannelId, PermissionId};
use baton_domain::members::Secret;
use futures::future::{join, join_all};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::sync::{Mutex, Semaphore, mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::client::Client;
use super::ledger::{Ledger, Report};
use crate::bridge::frames::{FromAgent, FromServer};

/// How long jobs get to end and report once the agent is told to stop.
const WIND_DOWN: Duration = Duration::from_secs(10);

pub trait Worker {
    /// Does an acknowledged assignment. It must return soon after `job.stop` is cancelled.
    async fn work(&self, job: &Job) -> Ending;

    /// Merges a change that it has reported, and that has been approved. It may be asked twice.
    async fn merge(&self, order: &MergeOrder) -> MergeOutcome;

    /// What to answer a mention with. Without one, a person's mention on a ticket starts a run.
    fn reply(&self) -> Option<String> {
        None
    }
}

pub enum Ending {
    Completed(String),
    Failed(String),
    Stopped,
}

/// The error of work that ends because its job is stopped.
#[derive(Debug, thiserror::Error)]
#[error("the run was stopped")]
pub struct Stopped;

pub struct Job {
    pub briefing: Briefing,
    /// The workspace's slug.
    pub workspace: String,
    pub client: Client,
    /// Cancelled when the assignment is cancelled or times out, and when the agent stops.
    pub stop: CancellationToken,
    /// What a worker does not take stays with the server.
    pub news: Mutex<mpsc::UnboundedReceiver<News>>,
}

/// What is said to a job under way. After a lost connection it may be said again.
pub enum News {
    FollowUp(FollowUp),
    Answer(PermissionId, Consent),
}

/// A job that has yet to return.
struct Taken {
    channel: ChannelId,
    stop: CancellationToken,
    gone: DropGuard,
    news: mpsc::UnboundedSender<News>,
}

impl Taken {
    /// A job that has just ended hears nothing.
    fn hear(&self, news: News) {
        _ = self.news.send(news);
    }
}

/// Serves as the agent that holds `token`, until `stop` completes or the server turns it away.
/// It has no more than `parallel` assignments at once.
pub async fn serve(
    worker: impl Worker,
    server: &Url,
    token: Secret,
    parallel: Option<u32>,
    ledgers: Ledger,
    stop: impl Future<Output = ()>,
) -> Result<()> {
    let (client, connection) =
        Client::new(server, token, Offer { parallel, ignores_mentions: worker.reply().is_none() });
    // The server sends no more than that, but it sends the next while one that was cancelled is still stopping.
    let room = Semaphore::new(parallel.map_or(Semaphore::MAX_PERMITS, |most| most as usize));
    let (pushes, mut pushed) = mpsc::unbounded_channel();
    let (mut connection, mut stop) = (pin!(connection.run(pushes).fuse()), pin!(stop));
    let stopping = CancellationToken::new();
    let (mut jobs, mut replies, mut merges) =
        (FuturesUnordered::new(), FuturesUnordered::new(), FuturesUnordered::new());
    let mut taken = HashMap::<_, Taken>::new();
    let (mut workspace, mut ledger) = (String::new(), Ledger::default());

    let outcome = loop {
        tokio::select! {
            error = &mut connection => break Err(error),
            () = &mut stop => break Ok(()),
            Some(id) = jobs.next() => drop(taken.remove(&id)),
            Some(()) = replies.next() => {}
            Some(()) = merges.next() => {}
            Some(push) = pushed.recv() => match push {
                FromServer::BridgeWelcome { workspace_slug, agent_id, .. } if workspace.is_empty() => {
                    (workspace, ledger) = (workspace_slug, ledgers.of(agent_id));
                    for (id, report) in ledger.unreported() {
                        tracing::info!("reporting assignment {id}, which an earlier runner left");
                        replies.push(deliver(&client, ledger.clone(), id, report).left_future());
                    }
                }
                // It comes again if a socket is lost before the acknowledgement arrives.
                FromServer::Assignment(briefing) if !taken.contains_key(&briefing.assignment_id) => {
                    let (id, channel, stop) = (briefing.assignment_id, briefing.channel_id, stopping.child_token());
                    // The server counts a cancelled run as over, while its process may still be at the same files.
                    let dying = taken.values().filter(|it| it.channel == channel && it.stop.is_cancelled());
                    let turn = join_all(dying.map(|it| it.gone.token().clone().cancelled_owned()));
                    let (news, heard) = mpsc::unbounded_channel();
                    taken.insert(id, Taken { channel, stop: stop.clone(), gone: CancellationToken::new().drop_guard(), news });
                    let (workspace, client) = (workspace.clone(), client.clone());
                    let job = Job { briefing: *briefing, workspace, client, stop, news: heard.into() };
                    let run = job.run(&worker, &room, ledger.clone(), &stopping);
                    jobs.push(turn.then(|_| run).map(move |()| id));
                }
                FromServer::AssignmentCancelled { assignment_id, reason } => {
                    if let Some(job) = taken.get(&assignment_id) {
                        tracing::info!("stopping assignment {assignment_id}: {reason}");
                        job.stop.cancel();
                    }
                }
                FromServer::ChannelEvent(event) if event.is_mentioned => {
                    if let Some(content) = worker.reply() {
                        let reply = FromAgent::Message { channel_id: event.channel_id.into(), content };
                        replies.push(tell(&client, reply).right_future());
                    }
                }
                FromServer::ChannelEvent(event) => {
                    if let Some(RunsFollowUp { assignment_id, follow_up }) = event.follow_up {
                        taken.get(&assignment_id).inspect(|job| job.hear(News::FollowUp(follow_up)));
                    }
                }
                FromServer::PermissionAnswer { assignment_id, permission_id, answer } => {
                    taken.get(&assignment_id).inspect(|job| job.hear(News::Answer(permission_id, answer)));
                }
                FromServer::Merge(order) => merges.push(merge(&worker, &client, order)),
                FromServer::BridgeError { message, .. } => tracing::warn!("the server says: {message}"),
                _ => {}
            },
        }
    };

    stopping.cancel();
    tokio::select! {
        _ = join(jobs.map(|id| taken.remove(&id)).count(), merges.count()) => {}
        _ = connection.then(|_| std::future::pending::<()>()) => {}
        () = tokio::time::sleep(WIND_DOWN) => tracing::warn!("stopping with results that the server has not taken"),
    }
    outcome
}

impl Job {
    async fn run(self, worker: &impl Worker, room: &Semaphore, ledger: Ledger, stopping: &CancellationToken) {
        let assignment_id = self.briefing.assignment_id;
        let Some(_place) = self.stop.run_until_cancelled(room.acquire()).await else { return };
        if let Err(refusal) = self.client.request(FromAgent::AssignmentAck { assignment_id }).await {
            return tracing::warn!("not starting assignment {assignment_id}: {refusal}");
        }
        ledger.keep(assignment_id, &Report::lost());
        tracing::info!("starting assignment {assignment_id}");
        let ending = if self.stop.is_cancelled() { Ending::Stopped } else { worker.work(&self).await };
        let (success, result) = match ending {
            Ending::Completed(result) => (true, result),
            Ending::Failed(reason) => (false, reason),
            // Saying so passes the work on now, and not when it times out.
            Ending::Stopped if stopping.is_cancelled() => (false, "The agent was stopped before it finished.".into()),
            Ending::Stopped => return ledger.strike(assignment_id),
        };
        tracing::info!("assignment {assignment_id} has {}", if success { "completed" } else { "failed" });
        let report = Report { success, result };
        ledger.keep(assignment_id, &report);
        deliver(&self.client, ledger, assignment_id, report).await;
    }

    pub async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.stop.run_until_cancelled(work).await.ok_or(Stopped)?
    }

    pub async fn tell(&self, frame: FromAgent) {
        tell(&self.client, frame).await;
    }

    pub async fn update(&self, message: String) {
        let (assignment_id, status) = (self.briefing.assignment_id, Some("running".into()));
        tell(&self.client, FromAgent::StatusUpdate { assignment_id, status, message: Some(message) }).await;
    }

    pub async fn escalate(&self, reason: String) {
        tell(&self.client, FromAgent::AssignmentEscalate { assignment_id: self.briefing.assignment_id, reason }).await;
    }
}

async fn merge(worker: &impl Worker, client: &Client, order: MergeOrder) {
    let outcome = worker.merge(&order).await;
    tracing::info!("merging {} into {}: {outcome:?}", order.branch, order.base);
    tell(client, FromAgent::MergeResult { assignment_id: order.assignment_id, outcome }).await;
}

/// A report stays in the ledger until the server has answered it, one way or the other.
async fn deliver(client: &Client, ledger: Ledger, assignment_id: AssignmentId, Report { success, result }: Report) {
    let outcome = client.request(FromAgent::AssignmentComplete { assignment_id, success, result: Some(result) }).await;
    if !outcome.as_ref().is_err_and(|error| error.is::<oneshot::error::RecvError>()) {
        ledger.strike(assignment_id);
    }
    if let Err(refusal) = outcome {
        tracing::warn!("a report was not taken: {refusal}");
    }
}

/// Sends a frame whose refusal changes nothing for the agent.
async fn tell(client: &Client, frame: FromAgent) {
    if let Err(refusal) = client.request(frame).await {
        tracing::warn!("a report was not taken: {refusal}");
    }
}
