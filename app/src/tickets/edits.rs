//! Edits on their way to the server. They show at once, and are rolled back if it refuses.

use std::collections::HashMap;

use baton_domain::ids::TicketId;
use baton_domain::tickets::{StatusOutcome, Ticket, TicketRow};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::edit::Edit;
use super::outcome::Refusals;
use crate::ui::ToastId;
use crate::workspace::{Batch, OpenWorkspace};

/// An edit, and its ticket as it stood before.
#[derive(Clone)]
pub(super) struct Step {
    pub ticket: TicketRow,
    pub edit: Edit,
}

/// The workspace's edits that its reads do not show yet. Whatever shows a ticket lays these over it.
#[derive(Clone, Copy, Default)]
pub struct Edits(RwSignal<HashMap<TicketId, Ahead>>);

struct Ahead {
    ticket: TicketRow,
    unanswered: u32,
    /// The version that holds the answered edits.
    saved_as: i64,
}

pub fn use_edits() -> Edits {
    expect_context()
}

impl Edits {
    /// The ticket as the viewer should see it.
    pub fn over(self, saved: &TicketRow) -> TicketRow {
        let all = self.0.read();
        let ahead = all.get(&saved.id).filter(|ahead| ahead.unanswered > 0 || ahead.saved_as > saved.version);
        ahead.map_or(saved, |ahead| &ahead.ticket).clone()
    }

    /// Shows the steps and sends them. `then` is given those that were saved, and why the others were not.
    /// Returns the offer to undo them.
    pub(super) fn send(
        self,
        workspace: OpenWorkspace,
        steps: Vec<Step>,
        then: Box<dyn FnOnce(ToastId, Vec<Step>, Refusals)>,
    ) -> ToastId {
        steps.iter().for_each(|step| self.show(step));
        let sent = steps.clone();
        let command =
            move |Step { ticket, edit }| edit.command(&ticket, workspace.version_after(ticket.id, ticket.version));
        let Batch { answers: replies, undo } =
            workspace.run_all(steps.len(), Box::new(move || sent.into_iter().map(command).collect()));
        spawn_local(async move {
            let (mut saved, mut refusals) = (Vec::new(), Refusals::default());
            for (step, reply) in steps.into_iter().zip(replies.await) {
                let ticket = reply.and_then(|answer| match step.edit {
                    Edit::Status(_) => answer.read().map(|outcome: StatusOutcome| outcome.ticket),
                    _ => answer.read::<Ticket>(),
                });
                let version = match ticket {
                    Ok(ticket) => Some(ticket.version),
                    Err(failure) => {
                        refusals.add(&step.ticket.key, step.edit.explain(&failure));
                        None
                    }
                };
                version.inspect(|&version| workspace.made_version(step.ticket.id, version));
                self.answered(&step, version);
                saved.extend(version.map(|_| step));
            }
            then(undo, saved, refusals);
        });
        undo
    }

    fn show(self, Step { ticket, edit }: &Step) {
        let mut ticket = untrack(|| self.over(ticket));
        edit.clone().show_on(&mut ticket);
        let mut all = self.0.write();
        let (unanswered, saved_as) = all.get(&ticket.id).map_or((0, 0), |ahead| (ahead.unanswered, ahead.saved_as));
        all.insert(ticket.id, Ahead { ticket, unanswered: unanswered + 1, saved_as });
    }

    /// `saved_as` is absent for a refusal.
    fn answered(self, step: &Step, saved_as: Option<i64>) {
        self.0.try_update(|all| {
            let Some(ahead) = all.get_mut(&step.ticket.id) else { return };
            ahead.unanswered = ahead.unanswered.saturating_sub(1);
            let Some(version) = saved_as else { return step.edit.back_to(&step.ticket).show_on(&mut ahead.ticket) };
            ahead.saved_as = version;
        });
    }
}
