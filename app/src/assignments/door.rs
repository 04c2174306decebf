//! The one dialog in which a ticket is given to an agent: who, when, and on what terms.

use baton_domain::Code;
use baton_domain::assignments::{Assign, Start};
use baton_domain::handoffs::{SendHandoff, Texts};
use baton_domain::ids::{PrincipalId, TicketId};
use baton_domain::live::Topic;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};
use wasm_split_helpers::{SplitLoaderError, wasm_split};

use crate::Failure;
use crate::parts::downloaded;
use crate::ui::{ClientForm, Dialog, Field, Fields, Icon, Submit, options, time_zone};
use crate::workspace::{Loaded, Order, use_workspace};

const USUAL_DEADLINE: &str = "24h";
const USUAL_CRITERION: &str = "It does what the ticket asks.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Door {
    /// Each with its name and how it stands.
    agents: Vec<(PrincipalId, String)>,
    assignee: Option<PrincipalId>,
    /// What work on the ticket would wait for.
    obstacles: String,
    /// Empty unless the ticket is closed.
    closed: String,
    takes_terms: bool,
}

#[server(prefix = "/fn", endpoint = "door", input = Json)]
async fn read_door(slug: String, ticket: TicketId) -> Result<Door, Failure> {
    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    let detail = baton.ticket_detail(&actor, &ticket.into()).await?;
    let (ticket, policy) = (&detail.ticket, baton.policy(&actor).await?);
    let active: Vec<_> = detail.assignments.iter().filter(|run| run.status.is_active()).cloned().collect();
    let option = |agent: baton_domain::agents::Agent| {
        let is_on_it = active.iter().any(|run| run.agent_id == agent.id);
        let state = if is_on_it { "on this ticket already" } else { agent.availability(&policy, actor.principal()) };
        (agent.id, format!("{} · {state}", agent.name))
    };
    let is_closed = ticket.status.is_terminal();
    Ok(Door {
        agents: baton.agents(&actor).await?.into_iter().map(option).collect(),
        assignee: ticket.assignee.as_ref().map(|assignee| assignee.id),
        obstacles: baton.obstacles(&actor, ticket).await?.join(" "),
        closed: if is_closed {
            format!("{} is closed as {}, and stays so.", ticket.key, ticket.status)
        } else {
            String::new()
        },
        takes_terms: !is_closed
            && baton_domain::handoffs::check_can_hand_off(ticket, detail.handoff.as_ref(), &active).is_ok(),
    })
}

#[component]
pub fn DispatchDialog(ticket: TicketId, open: RwSignal<bool>) -> impl IntoView {
    view! {
        <Dialog title="Dispatch to an agent" open>
            {downloaded(move || content(ticket, open))}
        </Dialog>
    }
    .into_any()
}

/// A part of its own, because most visits to a ticket dispatch nothing.
#[wasm_split(dispatching, fallible)]
fn content(ticket: TicketId, open: RwSignal<bool>) -> Result<AnyView, SplitLoaderError> {
    // An agent's coming and going is no event, so each opening reads afresh.
    let key = move || (open.get(), ticket);
    Ok(view! {
        <Loaded
            follows=|_| vec![Topic::Rows]
            key
            read=|slug, (_, ticket)| read_door(slug, ticket)
            children=move |door| form(ticket, open, door)
        />
    }
    .into_any())
}

fn request(ticket: TicketId, fields: &Fields, over_budget: bool) -> Order {
    let (agent, when) = (fields.text("agent").into(), fields.chosen("when").unwrap_or_default());
    let (description, criteria, deadline) =
        (fields.chosen("description"), fields.chosen::<String>("criteria"), fields.chosen("deadline"));
    if criteria.is_none() && deadline.is_none() {
        return Assign { description, when, over_budget, ..Assign::ticket(agent, ticket.into()) }.into();
    }
    let criteria = criteria.as_deref().unwrap_or(USUAL_CRITERION).lines().map(str::to_owned).collect();
    let handoff = SendHandoff {
        agent: Some(agent),
        ticket: Some(ticket.into()),
        when,
        over_budget,
        task: description,
        acceptance_criteria: Some(Texts::Several(criteria)),
        deadline: deadline.or_else(|| Some(USUAL_DEADLINE.into())),
        time_zone: time_zone(),
        ..SendHandoff::default()
    };
    handoff.into()
}

