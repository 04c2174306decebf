//! The queue of deliveries, and their log.

use baton_domain::{
    Refusal,
    audit::EventKind,
    ids::{DeliveryId, RunId, WebhookId},
    inbox::InboxItem,
    limits,
    members::{Access, Actor, Secret, Via},
    page::{Page, Paging},
    pipelines::Run,
    webhooks::{
        ClaimDelivery, DELIVERIES_KEPT, DeliveryStatus, Payload, Reception, ResendDelivery, SettleDelivery, Try,
        WebhookDelivery, WebhookFormat,
    },
};
use jiff::Timestamp;

use crate::{
    Baton, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    credentials::Slot,
    members::WORKSPACE,
    secrets::new_id,
    store::{Json, Sql},
};

/// All that it takes to send a delivery.
pub struct OutgoingDelivery {
    pub url: Secret,
    /// The newest first.
    pub secrets: Vec<Secret>,
    pub format: WebhookFormat,
    pub payload: Payload,
}

impl Baton {
    /// Newest first.
    pub async fn deliveries(
        &self,
        actor: &Actor,
        webhook: WebhookId,
        paging: &Paging,
    ) -> Result<Page<WebhookDelivery>> {
        actor.authorize(Access::Admin)?;
        let (mut reader, size) = (self.reader(actor).await?, paging.size()?);
        let (webhook, before) = (reader.webhook(webhook).await?.id, paging.position()?.unwrap_or(i64::MAX));
        let latest = sql!("webhook_id = ? AND seq < ? ORDER BY seq DESC LIMIT ?", webhook, before, size + 1);
        let (mut found, held) = (reader.deliveries_where(latest).await?, reader.held_until(webhook).await?);
        found.iter_mut().for_each(|delivery| delivery.put_off(held));
        Ok(Page::cut(found, size, |delivery| delivery.seq))
    }

    /// The webhooks that have something to send, each with the actor that sends it.
    pub async fn due_webhooks(&self) -> Result<Vec<(Actor, WebhookId)>> {
        let query = sql!(
            "SELECT {WORKSPACE}, h.id FROM webhooks h CROSS JOIN workspaces w WHERE w.id = h.workspace_id
             AND COALESCE(h.held_until, 0) <= ?
             AND EXISTS (SELECT 1 FROM webhook_deliveries WHERE webhook_id = h.id AND due_at <= ?)",
            self.now(),
            self.now()
        );
        let due: Vec<(_, _)> = self.pools().read().await?.all(query).await?;
        Ok(due.into_iter().map(|(workspace, id)| (Actor::system(workspace, Via::Timer), id)).collect())
    }

    pub async fn outgoing_delivery(&self, actor: &Actor, delivery: &WebhookDelivery) -> Result<OutgoingDelivery> {
        actor.authorize(Access::System)?;
        let event = self.event(actor, delivery.seq).await?;
        let (mut reader, id) = (self.reader(actor).await?, delivery.webhook_id);
        let (workspace, format) = (reader.workspace, reader.webhook(id).await?.format);
        let gone = || Refusal::not_found("webhook", id);
        let url = self.credential(&mut reader.db, workspace, &Slot::address(id)).await?.ok_or_else(gone)?;
        let secrets = self.signing_secrets(&mut reader, id).await?;
        let mut question = None;
        if event.kind == EventKind::DecisionRequested {
            // Only the index by recipient has the seq, and the decision may have passed to someone else since.
            let asked = sql!(
                "SELECT record FROM @inbox WHERE decision = 1 AND seq = ?
                 AND recipient_id IN (SELECT id FROM @principals)",
                event.seq
            );
            question = reader.db.records::<InboxItem>(asked).await?.pop().map(|item| item.text);
        }
        Ok(OutgoingDelivery {
            url,
            secrets,
            format,
            payload: Payload { workspace: actor.workspace.clone(), event, question },
        })
    }
}

impl Reader {
    async fn held_until(&mut self, webhook: WebhookId) -> Result<Option<Timestamp>> {
        Ok(self.db.first(sql!("SELECT held_until FROM @webhooks WHERE id = ?", webhook)).await?.flatten())
    }

    async fn deliveries_where(&mut self, rest: Sql) -> Result<Vec<WebhookDelivery>> {
        self.db.records(sql!("SELECT record FROM @webhook_deliveries WHERE ?", rest)).await
    }

    async fn delivery(&mut self, id: DeliveryId) -> Result<WebhookDelivery> {
        Ok(self.deliveries_where(sql!("id = ?", id)).await?.pop().ok_or_else(|| Refusal::not_found("delivery", id))?)
    }
}

impl Writer {
    /// With no time, deliveries go on at once, as they do when an admin asks for one.
    pub(super) async fn hold_deliveries(&mut self, webhook: WebhookId, until: Option<Timestamp>) -> Result<()> {
        self.db.execute(sql!("UPDATE webhooks SET held_until = ? WHERE id = ?", until, webhook)).await.map(drop)
    }

