//! Webhooks, and the form that adds one. An address is typed in, and never shown again.

use baton_domain::audit::EventKind;
use baton_domain::ids::WebhookId;
use baton_domain::members::Secret;
use baton_domain::webhooks::{
    CreateWebhook, DeleteWebhook, EditWebhook, KeyedWebhook, RotateWebhookSecret, Webhook, WebhookFormat, WebhookPatch,
};

use leptos::prelude::*;

use super::{Catalog, on_off_button, tabbed, with_catalog};
use crate::ui::{Confirm, Field, Fields, Section, ShownOnce, Submit, action_button, forget_when_gone, listed, options};
use crate::workspace::{Answer, may_manage, use_workspace};
use crate::writing::{EditDialog, Editing};

/// The latest signing secret, and the webhook that it is for.
#[derive(Clone, Copy, Default)]
struct NewSecret {
    text: RwSignal<Option<String>>,
    of: RwSignal<Option<WebhookId>>,
}

#[component]
pub fn WebhooksPage() -> impl IntoView {
    tabbed(|| with_catalog(Signal::default(), content))
}

fn content(catalog: Signal<Catalog>) -> AnyView {
    let (all, secret) = (Signal::derive(move || catalog.read().webhooks.clone()), NewSecret::default());
    let of = Memo::new(move |_| Some(all.read().iter().find(|it| Some(it.id) == secret.of.get())?.name.clone()));
    forget_when_gone(secret.text, move || of.read().is_some());
    view! {
        <Section
            title="Webhooks"
            text="Send events to your own service, signed as Standard Webhooks, or to Slack, so that escalations and \
            approvals reach people who have no tab open."
        >
            <ShownOnce label="Signing secret" of secret=secret.text />
            {listed(("cards", "There are no webhooks."), all, |it| it.id, move |it| row(it, secret))}
            {may_manage().then(|| view! { <div>{form(None, secret)}</div> })}
        </Section>
    }
    .into_any()
}

fn show(secret: NewSecret, keyed: KeyedWebhook) {
    // A repeated answer has no secret, and leaves the first one's in sight. Slack checks no signature.
    if let Some(new) = keyed.secret {
        secret.of.try_set(Some(keyed.webhook.id));
        secret.text.try_set((keyed.webhook.format == WebhookFormat::Json).then_some(new.0));
    }
}

fn row(webhook: Memo<Webhook>, secret: NewSecret) -> AnyView {
    let (workspace, Webhook { id, name, .. }) = (use_workspace(), webhook.get_untracked());
    let facts = move || {
        let Webhook { name, host, format, kinds, enabled, .. } = webhook.get();
        let kinds = match kinds.is_empty() {
            true => "Only pipelines call it.".to_owned(),
            false => kinds.iter().map(|kind| kind.label()).collect::<Vec<_>>().join(", "),
        };
        view! {
            <h3 class="cluster">{name} {(!enabled).then(|| view! { <span class="badge">"Off"</span> })}</h3>
            <p class="meta">{format!("{host} · {}", label(format))}</p>
            <p>{kinds}</p>
        }
    };
    let set_enabled = move |enabled| {
        let patch = WebhookPatch { enabled: Some(enabled), ..WebhookPatch::default() };
        workspace.send(EditWebhook { webhook: id, patch });
    };
    let rotate = move || workspace.send_then(RotateWebhookSecret { webhook: id }, move |keyed| show(secret, keyed));
    let controls = may_manage().then(|| {
        view! {
            <div class="cluster">
                <a class="button" href=workspace.url(&format!("automation/webhooks/{id}"))>
                    "Deliveries"
                </a>
                {form(Some(webhook), secret)}
                {on_off_button(Signal::derive(move || webhook.read().enabled), set_enabled)}
                <span hidden=move || webhook.read().format == WebhookFormat::Slack>
                    <Confirm
                        verb="Replace secret"
                        object=format!("of {name}")
                        consequence="The old secret signs beside the new one for a day. Give the receiver the new one by then."
                        confirmed=rotate
                    />
                </span>
                <Confirm
                    verb="Delete"
                    object=name.clone()
                    consequence="Its deliveries go with it, and a pipeline's step that calls it will fail."
                    confirmed=move || workspace.send(DeleteWebhook { webhook: id })
                />
            </div>
        }
    });
    view! {
        <li class="card" aria-label=move || webhook.read().name.clone()>
            {facts}
            {controls}
        </li>
    }
    .into_any()
}

