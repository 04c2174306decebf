//! The only code that touches the database: commands, queries and the event feed.
//!
//! [`Baton`] is the way in. Each capability's module adds its queries to it, and handles its commands.

#[macro_use]
mod store;

mod agents;
mod assignments;
mod audit;
mod channels;
mod clock;
mod collaborators;
mod credentials;
mod delegation;
mod error;
mod execute;
mod feed;
mod handoffs;
mod idempotency;
mod import;
mod inbox;
mod links;
mod members;
mod pictures;
mod pipelines;
mod projects;
mod samples;
mod search;
mod secrets;
mod subscribers;
mod sync;
mod teams;
#[cfg(feature = "testing")]
pub mod testing;
mod tickets;
mod timers;
mod trace;
mod transaction;
mod undo;
mod views;
mod webhooks;

use std::sync::{Arc, OnceLock};

pub use agents::{AgentLink, Parting, Push};
pub use clock::Clock;
pub use error::{Error, Result};
use jiff::Timestamp;
pub use secrets::random_secret;
pub use store::{Location, Pools};
pub use sync::{Lease, Outgoing, Setback};
pub use webhooks::Parcel;

/// One node's handle on the database. Clones are cheap and share everything.
#[derive(Clone)]
pub struct Baton(Arc<Node>);

struct Node {
    pools: Pools,
    clock: Clock,
    lanes: execute::Lanes,
    feeds: feed::Feeds,
    hubs: agents::Hubs,
    vault: OnceLock<credentials::Vault>,
}

impl Baton {
    /// Connects, creating and migrating the database as needed.
    pub async fn open(location: &Location, clock: Clock) -> Result<Self> {
        Ok(Self::on(Pools::open(location).await?, clock))
    }

    fn on(pools: Pools, clock: Clock) -> Self {
        Self(Arc::new(Node {
            pools,
            clock,
            lanes: Default::default(),
            feeds: Default::default(),
            hubs: Default::default(),
            vault: Default::default(),
        }))
    }

    pub fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    /// For the session store, which keeps a table of its own.
    pub fn pools(&self) -> &Pools {
        &self.0.pools
    }

    /// A secret that every node of this server shares, for signing. It is made on first use.
    pub async fn signing_key(&self) -> Result<String> {
        let mut db = self.pools().begin().await?;
        let row = columns! { name: "signing", secret: random_secret() };
        db.execute(sql!("? ON CONFLICT DO NOTHING", row.insert_into("server_keys"))).await?;
        let key = db.one(sql!("SELECT secret FROM server_keys WHERE name = 'signing'")).await?;
        db.commit().await.map(|()| key)
    }

    /// Succeeds if the database answers.
    pub async fn ping(&self) -> Result<()> {
        self.pools().read().await?.execute(sql!("SELECT 1")).await.map(drop)
    }

    /// Waits for the queries under way, then closes every connection.
    pub async fn close(&self) {
        self.pools().close().await;
    }
}
