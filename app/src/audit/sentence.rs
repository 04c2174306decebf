//! An event in words, for the Audit page and for timelines.

use baton_domain::audit::{ActorKind, Event, Field, Phrase};
use baton_domain::members::PrincipalKind;
use jiff::Timestamp;
use leptos::prelude::*;

use crate::members::named_avatar;
use crate::tickets::status_icon;
use crate::ui::{Icon, Moment};
use crate::workspace::use_workspace;

pub fn actor_avatar(name: &str, kind: ActorKind) -> AnyView {
    match kind {
        ActorKind::Human => named_avatar(name, PrincipalKind::Human),
        ActorKind::Agent => named_avatar(name, PrincipalKind::Agent),
        ActorKind::System => view! { <span class="logo">{Icon::Logo.view()}</span> }.into_any(),
    }
}

/// `children` follow the sentence on the same line.
#[component]
pub fn Sentence(event: Event, phrases: Vec<Phrase>, #[prop(optional)] children: Option<Children>) -> impl IntoView {
    let workspace = use_workspace();
    let deadline = event.after::<Timestamp>(Field::Deadline);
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
            <b>{event.actor.name}</b>
            {phrases.into_iter().map(phrase).collect_view()}
            {event.note.map(|note| format!(": {note}"))}
            {event
                .forced
                .then(|| {
                    view! {
                        <span class="badge warning" title="A person left the status graph">
                            "Forced"
                        </span>
                    }
                })}
            {event.kind.is_refusal().then(|| view! { <span class="badge error">"Refused"</span> })}
            {event
                .approved_by
                .map(|by| view! { <span class="badge success">{format!("Approved by {}", by.name)}</span> })}
            {children.map(|children| children())}
        </p>
    }
}
