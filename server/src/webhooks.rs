//! Sends webhooks' deliveries. Each webhook has a task of its own, so one that hangs delays no other.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use baton_connectors::remote::Gateway;
use baton_domain::ids::WebhookId;
use baton_domain::members::Actor;
use baton_domain::webhooks::{ClaimDelivery, Reception, SettleDelivery, WebhookDelivery};
use baton_workflow::{Baton, OutgoingDelivery, Result};
use tokio_util::task::AbortOnDropHandle;

const TICK: Duration = Duration::from_millis(200);

pub struct Courier {
    pub baton: Baton,
    pub gateway: Gateway,
    /// Where people reach the server, for the links in deliveries.
    pub origin: String,
}

impl Courier {
    /// Sends what falls due, until it is dropped.
    pub async fn keep_delivering(self: Arc<Self>) {
        let mut rounds = HashMap::<WebhookId, AbortOnDropHandle<()>>::new();
        loop {
            tokio::time::sleep(TICK).await;
            rounds.retain(|_, round| !round.is_finished());
            let due =
                self.baton.due_webhooks().await.inspect_err(|cause| tracing::error!(%cause, "webhooks are held up"));
            for (actor, webhook) in due.unwrap_or_default() {
                let courier = self.clone();
                let round = async move {
                    if let Err(cause) = courier.make_round(&actor, webhook).await {
                        tracing::warn!(%cause, %webhook, "a round of deliveries ended early");
                    }
                };
                rounds.entry(webhook).or_insert_with(|| AbortOnDropHandle::new(tokio::spawn(round)));
            }
        }
    }

    async fn make_round(&self, actor: &Actor, webhook: WebhookId) -> Result<()> {
        while let Some(delivery) = self.baton.execute(actor, ClaimDelivery { webhook }).await? {
            let answer = self.send(actor, &delivery).await;
            self.baton.execute(actor, SettleDelivery { delivery: delivery.id, answer }).await?;
        }
        Ok(())
    }

    async fn send(&self, actor: &Actor, delivery: &WebhookDelivery) -> Result<Reception, String> {
        let outgoing =
            self.baton.outgoing_delivery(actor, delivery).await.map_err(|error| error.into_refusal().detail)?;
        let OutgoingDelivery { url, secrets, format, payload } = outgoing;
        let (id, body) = (delivery.id.to_string(), payload.body(format, &self.origin).to_string());
        self.gateway.deliver(&url, &secrets, &id, self.baton.now(), body).await.map_err(|error| error.to_string())
    }
}
