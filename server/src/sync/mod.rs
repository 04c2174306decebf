//! Runs connections: when they are due, when someone asks, and when a tracker's webhook calls.

mod hooks;
mod pull;
mod pull_requests;
mod push;
mod run;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use baton_app::host::Remotes;
use baton_connectors::remote::Gateway;
use baton_domain::Refusal;
use baton_domain::ids::ConnectionId;
use baton_domain::members::{Access, Actor, Secret};
use baton_domain::sync::{Connection, Provider};
use baton_workflow::{Baton, Error, Result};
use futures::future::BoxFuture;
use tokio::task::JoinSet;

pub use self::hooks::router;

const TICK: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Syncer(Arc<Shared>);

struct Shared {
    baton: Baton,
    gateway: Gateway,
    /// Tokens from the environment, which wait here until there is a workspace.
    seeds: tokio::sync::Mutex<Vec<(Provider, Secret)>>,
    /// Held while a connection runs on this node.
    turns: Mutex<HashMap<ConnectionId, Arc<tokio::sync::Mutex<()>>>>,
}

impl Syncer {
    pub async fn new(baton: Baton, allow_private_urls: bool, seeds: Vec<(Provider, Secret)>) -> Result<Self> {
        let gateway = Gateway::new(allow_private_urls);
        let syncer = Self(Arc::new(Shared { baton, gateway, seeds: seeds.into(), turns: Mutex::default() }));
        syncer.plant_seeds().await.map(|()| syncer)
    }

    /// Runs connections as they fall due, side by side, until it is dropped.
    pub async fn keep_syncing(self) {
        let mut runs = JoinSet::new();
        loop {
            tokio::time::sleep(TICK).await;
            while runs.try_join_next().is_some() {}
            let due = async { self.plant_seeds().await.and(self.0.baton.due_connections().await) };
            for id in due.await.inspect_err(|cause| tracing::error!(%cause, "sync is held up")).unwrap_or_default() {
                let (Ok(turn), syncer) = (self.turn(id).try_lock_owned(), self.clone()) else { continue };
                runs.spawn(async move {
                    match syncer.run(id, false).await {
                        // Another node was first.
                        Ok(()) | Err(Error::Refused(_)) => drop(turn),
                        Err(cause) => tracing::error!(%cause, "a sync could not start or end"),
                    }
                });
            }
        }
    }

    pub async fn test(&self, actor: &Actor, id: ConnectionId) -> Result<()> {
        actor.authorize(Access::Admin)?;
        let connection = self.0.baton.connection(actor, id).await?;
        let checked = async {
            let tracker = self.tracker(actor, &connection)?;
            match tracker.pull_requests().filter(|_| !connection.sync_issues) {
                Some(forge) => forge.changed(Some(self.0.baton.now())).await.map(drop),
                None => tracker.check().await,
            }
        };
        Ok(checked.await.map_err(|why| Refusal::invalid(why.to_string()))?)
    }

    /// Lists everything, after any run that is under way. Gives the connection as that leaves it.
    pub async fn sync_now(&self, actor: &Actor, id: ConnectionId) -> Result<Connection> {
        actor.authorize(Access::Admin)?;
        self.0.baton.connection(actor, id).await?;
        let (syncer, turn) = (self.clone(), self.turn(id));
        // A task of its own ends its lease even if the caller leaves.
        let run = tokio::spawn(async move {
            let _turn = turn.lock().await;
            syncer.run(id, true).await
        });
        run.await.map_err(|cause| Error::Fault(cause.to_string()))??;
        self.0.baton.connection(actor, id).await
    }

    fn turn(&self, id: ConnectionId) -> Arc<tokio::sync::Mutex<()>> {
        self.0.turns.lock().unwrap_or_else(PoisonError::into_inner).entry(id).or_default().clone()
    }

    async fn plant_seeds(&self) -> Result<()> {
        let mut seeds = self.0.seeds.lock().await;
        if !seeds.is_empty() && self.0.baton.seed_credentials(&seeds).await? {
            seeds.clear();
        }
        Ok(())
    }
}

impl Remotes for Syncer {
    fn test<'a>(&'a self, actor: &'a Actor, id: ConnectionId) -> BoxFuture<'a, Result<()>> {
        Box::pin(Self::test(self, actor, id))
    }

    fn sync_now<'a>(&'a self, actor: &'a Actor, id: ConnectionId) -> BoxFuture<'a, Result<Connection>> {
        Box::pin(Self::sync_now(self, actor, id))
    }
}
