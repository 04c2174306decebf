//! The fields at the top of the rail, and where the ticket came from.

use baton_domain::tickets::{Readiness, Ticket};
use jiff::civil::Date;
use leptos::prelude::*;

use super::status::StatusControl;
use crate::members::{avatar, name_tag};
use crate::projects::project_icon;
use crate::tickets::editor::{Edit, Editor, use_edits};
use crate::tickets::marks::{label_chip, priority_icon};
use crate::tickets::pickers;
use crate::ui::{Choice, Choices, Icon, Listing, Picker, Time, day, use_clock};
use crate::workspace::{may_contribute, use_workspace};

#[component]
pub fn Properties(ticket: Memo<Ticket>, readiness: Memo<Readiness>) -> impl IntoView {
    let (editor, edits, clock) =
        (Editor::new(Signal::derive(move || vec![ticket.read().row()])), use_edits(), use_clock());
    let row = Memo::new(move |_| edits.over(&ticket.read().row()));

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
    let no_parent = move || {
        let clear = Choice::new("No parent", move || editor.apply(Edit::Parent(None))).lead(|| Icon::Close.view());
        row.read().parent.is_some().then_some(clear)
    };
    let parents = pickers::tickets("Set parent", row.read_untracked().id, no_parent, move |key| {
        editor.apply(Edit::Parent(Some(key)))
    });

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
            {property("Due date", due_dates(editor), due_date)}
            {property("Parent", parents, parent)}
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

/// The next days by name, or any day that is typed.
fn due_dates(editor: Editor) -> Choices {
    let clock = use_clock();
    let choice = move |label: String, date| Choice::new(label, move || editor.apply(Edit::DueDate(date)));
    Choices::searched("Pick a day or type YYYY-MM-DD", move |typed| {
        Signal::derive(move || {
            if let Ok(date) = typed.read().trim().parse::<Date>() {
                return Listing::Ready(vec![choice(day(date), Some(date))]);
            }
            let soon = [("Today", 0), ("Tomorrow", 1), ("In a week", 7), ("In two weeks", 14), ("In 30 days", 30)];
            let soon = soon.into_iter().filter_map(|(name, days)| {
                let date = std::iter::successors(Some(clock.today()), |date| date.tomorrow().ok()).nth(days)?;
                Some(choice(format!("{name} · {}", day(date)), Some(date)))
            });
            let clear =
                (!editor.all(|ticket| ticket.due_date.is_none())).then(|| choice("No due date".to_owned(), None));
            Listing::Ready(soon.chain(clear).filter(|choice| choice.matches(&typed.read())).collect())
        })
    })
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
            view! { <p>{format!("Delegated by {} at depth {}", by.name, ticket.delegation_depth)} {root}</p> }
                .into_any()
        });
        view! { <section class="meta"><p>"Created " <Time at /> {author}</p> {delegation} {source}</section> }
    }
}
