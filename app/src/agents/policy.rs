//! The limits that all of a workspace's agents work under.

use baton_domain::agents::{EditPolicy, Policy};
use baton_domain::ids::PrincipalId;
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::page::Tabbed;
use crate::Failure;
use crate::members::select_pairs;
use crate::ui::{ClientForm, Field, Fields, NumberField, Section, Submit, options};
use crate::workspace::{Loaded, may_manage, use_frame, use_workspace};

#[server(prefix = "/fn", endpoint = "policy", input = Json)]
pub async fn read_policy(slug: String) -> Result<Policy, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    Ok(baton.policy(&actor).await?)
}

#[component]
pub fn PolicyPage() -> impl IntoView {
    view! {
        <Tabbed>
            <Loaded follows=|_| vec![] key=|| () read=|slug, ()| read_policy(slug) children=form />
        </Tabbed>
    }
}

fn form(policy: Signal<Policy>) -> AnyView {
    let (workspace, frame, manages) = (use_workspace(), use_frame(), may_manage());
    let form = NodeRef::<leptos::html::Form>::new();
    let submit = move |fields: Fields| {
        // What was left alone is not sent, so that someone else's change to it stays.
        let untouched = form.get_untracked().as_ref().map(Fields::untouched);
        let is_changed = |name: &&str| untouched.as_ref().is_none_or(|it| it.text(name) != fields.text(name));
        let number = |name| Some(name).filter(is_changed).and_then(|name| fields.chosen(name));
        let coordinator = || fields.chosen::<PrincipalId>("coordinator").map(Into::into);
        let edit = EditPolicy {
            coordinator: is_changed(&"coordinator").then(coordinator),
            ack_timeout_seconds: number("ack"),
            run_timeout_seconds: number("run"),
            ticket_loop_limit: number("ticket"),
            channel_loop_limit: number("channel"),
            chain_loop_limit: number("chain"),
            unreported_run_cap: number("cap"),
            time_zone: None,
        };
        workspace.perform(edit).map_ok(move |()| workspace.toasts.done("The policy is saved."))
    };
    let coordinators = move || {
        let people: Vec<_> = frame.read().members.iter().filter(|member| member.can_decide()).cloned().collect();
        let current = policy.read().coordinator.as_ref().map(|coordinator| coordinator.id.to_string());
        options(select_pairs(&[("", "The first owner")], &people), current.unwrap_or_default())
    };
    let number = move |label, name, value: fn(&Policy) -> u32| {
        view! { <NumberField label name value=move || Some(value(&policy.read())) /> }
    };
    let save = || {
        view! {
            <div class="form-actions">
                <Submit class="button">"Save policy"</Submit>
            </div>
        }
    };
    view! {
        <Section title="Policy" text="Work that passes a time limit goes to a fallback agent, or else to a person.">
            <ClientForm class="form policy" label="Agent policy" keep=true submit node_ref=form>
                <fieldset disabled=!manages>
                    <div class="form-row">
                        {number("Seconds to acknowledge", "ack", |policy| policy.ack_timeout_seconds)}
                        {number("Seconds to finish", "run", |policy| policy.run_timeout_seconds)}
                        <Field label="Coordinator" hint="Decides if nobody else can.">
                            <select class="input" name="coordinator">
                                {coordinators}
                            </select>
                        </Field>
                    </div>
                    <div class="form-row">
                        {number("Runs a day with no reported cost", "cap", |policy| policy.unreported_run_cap)}
                    </div>
                    <p class="muted">"Agents that keep calling on each other are stopped after this many hops:"</p>
                    <div class="form-row">
                        {number("On one ticket", "ticket", |policy| policy.ticket_loop_limit)}
                        {number("In a channel, in ten minutes", "channel", |policy| policy.channel_loop_limit)}
                        {number("In one chain", "chain", |policy| policy.chain_loop_limit)}
                    </div>
                </fieldset>
                {manages.then(save)}
            </ClientForm>
        </Section>
    }
    .into_any()
}
