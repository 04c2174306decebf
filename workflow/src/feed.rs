//! The event log as a live feed.
//!
//! One task for each followed workspace reads the log and fans it out. It is woken by this node's commits and by
//! PostgreSQL's notifications, and polls as well, so a missed wake-up delays an event and never loses it.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak},
    time::Duration,
};

use baton_domain::{
    audit::{Event, EventKind},
    ids::WorkspaceId,
    members::Actor,
};
use futures::Stream;
use sqlx::{PgPool, postgres::PgListener};
use tokio::{
    sync::{
        Notify,
        broadcast::{self, error::RecvError},
    },
    task::AbortHandle,
};

use crate::{
    Baton, Node, Pools, Result,
    store::{Connection, Dialect},
};

const CHANNEL: &str = "baton_events";
const POLL: Duration = Duration::from_millis(500);
/// Events read at once, and events that a follower may fall behind before it reads from the log itself.
const WINDOW: usize = 256;

#[derive(Default)]
pub(crate) struct Feeds {
    followed: Mutex<HashMap<WorkspaceId, Feed>>,
    listener: OnceLock<AbortHandle>,
}

#[derive(Clone)]
struct Feed {
    events: broadcast::Sender<Arc<Event>>,
    wake: Arc<Notify>,
}

impl Feeds {
    fn lock(&self) -> MutexGuard<'_, HashMap<WorkspaceId, Feed>> {
        self.followed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wake(&self, workspace: WorkspaceId) {
        if let Some(feed) = self.lock().get(&workspace) {
            feed.wake.notify_one();
        }
    }

    /// Forgets the workspace's feed if nobody follows it any more.
    fn retire(&self, workspace: WorkspaceId) -> bool {
        let mut followed = self.lock();
        let idle = followed.get(&workspace).is_none_or(|feed| feed.events.receiver_count() == 0);
        if idle {
            followed.remove(&workspace);
        }
        idle
    }
}

impl Drop for Feeds {
    fn drop(&mut self) {
        self.listener.get().inspect(|listener| listener.abort());
    }
}

/// Takes effect when the transaction commits.
pub(crate) async fn notify_other_nodes(db: &mut Connection, workspace: WorkspaceId) -> Result<()> {
    if db.dialect() == Dialect::Postgres {
        db.execute(sql!("SELECT pg_notify('{CHANNEL}', ?)", workspace.to_string())).await?;
    }
    Ok(())
}

impl Baton {
    /// The workspace's events after seq `after`, or from now on, in order and without gaps.
    ///
    /// The stream ends when the actor loses access, or if the database fails; resume it from the last seq seen.
    pub async fn follow(
        &self,
        actor: &Actor,
        after: Option<i64>,
    ) -> Result<impl Stream<Item = Arc<Event>> + Send + use<>> {
        let head = self.chain_head(actor).await?.seq;
        let follower = Follower {
            live: self.subscribe(actor, head),
            baton: self.clone(),
            actor: actor.clone(),
            last: after.map_or(head, |after| after.clamp(0, head)),
            backlog: VecDeque::new(),
            behind: true,
        };
        Ok(futures::stream::unfold(follower, |mut follower| async {
            let event = follower.next().await.inspect_err(|cause| tracing::warn!(%cause, "a feed ended")).ok()??;
            Some((event, follower))
        }))
    }

    fn subscribe(&self, actor: &Actor, head: i64) -> broadcast::Receiver<Arc<Event>> {
        if let Pools::Postgres(pool) = self.pools() {
            let listen = || tokio::spawn(listen(pool.clone(), Arc::downgrade(&self.0))).abort_handle();
            self.0.feeds.listener.get_or_init(listen);
        }
        let mut followed = self.0.feeds.lock();
        let feed = followed.entry(actor.workspace.id).or_insert_with(|| {
            let feed = Feed { events: broadcast::Sender::new(WINDOW), wake: Arc::default() };
            tokio::spawn(self.clone().fan_out(actor.clone(), feed.clone(), head));
            feed
        });
        feed.events.subscribe()
    }

    async fn fan_out(self, actor: Actor, feed: Feed, mut last: i64) {
        while !self.0.feeds.retire(actor.workspace.id) {
            let events = self.events_after(&actor, last, WINDOW).await;
            let events = events.inspect_err(|cause| tracing::warn!(%cause, "cannot read events")).unwrap_or_default();
            let caught_up = events.len() < WINDOW;
            for event in events {
                last = event.seq;
                let _followers_may_be_gone = feed.events.send(Arc::new(event));
            }
            if caught_up {
                let _woken_or_due = tokio::time::timeout(POLL, feed.wake.notified()).await;
            }
        }
    }
}

async fn listen(pool: PgPool, node: Weak<Node>) {
    let relay = async || -> sqlx::Result<()> {
        let mut listener = PgListener::connect_with(&pool).await?;
        listener.listen(CHANNEL).await?;
        loop {
            let notification = listener.recv().await?;
            if let (Some(node), Ok(workspace)) = (node.upgrade(), notification.payload().parse()) {
                node.feeds.wake(workspace);
            }
        }
    };
    while let Err(cause) = relay().await
        && !pool.is_closed()
    {
        tracing::warn!(%cause, "lost PostgreSQL's notifications; polling until they are back");
        tokio::time::sleep(POLL).await;
    }
}

struct Follower {
    baton: Baton,
    actor: Actor,
    live: broadcast::Receiver<Arc<Event>>,
    last: i64,
    backlog: VecDeque<Arc<Event>>,
    /// Whether the log may hold events that `live` will not bring.
    behind: bool,
}

impl Follower {
    async fn next(&mut self) -> Result<Option<Arc<Event>>> {
        loop {
            if let Some(event) = self.backlog.pop_front() {
                self.last = event.seq;
                return Ok(Some(event));
            }
            if self.behind {
                let events = self.baton.events_after(&self.actor, self.last, WINDOW).await?;
                // Checked after the read, so that nothing read can be from after the loss of access.
                if !self.baton.is_current(&self.actor).await? {
                    return Ok(None);
                }
                self.behind = events.len() == WINDOW;
                self.backlog.extend(events.into_iter().map(Arc::new));
                continue;
            }
            match self.live.recv().await {
                Ok(event) if event.seq <= self.last => {}
                // A session is not ours to check. Its browser reconnects, and is signed in afresh or turned away.
                Ok(event) if event.kind == EventKind::PasswordChanged && self.has_session() => return Ok(None),
                Ok(event) if event.seq == self.last + 1 && !event.kind.ends_access() => self.backlog.push_back(event),
                Ok(_) | Err(RecvError::Lagged(_)) => self.behind = true,
                Err(RecvError::Closed) => return Ok(None),
            }
        }
    }

    fn has_session(&self) -> bool {
        self.actor.via == baton_domain::members::Via::Page
    }
}
