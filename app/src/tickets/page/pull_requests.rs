//! A ticket's links to pull requests.

use baton_domain::ids::TicketId;
use baton_domain::limits::web_address;
use baton_domain::tickets::{LinkPullRequest, UnlinkPullRequest};
use leptos::prelude::*;

use crate::rail::{Section, item};
use crate::ui::{Choice, Choices, Icon, Listing, Markup};
use crate::workspace::use_workspace;

#[component]
pub fn PullRequests(id: TicketId, urls: Memo<Vec<String>>, states: Memo<Vec<(String, Markup)>>) -> impl IntoView {
    let workspace = use_workspace();
    let link = move |url: &str| workspace.send(LinkPullRequest { ticket: id.into(), url: url.to_owned() });
    let pasted = Choices::searched("Paste a pull request's link", move |typed| {
        Signal::derive(move || match web_address("link", &typed.read()) {
            Ok(url) => {
                let label = format!("Link {}", short_name(&url));
                Listing::Ready(vec![Choice::new(label, move || link(&url)).lead(|| Icon::PullRequest.view())])
            }
            Err(_) => Listing::Failed(Vec::new(), "It starts with https:// or http://.".to_owned()),
        })
    });

    let row = move |url: String| {
        let name = short_name(&url);
        let anchor = view! {
            <a class="cluster" href=url.clone() title=url.clone() target="_blank" rel="noreferrer">
                {Icon::PullRequest.view()}
                <span class="truncate">{name.clone()}</span>
            </a>
        };
        let state = states
            .read()
            .iter()
            .find(|(known, _)| *known == url)
            .map(|(_, badges)| view! { <li>{badges.clone().view("pull-request-state")}</li> });
        let link = item(anchor.into_any(), &name, move || {
            let unlink = UnlinkPullRequest { ticket: id.into(), url: url.clone() };
            workspace.send_undoable(unlink, |_| "Removed the pull request.".to_owned());
        });
        (link, state)
    };
    view! {
        <Section
            title="Pull requests"
            add=("Link a pull request", pasted)
            empty=Signal::derive(move || urls.read().is_empty())
        >
            <ul>{move || urls.get().into_iter().map(row).collect_view()}</ul>
        </Section>
    }
}

/// `owner/repository#12` where the address has that shape, and otherwise the address without its scheme.
fn short_name(url: &str) -> String {
    let address = url.split_once("://").map_or(url, |(_, address)| address);
    match address.split('/').collect::<Vec<_>>()[..] {
        [_, owner, repository, "pull" | "pulls", number, ..] => format!("{owner}/{repository}#{number}"),
        _ => address.to_owned(),
    }
}
