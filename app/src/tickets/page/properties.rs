//! The fields at the top of the rail.

use baton_domain::ids::TeamId;
use baton_domain::teams::TeamTag;
use baton_domain::tickets::{EditTicket, Ticket, TicketPatch};
use leptos::prelude::*;

use super::status::StatusControl;
use crate::members::{avatar, name_tag};
use crate::projects::project_icon;
use crate::tickets::editor::{Editor, use_edits};
use crate::tickets::marks::{label_chip, points, priority_icon};
use crate::tickets::{pickers, use_selection};
use crate::ui::{Choice, Choices, Icon, Picker, day, use_clock};
use crate::workspace::{may_edit, use_frame, use_workspace};

#[component]
pub fn Properties(ticket: Memo<Ticket>, teams: Memo<Vec<TeamTag>>) -> impl IntoView {
    let editor = Editor::new(Signal::derive(move || vec![ticket.read().row()])).quiet();
    let (edits, clock) = (use_edits(), use_clock());
    let row = Memo::new(move |_| edits.over(&ticket.read().row()));
    if may_edit() {
        use_selection().register_page(row);
    }

    let priority = move || row.with(|row| shown(row.priority.label(), priority_icon(row.priority)));
    let assignee = move || match (&row.read().assignee, &ticket.read().external_assignee) {
        (Some(assignee), _) => (crate::members::name_of(assignee), name_tag(assignee)),
        (None, Some(outsider)) => shown(outsider, avatar(None)),
        (None, None) => unset("Unassigned", avatar(None)),
    };
    let team = move || match &ticket.read().team {
        Some(team) => shown(&team.name, Icon::People.view()),
        None => unset("No team", Icon::People.view()),
    };
    let has_teams = Memo::new(move |_| !teams.read().is_empty());
    let project = move || match &row.read().project {
        Some(project) => shown(&project.name, project_icon(project.color)),
        None => unset("No project", Icon::Project.view()),
    };
    let labels = move || match row.read().labels.as_slice() {
        [] => unset("No labels", Icon::Label.view()),
        labels => (labels.join(", "), chips(labels)),
    };
    let due_date = move || match row.with(|row| (row.due_date, row.status.is_terminal())) {
        (Some(date), false) if date < clock.today() => shown(
            &day(date),
            view! {
                <span class="cluster overdue" title="Overdue">
                    {Icon::Alert.view()}
                </span>
            }
            .into_any(),
        ),
        (Some(date), _) => shown(&day(date), Icon::Calendar.view()),
        (None, _) => unset("No due date", Icon::Calendar.view()),
    };
    let start_date = move || match row.read().start_date {
        Some(date) => shown(&day(date), Icon::Calendar.view()),
        None => unset("No start date", Icon::Calendar.view()),
    };
    let estimate = move || match row.read().estimate {
        Some(estimate) => shown(&points(estimate), Icon::Size.view()),
        None => unset("No estimate", Icon::Size.view()),
    };
    let iteration = move || match &row.read().iteration {
        Some(iteration) => shown(&iteration.name, Icon::Iteration.view()),
        None => unset("No iteration", Icon::Iteration.view()),
    };
    let frame = use_frame();
    let has_iterations = Memo::new(move |_| !frame.read().iterations.is_empty() || row.read().iteration.is_some());
    let parent = move || match &row.read().parent {
        Some(key) => shown(key, Icon::Tickets.view()),
        None => unset("No parent", Icon::Tickets.view()),
    };
    view! {
        <dl>
            <dt>"Status"</dt>
            <dd>
                <StatusControl editor row />
            </dd>
            {property("Priority", pickers::priorities(editor), priority)}
            {property("Assignee", pickers::assignees(editor), assignee)}
            {move || has_teams.get().then(|| property("Team", team_choices(ticket, teams), team))}
            {property("Project", pickers::projects(editor), project)}
            {property("Labels", pickers::labels(editor), labels)}
            {property("Estimate", pickers::estimates(editor), estimate)}
            {move || has_iterations.get().then(|| property("Iteration", pickers::iterations(editor), iteration))}
            {property("Start date", pickers::start_dates(editor), start_date)}
            {property("Due date", pickers::due_dates(editor), due_date)}
            {property("Parent", pickers::parents(editor), parent)}
        </dl>
    }
}

