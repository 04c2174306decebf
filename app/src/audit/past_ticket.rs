//! A past ticket, laid out like the present one. Nothing in it is live, so the server alone renders it.

use baton_domain::audit::Snapshot;
use baton_domain::collaborators::CollaboratorRole;
use baton_domain::links::RelationKind;
use baton_domain::members::Workspace;
use leptos::prelude::*;

use crate::markdown::{Html, Prose};
use crate::members::name_tag;
use crate::rail::group;
use crate::tickets::{past_properties, role_label, ticket_link};
use crate::ui::Icon;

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
            {past_properties(ticket, parent)}
            {section("Collaborators", collaborators.collect())}
            {section("Relations", links.collect())}
            {section("Pull requests", pull_requests.into_iter().collect())}
        </aside>
    }
    .into_any()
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
