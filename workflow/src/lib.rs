//! The only code that touches the database: commands, queries and the event feed.
//!
//! [`Baton`] is the way in. Each capability's module adds its queries to it, and handles its commands.

#[macro_use]
mod store;
#[macro_use]
mod command;

mod agents;
mod assignments;
mod audit;
mod channels;
mod clock;
mod coding;
mod collaborators;
mod copy;
mod credentials;
mod delegation;
mod error;
mod feed;
mod following;
mod glossary;
mod handoffs;
mod import;
mod inbox;
mod iterations;
mod labels;
mod links;
mod mail;
mod members;
mod outages;
mod pages;
mod pictures;
mod pipelines;
mod plans;
mod projects;
mod samples;
mod schedule;
mod scope;
mod search;
mod secrets;
mod subscribers;
mod sync;
mod teams;
mod templates;
#[cfg(feature = "testing")]
pub mod testing;
mod tickets;
mod timers;
mod undo;
mod versions;
mod views;
mod vitals;
mod webhooks;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

pub use agents::{AgentLink, Parting, Push};
pub use clock::Clock;
pub use coding::Landable;
pub use command::Answered;
pub use copy::Copied;
pub use error::{Error, Result};
pub use feed::Cue;
use jiff::Timestamp;
pub use mail::ClaimedMail;
pub use members::Admission;
pub use pages::{Surroundings, TicketPage};
pub use secrets::random_secret;
use store::Pools;
pub use store::{Effort, Location};
pub use sync::{Lease, Outgoing, OutgoingComment, Setback};
pub use vitals::Vitals;
pub use webhooks::OutgoingDelivery;

/// One node's handle on the database. Clones are cheap and share everything.
#[derive(Clone)]
pub struct Baton(Arc<Node>);

struct Node {
    pools: Arc<Pools>,
    clock: Clock,
    lanes: command::Lanes,
    feeds: feed::Feeds,
    hubs: agents::Hubs,
    vault: OnceLock<credentials::Vault>,
    signed_out: tokio::sync::Notify,
    sends_mail: AtomicBool,
}

impl Baton {
    /// Connects, creating and migrating the database as needed.
    pub async fn open(location: &Location, clock: Clock) -> Result<Self> {
        let baton = Self::on(Pools::open(location).await?.into(), clock);
        baton.finish_migrations().await.map(|()| baton)
    }

    fn on(pools: Arc<Pools>, clock: Clock) -> Self {
        Self(Arc::new(Node {
            pools,
            clock,
            lanes: Default::default(),
            feeds: Default::default(),
            hubs: Default::default(),
            vault: Default::default(),
            signed_out: Default::default(),
            sends_mail: Default::default(),
        }))
    }

    pub fn now(&self) -> Timestamp {
        self.0.clock.now()
    }

    fn pools(&self) -> &Arc<Pools> {
        &self.0.pools
    }

    /// A secret that every node of this server shares. It is made on first use.
    pub async fn shared_secret(&self, name: &str) -> Result<String> {
        self.agree_on(name, &random_secret()).await
    }

    /// Gives what the first node to ask has proposed under this name.
    pub async fn agree_on(&self, name: &str, proposal: &str) -> Result<String> {
        let mut db = self.pools().begin().await?;
        let row = columns! { name: name, secret: proposal };
        db.execute(sql!("? ON CONFLICT DO NOTHING", row.insert_into("server_keys"))).await?;
        let agreed = db.one(sql!("SELECT secret FROM server_keys WHERE name = ?", name)).await?;
        db.commit().await.map(|()| agreed)
    }

    pub async fn forget_agreement(&self, name: &str) -> Result<()> {
        self.pools().write(sql!("DELETE FROM server_keys WHERE name = ?", name)).await.map(drop)
    }

    /// Closes every connection, each once its query is done.
    pub async fn close(&self) {
        self.pools().close().await;
    }
}
