//! Teams, and the form that makes one.

use baton_domain::members::Member;
use baton_domain::teams::{CreateTeam, DeleteTeam, EditTeam, Seat, Team, TeamMember};
use leptos::prelude::*;

use super::{Catalog, tabbed, with_catalog};
use crate::members::name_tag;
use crate::ui::{Confirm, Field, Fields, Section, Submit, action_button, first_text, listed, options};
use crate::workspace::{may_manage, use_frame, use_workspace};
use crate::writing::{EditDialog, Editing};

#[component]
pub fn TeamsPage() -> impl IntoView {
    tabbed(|| with_catalog(Signal::default(), content))
}

fn content(catalog: Signal<Catalog>) -> AnyView {
    let all = Signal::derive(move || catalog.read().teams.clone());
    view! {
        <Section
            title="Teams"
            text="Assign a ticket to a team, and its leader is dispatched with the ticket, the protocol and the roster."
        >
            {listed(("cards", "There are no teams."), all, |it| it.id, row)}
            {may_manage().then(|| view! { <div>{form(None)}</div> })}
        </Section>
    }
    .into_any()
}

fn row(team: Memo<Team>) -> AnyView {
    let (workspace, Team { id, name, .. }) = (use_workspace(), team.get_untracked());
    let facts = move || {
        let Team { name, leader, members, protocol, .. } = team.get();
        let warning = leader
            .is_none()
            .then(|| view! { <p class="notice warning">"Its leader has been removed. Choose another."</p> });
        let leader = leader.map(|principal| TeamMember { principal, role: "Leader".into() });
        let seats = leader.into_iter().chain(members).map(|TeamMember { principal, role }| {
            view! { <li class="cluster wrapping">{name_tag(&principal)} <span class="meta">{role}</span></li> }
        });
        view! {
            <h3>{name}</h3>
            {warning}
            <ul class="seats">{seats.collect_view()}</ul>
            <p class="muted as-typed">{protocol}</p>
        }
    };
    let controls = may_manage().then(|| {
        view! {
            <div class="cluster">
                {form(Some(team))}
                <Confirm
                    verb="Delete"
                    object=name
                    consequence="Its tickets stay with their assignee, and work under way goes on."
                    confirmed=move || workspace.send(DeleteTeam { team: id.into() })
                />
            </div>
        }
    });
    view! {
        <li class="card" aria-label=move || team.read().name.clone()>
            {facts}
            {controls}
        </li>
    }
    .into_any()
}

fn form(saved: Option<Memo<Team>>) -> AnyView {
    let (frame, open, id) = (use_frame(), RwSignal::new(false), saved.map(|it| it.read_untracked().id));
    let order = move |fields: &Fields| {
        let leader = fields.text("leader");
        let ids: Vec<_> = frame.read_untracked().members.iter().map(|it| it.id.to_string()).collect();
        let seated = ids.into_iter().filter(|id| *id != leader && fields.is_ticked(&format!("in-{id}")));
        let members = seated
            .map(|id| Seat::WithRole { role: fields.text(&format!("role-{id}")), principal: id.into() })
            .collect();
        let new =
            CreateTeam { name: fields.text("name"), leader: leader.into(), members, protocol: fields.text("protocol") };
        Ok(match id {
            Some(id) => EditTeam { team: id.into(), patch: new.into() }.into(),
            None => new.into(),
        })
    };
    let place = id.map_or("new.team".to_owned(), |id| format!("team.{id}"));
    let editing = Editing::new(place, Signal::derive(move || Some(saved?.read().version)), order);
    let (button, class, title) = match id {
        Some(_) => ("Edit", "button", "Edit the team"),
        None => ("New team", "button primary", "New team"),
    };
    view! {
        {action_button(class, button.into(), move || open.set(true))}
        <EditDialog title open editing>
            {fields(saved.map(|it| it.get()))}
            <div class="form-actions">
                <Submit>"Save team"</Submit>
            </div>
        </EditDialog>
    }
    .into_any()
}

fn fields(saved: Option<Team>) -> AnyView {
    let frame = use_frame().get_untracked();
    let (name, leader, members, protocol) =
        saved.map(|it| (it.name, it.leader, it.members, it.protocol)).unwrap_or_default();
    let agents = frame.agents().map(|it| (it.id.to_string(), it.name.as_str()));
    let leaders = options(
        [(String::new(), "Choose an agent")].into_iter().chain(agents),
        leader.map(|it| it.id.to_string()).unwrap_or_default(),
    );
    let seat = |Member { id, name, .. }: &Member| {
        let role = members.iter().find(|it| it.principal.id == *id).map(|it| it.role.clone());
        let tick = NodeRef::<leptos::html::Input>::new();
        view! {
            <label class="cluster">
                <input type="checkbox" name=format!("in-{id}") checked=role.is_some() node_ref=tick />
                <span class="truncate">{name.clone()}</span>
            </label>
            <input
                class="input"
                name=format!("role-{id}")
                value=role
                aria-label=format!("Role of {name}")
                placeholder="Role"
                autocomplete="off"
                on:input=move |_| _ = tick.get().map(|tick| tick.set_checked(true))
            />
        }
    };
    let seats = frame.members.iter().map(seat).collect_view();
    view! {
        <Field label="Name">
            <input class="input" name="name" value=name autocomplete="off" required autofocus />
        </Field>
        <Field label="Leader">
            <select class="input" name="leader" required>
                {leaders}
            </select>
        </Field>
        <fieldset class="choices">
            <legend>"Members"</legend>
            <div>{seats}</div>
        </fieldset>
        <Field label="Operating protocol" hint="How the team works. The leader is sent it with every ticket.">
            <textarea class="input" name="protocol" inner_html=first_text(&protocol)></textarea>
        </Field>
    }
    .into_any()
}
