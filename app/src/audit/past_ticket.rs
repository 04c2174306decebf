//! A past ticket, laid out like the present one. Nothing in it is live, so the server alone renders it.

use baton_domain::audit::{PastTicket, Snapshot};
use baton_domain::collaborators::CollaboratorRole;
use baton_domain::delegation::dollars;
use baton_domain::links::RelationKind;
use baton_domain::members::Workspace;
use leptos::prelude::*;

use crate::markdown::{Html, Prose};
use crate::members::{avatar, name_tag};
use crate::projects::project_icon;
use crate::rail::group;
use crate::tickets::{label_chip, priority_icon, role_label, status_icon, ticket_link};
use crate::ui::{Icon, day};

pub fn view(snapshot: &Snapshot, workspace: &Workspace) -> AnyView {
    let Snapshot { ticket, event, .. } = snapshot;
    let then = |key: &str| format!("/w/{}/tickets/{key}/at/{}", workspace.slug, event.seq);
    let notice = |class, icon: Icon, text: String| view! { <p class=class>{icon.view()} <span>{text}</span></p> };
    let trash = ticket.in_trash.then(|| notice("notice warning", Icon::Trash, "It was in the trash.".into()));
    let failure =
        ticket.error_message.as_ref().map(|why| notice("notice error", Icon::Alert, format!("Failed: {why}")));
    let description = match ticket.description.trim() {
        "" => view! { <p class="muted">"No description"</p> }.into_any(),
        _ => view! { <Prose html=Html::from_markdown(&ticket.description, workspace) /> }.into_any(),
    };

    let collaborators = CollaboratorRole::ALL.iter().filter_map(|&role| {
        let holders = snapshot.collaborators.iter().filter(|it| it.role == role);
        group(role_label(role), holders.map(|it| item(name_tag(&it.principal()))).collect())
    });
    let links = RelationKind::ALL.iter().filter_map(|&kind| {
        let of_kind = snapshot.links.iter().filter(|link| link.kind == kind);
        group(kind.label(), of_kind.map(|it| item(ticket_link(then(&it.key), &it.key, &it.title, it.status))).collect())
    });
    let pull_requests = ticket.linked_prs.iter().map(|url| {
        let address = baton_domain::limits::web_address("link", url).ok();
        item(
            view! {
                <a class="truncate" href=address rel="noreferrer">
                    {url.clone()}
                </a>
            }
            .into_any(),
        )
    });
    let pull_requests =
        (!ticket.linked_prs.is_empty()).then(|| view! { <ul>{pull_requests.collect_view()}</ul> }.into_any());
    let parent = ticket.parent.as_ref().map(|key| {
        view! {
            <a class="link" href=then(key)>
                {key.clone()}
            </a>
        }
        .into_any()
    });
    view! {
        <div class="ticket-column">
            <h1 class="title">{ticket.title.clone()}</h1>
            {trash}
            {failure}
            {description}
        </div>
        <aside class="rail" aria-label="Properties">
            {properties(ticket, parent)}
            {section("Collaborators", collaborators.collect())}
            {section("Relations", links.collect())}
            {section("Pull requests", pull_requests.into_iter().collect())}
        </aside>
    }
    .into_any()
}

fn properties(ticket: &PastTicket, parent: Option<AnyView>) -> AnyView {
    let shown = |icon: AnyView, text: &str| {
        view! {
            {icon}
            <span class="truncate">{text.to_owned()}</span>
        }
        .into_any()
    };
    let outsider = ticket.external_assignee.as_ref().map(|name| shown(avatar(None), name));
    let chips = ticket.labels.iter().map(|label| label_chip(label)).collect_view();
    let rows = [
        ("Status", Some(shown(status_icon(ticket.status), ticket.status.label()))),
        ("Priority", Some(shown(priority_icon(ticket.priority), ticket.priority.label()))),
        ("Assignee", ticket.assignee.as_ref().map(name_tag).or(outsider)),
        ("Project", ticket.project.as_ref().map(|project| shown(project_icon(project.color), &project.name))),
        ("Labels", (!ticket.labels.is_empty()).then(|| view! { <span class="labels">{chips}</span> }.into_any())),
        ("Due date", ticket.due_date.map(|date| shown(Icon::Calendar.view(), &day(date)))),
        ("Parent", parent),
        ("Budget", ticket.budget_cents.map(|cents| dollars(cents).into_any())),
    ];
    let row = |(name, value): (&'static str, Option<AnyView>)| {
        let value = value.unwrap_or_else(|| view! { <span class="muted">"None"</span> }.into_any());
        view! {
            <dt>{name}</dt>
            <dd class="property">{value}</dd>
        }
    };
    view! { <dl>{rows.map(row).collect_view()}</dl> }.into_any()
}

fn item(content: AnyView) -> AnyView {
    view! { <li class="rail-item">{content}</li> }.into_any()
}

fn section(title: &'static str, lists: Vec<AnyView>) -> Option<AnyView> {
    (!lists.is_empty()).then(|| {
        view! {
            <section aria-label=title>
                <h2>{title}</h2>
                {lists}
            </section>
        }
        .into_any()
    })
}
