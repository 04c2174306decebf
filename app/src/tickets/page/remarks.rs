//! What the rail says of a ticket beyond its fields. Nothing in it is a control, so the server draws it.

use baton_domain::limits::web_address;
use baton_domain::members::Workspace;
use baton_domain::tickets::{Readiness, Ticket, TicketDetail};
use leptos::prelude::*;

use crate::ui::{Icon, Markup, counted};

/// Whether it can start, which of its dates cannot hold, and how large its parts are.
pub fn standing(TicketDetail { ticket, readiness, conflicts, points_below, .. }: &TicketDetail) -> Option<Markup> {
    let notice =
        |class: &'static str, icon: Icon, text: String| view! { <p class=class>{icon.view()} {text}</p> }.into_any();
    // In any other status, the status itself says why the ticket is not ready.
    let readiness = (ticket.status == Readiness::STATUS && ticket.deleted_at.is_none()).then(|| match readiness {
        Readiness { ready: true, .. } => notice("notice success", Icon::Check, "Ready to start".into()),
        Readiness { reasons, .. } => notice("notice warning", Icon::Alert, format!("Not ready. {}", reasons.join(" "))),
    });
    let sentences: Vec<_> = conflicts.iter().map(|conflict| conflict.sentence.as_str()).collect();
    let conflicts = (!sentences.is_empty()).then(|| notice("notice error", Icon::Calendar, sentences.join(" ")));
    let points = points_below.map(|sum| {
        let instead = if ticket.estimate.is_some() { ", which count in place of its own" } else { "" };
        view! { <p class="meta">{format!("Its sub-tickets add up to {}{instead}.", counted(sum, "point"))}</p> }
            .into_any()
    });
    together([points, conflicts, readiness])
}

/// Who delegated it, and the tracker that it came from. A ticket that `is_synced` has a section of its own for that.
pub fn origin(ticket: &Ticket, is_synced: bool, workspace: &Workspace) -> Option<Markup> {
    let delegation = ticket.delegated_by.as_ref().map(|by| {
        let root = ticket.delegation_root.clone().filter(|root| *root != ticket.key).map(|key| {
            view! {
                ", from "
                <a class="link" href=format!("/w/{}/tickets/{key}", workspace.slug)>
                    {key.clone()}
                </a>
            }
        });
        let origin = match ticket.delegation_depth {
            0 => format!("Handed off by {}", by.name),
            depth => format!("Delegated by {} at depth {depth}", by.name),
        };
        view! { <p>{origin} {root}</p> }.into_any()
    });
    let source = ticket.provider.as_ref().filter(|_| !is_synced).zip(ticket.external_key.clone());
    let source = source.map(|(provider, key)| {
        let url = ticket.url.as_ref().and_then(|url| web_address("link", url).ok());
        let class = url.is_some().then_some("link");
        view! {
            <p>
                {format!("From {provider}: ")} <a class=class href=url rel="noreferrer">
                    {key}
                </a>
            </p>
        }
        .into_any()
    });
    together([delegation, source])
}

fn together(parts: impl IntoIterator<Item = Option<AnyView>>) -> Option<Markup> {
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    (!parts.is_empty()).then(|| Markup::of(parts.into_any()))
}