/// The same as they once were, with no controls. `parent` is the link to that.
#[cfg(feature = "ssr")]
pub fn past_properties(fields: &baton_domain::tickets::Fields, parent: Option<AnyView>) -> AnyView {
    // A new field needs a row here and in `Properties`, unless the pages show it elsewhere.
    let baton_domain::tickets::Fields {
        status,
        priority,
        labels,
        due_date,
        start_date,
        estimate,
        iteration,
        assignee,
        external_assignee,
        team,
        project,
        budget_cents,
        parent: _,
        rank: _,
        title: _,
        description: _,
        linked_prs: _,
        error_message: _,
        created_by: _,
        raw_status: _,
        url: _,
    } = fields;
    let outsider = external_assignee.as_ref().map(|name| shown(name, avatar(None)).1);
    let rows = [
        ("Status", Some(shown(status.label(), crate::tickets::status_icon(*status)).1)),
        ("Priority", Some(shown(priority.label(), priority_icon(*priority)).1)),
        ("Assignee", assignee.as_ref().map(name_tag).or(outsider)),
        ("Project", project.as_ref().map(|project| shown(&project.name, project_icon(project.color)).1)),
        ("Labels", (!labels.is_empty()).then(|| chips(labels))),
        ("Estimate", estimate.map(|estimate| shown(&points(estimate), Icon::Size.view()).1)),
        ("Start date", start_date.map(|date| shown(&day(date), Icon::Calendar.view()).1)),
        ("Due date", due_date.map(|date| shown(&day(date), Icon::Calendar.view()).1)),
        ("Parent", parent),
        ("Budget", budget_cents.map(|cents| baton_domain::delegation::dollars(cents).into_any())),
    ];
    let team = team.as_ref().map(|team| ("Team", Some(shown(&team.name, Icon::People.view()).1)));
    let iteration = iteration.as_ref().map(|it| ("Iteration", Some(shown(&it.name, Icon::Iteration.view()).1)));
    let row = |(name, value): (&'static str, Option<AnyView>)| {
        let value = value.unwrap_or_else(|| view! { <span class="muted">"None"</span> }.into_any());
        view! {
            <dt>{name}</dt>
            <dd class="property">{value}</dd>
        }
    };
    view! { <dl>{rows.into_iter().chain(team).chain(iteration).map(row).collect_view()}</dl> }.into_any()
}

fn chips(labels: &[String]) -> AnyView {
    view! { <span class="labels">{labels.iter().map(|label| label_chip(label)).collect_view()}</span> }.into_any()
}

/// Choosing a team starts its leader, so that takes a second step, and is not shown ahead of the server's answer.
fn team_choices(ticket: Memo<Ticket>, teams: Memo<Vec<TeamTag>>) -> Choices {
    let workspace = use_workspace();
    let choice = move |name: String, team: Option<TeamId>| {
        let (id, seen) = (ticket.read().id, ticket.read().version);
        Choice::new(name, move || {
            let expected_version = Some(workspace.version_after(id, seen));
            let patch = TicketPatch { expected_version, team: Some(team.map(Into::into)), ..TicketPatch::default() };
            workspace
                .send_then(EditTicket { ticket: id.into(), patch }, move |it| workspace.made_version(id, it.version));
        })
    };
    let question = move |TeamTag { id, name }: TeamTag| {
        Choices::among("Its leader starts work at once", move || {
            vec![choice(format!("Give it to {name}, and start"), Some(id))]
        })
    };
    Choices::among("Assign to a team", move || {
        let current = ticket.read().team.as_ref().map(|it| it.id);
        let asking =
            |it: TeamTag| Choice::leading_to(it.name.clone(), question(it.clone())).selected(current == Some(it.id));
        [choice("No team".into(), None).selected(current.is_none())]
            .into_iter()
            .chain(teams.get().into_iter().map(asking))
            .collect()
    })
}

/// A property's value in words, and as it is drawn.
type Value = (String, AnyView);

fn shown(text: &str, icon: AnyView) -> Value {
    (
        text.to_owned(),
        view! {
            {icon}
            <span class="truncate">{text.to_owned()}</span>
        }
        .into_any(),
    )
}

fn unset(text: &'static str, icon: AnyView) -> Value {
    (text.to_owned(), view! { <span class="cluster muted">{icon} {text}</span> }.into_any())
}

fn property(name: &'static str, choices: Choices, value: impl Fn() -> Value + Copy + Send + Sync + 'static) -> AnyView {
    let label = Memo::new(move |_| format!("{name}: {}", value().0));
    view! {
        <dt>{name}</dt>
        <dd>
            <Picker class="property" read_only=!may_edit() label choices>
                {move || value().1}
            </Picker>
        </dd>
    }
    .into_any()
}
