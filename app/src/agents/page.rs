//! The Agents page.

use std::time::Duration;

use baton_domain::agents::{Agent, AgentPatch, CreateAgent, JoinRequest, SetPaused};
use baton_domain::delegation::Meter;
use baton_domain::ids::PrincipalId;
use baton_domain::live::Topic;
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::approvals::Approvals;
use super::connecting::{Connecting, WAYS, delivery_of, join_token};
use super::roster::Roster;
use crate::Failure;
use crate::ui::{
    ClientForm, Field, Fields, Icon, Section, ShownOnce, Submit, action_button, every, on_change, options,
};
use crate::workspace::{Loaded, PageHeader, may_contribute, may_manage, tabs, use_workspace};

/// Coming and going writes no event, so the page has to ask.
const PRESENCE_POLL: Duration = Duration::from_secs(4);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AgentsView {
    agents: Vec<Agent>,
    /// For this month.
    meters: Vec<(PrincipalId, Meter)>,
    /// Only for an admin.
    requests: Vec<JoinRequest>,
    all_paused: bool,
    public_url: String,
}

#[server(prefix = "/fn", endpoint = "agents", input = Json)]
async fn read_agents(slug: String) -> Result<AgentsView, Failure> {
    let public_url = crate::host::Host::current()?.public_url.to_string();
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let (agents, meters, policy) =
        futures::try_join!(baton.agents(&actor), baton.agent_meters(&actor), baton.policy(&actor))?;
    let requests = match actor.authorize(baton_domain::members::Access::Admin) {
        Ok(()) => baton.join_requests(&actor).await?,
        Err(_) => Vec::new(),
    };
    Ok(AgentsView { agents, meters, requests, all_paused: policy.all_paused, public_url })
}

#[component]
pub fn AgentsPage() -> impl IntoView {
    let live = use_workspace().live;
    every(PRESENCE_POLL, move || {
        if !document().hidden() {
            live.refresh();
        }
    });
    view! {
        <Tabbed>
            <Loaded follows=|_| vec![Topic::Work] key=|| () read=|slug, ()| read_agents(slug) children=content />
        </Tabbed>
    }
}

#[component]
pub(super) fn Tabbed(children: Children) -> impl IntoView {
    view! {
        <PageHeader title="Agents">
            {tabs("tabs", "Agents", "agents", &[("", "Agents"), ("/policy", "Policy"), ("/protocol", "Protocol")])}
            <a class="button push" href=use_workspace().url("reports/runs")>
                {Icon::List.view()}
                "Report of runs"
            </a> <a class="button" href=use_workspace().url("agents/figures")>
                {Icon::Chart.view()}
                "Figures"
            </a>
        </PageHeader>
        <div class="page-column">{children()}</div>
    }
}

fn content(view: Signal<AgentsView>) -> AnyView {
    let (workspace, token) = (use_workspace(), RwSignal::new(None));
    let way = RwSignal::new(WAYS[0].0.to_owned());
    let manages = may_manage();
    let all_paused = Memo::new(move |_| view.read().all_paused);
    let meters = Memo::new(move |_| view.read().meters.clone());
    let create = move |fields: Fields| {
        let delivery = Some(delivery_of(&fields.text("way")));
        let created = workspace.run(CreateAgent(AgentPatch { delivery, ..CreateAgent::named(fields.text("name")).0 }));
        created.map_ok(move |issued| _ = token.try_set(issued.token.map(|secret| secret.0)))
    };
    let is_shown = RwSignal::new(view.read_untracked().agents.is_empty());
    on_change(move || (way.track(), token.track()), move || is_shown.set(true));
    let choose = move |event| way.set(event_target_value(&event));
    let form = move || {
        view! {
            <Section title="Connect an agent" text="Create it here, and its set-up appears with its token.">
                <ClientForm class="inline-form" label="Add an agent" submit=create>
                    <Field label="Agent name">
                        <input class="input" name="name" placeholder="code-reviewer" autocomplete="off" required />
                    </Field>
                    <Field label="How it connects">
                        <select class="input" name="way" on:change=choose>
                            {move || options(WAYS, way.get())}
                        </select>
                    </Field>
                    <Submit>"Create agent"</Submit>
                </ClientForm>
                <ShownOnce label="Agent token" secret=token />
                <details class="more" open=move || is_shown.get()>
                    <summary>{Icon::ChevronRight.view()} "How to set it up"</summary>
                    <Connecting url=view.read_untracked().public_url.clone() way token />
                </details>
            </Section>
        }
    };
    view! {
        <Approvals requests=Memo::new(move |_| view.read().requests.clone()) />
        <Section title="Your agents" text="An agent runs wherever you run it, and takes work with a token of its own.">
            <Roster agents=Memo::new(move |_| view.read().agents.clone()) meters all_paused manages />
            <Brake all_paused />
        </Section>
        {manages.then(form)}
        {manages.then(join_token)}
    }
    .into_any()
}

#[component]
fn Brake(all_paused: Memo<bool>) -> impl IntoView {
    let workspace = use_workspace();
    let toggle = move || workspace.send(SetPaused { agent: None, paused: !all_paused.get() });
    let text = move || match all_paused.get() {
        true => "All agents are paused. They get no new work, and their changes are refused.",
        false => "Pausing stops new work and refuses an agent’s changes until you resume it.",
    };
    let verb = Signal::derive(move || if all_paused.get() { "Resume all" } else { "Pause all" });
    let button = may_contribute().then(|| action_button("button push", verb, toggle));
    view! {
        <div class=move || {
            if all_paused.get() { "brake notice warning" } else { "brake notice" }
        }>{Icon::Pause.view()} <span>{text}</span> {button}</div>
    }
}
