//! A webhook's deliveries, each with its tries.

use std::time::Duration;

use baton_domain::page::{Page, Paging};
use baton_domain::webhooks::{DeliveryStatus, PingWebhook, ResendDelivery, Webhook, WebhookDelivery};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::below;
use crate::Failure;
use crate::ui::{Moment, Pager, Time, action_button, every, listed, use_path_part, use_query};
use crate::workspace::{Loaded, use_workspace};

/// A try leaves no event to tell of it.
const REREAD: Duration = Duration::from_secs(2);

/// Each delivery comes with its event in words.
type Log = (Webhook, Page<(WebhookDelivery, String)>);

#[server(prefix = "/fn", endpoint = "deliveries", input = Json)]
async fn read_deliveries(slug: String, webhook: String, paging: Paging) -> Result<Log, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let id = webhook.parse().map_err(|_| baton_domain::Refusal::not_found("webhook", webhook))?;
    let (webhook, page) = (baton.webhook(&actor, id).await?, baton.deliveries(&actor, id, &paging).await?);
    let events = baton.events_at(&actor, &page.items.iter().map(|it| it.seq).collect::<Vec<_>>()).await?;
    let with_words = |delivery: WebhookDelivery| {
        let event = events.iter().find(|event| event.seq == delivery.seq);
        (delivery, event.map(|event| event.clone().abridged().plain_text()).unwrap_or_default())
    };
    Ok((webhook, page.map(with_words)))
}

#[component]
pub fn DeliveriesPage() -> impl IntoView {
    let (webhook, query, live) = (use_path_part("webhook"), use_query(), use_workspace().live);
    every(REREAD, move || live.refresh());
    let key = move || (webhook.get(), query.paging());
    view! {
        <Loaded
            follows=|_| vec![]
            key
            read=|slug, (webhook, paging)| read_deliveries(slug, webhook, paging)
            children=content
        />
    }
}

fn content(log: Signal<Log>) -> AnyView {
    let (workspace, Webhook { id, name, .. }) = (use_workspace(), log.get_untracked().0);
    let all = Signal::derive(move || log.read().1.items.clone());
    let ping = move || workspace.send(PingWebhook { webhook: id });
    let content = view! {
        <section class="settings-section" aria-label="Deliveries">
            <div class="cluster">
                <h2>"Deliveries"</h2>
                {action_button("button push", "Send a test".into(), ping)}
            </div>
            {listed(("card runs", "Nothing has been sent in the last 30 days."), all, |(it, _)| it.id, row)}
            <Pager next=Signal::derive(move || log.read().1.next_cursor.clone()) />
        </section>
    };
    below(("automation/webhooks", "Webhooks"), name, content.into_any())
}

fn row(delivery: Memo<(WebhookDelivery, String)>) -> AnyView {
    let (workspace, (WebhookDelivery { id, kind, seq, created_at, .. }, _)) =
        (use_workspace(), delivery.get_untracked());
    let resend = move || workspace.send(ResendDelivery { delivery: id });
    let state = move || {
        let (WebhookDelivery { status, next_try_at, tries, failures, .. }, words) = delivery.get();
        let (class, text) = match status {
            DeliveryStatus::Pending => ("badge accent", "Pending"),
            DeliveryStatus::Delivered => ("badge success", "Delivered"),
            DeliveryStatus::Failed => ("badge error", "Failed"),
        };
        let next = next_try_at.filter(|_| failures > 0).map(|at| view! { <span>"Next try " <Moment at /></span> });
        let tries = tries
            .iter()
            .map(|it| {
                view! {
                    <li>
                        <Moment at=it.at />
                        {format!(" · {it}")}
                    </li>
                }
            })
            .collect_view();
        view! {
            <div class="run-facts">
                <span class=class>{text}</span>
                <span>{format!("Event {seq}")}</span>
                <Time at=created_at />
                {next}
            </div>
            <p class="run-update">
                <span class="truncate" title=words.clone()>
                    {words.clone()}
                </span>
            </p>
            <ol class="meta">{tries}</ol>
        }
    };
    view! {
        <li class="run">
            <span class="run-title">{kind.label()}</span>
            {state}
            <div class="run-actions">{action_button("button quiet", "Resend".into(), resend)}</div>
        </li>
    }
    .into_any()
}