fn form(ticket: TicketId, open: RwSignal<bool>, door: Signal<Door>) -> AnyView {
    let (workspace, first) = (use_workspace(), door.get_untracked());
    if first.agents.is_empty() {
        return view! {
            <p class="notice">
                <a class="link" href=workspace.url("agents")>
                    "Connect an agent first: there is none yet."
                </a>
            </p>
        }
        .into_any();
    }
    let first_when = if first.obstacles.is_empty() { Start::Now } else { Start::Ready };
    let (starts_now, over_budget) = (RwSignal::new(first_when.is_now()), RwSignal::new(None::<String>));
    let submit = move |fields: Fields| {
        let sent = workspace.perform(request(ticket, &fields, over_budget.read_untracked().is_some()));
        async move {
            match sent.await {
                Err(failure)
                    if failure.code() == Code::OverBudget && over_budget.try_with(Option::is_none) == Some(true) =>
                {
                    over_budget.set(Some(failure.to_string()));
                    Ok(())
                }
                outcome => outcome.map(|()| _ = open.try_set(false)),
            }
        }
    };
    let warning = Memo::new(move |_| {
        let Door { obstacles, closed, .. } = door.get();
        let blocked = (starts_now.get() && !obstacles.is_empty())
            .then(|| format!("{obstacles} The agent would start without that."));
        [Some(closed), blocked, over_budget.get()].map(Option::unwrap_or_default).join(" ").trim().to_owned()
    });
    let verb = move || match starts_now.get() {
        _ if !warning.read().is_empty() => "Dispatch anyway",
        true => "Dispatch now",
        false => "Dispatch when ready",
    };
    let blank = (String::new(), "Choose an agent".to_owned());
    let agents = [blank].into_iter().chain(first.agents.into_iter().map(|(id, name)| (id.to_string(), name)));
    let times = [(Start::Now, "Now"), (Start::Ready, "When nothing blocks it")];
    view! {
        <ClientForm label="Dispatch to an agent" keep=true submit>
            <div class="form-row">
                <Field label="Agent">
                    <select class="input" name="agent" required autofocus>
                        {options(agents, first.assignee.map(|id| id.to_string()).unwrap_or_default())}
                    </select>
                </Field>
                <Field label="Start">
                    <select
                        class="input"
                        name="when"
                        on:change=move |event| starts_now.set(event_target_value(&event) == Start::Now.as_str())
                    >
                        {options(times, first_when)}
                    </select>
                </Field>
            </div>
            <p class="meta" hidden=move || starts_now.get()>
                {move || door.read().obstacles.clone()}
            </p>
            <Field label="Instructions" hint="Optional. The agent gets the ticket’s text in any case.">
                <textarea class="input short" name="description"></textarea>
            </Field>
            <details class="more" hidden=!first.takes_terms>
                <summary>{Icon::ChevronRight.view()} "Criteria and deadline"</summary>
                <div class="form">
                    <Field
                        label="Acceptance criteria"
                        hint="One to a line. The agent gives a receipt, and you check it against each."
                    >
                        <textarea class="input short" name="criteria"></textarea>
                    </Field>
                    <Field label="Deadline" hint="Like 2h or tomorrow 9am, in your time zone.">
                        <input class="input" name="deadline" placeholder=USUAL_DEADLINE autocomplete="off" />
                    </Field>
                </div>
            </details>
            <p class="notice warning" role="alert" hidden=move || warning.read().is_empty()>
                {Icon::Alert.view()}
                <span>{warning}</span>
            </p>
            <div class="form-actions">
                <Submit>{verb}</Submit>
            </div>
        </ClientForm>
    }
    .into_any()
}
