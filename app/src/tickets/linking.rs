//! Linking tickets to another from wherever they show, with an undo.

use baton_domain::ids::TicketId;
use baton_domain::links::{AddRelation, RelationKind, RemoveRelation};
use baton_domain::tickets::TicketRow;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::editor::Editor;
use super::outcome::{Refusals, subject};
use super::pickers;
use crate::ui::{Choice, Choices};
use crate::workspace::{OpenWorkspace, Order, use_workspace};

/// The relations that are links. The parent has a picker of its own.
pub fn links(editor: Editor) -> Choices {
    let workspace = use_workspace();
    let choice = move |&kind: &RelationKind| {
        let others = pickers::tickets(
            "Search for a ticket",
            move |found| editor.all(|ticket| ticket.id != found.id),
            || None,
            move |target| link(workspace, untrack(|| editor.tickets()), kind, target),
        );
        Choice::leading_to(kind.label(), others)
    };
    Choices::among("Choose a relation", move || {
        let is_link = |kind: &&RelationKind| !matches!(kind, RelationKind::SubIssueOf | RelationKind::ParentOf);
        RelationKind::ALL.iter().filter(is_link).map(choice).collect()
    })
}

fn link(workspace: OpenWorkspace, tickets: Vec<TicketRow>, kind: RelationKind, target: &TicketRow) {
    let (target, relation) = (target.id, format!("{} {}", kind.label().to_lowercase(), target.key));
    let add = move |ticket: TicketId| AddRelation { ticket: ticket.into(), kind, target: target.into() }.into();
    let remove = move |ticket: TicketId| RemoveRelation { ticket: ticket.into(), kind, target: target.into() }.into();
    let offer_undo = move |linked: Vec<TicketRow>| {
        let text = format!("Marked {} as {relation}.", subject(linked.iter()));
        workspace.toasts.undoable(text, move || {
            let done = move |_| workspace.toasts.done("Removed the relation.");
            send_for_each(workspace, linked.clone(), &remove, Box::new(done));
        });
    };
    send_for_each(workspace, tickets, &add, Box::new(offer_undo));
}

/// `then` is given the tickets whose command went through, if there are any.
fn send_for_each(
    workspace: OpenWorkspace,
    tickets: Vec<TicketRow>,
    command: &dyn Fn(TicketId) -> Order,
    then: Box<dyn FnOnce(Vec<TicketRow>)>,
) {
    let commands: Vec<_> = tickets.iter().map(|ticket| command(ticket.id)).collect();
    let replies = workspace.run_all(Box::new(|| commands));
    spawn_local(async move {
        let (mut saved, mut refusals) = (Vec::new(), Refusals::default());
        for (ticket, reply) in tickets.into_iter().zip(replies.await) {
            match reply {
                Ok(_) => saved.push(ticket),
                Err(failure) => refusals.add(&ticket.key, failure.to_string()),
            }
        }
        refusals.report(workspace.toasts, saved.len());
        if !saved.is_empty() {
            then(saved);
        }
    });
}
