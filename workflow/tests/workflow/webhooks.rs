use serde_json::{Value, json};

use crate::shorthand::*;

const URL: &str = "https://example.com/a-secret-path";

async fn subscribe(app: &Fixture, mut fields: Value) -> WebhookId {
    fields["url"] = URL.into();
    app.ok(&app.owner, from::<CreateWebhook>(fields)).await.webhook.id
}

/// Plays the sender, for a receiver that answers with this status. Gives the body, if anything was due.
async fn answer(app: &Fixture, webhook: WebhookId, status: u16) -> Option<Value> {
    receive(app, webhook, Reception { status, retry_after: None }).await
}

async fn receive(app: &Fixture, webhook: WebhookId, answer: Reception) -> Option<Value> {
    app.catch_up().await;
    let baton = app.system_actor("acme", Via::Timer).await.unwrap();
    let delivery = app.ok(&baton, ClaimDelivery { webhook }).await?;
    let outgoing = app.outgoing_delivery(&baton, &delivery).await.unwrap();
    app.ok(&baton, SettleDelivery { delivery: delivery.id, answer: Ok(answer) }).await;
    Some(outgoing.payload.body(outgoing.format, "https://baton.example"))
}

async fn latest(app: &Fixture, webhook: WebhookId) -> WebhookDelivery {
    app.deliveries(&app.owner, webhook, &Paging::default()).await.unwrap().items.remove(0)
}

#[tokio::test]
async fn a_delivery_backs_off_gives_up_and_can_be_sent_again() {
    Fixture::each(async |app| {
        app.new_ticket("Before").await;
        let hook = subscribe(app, json!({ "kinds": ["TicketCreated"] })).await;
        app.new_ticket("After").await;
        let mut waits = Vec::new();
        while let Some(body) = answer(app, hook, 500).await {
            assert_eq!((&body["type"], &body["data"]["subject"]), (&json!("TicketCreated"), &json!("After")));
            assert_eq!(answer(app, hook, 200).await, None);
            let wait = latest(app, hook).await.next_try_at.map(|at| at.duration_since(app.now()));
            waits.extend(wait.inspect(|&wait| app.clock.advance(wait)));
        }
        assert!(waits.len() == 8 && waits[0] <= secs(10) && waits.is_sorted(), "{waits:?}");
        let failed = latest(app, hook).await;
        assert_eq!((failed.status, failed.tries.len()), (DeliveryStatus::Failed, 9));

        app.ok(&app.owner, ResendDelivery { delivery: failed.id }).await;
        answer(app, hook, 204).await.unwrap();
        assert_eq!(
            (latest(app, hook).await.id, latest(app, hook).await.status),
            (failed.id, DeliveryStatus::Delivered)
        );
        assert!(
            !json!((events(app, json!({})).await, app.webhooks(&app.owner).await.unwrap()))
                .to_string()
                .contains("secret-path")
        );
    })
    .await;
}

#[tokio::test]
async fn a_receiver_that_asks_for_a_pause_gets_nothing_until_it_ends() {
    Fixture::each(async |app| {
        let hook = subscribe(app, json!({ "kinds": ["TicketCreated"] })).await;
        for (asked, pause) in [(Some(secs(600)), 600), (None, 60), (Some(secs(i64::MAX)), 86_400)] {
            app.new_ticket("Refused").await;
            receive(app, hook, Reception { status: 429, retry_after: asked }).await.unwrap();
            app.new_ticket("Made meanwhile").await;
            app.pass(secs(pause - 1)).await;
            assert_eq!((answer(app, hook, 200).await, app.due_webhooks().await.unwrap()), (None, vec![]));
            assert_eq!(latest(app, hook).await.next_try_at, Some(app.now() + secs(1)));
            app.pass(secs(1)).await;
            assert!(answer(app, hook, 200).await.is_some() && answer(app, hook, 200).await.is_some());
        }
    })
    .await;
}

#[tokio::test]
async fn a_replaced_secret_signs_beside_the_new_one_for_a_day() {
    Fixture::each(async |app| {
        let webhook = subscribe(app, json!({ "kinds": [] })).await;
        let baton = app.system_actor("acme", Via::Timer).await.unwrap();
        let delivery = app.ok(&app.owner, PingWebhook { webhook }).await;
        let secrets = async || app.outgoing_delivery(&baton, &delivery).await.unwrap().secrets;
        let old = secrets().await.remove(0);
        let new = Secret(app.ok(&app.owner, RotateWebhookSecret { webhook }).await.secret.unwrap().0);
        assert_eq!(secrets().await, [new.clone(), old.clone()]);
        let newest = Secret(app.ok(&app.owner, RotateWebhookSecret { webhook }).await.secret.unwrap().0);
        assert_eq!(secrets().await, [newest.clone(), new, old]);
        app.pass(secs(86_400)).await;
        assert_eq!(secrets().await, [newest]);
    })
    .await;
}

#[tokio::test]
async fn a_delivery_whose_sender_died_is_taken_again() {
    Fixture::each(async |app| {
        let webhook = subscribe(app, json!({ "kinds": [] })).await;
        app.ok(&app.owner, PingWebhook { webhook }).await;
        app.ok(&app.system_actor("acme", Via::Timer).await.unwrap(), ClaimDelivery { webhook }).await.unwrap();
        assert_eq!(app.due_webhooks().await.unwrap(), []);
        app.pass(secs(30)).await;
        assert_eq!(answer(app, webhook, 200).await.unwrap()["type"], "WebhookPinged");
    })
    .await;
}

#[tokio::test]
async fn a_step_waits_for_its_delivery_and_a_410_turns_the_webhook_off() {
    Fixture::each(async |app| {
        let (hook, [first, second]) = (subscribe(app, json!({ "kinds": [] })).await, tickets(app).await);
        pipeline(
            app,
            "TicketCancelled",
            json!({}),
            json!([{ "type": "webhook", "webhook": hook, "text": "Bye {{ ticket.key }}" }]),
        )
        .await;
        app.ok(&app.owner, step(&first, Status::Cancelled)).await;
        assert_eq!(runs(app).await[0].status, RunStatus::Running);
        assert_eq!(answer(app, hook, 200).await.unwrap()["data"]["note"], "Bye ACME-1");
        app.ok(&app.owner, step(&second, Status::Cancelled)).await;
        answer(app, hook, 410).await.unwrap();
        assert_eq!(
            runs(app).await.iter().map(|run| run.status).collect::<Vec<_>>(),
            [RunStatus::Completed, RunStatus::Failed]
        );
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::WebhookGone, InboxKind::PipelineFailed]);
        assert_eq!(app.refused(&app.owner, PingWebhook { webhook: hook }).await.code, Code::Invalid);
    })
    .await;
}

#[tokio::test]
async fn slack_is_told_of_an_escalation_in_words_that_mention_nobody() {
    Fixture::each(async |app| {
        let ([agent], [ticket]) = (team(app, ["coder"]).await, tickets(app).await);
        let hook = subscribe(app, json!({ "format": "slack" })).await;
        app.ok(
            &agent,
            Escalate { assignment: start_on(app, &ticket, &agent).await, reason: "<!channel> A & B\nHelp".into() },
        )
        .await;
        let text = "Baton asked owner to look at ACME-1: Escalation\n>Ticket 0\n>&lt;!channel&gt; A &amp; B\n>Help\n\
                    <https://baton.example/w/acme/inbox|Open in Baton>";
        assert_eq!(answer(app, hook, 200).await, Some(json!({ "text": text })));
        assert_eq!(answer(app, hook, 200).await, None);
    })
    .await;
}
