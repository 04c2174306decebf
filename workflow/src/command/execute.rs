//! The one way to write: a command and its actor go in, and the reply comes out once it is durable.
//!
//! A workspace's writes are serial, so speed comes from committing all that wait as one batch. Each command runs in a
//! savepoint, and one that is refused leaves nothing behind.

use std::{
    collections::{HashMap, VecDeque, hash_map::Entry},
    panic::AssertUnwindSafe,
    sync::{Mutex, MutexGuard, PoisonError},
};

use baton_domain::{Action, Code, Command, Refusal, Reply, ids::WorkspaceId, members::Actor};
use futures::{FutureExt, future::BoxFuture};
use tokio::sync::oneshot;

use crate::{Baton, Error, Result, command::KeyedCommand, command::Trace, command::Writer};

const BATCH: usize = 128;
/// Commands that may wait for one workspace before more are turned away.
const BACKLOG: usize = 4096;

/// How one kind of command is carried out, after it has been authorized.
pub(crate) trait Handle: Action {
    async fn handle(self, writer: &mut Writer) -> Result<Self::Reply>;
}

macro_rules! dispatch {
    ($($name:ident($access:ident) -> $reply:ty,)+) => {
        fn dispatch(command: Command, writer: &mut Writer) -> BoxFuture<'_, Result<Reply>> {
            match command {
                $(Command::$name(action) => {
                    boxed(move || async move { Ok(Reply::$name(Box::new(action.handle(writer).await?))) })
                })+
            }
        }
    };
}

baton_domain::with_commands!(dispatch);

/// Makes the future in a frame of its own. Unoptimized, `dispatch` would keep room on the stack for every handler's.
fn boxed<'a, F: Future + Send + 'a>(make: impl FnOnce() -> F) -> BoxFuture<'a, F::Output> {
    Box::pin(make())
}

pub struct Answered {
    pub reply: Reply,
    /// Whether the command had been carried out before, under the same idempotency key.
    pub is_repeat: bool,
}

#[derive(Clone)]
struct Job {
    actor: Actor,
    command: Command,
    idempotency_key: Option<String>,
}

type Prepared = (Writer, Vec<Result<Answered>>);
type Waiting = VecDeque<(Job, oneshot::Sender<Result<Answered>>)>;

/// The commands that wait, by workspace. A workspace is in here exactly while a task works through its lane.
#[derive(Default)]
pub(crate) struct Lanes(Mutex<HashMap<WorkspaceId, Waiting>>);

impl Lanes {
    fn lock(&self) -> MutexGuard<'_, HashMap<WorkspaceId, Waiting>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn waiting(&self) -> usize {
        self.lock().values().map(VecDeque::len).sum()
    }

    /// Takes the next batch, or closes the lane if nothing waits.
    fn next_batch(&self, workspace: WorkspaceId) -> Option<Waiting> {
        let mut lanes = self.lock();
        let waiting = lanes.get_mut(&workspace)?;
        if waiting.is_empty() {
            lanes.remove(&workspace);
            return None;
        }
        Some(waiting.drain(..waiting.len().min(BATCH)).collect())
    }
}

impl Baton {
    pub async fn execute<A: Action>(&self, actor: &Actor, action: A) -> Result<A::Reply> {
        self.execute_once(actor, action, None).await
    }

    /// Under a key that was used before, the same command gets its first reply again, less any secret.
    pub async fn execute_once<A: Action>(&self, actor: &Actor, action: A, key: Option<String>) -> Result<A::Reply> {
        let reply = self.run(actor, action.into(), key).await?;
        A::reply(reply).ok_or_else(|| Error::fault("a command was given another kind's reply"))
    }

    pub async fn run(&self, actor: &Actor, command: Command, idempotency_key: Option<String>) -> Result<Reply> {
        Ok(self.answer(actor, command, idempotency_key).await?.reply)
    }

    /// Once this is called the command runs, even if the caller stops waiting.
    pub async fn answer(&self, actor: &Actor, command: Command, idempotency_key: Option<String>) -> Result<Answered> {
        actor.authorize(command.access())?;
        let (answer, answered) = oneshot::channel();
        let job = (Job { actor: actor.clone(), command, idempotency_key }, answer);
        match self.0.lanes.lock().entry(actor.workspace.id) {
            Entry::Occupied(lane) if lane.get().len() >= BACKLOG => {
                return Err(Refusal::new(Code::Unavailable, "Too many changes are waiting. Try again shortly.").into());
            }
            Entry::Occupied(lane) => lane.into_mut().push_back(job),
            Entry::Vacant(lane) => {
                lane.insert(VecDeque::from([job]));
                tokio::spawn(self.clone().work_through(actor.clone()));
            }
        }
        answered.await.map_err(Error::fault)?
    }

