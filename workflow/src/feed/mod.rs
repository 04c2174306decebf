//! The event log as a live feed.
//!
//! One task for each followed workspace reads the log and fans it out. It is woken by this node's commits and by
//! PostgreSQL's notifications, and polls as well, so a missed wake-up delays an event and never loses it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::time::Duration;

use baton_domain::audit::Event;
use baton_domain::ids::WorkspaceId;
use baton_domain::members::Actor;
use follower::Follower;
use futures::{Stream, StreamExt};
use sqlx::PgPool;
use sqlx::postgres::PgListener;
use tokio::sync::{Notify, broadcast};
use tokio::task::AbortHandle;

use crate::store::Sql;
use crate::{Baton, Node, Result};

mod follower;

pub use follower::Cue;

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

/// For PostgreSQL. It takes effect when the transaction commits.
pub(crate) fn notify_other_nodes(workspace: WorkspaceId) -> Sql {
    sql!("SELECT pg_notify('{CHANNEL}', ?)", workspace.to_string())
}

impl Baton {
    /// The events that the actor sees after seq `after`, or from now on, in order.
    ///
    /// The stream ends when the actor loses access, or if the database fails; resume it from the last seq seen.
    pub async fn follow(
        &self,
        actor: &Actor,
        after: Option<i64>,
    ) -> Result<impl Stream<Item = Arc<Event>> + Send + use<>> {
        let event = |cue| std::future::ready(if let Cue::Event(event) = cue { Some(event) } else { None });
        Ok(self.cues(actor, after).await?.filter_map(event))
    }

    pub async fn cues(&self, actor: &Actor, after: Option<i64>) -> Result<impl Stream<Item = Cue> + Send + use<>> {
        let head = self.chain_head(actor).await?.seq;
        let last = after.map_or(head, |after| after.clamp(0, head));
        let follower = Follower::new(self.clone(), actor.clone(), self.subscribe(actor, head), last);
        Ok(futures::stream::unfold(follower, |mut follower| async {
            let event = follower.next().await.inspect_err(|cause| tracing::warn!(%cause, "a feed ended")).ok()??;
            Some((event, follower))
        }))
    }

    fn subscribe(&self, actor: &Actor, head: i64) -> broadcast::Receiver<Arc<Event>> {
        if let Some(pool) = self.pools().postgres() {
            let listen = || tokio::spawn(listen(pool.clone(), Arc::downgrade(&self.0))).abort_handle();
            self.0.feeds.listener.get_or_init(listen);
        }
        let mut followed = self.0.feeds.lock();
        let feed = followed.entry(actor.workspace.id).or_insert_with(|| {
            let feed = Feed { events: broadcast::Sender::new(WINDOW), wake: Arc::default() };
            let system = Actor::system(actor.workspace.clone(), actor.via);
            tokio::spawn(self.clone().fan_out(system, feed.clone(), head));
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
