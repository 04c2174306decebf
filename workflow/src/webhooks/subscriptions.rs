//! Making, changing and removing webhooks.

use baton_domain::{
    Refusal,
    audit::{Change, EventKind, Field},
    ids::WebhookId,
    inbox::InboxKind,
    members::{Actor, Secret},
    versions::{Clash, Versioned},
    webhooks::{
        CreateWebhook, DeleteWebhook, EditWebhook, KeyedWebhook, MOST_WEBHOOKS, PingWebhook, ROTATION,
        RotateWebhookSecret, Webhook, WebhookDelivery,
    },
};

use crate::{
    Baton, Error, Result,
    audit::Entry,
    command::Handle,
    command::{Reader, Writer},
    credentials::Slot,
    inbox::NewInboxItem,
    secrets::{issue, new_id},
    subscribers::Subscriber,
};

impl Subscriber for Webhook {
    const TABLE: &str = "webhooks";

    fn is_enabled(&self) -> bool {
        self.enabled
    }
}

impl Baton {
    /// Oldest first.
    pub async fn webhooks(&self, actor: &Actor) -> Result<Vec<Webhook>> {
        self.reader(actor).await?.subscribers().await
    }

    pub async fn webhook(&self, actor: &Actor, id: WebhookId) -> Result<Webhook> {
        self.reader(actor).await?.webhook(id).await
    }
}

impl Reader {
    pub async fn webhook(&mut self, id: WebhookId) -> Result<Webhook> {
        Ok(self.subscriber(id).await?.ok_or_else(|| Refusal::not_found("webhook", id))?)
    }
}

impl Writer {
    async fn give_secret(&mut self, webhook: Webhook) -> Result<KeyedWebhook> {
        // Standard Webhooks wants base64 after the prefix, and 48 hex digits are that.
        let (secret, _) = issue("whsec");
        self.keep_credential("secret", &Slot::signing_secret(webhook.id), &secret.clone().reveal()).await?;
        Ok(KeyedWebhook { webhook, secret: Some(secret) })
    }

    /// Its receiver has answered 410.
    pub(super) async fn retire_webhook(&mut self, id: WebhookId) -> Result<()> {
        let webhook = self.webhook(id).await?;
        if !webhook.enabled {
            return Ok(());
        }
        let why = format!("{} answered 410 Gone, so nothing more is sent until an admin turns it on.", webhook.host);
        let mut retired = Webhook { enabled: false, ..webhook.clone() };
        self.revise(&webhook, &mut retired, None).await?;
        self.store_subscriber(&retired).await?;
        self.record(Entry::new(EventKind::WebhookDisabled, &webhook.name).note(Some(why.clone()))).await?;
        self.abandon_deliveries(id, &why).await?;
        let coordinator = self.coordinator().await?;
        self.ask_person(&coordinator, NewInboxItem::new(InboxKind::WebhookGone, None, webhook.name, id.into(), &why))
            .await
            .map(drop)
    }
}

impl Handle for CreateWebhook {
    async fn handle(self, writer: &mut Writer) -> Result<KeyedWebhook> {
        writer.check_room("webhooks", MOST_WEBHOOKS).await?;
        let (webhook, url) = self.webhook(new_id())?;
        writer.keep_credential("address", &Slot::address(webhook.id), &url).await?;
        let created = Entry::new(EventKind::WebhookCreated, &webhook.name);
        writer.record(created.changes([Change::added(Field::Definition, &webhook)])).await?;
        writer.store_subscriber(&webhook).await?;
        writer.give_secret(webhook).await
    }
}

