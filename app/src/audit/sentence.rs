//! An event in words, for the Audit page and for timelines.

use baton_domain::audit::{ActorKind, Event, Field, Phrase};
use baton_domain::error::in_plain_words;
use baton_domain::members::PrincipalKind;
use jiff::Timestamp;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::members::named_avatar;
use crate::tickets::status_icon;
use crate::ui::{Icon, Moment};
use crate::workspace::use_workspace;

/// What a page shows of an event. A timeline's come so from the server, and its client needs no code for events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Told {
    pub seq: i64,
    pub at: Timestamp,
    pub(super) ticket: Option<String>,
    /// Whether to offer what it changed. A timeline does so only for long texts, since its sentence says the rest.
    pub(super) has_changes: bool,
    actor: String,
    actor_kind: ActorKind,
    phrases: Vec<Phrase>,
    deadline: Option<Timestamp>,
    note: Option<String>,
    forced: bool,
    refused: bool,
    approved_by: Option<String>,
}

impl Told {
    pub fn new(event: &Event, phrases: Vec<Phrase>) -> Self {
        let is_batons_word = event.kind.is_refusal() || event.actor.kind == ActorKind::System;
        Self {
            seq: event.seq,
            at: event.at,
            ticket: event.ticket.clone(),
            has_changes: event.rewording().is_some(),
            actor: event.actor.name.clone(),
            actor_kind: event.actor.kind,
            phrases,
            deadline: event.after(Field::Deadline),
            note: event.note.as_deref().map(|note| if is_batons_word { in_plain_words(note) } else { note.to_owned() }),
            forced: event.forced,
            refused: event.kind.is_refusal(),
            approved_by: event.approved_by.as_ref().map(|by| by.name.clone()),
        }
    }

    pub fn avatar(&self) -> AnyView {
        actor_avatar(&self.actor, self.actor_kind)
    }

    /// Its row is drawn again when this changes, as it does by a redaction.
    pub fn wording(&self) -> (i64, String) {
        (self.seq, self.phrases.iter().map(Phrase::text).chain(self.note.as_deref()).chain([&*self.actor]).collect())
    }
}

pub fn actor_avatar(name: &str, kind: ActorKind) -> AnyView {
    match kind {
        ActorKind::Human => named_avatar(name, PrincipalKind::Human),
        ActorKind::Agent => named_avatar(name, PrincipalKind::Agent),
        ActorKind::System => view! { <span class="logo">{Icon::Logo.view()}</span> }.into_any(),
    }
}

/// `children` follow the sentence on the same line.
#[component]
pub fn Sentence(told: Told, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    let workspace = use_workspace();
    let Told { actor, phrases, deadline, note, forced, refused, approved_by, .. } = told;
    let phrase = |phrase| match phrase {
        Phrase::Value(value) if let Some(at) = deadline.filter(|at| at.to_string() == value) => view! {
            " "
            <b>
                <Moment at />
            </b>
        }
        .into_any(),
        Phrase::Words(words) => format!(" {words}").into_any(),
        Phrase::Value(value) => view! {
            " "
            <b>{value}</b>
        }
        .into_any(),
        Phrase::Status(status) => view! {
            " "
            <b class="inline-status">{status_icon(status)} {status.label()}</b>
        }
        .into_any(),
        Phrase::Ticket(key) => view! {
            " "
            <a href=workspace.ticket_url(&key)>{key.clone()}</a>
        }
        .into_any(),
    };
    view! {
        <p class="sentence">
            <b>{actor}</b>
            {phrases.into_iter().map(phrase).collect_view()}
            {note.map(|note| format!(": {note}"))}
            {forced
                .then(|| {
                    view! {
                        <span class="badge warning" title="A person left the status graph">
                            "Forced"
                        </span>
                    }
                })}
            {refused.then(|| view! { <span class="badge error">"Refused"</span> })}
            {approved_by.map(|by| view! { <span class="badge success">{format!("Approved by {by}")}</span> })}
            {children.map(|children| children())}
        </p>
    }
}
