//! The fields at the top of the rail, and where the ticket came from.

use baton_domain::tickets::{Readiness, Ticket};
use leptos::prelude::*;

use super::status::StatusControl;
use crate::members::{avatar, name_tag};
use crate::projects::project_icon;
use crate::tickets::editor::{Editor, use_edits};
use crate::tickets::marks::{label_chip, priority_icon};
use crate::tickets::{pickers, use_selection};
use crate::ui::{Choices, Icon, Picker, Time, day, use_clock};
use crate::workspace::{may_contribute, use_workspace};

#[component]
pub fn Properties(ticket: Memo<Ticket>, readiness: Memo<Readiness>) -> impl IntoView {
    let editor = Editor::new(Signal::derive(move || vec![ticket.read().row()])).quiet();
    let (edits, clock) = (use_edits(), use_clock());
    let row = Memo::new(move |_| edits.over(&ticket.read().row()));
    if may_contribute() {
        use_selection().register_page(row);
    }

    let priority = move || row.with(|row| shown(row.priority.label(), priority_icon(row.priority)));
    let assignee = move || match (&row.read().assignee, &ticket.read().external_assignee) {
        (Some(assignee), _) => (assignee.name.clone(), name_tag(assignee)),
        (None, Some(outsider)) => shown(outsider, avatar(None)),
        (None, None) => unset("Unassigned", avatar(None)),
    };
    let project = move || match &row.read().project {
        Some(project) => shown(&project.name, project_icon(project.color)),
        None => unset("No project", Icon::Project.view()),
    };
    let labels = move || match row.read().labels.as_slice() {
        [] => unset("No labels", Icon::Label.view()),
        labels => {
            let chips = labels.iter().map(|label| label_chip(label)).collect_view();
            (labels.join(", "), view! { <span class="labels">{chips}</span> }.into_any())
        }
    };
    let due_date = move || match row.with(|row| (row.due_date, row.status.is_terminal())) {
        (Some(date), false) if date < clock.today() => shown(
            &day(date),
            view! { <span class="cluster overdue" title="Overdue">{Icon::Alert.view()}</span> }.into_any(),
        ),
        (Some(date), _) => shown(&day(date), Icon::Calendar.view()),
        (None, _) => unset("No due date", Icon::Calendar.view()),
    };
    let parent = move || match &row.read().parent {
        Some(key) => shown(key, Icon::Tickets.view()),
        None => unset("No parent", Icon::Tickets.view()),
    };

    // In any other status, the status itself says why the ticket is not ready.
    let readiness = move || {
        (ticket.read().status == Readiness::STATUS).then(|| match readiness.get() {
            Readiness { ready: true, .. } => view! {
                <p class="notice success">{Icon::Check.view()} "Ready to start"</p>
            }
            .into_any(),
            Readiness { reasons, .. } => view! {
                <p class="notice warning">{Icon::Alert.view()} {format!("Not ready. {}", reasons.join(" "))}</p>
            }
            .into_any(),
        })
    };
    view! {
        <dl>
            <dt>"Status"</dt>
            <dd><StatusControl editor row /></dd>
            {property("Priority", pickers::priorities(editor), priority)}
            {property("Assignee", pickers::assignees(editor), assignee)}
            {property("Project", pickers::projects(editor), project)}
            {property("Labels", pickers::labels(editor), labels)}
            {property("Due date", pickers::due_dates(editor), due_date)}
            {property("Parent", pickers::parents(editor), parent)}
        </dl>
        {readiness}
    }
}

/// A property's value in words, and as it is drawn.
type Value = (String, AnyView);

fn shown(text: &str, icon: AnyView) -> Value {
    (text.to_owned(), view! { {icon} <span class="truncate">{text.to_owned()}</span> }.into_any())
}

fn unset(text: &'static str, icon: AnyView) -> Value {
    (text.to_owned(), view! { <span class="cluster muted">{icon} {text}</span> }.into_any())
}

fn property(name: &'static str, choices: Choices, value: impl Fn() -> Value + Copy + Send + Sync + 'static) -> AnyView {
    let label = Signal::derive(move || format!("{name}: {}", value().0));
    view! {
        <dt>{name}</dt>
        <dd><Picker class="property" read_only=!may_contribute() label choices>{move || value().1}</Picker></dd>
    }
    .into_any()
}

#[component]
pub fn Origin(ticket: Memo<Ticket>) -> impl IntoView {
    let workspace = use_workspace();
    move || {
        let ticket = ticket.read();
        let author = ticket.created_by.as_ref().map(|author| &author.name).or(ticket.external_creator.as_ref());
        let (author, at) = (author.map(|author| format!(" by {author}")), ticket.created_at);
        let source = ticket.provider.as_ref().zip(ticket.external_key.clone()).map(|(provider, key)| {
            let url = ticket.url.as_ref().and_then(|url| baton_domain::limits::web_address("link", url).ok());
            let class = url.is_some().then_some("link");
            view! { <p>{format!("From {provider}: ")} <a class=class href=url rel="noreferrer">{key}</a></p> }
        });
        let delegation = ticket.delegated_by.as_ref().map(|by| {
            let root = ticket.delegation_root.clone().filter(|root| *root != ticket.key);
            let root =
                root.map(|key| view! { ", from " <a class="link" href=workspace.ticket_url(&key)>{key.clone()}</a> });
            let origin = match ticket.delegation_depth {
                0 => format!("Handed off by {}", by.name),
                depth => format!("Delegated by {} at depth {depth}", by.name),
            };
            view! { <p>{origin} {root}</p> }.into_any()
        });
        view! { <section class="meta"><p>"Created " <Time at /> {author}</p> {delegation} {source}</section> }
    }
}
