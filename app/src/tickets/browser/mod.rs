//! Tickets as a tree, a list or a board, under one bar of filters: the workspace's, or one project's.

mod all_matches;
mod bar;
mod board;
mod card;
mod counts;
mod criteria;
mod extent;
mod list;
mod moving;
mod nothing;

use baton_domain::views::{Counts, Layout, Listing, Reach, ViewSettings};
pub use extent::Scrolled;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use self::bar::Bar;
use self::extent::Extent;
use self::nothing::Nothing;
use super::{NewTicketButton, OpenBranches};
use crate::Failure;
use crate::ui::{Icon, Pager, use_query};
use crate::views::{ViewControls, Within, settings_in};
use crate::workspace::{Framed, Loaded, PageHeader, use_workspace};

#[server(prefix = "/fn", endpoint = "listing", input = Json)]
async fn read_listing(slug: String, settings: String, reach: Reach) -> Result<Listing, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.listing(&actor, &settings.parse()?, &reach).await?)
}

/// What each layout draws from.
#[derive(Clone, Copy)]
struct Browsing {
    listing: Signal<Listing>,
    counts: Memo<Option<Counts>>,
    points: Memo<Option<Counts>>,
    extent: Extent,
    /// How far it follows the manual order, as `data-order` says that.
    order: Option<&'static str>,
}

#[component]
pub fn TicketsPage() -> impl IntoView {
    view! {
        <PageHeader title="Tickets">
            <ViewControls />
            {export_link()}
            <NewTicketButton />
        </PageHeader>
        <TicketBrowser />
    }
}

fn export_link() -> AnyView {
    let (workspace, query) = (use_workspace(), use_query());
    let url = move || {
        workspace.url(&format!("export?format=csv&{}&{}", query.only(ViewSettings::FILTERS), query.only(&["sort"])))
    };
    let name = "Export these tickets as CSV";
    view! {
        <a class="icon-button wide-only" href=url rel="external" download="" aria-label=name title=name>
            {Icon::Download.view()}
        </a>
    }
    .into_any()
}

#[component]
pub fn TicketBrowser(#[prop(optional, into)] within: Signal<Within>) -> impl IntoView {
    let query = use_query().while_here();
    let settings = Memo::new(move |_| settings_in(query, within.get()));
    let (extent, branches) = (Extent::new(settings, query), expect_context::<OpenBranches>());
    let confined_by = within.get_untracked().map(|(name, _)| name);
    let read = move |slug, (settings, _)| read_listing(slug, settings, extent.reach());
    let content = move |listing: Signal<Listing>| {
        let (counts, points) = (counts::tickets(listing, settings), counts::points(listing, settings));
        let order = untrack(|| match query.text::<String>("sort").as_deref() {
            Some("rank") => Some("rank"),
            Some("priority") if query.agrees_with("ready=true", &["ready"]) => Some("priority"),
            _ => None,
        });
        let browsing = Browsing { listing, counts, points, extent, order };
        all_matches::offer(listing, settings.get_untracked());
        let nothing = untrack(|| Nothing::under(query, confined_by));
        let empty = Memo::new(move |_| listing.read().groups.iter().all(|group| group.page.matches.items.is_empty()));
        branches.show(settings.get_untracked());
        let words = untrack(|| query.text::<String>("q")).unwrap_or_default();
        let tickets = move || {
            let (empty, layout) = (empty.get(), listing.read_untracked().layout);
            untrack(|| match layout {
                _ if empty => view! {
                    {nothing.view()}
                    <Pager next={None::<String>} />
                }
                .into_any(),
                Layout::Board => board::board(browsing),
                Layout::Tree | Layout::List => list::list(browsing),
            })
        };
        view! {
            {tickets}
            <span hidden data-answers=words></span>
        }
    };
    view! {
        <Framed>
            <Bar confined_by />
        </Framed>
        <Loaded follows=|listing: &Listing| listing.follows.clone() key=move || extent.place() read children=content />
    }
}
