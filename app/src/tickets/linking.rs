//! Linking tickets to another from wherever they show, with an undo.

use baton_domain::links::{AddRelation, RelationKind};
use baton_domain::tickets::TicketRow;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::editor::Editor;
use super::outcome::{Refusals, subject};
use super::pickers;
use crate::ui::{Choice, Choices};
use crate::workspace::{Batch, OpenWorkspace, use_workspace};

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
    let add = |ticket: &TicketRow| AddRelation { ticket: ticket.id.into(), kind, target: target.into() }.into();
    let commands: Vec<_> = tickets.iter().map(add).collect();
    let Batch { answers, undo } = workspace.run_all(tickets.len(), Box::new(|| commands));
    spawn_local(async move {
        let (mut linked, mut refusals) = (Vec::new(), Refusals::default());
        for (ticket, answer) in tickets.into_iter().zip(answers.await) {
            match answer {
                Ok(_) => linked.push(ticket),
                Err(failure) => refusals.add(&ticket.key, failure.to_string()),
            }
        }
        refusals.report(workspace.toasts, linked.len());
        match linked.is_empty() {
            true => _ = workspace.toasts.withdraw(undo),
            false => workspace.toasts.announce(undo, &format!("Marked {} as {relation}.", subject(linked.iter()))),
        }
    });
}