    async fn work_through(self, first: Actor) {
        while let Some(batch) = self.0.lanes.next_batch(first.workspace.id) {
            let (jobs, answers): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
            let mut replies = Vec::new();
            match self.prepare(&first, &jobs).await {
                // One command's fault has spoilt the transaction, and must not be the answer to the others.
                Err(fault) if jobs.len() > 1 && fault.outage().is_none() => {
                    for job in jobs.chunks(1) {
                        replies.extend(self.commit(self.prepare(&first, job).await, 1).await);
                    }
                }
                prepared => replies = self.commit(prepared, jobs.len()).await,
            }
            for (answer, reply) in answers.into_iter().zip(replies) {
                let _caller_may_be_gone = answer.send(reply);
            }
        }
    }

    /// Does all but commit.
    async fn prepare(&self, first: &Actor, jobs: &[Job]) -> Result<Prepared> {
        let prepare = async {
            let (mut writer, mut replies) = (self.writer(first).await?, Vec::new());
            for Job { actor, command, idempotency_key } in jobs.iter().cloned() {
                (writer.actor, writer.now) = (actor, self.now());
                let reply = writer.attempt(command, idempotency_key, Trace::default()).await?;
                replies.push(reply.map(|reply| Answered { reply, is_repeat: writer.trace.is_repeat }));
            }
            writer.store().await.map(|()| (writer, replies))
        };
        // A panic must not leave the lane open with no task in it, or the workspace could never write again.
        AssertUnwindSafe(prepare).catch_unwind().await.unwrap_or_else(|_| Err(Error::fault("a command panicked")))
    }

    async fn commit(&self, prepared: Result<Prepared>, jobs: usize) -> Vec<Result<Answered>> {
        let committed = match prepared {
            Ok((writer, replies)) => writer.commit().await.map(|()| replies),
            Err(error) => Err(error),
        };
        let mut replies = committed.unwrap_or_else(|error| (0..jobs).map(|_| Err(error.clone())).collect());
        for reply in &mut replies {
            // Also if it found nothing: redacting again is the way to finish a clean-up that was held up.
            if let Ok(Answered { reply: Reply::Redact(redacted), .. }) = reply {
                redacted.warning = self.pools().erase_old_copies().await.map(str::to_owned);
            }
        }
        replies
    }
}

impl Writer {
    /// Runs the current actor's command in a savepoint. The outer error is one that spoils the whole transaction.
    pub async fn attempt(&mut self, command: Command, key: Option<String>, trace: Trace) -> Result<Result<Reply>> {
        self.trace = trace;
        let before = self.savepoint();
        let mut reply = self.carry_out_once(command, key).await;
        self.end_savepoint(before, reply.is_ok()).await?;

        if let Some(residue) = self.take_residue() {
            let before = self.savepoint();
            let left = self.leave(residue).await;
            self.end_savepoint(before, left.is_ok()).await?;
            reply = left.and(reply);
        }
        match &mut reply {
            Ok(reply) => self.conceal(reply).await?,
            Err(Error::Refused(refusal)) => self.conceal(refusal).await?,
            Err(_) => {}
        }
        Ok(reply)
    }

    async fn carry_out_once(&mut self, command: Command, key: Option<String>) -> Result<Reply> {
        self.admit_actor().await?;
        // An approved command is let in where its agent was at work when it asked.
        let asked_in =
            self.trace.setting.as_ref().and_then(|setting| setting.channel.as_ref()).map(|channel| channel.id);
        self.let_into(asked_in);
        self.actor.authorize(command.access())?;

        // A redaction is safe to repeat, and not even a hash of its text may be kept.
        let key = key.filter(|_| !matches!(command, Command::Redact(_)));
        let Some(keyed) = key.as_ref().map(|key| KeyedCommand::new(&self.actor, key, &command)).transpose()? else {
            return self.carry_out(command, None).await;
        };
        if let Some(reply) = keyed.earlier_reply(self).await? {
            self.trace.is_repeat = true;
            return Ok(reply);
        }
        let since = self.counters.head.seq;
        let reply = self.carry_out(command, key).await?;
        keyed.keep(self, &reply, since).map(|()| reply)
    }

    async fn carry_out(&mut self, command: Command, key: Option<String>) -> Result<Reply> {
        self.begin_command().await?;
        self.trace.is_change = !command.is_report();
        let (since, agents_copy) = (self.counters.head.seq, self.actor.is_automation().then(|| command.clone()));
        let reply = dispatch(command, self).await?;
        self.trace.check_run_goes_on()?;
        self.finish_command().await?;
        if let Some(command) = agents_copy {
            self.seeing_all().hold_to_autonomy(command, key, since).await?;
        }
        Ok(reply)
    }

    /// Runs one command as a part of another, authorized as itself.
    pub async fn perform<A: Handle + Clone>(&mut self, action: A) -> Result<A::Reply> {
        let command: Command = action.clone().into();
        self.actor.authorize(command.access())?;
        self.trace.is_change |= !command.is_report();
        action.handle(self).await
    }
}
