//! The stored side of webhooks. The requests are made outside this crate, between its commands.

mod deliveries;
mod subscriptions;

pub use deliveries::OutgoingDelivery;