    /// An event is queued for a webhook once, even if it is both sent there and subscribed to.
    pub async fn queue_delivery(
        &mut self,
        webhook: WebhookId,
        seq: i64,
        kind: EventKind,
        run_id: Option<RunId>,
    ) -> Result<WebhookDelivery> {
        let delivery = WebhookDelivery { run_id, ..WebhookDelivery::new(new_id(), webhook, seq, kind, self.now) };
        let row = columns! {
            id: delivery.id,
            workspace_id: self.workspace,
            webhook_id: webhook,
            seq: seq,
            created_at: self.now,
            due_at: delivery.next_try_at,
            record: Json(&delivery),
        };
        self.db.execute(sql!("? ON CONFLICT DO NOTHING", row.insert_into("webhook_deliveries"))).await.map(|_| delivery)
    }

    /// Fails all that waits to be sent to the webhook.
    pub(super) async fn abandon_deliveries(&mut self, webhook: WebhookId, why: &str) -> Result<()> {
        for mut delivery in self.deliveries_where(sql!("webhook_id = ? AND due_at IS NOT NULL", webhook)).await? {
            delivery.give_up();
            self.conclude_delivery(delivery, why.to_owned()).await?;
        }
        Ok(())
    }

    /// The run no longer waits for its call, so it is not made.
    pub async fn withdraw_call(&mut self, run: &Run) -> Result<()> {
        let calls = sql!(
            "due_at IS NOT NULL AND seq IN (SELECT seq FROM @events WHERE ticket_id = ? AND kind || '' = ?)",
            run.ticket.id,
            EventKind::PipelineCalled
        );
        for mut delivery in self.deliveries_where(calls).await? {
            if delivery.run_id.take_if(|waiting| *waiting == run.id).is_some() {
                delivery.give_up();
                self.store_delivery(&delivery).await?;
            }
        }
        Ok(())
    }

    /// Stores the delivery and, if it has ended, ends the step that waits for it.
    async fn conclude_delivery(&mut self, mut delivery: WebhookDelivery, said: String) -> Result<()> {
        let waiting = delivery.run_id.take_if(|_| delivery.status != DeliveryStatus::Pending);
        self.store_delivery(&delivery).await?;
        let Some(run) = waiting else { return Ok(()) };
        let delivered = delivery.status == DeliveryStatus::Delivered;
        self.end_step(run, if delivered { Ok(said) } else { Err(Refusal::invalid(said)) }).await
    }

    async fn store_delivery(&mut self, delivery: &WebhookDelivery) -> Result<()> {
        let state = columns! { due_at: delivery.next_try_at, record: Json(delivery) }.assignments();
        self.db.execute(sql!("UPDATE webhook_deliveries SET ? WHERE id = ?", state, delivery.id)).await.map(drop)
    }
}

impl Handle for ClaimDelivery {
    async fn handle(self, writer: &mut Writer) -> Result<Option<WebhookDelivery>> {
        if writer.held_until(self.webhook).await? > Some(writer.now) {
            return Ok(None);
        }
        let next = sql!("webhook_id = ? AND due_at <= ? ORDER BY due_at, seq LIMIT 1", self.webhook, writer.now);
        let Some(mut delivery) = writer.deliveries_where(next).await?.pop() else { return Ok(None) };
        delivery.claim(writer.now);
        writer.store_delivery(&delivery).await.map(|()| Some(delivery))
    }
}

impl Handle for SettleDelivery {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let (mut delivery, at) = (writer.delivery(self.delivery).await?, writer.now);
        let error = self.answer.as_ref().err().map(|why| limits::clipped(why, limits::TITLE_CHARS));
        let (webhook, answer) = (delivery.webhook_id, self.answer.ok());
        let tried = Try { at, http_status: answer.map(|it| it.status), error };
        if let Some(hold) = answer.and_then(Reception::hold) {
            writer.hold_deliveries(webhook, Some(at + hold)).await?;
        }
        delivery.note(tried.clone());
        writer.conclude_delivery(delivery, tried.to_string()).await?;
        if tried.is_gone() {
            writer.retire_webhook(webhook).await?;
        }
        let old = sql!("webhook_id = ? AND due_at IS NULL AND created_at < ?", webhook, at - DELIVERIES_KEPT);
        writer.db.execute(sql!("DELETE FROM webhook_deliveries WHERE ?", old)).await.map(drop)
    }
}

impl Handle for ResendDelivery {
    async fn handle(self, writer: &mut Writer) -> Result<WebhookDelivery> {
        let mut delivery = writer.delivery(self.delivery).await?;
        let webhook = writer.webhook(delivery.webhook_id).await?;
        webhook.check_enabled()?;
        delivery.resend(writer.now);
        writer.hold_deliveries(webhook.id, None).await?;
        writer.store_delivery(&delivery).await?;
        let note = format!("{}, event {}.", delivery.kind.label(), delivery.seq);
        writer.record(Entry::new(EventKind::DeliveryResent, &webhook.name).note(Some(note))).await.map(|_| delivery)
    }
}
