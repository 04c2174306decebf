//! The workspace's agents.

use baton_domain::agents::CreateAgent;
use baton_domain::members::{Member, PrincipalKind, RemoveMember, Role};
use futures::TryFutureExt;
use leptos::prelude::*;

use super::secret::ShownOnce;
use super::{Section, SettingsPage, Table};
use crate::members::name_tag;
use crate::ui::{ClientForm, Confirm, Field, Fields, Submit, Time};
use crate::workspace::{Framed, use_frame, use_workspace};

#[component]
pub fn AgentsPage() -> impl IntoView {
    view! { <SettingsPage><Framed><Agents /></Framed></SettingsPage> }
}

#[component]
fn Agents() -> impl IntoView {
    let (workspace, frame, token) = (use_workspace(), use_frame(), RwSignal::new(None));
    let manages = frame.read_untracked().role >= Role::Admin;
    let agents = move || {
        frame.read().members.iter().filter(|member| member.kind == PrincipalKind::Agent).cloned().collect::<Vec<_>>()
    };
    let create = move |fields: Fields| {
        let created = workspace.run(CreateAgent::named(fields.text("name")));
        created.map_ok(move |issued| _ = token.try_set(issued.token.map(|secret| secret.0)))
    };
    let form = move || {
        view! {
            <ClientForm class="inline-form" label="Add an agent" submit=create>
                <Field label="Agent name">
                    <input class="input" name="name" placeholder="code-reviewer" autocomplete="off" required />
                </Field>
                <Submit>"Create agent"</Submit>
            </ClientForm>
            <ShownOnce label="Agent token" secret=token />
        }
    };
    let row = move |agent: Member| {
        let (id, object, at) = (agent.id, agent.name.clone(), agent.created_at);
        let consequence = format!("{object} will be removed, and its tokens will stop working at once.");
        let confirmed = move || workspace.send(RemoveMember { member: id.into() });
        view! {
            <tr>
                <td class="grow">{name_tag(&agent.principal())}</td>
                <td class="muted"><Time at /></td>
                <td class="end">{manages.then(|| view! { <Confirm verb="Remove" object consequence confirmed /> })}</td>
            </tr>
        }
        .into_any()
    };
    view! {
        <Section
            title="Agents"
            text="An agent works on tickets with a token of its own. Unlike people, it is bound by the status graph."
        >
            {manages.then(form)}
            <Table
                columns=&["Name", "Added"]
                empty="No agents yet."
                items=Signal::derive(agents)
                key={|it: &Member| it.id}
                row
            />
        </Section>
    }
}
