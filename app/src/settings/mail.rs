//! What the viewer is mailed and at which address and, for an admin, the outbox.

use std::time::Duration;

use baton_domain::mail::{ChooseMail, MailChoice, MailSettings, OutboxEntry, SendTestMail, check_mail_is_set_up};
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::SettingsPage;
use crate::Failure;
use crate::ui::{
    ClientForm, Empty, Field, Fields, Icon, Moment, Section, Submit, Time, When, action_button, every, listed, options,
};
use crate::workspace::{Loaded, may_manage, use_workspace};

/// A try leaves no event to tell of it.
const REREAD: Duration = Duration::from_secs(2);

type MailView = (MailSettings, Vec<OutboxEntry>);

#[server(prefix = "/fn", endpoint = "mail", input = Json)]
async fn read_mail(slug: String) -> Result<MailView, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let outbox = match actor.authorize(baton_domain::members::Access::Admin) {
        Ok(()) => baton.outbox(&actor, &Default::default()).await?.items,
        Err(_) => Vec::new(),
    };
    Ok((baton.mail_settings(&actor).await?, outbox))
}

#[server(prefix = "/fn", endpoint = "change_address", input = Json)]
async fn change_address(email: String, password: String) -> Result<(), Failure> {
    let visitor = crate::host::Visitor::current()?;
    let (baton, account) = (&visitor.host.baton, visitor.account().await?);
    visitor.slow_mail_to(&account.email)?;
    let asking = baton.ask_for_address(account.id, &password, &email);
    // Confirming takes no password, and so must not pass for a right one.
    if email.trim().to_lowercase() == account.email {
        Ok(asking.await?)
    } else {
        visitor.throttled(&account.email, asking).await
    }
}

#[component]
pub fn MailPage() -> impl IntoView {
    view! {
        <SettingsPage>
            <Loaded follows=|_| vec![] key=|| () read=|slug, ()| read_mail(slug) children=content />
        </SettingsPage>
    }
}

fn content(view: Signal<MailView>) -> AnyView {
    if let Err(why) = check_mail_is_set_up(view.read_untracked().0.available) {
        return view! { <Empty icon=Icon::Inbox title="Mail is off" text=why.detail /> }.into_any();
    }
    let settings = Memo::new(move |_| view.read().0.clone());
    view! {
        {choice(settings.read_untracked().choice)}
        {address(settings)}
        {may_manage().then(|| outbox(Signal::derive(move || view.read().1.clone())))}
    }
    .into_any()
}

fn choice(first: MailChoice) -> AnyView {
    let workspace = use_workspace();
    let submit = move |fields: Fields| {
        let chosen = workspace.perform(ChooseMail { choice: fields.chosen("choice").unwrap_or(first) });
        chosen.map_ok(move |()| workspace.toasts.done("Your choice is saved."))
    };
    view! {
        <Section
            title="Mail from your Inbox"
            text="For this workspace. What you have read or settled by then is left out."
        >
            <ClientForm class="inline-form" label="Mail from your Inbox" keep=true submit>
                <Field label="Send me">
                    <select class="input" name="choice">
                        {options(MailChoice::ALL.iter().map(|&it| (it, it.label())), first)}
                    </select>
                </Field>
                <Submit class="button">"Save"</Submit>
            </ClientForm>
        </Section>
    }
    .into_any()
}

fn address(settings: Memo<MailSettings>) -> AnyView {
    let (workspace, current) = (use_workspace(), move || settings.read().address.clone());
    let ask = move |email: String, password| {
        let asked = workspace.live.writing(change_address(email.clone(), password));
        asked.map_ok(move |()| workspace.toasts.done(format!("A link is on its way to {email}.")))
    };
    view! {
        <Section
            title="Your address"
            text="You sign in with it, in all your workspaces. A new one counts once you have opened its link."
        >
            <p>
                <b>{current}</b>
            </p>
            <When is=move || !settings.read().confirmed>
                <ClientForm
                    class="notice warning offer"
                    label="Confirm address"
                    submit=move |_| ask(current(), String::new())
                >
                    <span>"You get no other mail until you have confirmed it."</span>
                    <Submit class="button push">"Send the link again"</Submit>
                </ClientForm>
            </When>
            <ClientForm
                class="inline-form"
                label="Change address"
                submit=move |fields: Fields| ask(fields.text("email"), fields.text("password"))
            >
                <Field label="New address">
                    <input class="input" type="email" name="email" autocomplete="off" required />
                </Field>
                <Field label="Your password">
                    <input class="input" type="password" name="password" autocomplete="current-password" required />
                </Field>
                <Submit class="button">"Change address"</Submit>
            </ClientForm>
        </Section>
    }
    .into_any()
}

fn outbox(all: Signal<Vec<OutboxEntry>>) -> AnyView {
    let workspace = use_workspace();
    every(REREAD, move || {
        if all.read_untracked().iter().any(|it| it.next_try_at.is_some()) {
            workspace.live.refresh();
        }
    });
    view! {
        <Section
            title="Outbox"
            text="This workspace's latest mails. One that cannot be sent is tried again for three days."
        >
            <div>{action_button("button", "Send me a test".into(), move || workspace.send(SendTestMail {}))}</div>
            {listed(("card runs", "Nothing has been sent in the last week."), all, |it| it.id, row)}
        </Section>
    }
    .into_any()
}

fn row(entry: Memo<OutboxEntry>) -> AnyView {
    let OutboxEntry { kind, to, created_at, .. } = entry.get_untracked();
    let state = move || {
        let OutboxEntry { sent_at, next_try_at, error, .. } = entry.get();
        let (class, text) = match (sent_at, next_try_at) {
            (Some(_), _) => ("badge success", "Sent"),
            (None, Some(_)) => ("badge warning", "Waiting"),
            (None, None) => ("badge error", "Failed"),
        };
        let next = next_try_at.filter(|_| error.is_some()).map(|at| view! { <span>"Next try " <Moment at /></span> });
        view! {
            <div class="run-facts">
                <span class=class>{text}</span>
                <span>{kind.label()}</span>
                <Time at=created_at />
                {next}
            </div>
            {error.map(|error| view! { <p class="meta as-typed">{error}</p> })}
        }
    };
    view! {
        <li class="run">
            <span class="run-title truncate">{to}</span>
            {state}
        </li>
    }
    .into_any()
}
