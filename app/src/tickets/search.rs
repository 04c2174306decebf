//! Searching the server for tickets while someone types.

use std::time::Duration;

use baton_domain::ids::TicketId;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::TicketRow;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use super::marks::status_icon;
use crate::Failure;
use crate::ui::{Choice, Listing, effect};
use crate::workspace::{sleep, use_workspace};

const TYPING_PAUSE: Duration = Duration::from_millis(80);
const MOST_FOUND: u32 = 20;

/// Less than a filter, which would bring all its fields into the client.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Sought {
    /// The newest, if there are no words.
    Matching(String),
    Below(TicketId),
}

#[server(prefix = "/fn", endpoint = "tickets", input = Json)]
pub async fn read_tickets(slug: String, sought: Sought, paging: Paging) -> Result<Page<TicketRow>, Failure> {
    use baton_domain::tickets::{Sort, TicketFilter};

    let (baton, actor) = crate::host::enter(&slug).await?;
    let filter = match sought {
        Sought::Matching(words) => TicketFilter { q: Some(words), ..Default::default() },
        Sought::Below(parent) => {
            TicketFilter { parent: Some(parent.into()), sort: Some(Sort::Rank), ..Default::default() }
        }
    };
    Ok(baton.tickets(&actor, &filter, &paging).await?)
}

/// The tickets that match what is typed, or else the newest, as `offer` turns them into choices.
pub fn search(typed: ReadSignal<String>, offer: Callback<Vec<TicketRow>, Vec<Choice>>) -> Signal<Listing> {
    let (workspace, (listing, list)) = (use_workspace(), signal(Listing::PENDING));
    effect(move || {
        let (slug, text) = (workspace.slug(), typed.get());
        // Enter must never pick from the answer to an earlier search.
        list.set(Listing::PENDING);
        spawn_local(async move {
            let current = || typed.try_get_untracked().as_ref() == Some(&text);
            if !text.trim().is_empty() {
                sleep(TYPING_PAUSE).await;
            }
            if !current() {
                return;
            }
            let answer = read_tickets(slug, Sought::Matching(text.trim().to_owned()), Paging::first(MOST_FOUND)).await;
            if current() {
                list.set(match answer {
                    Ok(page) => Listing::Ready(untrack(|| offer.run(page.items))),
                    Err(failure) => Listing::Failed(Vec::new(), failure.to_string()),
                });
            }
        });
    });
    listing.into()
}

pub fn ticket_choice(ticket: TicketRow, pick: impl Fn(&TicketRow) + Send + Sync + 'static) -> Choice {
    let (key, status) = (ticket.key.clone(), ticket.status);
    Choice::new(ticket.title.clone(), move || pick(&ticket)).lead(move || {
        view! {
            {status_icon(status)}
            <span class="key">{key.clone()}</span>
        }
        .into_any()
    })
}
