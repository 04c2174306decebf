//! On a ticket's page: where it is synced and what waits to be pushed, or else the ways to sync it.

use baton_domain::ids::{ConnectionId, MessageId};
use baton_domain::sync::{PublishTicket, SendComment, SyncState, TieTicket};
use baton_domain::tickets::Ticket;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::tickets::pickers;
use crate::ui::{Choice, Choices, Icon, Picker, until_hydrated};
use crate::workspace::{may_contribute, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Syncing {
    state: Option<SyncState>,
    /// Each with its name, and whether it takes new tickets.
    connections: Vec<(ConnectionId, String, bool)>,
}

impl Syncing {
    #[cfg(feature = "ssr")]
    pub fn is_tied(&self) -> bool {
        self.state.is_some()
    }
}

#[cfg(feature = "ssr")]
impl Syncing {
    pub fn new(state: Option<SyncState>, connections: &[baton_domain::sync::Connection]) -> Self {
        Self {
            state,
            connections: connections
                .iter()
                .filter(|it| it.sync_issues)
                .map(|it| (it.id, it.name(), !it.read_only))
                .collect(),
        }
    }
}

#[component]
pub fn TicketSync(ticket: Memo<Ticket>, sync: Memo<Syncing>) -> impl IntoView {
    let (editable, ways) = (may_contribute(), StoredValue::new(ways(ticket, sync)));
    let is_free = Memo::new(move |_| sync.read().state.as_ref().is_none_or(|state| state.fate.is_some()));
    let button = move || {
        (editable && is_free.get()).then(|| {
            view! {
                <Picker class="icon-button push" label="Sync this ticket" choices=ways.get_value()>
                    {Icon::Plus.view()}
                </Picker>
            }
        })
    };
    let hidden = move || sync.with(|it| it.state.is_none() && (it.connections.is_empty() || !editable));
    view! {
        <section aria-label="Sync" hidden=hidden>
            <div class="section-heading">
                <h2>"Sync"</h2>
                {button}
            </div>
            {move || sync.get().state.map(|state| standing(state, &ticket.read()))}
        </section>
    }
    .into_any()
}

fn ways(ticket: Memo<Ticket>, sync: Memo<Syncing>) -> Choices {
    let (workspace, id) = (use_workspace(), ticket.read_untracked().id);
    let publish = move |(connection, name, _): (ConnectionId, String, bool)| {
        Choice::new(format!("Publish to {name}"), move || {
            workspace.send(PublishTicket { ticket: id.into(), connection })
        })
    };
    let copies = move || {
        pickers::tickets(
            "Search for the remote ticket",
            move |found| found.id != id && found.external_key.is_some(),
            || None,
            move |copy| workspace.send(TieTicket { ticket: id.into(), remote: copy.key.clone() }),
        )
    };
    Choices::among("Choose a way to sync", move || {
        let writable = sync.get().connections.into_iter().filter(|&(.., writable)| writable);
        writable.map(publish).chain([Choice::leading_to("Tie to an existing ticket", copies())]).collect()
    })
}

fn standing(state: SyncState, ticket: &Ticket) -> AnyView {
    let tracker = state.provider.label();
    let mut waiting: Vec<_> = state.pending.iter().map(|field| field.label()).collect();
    waiting.extend(state.pending_comments.first().map(|_| "comments".to_owned()));
    let notice = match (state.fate, &state.key) {
        (Some(fate), _) => Some(format!("It was {fate} in {tracker}, and is kept here.")),
        (None, None) => Some("Waiting to be published.".to_owned()),
        (None, Some(_)) => (!waiting.is_empty()).then(|| format!("Waiting to push: {}.", waiting.join(", "))),
    };
    let raw_status = ticket.raw_status.as_ref().map(|status| format!("“{status}” there."));
    let former = Some(state.former_keys.join(", ")).filter(|keys| !keys.is_empty());
    let locked = state.read_only.then_some(" Read-only: change its own fields there.");
    let cut = state.title_cut.then(|| format!(" {tracker} has room for only the start of the title."));
    let link = state.key.map(|key| {
        view! {
            <a class="link" href=ticket.url.clone() target="_blank" rel="noreferrer">
                {key}
            </a>
        }
    });
    view! {
        <div class="sync-state">
            <p>{tracker} " " {link}</p>
            <p class="meta">{raw_status} {locked} {cut}</p>
            {former.map(|keys| view! { <p class="meta">"Formerly " {keys}</p> })}
            {notice
                .map(|notice| {
                    view! {
                        <p class="notice warning" role="status">
                            {notice}
                        </p>
                    }
                })}
            {state.error.map(|error| view! { <p class="notice error">{error}</p> })}
        </div>
    }
    .into_any()
}

/// For a comment on a synced ticket: whether the other tracker has it or, on one's own, a button to send it.
pub fn sharing(message: MessageId, is_mine: bool) -> Option<AnyView> {
    let (sync, workspace, asleep) = (use_context::<Memo<Syncing>>()?, use_workspace(), until_hydrated());
    let mark = move || {
        let state = sync.get().state?;
        let tracker = state.provider.label();
        let standing = match () {
            () if state.fate.is_some() => return None,
            () if state.pending_comments.contains(&message) && state.error.is_some() => Some("Not yet in"),
            () if state.pending_comments.contains(&message) => Some("Sending to"),
            () if state.edited_comments.contains(&message) => Some("An earlier text is in"),
            () => state.shared_comments.contains(&message).then_some("In"),
        };
        if let Some(words) = standing {
            return Some(view! { <span class="badge">{format!("{words} {tracker}")}</span> }.into_any());
        }
        let send = move |_| workspace.send(SendComment { message });
        (is_mine && !state.read_only).then(|| {
            let text = format!("Send to {tracker}");
            view! {
                <button type="button" class="button quiet" disabled=asleep on:click=send>
                    {text}
                </button>
            }
            .into_any()
        })
    };
    Some(mark.into_any())
}