impl Handle for EditWebhook {
    async fn handle(self, writer: &mut Writer) -> Result<Webhook> {
        let before = writer.webhook(self.webhook).await?;
        let (mut after, expected) = (before.clone(), self.patch.expected_version);
        let url = self.patch.apply(&mut after)?;
        let mut revision = before.revision(&after);
        // The address is a secret, so a clash shows only its host.
        let (theirs, yours) = (before.host.as_str().into(), after.host.as_str().into());
        revision.edits.retain(|edit| edit.field != "host");
        revision.edits.extend(url.is_some().then(|| Clash { field: "url".into(), theirs, yours }));
        writer.revise_by(revision, &mut after, expected).await?;
        if let Some(url) = &url {
            writer.keep_credential("address", &Slot::address(after.id), url).await?;
            writer.hold_deliveries(after.id, None).await?;
        }
        let (change, note) =
            (Change::between(Field::Definition, &before, &after), url.map(|_| "A new address.".into()));
        if change.is_some() || note.is_some() {
            writer.record(Entry::new(EventKind::WebhookUpdated, &after.name).changes(change).note(note)).await?;
            writer.store_subscriber(&after).await?;
        }
        match after.enabled {
            true => writer.settle(after.id, &[InboxKind::WebhookGone]).await?,
            false => writer.abandon_deliveries(after.id, "The webhook was turned off.").await?,
        }
        Ok(after)
    }
}

impl Handle for DeleteWebhook {
    async fn handle(self, writer: &mut Writer) -> Result<()> {
        let Webhook { id, name, .. } = writer.webhook(self.webhook).await?;
        writer.abandon_deliveries(id, "The webhook was deleted.").await?;
        writer.db.execute(sql!("DELETE FROM webhook_deliveries WHERE webhook_id = ?", id)).await?;
        writer.db.execute(sql!("DELETE FROM webhooks WHERE id = ?", id)).await?;
        writer.forget_versions(id).await?;
        writer.forget_credential(&Slot::address(id)).await?;
        writer.forget_credential(&Slot::signing_secret(id)).await?;
        writer.forget_credential(&Slot::former_signing_secret(id)).await?;
        writer.settle(id, &[InboxKind::WebhookGone]).await?;
        writer.record(Entry::new(EventKind::WebhookDeleted, &name)).await.map(drop)
    }
}

const MOST_FORMER_SECRETS: usize = 3;

impl Baton {
    /// The present one first.
    pub(super) async fn signing_secrets(&self, reader: &mut Reader, id: WebhookId) -> Result<Vec<Secret>> {
        let present = self.credential(&mut reader.db, reader.workspace, &Slot::signing_secret(id)).await?;
        let mut secrets = vec![present.ok_or_else(|| Refusal::not_found("webhook", id))?];
        if reader.db.exists(sql!("@webhooks WHERE id = ? AND former_secret_until > ?", id, self.now())).await? {
            let former = self.credential(&mut reader.db, reader.workspace, &Slot::former_signing_secret(id)).await?;
            secrets.extend(former.iter().flat_map(|Secret(all)| all.split(' ')).map(|text| Secret(text.to_owned())));
        }
        Ok(secrets)
    }
}

impl Handle for RotateWebhookSecret {
    async fn handle(self, writer: &mut Writer) -> Result<KeyedWebhook> {
        let webhook = writer.webhook(self.webhook).await?;
        writer.record(Entry::new(EventKind::WebhookSecretRotated, &webhook.name)).await?;
        let (baton, id) = (writer.baton.clone(), webhook.id);
        // One that this server's key cannot read has signed nothing.
        if let Some(secrets) = Error::unless_refused(baton.signing_secrets(writer, id).await)? {
            // The receiver may hold any of them: an answer with a new one can be lost.
            let former: Vec<_> = secrets.into_iter().take(MOST_FORMER_SECRETS).map(|Secret(text)| text).collect();
            writer.keep_credential("secret", &Slot::former_signing_secret(id), &Secret(former.join(" "))).await?;
            let until = writer.now + ROTATION;
            writer.db.execute(sql!("UPDATE webhooks SET former_secret_until = ? WHERE id = ?", until, id)).await?;
        }
        writer.give_secret(webhook).await
    }
}

impl Handle for PingWebhook {
    async fn handle(self, writer: &mut Writer) -> Result<WebhookDelivery> {
        let (webhook, kind) = (writer.webhook(self.webhook).await?, EventKind::WebhookPinged);
        webhook.check_enabled()?;
        writer.hold_deliveries(webhook.id, None).await?;
        let seq = writer.record(Entry::new(kind, &webhook.name)).await?;
        writer.queue_delivery(webhook.id, seq, kind, None).await
    }
}
