//! A ticket's own page, where everything is edited in place.

mod collaborators;
mod description;
mod files;
mod header;
mod properties;
mod pull_requests;
mod relations;
mod status;
mod sub_tickets;
mod text;

use baton_domain::channels::Artifact;
use baton_domain::ids::TicketRef;
use baton_domain::page::Page;
use baton_domain::teams::TeamTag;
use baton_domain::tickets::{Status, TicketDetail};
#[cfg(feature = "ssr")]
pub use collaborators::label as role_label;
pub use files::delete_button as delete_file_button;
use leptos::context::Provider;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use self::description::{Rendered, Wanted};
use crate::Failure;
use crate::assignments::TicketAssignments;
use crate::channels::{Composer, Destination, Entry, Source, Timeline};
use crate::delegation::{ChainTree, Delegations, TicketBudget};
use crate::handoffs::{HandoffPanel, HandoffView};
use crate::sync::{Syncing, TicketSync};
use crate::ui::{Each, Icon, live_title, use_hydrated, use_path_part};
use crate::workspace::{Loaded, Locked, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TicketView {
    /// Without its description, timeline and handoff, which are below in their rendered form.
    detail: TicketDetail,
    description: Rendered,
    timeline: Page<Entry>,
    handoff: Option<HandoffView>,
    chain: Option<Delegations>,
    sync: Syncing,
    /// Those that it can be assigned to.
    teams: Vec<TeamTag>,
    files: Vec<Artifact>,
}

#[server(prefix = "/fn", endpoint = "ticket", input = Json)]
async fn read_ticket(
    slug: String,
    ticket: TicketRef,
    #[server(default)] wanted: Wanted,
) -> Result<TicketView, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let mut detail = baton.ticket_detail(&actor, &ticket).await?;
    let timeline = Entry::page(std::mem::take(&mut detail.timeline), &actor.workspace);
    let handoff = detail.handoff.take().map(|handoff| HandoffView::new(handoff, &detail.ticket, &actor.workspace));
    let files = baton.files_of(&actor, &detail.ticket).await?;
    let description = Rendered::take(&mut detail.ticket, &wanted, &actor.workspace);
    let chain = match detail.assignments.first() {
        Some(latest) => Delegations::around(&baton, &actor, latest).await?,
        None => None,
    };
    detail.assignments = detail.assignments.into_iter().map(crate::assignments::abridged).collect();
    let sync = Syncing::of(&baton, &actor, &detail.ticket).await?;
    let teams = baton.teams(&actor).await?.iter().map(|team| team.tag()).collect();
    Ok(TicketView { detail, description, timeline, handoff, chain, sync, teams, files })
}

#[component]
pub fn TicketPage() -> impl IntoView {
    let key = use_path_part("key");
    let (shown, hydrated, live) = (StoredValue::new(None::<(String, Rendered)>), use_hydrated(), use_workspace().live);
    let read = move |slug, ticket: TicketRef| {
        let held = shown.get_value().filter(|(key, _)| key == ticket.as_str()).map(|(_, held)| held);
        let wanted = match &held {
            Some(held) => held.digest.clone().map_or(Wanted::Whole, Wanted::IfChanged),
            None if hydrated.get_untracked() => Wanted::Opening,
            None => Wanted::Whole,
        };
        async move {
            let mut view = read_ticket(slug, ticket, wanted).await?;
            if let Some(held) = held.filter(|held| held.digest == view.description.digest) {
                view.description.html = held.html;
            }
            Ok(view)
        }
    };
    let children = move |view: Signal<TicketView>| {
        let key = key.get_untracked();
        Effect::new(move || {
            let description = view.read().description.clone();
            if description.digest.is_none() {
                request_animation_frame(move || live.refresh());
            }
            shown.set_value(Some((key.clone(), description)));
        });
        content(view)
    };
    view! { <Loaded key=move || TicketRef::from(key.get()) read children=children /> }
}

fn content(view: Signal<TicketView>) -> impl IntoView {
    let in_trash = Memo::new(move |_| view.read().detail.ticket.deleted_at.is_some());
    // A ticket that is deleted while it is open keeps its controls, and with them whatever is being typed.
    let locked = Memo::new(move |before| in_trash.get() && before != Some(&false));
    view! {
        <header::Header view in_trash />
        <Each each=move || [locked.get()] key=|locked| *locked let:locked>
            <Provider value=Locked(locked)>
                <Body view />
            </Provider>
        </Each>
    }
}

#[component]
fn Body(view: Signal<TicketView>) -> impl IntoView {
    let ticket = Memo::new(move |_| view.read().detail.ticket.clone());
    let id = ticket.read_untracked().id;
    let assignments = Memo::new(move |_| view.read().detail.assignments.clone());
    let sync = Memo::new(move |_| view.read().sync.clone());
    provide_context(sync);
    let repeats_title = move || view.with(|it| it.handoff.is_some() && it.description.repeats_title);
    let failure = move || {
        let ticket = ticket.read();
        let reason = ticket.error_message.clone().filter(|_| ticket.status == Status::Failed)?;
        Some(view! {
            <p class="notice error">
                {Icon::Alert.view()} <span>
                    <b>"Failed: "</b>
                    {reason}
                </span>
            </p>
        })
    };
    view! {
        {live_title(move || ticket.with(|ticket| format!("{} {}", ticket.key, ticket.title)))}
        <article class="ticket">
            <div class="ticket-column">
                <text::TicketTitle ticket />
                {failure}
                <div hidden=repeats_title>
                    <text::Description ticket=id html=Memo::new(move |_| view.read().description.html.clone()) />
                </div>
                <HandoffPanel view=Memo::new(move |_| view.read().handoff.clone()) assignments />
            </div>
            <aside class="rail" aria-label="Properties">
                <properties::Properties
                    ticket
                    teams=Memo::new(move |_| view.read().teams.clone())
                    readiness=Memo::new(move |_| view.read().detail.readiness.clone())
                />
                <TicketAssignments ticket all=assignments />
                <TicketBudget
                    ticket=id
                    version=Memo::new(move |_| view.read().detail.ticket.version)
                    standing=Memo::new(move |_| view.read().detail.meter)
                />
                <collaborators::Collaborators ticket all=Memo::new(move |_| view.read().detail.collaborators.clone()) />
                <relations::Relations
                    id
                    key=ticket.read_untracked().key.clone()
                    all=Memo::new(move |_| relations::of(&view.read().detail))
                />
                <pull_requests::PullRequests id urls=Memo::new(move |_| ticket.read().linked_prs.clone()) />
                <files::Files all=Memo::new(move |_| view.read().files.clone()) />
                <TicketSync ticket sync />
                <properties::Origin ticket />
            </aside>
            <div class="ticket-column">
                <ChainTree chain=Memo::new(move |_| view.read().chain.clone()) />
                <sub_tickets::SubTickets ticket page=Memo::new(move |_| view.read().detail.children.clone()) />
                <section class="activity" aria-label="Activity">
                    <h2>"Activity"</h2>
                    <Timeline source=Source::Ticket(id) latest=Memo::new(move |_| view.read().timeline.clone()) />
                    <div id="activity-end">
                        <Composer to=Destination::Ticket(ticket.read_untracked().key.clone()) />
                    </div>
                </section>
            </div>
        </article>
    }
}
