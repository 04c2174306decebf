//! Undoing one's own change. The server reverses the events that its requests made, and keeps what others have changed.

use std::sync::Arc;

use baton_domain::audit::Field;
use baton_domain::error::in_plain_words;
use baton_domain::ids::TicketId;
use baton_domain::undo::{Undo, UndoReport, UndoneTicket};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{OpenWorkspace, keys};
use crate::ui::ToastId;

impl OpenWorkspace {
    pub(super) fn offer_undo(self, requests: Vec<String>) -> ToastId {
        self.toasts.offer_undo(Arc::new(move || self.undo(requests.clone())))
    }

    fn undo(self, requests: Vec<String>) {
        let answers = self.insist(Box::new(|| vec![(Undo { requests, ..Undo::default() }.into(), keys::fresh())]));
        spawn_local(async move {
            for answer in answers.await {
                match answer.and_then(|answer| answer.read()) {
                    Ok(report) => self.undone(&report),
                    Err(failure) => self.toasts.failed(failure),
                }
            }
        });
    }

    fn undone(self, report: &UndoReport) {
        let changed: Vec<_> = report.tickets.iter().filter(|it| it.is_changed()).collect();
        changed.iter().for_each(|it| self.made_version(it.ticket.id, it.version));
        let mut kept = report.tickets.iter().flat_map(|it| it.kept.iter().map(move |kept| (&it.ticket.key, kept)));
        let first_kept = kept.next().map(|(key, kept)| match kept.field {
            Some(field) => format!("{key} keeps its {}. {}", field.label(), in_plain_words(&kept.reason)),
            None => format!("{key}: {}", in_plain_words(&kept.reason)),
        });
        if first_kept.is_none() || !changed.is_empty() {
            self.toasts.done(in_words(&changed));
        }
        if let Some(text) = first_kept {
            self.toasts.failed(match kept.count() {
                0 => text,
                more => format!("{text} {more} more stayed too."),
            });
        }
    }

    /// Notes that this page's own change made a ticket's version.
    pub fn made_version(self, ticket: TicketId, version: i64) {
        self.own_versions.try_update_value(|own| own.insert((ticket, version)));
    }

    /// The version that an edit builds on: `seen`, or the last of this page's own that follow it without a gap.
    pub fn version_after(self, ticket: TicketId, seen: i64) -> i64 {
        let is_own = |next: &i64| self.own_versions.try_with_value(|own| own.contains(&(ticket, *next))) == Some(true);
        (seen + 1..).take_while(is_own).last().unwrap_or(seen)
    }
}

fn in_words(changed: &[&UndoneTicket]) -> String {
    let subject = match changed {
        [] => return "That had changed nothing, so there was nothing to undo.".to_owned(),
        [only] => only.ticket.key.clone(),
        several => format!("{} tickets", several.len()),
    };
    let has = |field| changed[0].restored.iter().any(|change| change.field == field);
    match changed[0].restored.first() {
        _ if changed[0].trashed => format!("Moved {subject} to the trash."),
        Some(link) if link.field == Field::Relation && link.after.is_null() => "Removed the relation.".to_owned(),
        Some(link) if link.field == Field::Relation => "Restored the relation.".to_owned(),
        Some(change) if change.field == Field::Rank => format!("Put {subject} back in the order."),
        _ if has(Field::StartDate) && has(Field::DueDate) => format!("Restored the dates of {subject}."),
        Some(change) => format!("Restored the {} of {subject}.", change.field.family().label()),
        None => format!("Restored {subject}."),
    }
}
