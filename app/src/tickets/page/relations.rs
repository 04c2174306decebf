//! How a ticket stands to others.

use crate::tickets::marks::hidden_ticket;
use baton_domain::ids::TicketId;
use baton_domain::links::{AddRelation, Relation, RelationKind, RemoveRelation};
use baton_domain::tickets::TicketRow;
use leptos::prelude::*;

use crate::rail::{Section, group, item};
use crate::tickets::marks::ticket_link;
use crate::tickets::pickers;
use crate::ui::{Choice, Choices, Icon};
use crate::workspace::use_workspace;

/// The parent and the links. Sub-tickets have a list of their own on the page.
pub fn of(view: &super::TicketView) -> Vec<Relation> {
    let parent = view.ancestors.last().map(|parent| Relation::new(RelationKind::SubIssueOf, parent.clone()));
    parent.into_iter().chain(view.links.iter().cloned()).collect()
}

#[component]
pub fn Relations(id: TicketId, key: String, all: Memo<Vec<Relation>>) -> impl IntoView {
    let workspace = use_workspace();
    let add = move |kind: RelationKind, target: &TicketRow| {
        let own_parent = || all.read_untracked().iter().find(|it| it.kind == kind).map(|it| it.key.clone());
        let loss = match kind {
            RelationKind::ParentOf => target.parent.as_ref().map(|old| format!(" {} has left {old}.", target.key)),
            RelationKind::SubIssueOf => own_parent().map(|old| format!(" This ticket has left {old}.")),
            _ => None,
        };
        let text = format!("Added the relation “{} {}”.{}", kind.label(), target.key, loss.unwrap_or_default());
        workspace.send_undoable(AddRelation { ticket: id.into(), kind, target: target.id.into() }, |_| text);
    };
    let kinds = Choices::among("Choose a relation", move || {
        let targets = |kind| {
            pickers::tickets(
                "Search for a ticket",
                move |found| {
                    found.id != id && all.read_untracked().iter().all(|it| (it.kind, it.id) != (kind, found.id))
                },
                || None,
                move |found| add(kind, found),
            )
        };
        RelationKind::ALL.iter().map(|&kind| Choice::leading_to(kind.label(), targets(kind))).collect()
    });

    let row = move |relation: &Relation| {
        let Relation { kind, key, title, status, id: target, hidden } = relation.clone();
        if hidden {
            return view! { <li class="rail-item">{hidden_ticket(status)}</li> }.into_any();
        }
        let remove = move || {
            let remove = RemoveRelation { ticket: id.into(), kind, target: target.into() };
            workspace.send_undoable(remove, |()| "Removed the relation.".to_owned());
        };
        item(ticket_link(workspace.ticket_url(&key), &key, &title, status), &key, remove)
    };
    let groups = move || {
        let of_kind = |&kind: &RelationKind| {
            group(kind.label(), all.read().iter().filter(|it| it.kind == kind).map(row).collect())
        };
        RelationKind::ALL.iter().map(of_kind).collect_view()
    };
    let graph = format!("{}/dependencies", workspace.ticket_url(&key));
    let blocks =
        move || all.read().iter().any(|it| matches!(it.kind, RelationKind::Blocking | RelationKind::BlockedBy));
    view! {
        <Section title="Relations" add=("Add relation", kinds) empty=Signal::derive(move || all.read().is_empty())>
            {groups}
            <p class="rail-item" hidden=move || !blocks()>
                <a class="cluster link" href=graph>
                    {Icon::Graph.view()}
                    "Dependency graph"
                </a>
            </p>
        </Section>
    }
}
