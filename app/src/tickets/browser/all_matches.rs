//! Selecting all of a view's matches, also those that it has not loaded.

use baton_domain::tickets::TicketRow;
use baton_domain::views::Listing;
use futures::future::{FutureExt, OptionFuture};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use crate::Failure;
use crate::tickets::use_selection;
use crate::workspace::use_workspace;

#[server(prefix = "/fn", endpoint = "all_matches", input = Json)]
async fn read_matches(slug: String, settings: String) -> Result<Vec<TicketRow>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let settings: baton_domain::views::ViewSettings = settings.parse()?;
    Ok(baton.all_matches(&actor, &settings.filter).await?)
}

/// For as long as the view with these settings shows. A ticket that stops matching leaves the selection.
pub fn offer(listing: Signal<Listing>, settings: String) {
    let (workspace, selection, settings) = (use_workspace(), use_selection(), StoredValue::new(settings));
    let read = move || read_matches(workspace.slug(), settings.get_value());
    let keep = move |matches: Vec<TicketRow>| {
        matches.iter().for_each(|ticket| selection.register(ticket));
        selection.matches.set(matches.into_iter().map(|ticket| ticket.key).collect());
    };
    selection.fetch_all.set_value(Some(Callback::new(move |()| {
        let (answer, marked) = (read().boxed().shared(), selection.marked.get_untracked());
        selection.fetched.set_value(Some((answer.clone(), marked.clone())));
        let is_wanted =
            move || !marked.is_empty() && !settings.is_disposed() && selection.marked.read_untracked() == marked;
        spawn_local(async move {
            match answer.await {
                Ok(matches) if is_wanted() => {
                    keep(matches);
                    selection.add_matches();
                }
                Ok(_) => {}
                Err(failure) => {
                    workspace.toasts.failed(format!("Only the tickets that are loaded were selected. {failure}"))
                }
            }
        });
    })));
    let is_following = move || !selection.matches.read_untracked().is_empty();
    workspace.live.watch(
        move || listing.read().follows.clone(),
        move || OptionFuture::from(is_following().then(read)),
        move |answer| {
            // Without an answer nothing out of sight stays selected.
            answer.filter(|_| is_following()).into_iter().for_each(|matches| keep(matches.unwrap_or_default()));
            true
        },
    );
    on_cleanup(move || _ = selection.matches.try_set(Vec::new()));
}