const fn label(format: WebhookFormat) -> &'static str {
    match format {
        WebhookFormat::Json => "Signed JSON",
        WebhookFormat::Slack => "Slack message",
    }
}

fn form(webhook: Option<Memo<Webhook>>, secret: NewSecret) -> AnyView {
    let (open, id) = (RwSignal::new(false), webhook.map(|it| it.read_untracked().id));
    let order = move |fields: &Fields| {
        let kinds = Some(EventKind::ALL.iter().copied().filter(|kind| fields.is_ticked(kind.as_str())).collect());
        let (url, name, format) = (fields.chosen("url").map(Secret), fields.chosen("name"), fields.chosen("format"));
        Ok(match id {
            Some(webhook) => {
                EditWebhook { webhook, patch: WebhookPatch { url, name, format, kinds, ..WebhookPatch::default() } }
                    .into()
            }
            None => CreateWebhook { url: Secret(fields.text("url")), name, format, kinds }.into(),
        })
    };
    let place = id.map_or("new.webhook".to_owned(), |id| format!("webhook.{id}"));
    let editing = Editing::new(place, Signal::derive(move || Some(webhook?.read().version)), order);
    let saved = move |answer: Answer| _ = answer.read().ok().filter(|_| id.is_none()).map(|keyed| show(secret, keyed));
    let (button, class, title) = match id {
        Some(_) => ("Edit", "button quiet", "Edit the webhook"),
        None => ("Add webhook", "button primary", "Add a webhook"),
    };
    view! {
        {action_button(class, button.into(), move || open.set(true))}
        <EditDialog title open editing saved>
            {fields(webhook.map(|it| it.get()))}
            <div class="form-actions">
                <Submit>"Save webhook"</Submit>
            </div>
        </EditDialog>
    }
    .into_any()
}

fn fields(saved: Option<Webhook>) -> AnyView {
    let is_new = saved.is_none();
    let hint = if is_new { "Only its host is shown afterwards." } else { "Leave it empty to keep the stored one." };
    let usual = (String::new(), WebhookFormat::Json, vec![EventKind::DecisionRequested]);
    let (name, format, kinds) = saved.map_or(usual, |it| (it.name, it.format, it.kinds));
    let mut all = EventKind::ALL.to_vec();
    all.sort_by_key(|kind| !kinds.contains(kind));
    let boxes = all.into_iter().map(|kind| {
        view! {
            <label class="cluster">
                <input type="checkbox" name=kind.as_str() checked=kinds.contains(&kind) />
                {kind.label()}
            </label>
        }
    });
    let (boxes, formats) =
        (boxes.collect_view(), options(WebhookFormat::ALL.iter().map(|&it| (it, label(it))), format));
    view! {
        <Field label="Address" hint>
            <input class="input" type="url" name="url" required=is_new autocomplete="off" autofocus />
        </Field>
        <div class="form-row">
            <Field label="Name">
                <input class="input" name="name" value=name placeholder="Its host" autocomplete="off" />
            </Field>
            <Field label="Format">
                <select class="input" name="format">
                    {formats}
                </select>
            </Field>
        </div>
        <fieldset class="choices">
            <legend>"Events"</legend>
            <div>{boxes}</div>
            <span class="meta">
                "“Decision requested” covers escalations, approvals and all else that waits for a person."
            </span>
        </fieldset>
    }
    .into_any()
}
