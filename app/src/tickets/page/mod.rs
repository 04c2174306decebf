//! A ticket's own page, where everything is edited in place.

mod collaborators;
mod description;
mod files;
mod header;
mod properties;
mod pull_requests;
mod relations;
#[cfg(feature = "ssr")]
mod remarks;
mod status;
mod sub_tickets;
mod text;

use baton_domain::channels::Artifact;
use baton_domain::collaborators::Collaborator;
use baton_domain::ids::TicketRef;
use baton_domain::links::Relation;
use baton_domain::live::Topic;
use baton_domain::page::Page;
use baton_domain::teams::TeamTag;
use baton_domain::tickets::{Company, Status, Ticket, TicketRow, TicketTag};
#[cfg(feature = "ssr")]
pub use collaborators::label as role_label;
pub use files::delete_button as delete_file_button;
use leptos::context::Provider;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
#[cfg(feature = "ssr")]
pub use properties::past_properties;
use serde::{Deserialize, Serialize};

use self::description::{Rendered, Wanted};
use crate::Failure;
use crate::assignments::{BesideItsHandoff, Card, ReviewPanel, TicketAssignments, UnderReview};
use crate::channels::{Composer, Destination, Entry, Held, Source, Timeline};
use crate::delegation::TicketBudget;
use crate::handoffs::{HandoffPanel, HandoffView};
use crate::sync::{Syncing, TicketSync};
use crate::ui::{Each, Icon, Markup, Time, effect, live_markup, live_title, use_hydrated, use_path_part};
use crate::workspace::{Loaded, Locked, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TicketView {
    /// Without its description, which follows in its rendered form.
    ticket: Ticket,
    description: Rendered,
    ancestors: Vec<TicketTag>,
    children: Page<TicketRow>,
    links: Vec<Relation>,
    collaborators: Vec<Collaborator>,
    standing: Option<Markup>,
    origin: Option<Markup>,
    assignments: Vec<Card>,
    budget_cents: Option<i64>,
    spending: Option<Markup>,
    timeline: Page<Entry>,
    review: Option<UnderReview>,
    change: Option<Markup>,
    /// The badges of those whose state is known.
    pull_requests: Vec<(String, Markup)>,
    handoff: Option<HandoffView>,
    chain: Option<Markup>,
    sync: Syncing,
    /// Those that it can be assigned to.
    teams: Vec<TeamTag>,
    files: Vec<Artifact>,
    is_followed: bool,
    has_plan: bool,
    in_trash: Option<Company>,
}

#[server(prefix = "/fn", endpoint = "ticket", input = Json)]
async fn read_ticket(
    slug: String,
    ticket: TicketRef,
    #[server(default)] wanted: Wanted,
    #[server(default)] held: Vec<String>,
) -> Result<TicketView, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let baton_workflow::TicketPage {
        mut detail,
        files,
        pull_requests,
        chain,
        sync,
        connections,
        teams,
        is_followed,
        has_plan,
        in_trash,
    } = baton.ticket_page(&actor, &ticket).await?;
    let texts = [Entry::texts(&detail.timeline), vec![&detail.ticket.description]].concat();
    let glossary = baton.glossary(&actor, Some(detail.ticket.id), &texts).await?;
    let asking_others = baton.asking_others(&actor, &detail.assignments).await?;
    crate::host::aside(move || {
        let workspace = &actor.workspace;
        let source = Source::Ticket(detail.ticket.id);
        let review = UnderReview::of(&detail, workspace);
        let sync = Syncing::new(sync, &connections);
        let (standing, origin) =
            (remarks::standing(&detail), remarks::origin(&detail.ticket, sync.is_tied(), workspace));
        let handoff =
            detail.handoff.map(|handoff| HandoffView::new(handoff, &detail.ticket, &detail.assignments, workspace));
        TicketView {
            description: Rendered::take(&mut detail.ticket, &wanted, workspace, &glossary),
            ticket: detail.ticket,
            ancestors: detail.ancestors,
            children: detail.children,
            links: detail.links,
            collaborators: detail.collaborators,
            standing,
            origin,
            chain: crate::delegation::chain::among(&chain, &detail.assignments, workspace),
            assignments: detail.assignments.iter().map(|it| Card::of(it, &asking_others)).collect(),
            budget_cents: detail.meter.and_then(|it| it.budget_cents),
            spending: detail.meter.map(crate::delegation::meter).map(Markup::of),
            timeline: Entry::page(detail.timeline, source, &held, workspace, &glossary),
            review,
            change: crate::coding::summary::of_ticket(&detail.assignments, workspace),
            pull_requests: crate::coding::summary::pull_requests(pull_requests),
            handoff,
            sync,
            teams,
            files,
            is_followed,
            has_plan,
            in_trash,
        }
    })
    .await
}

impl TicketView {
    fn follows(&self) -> Vec<Topic> {
        let Self { ticket, ancestors, children, links, .. } = self;
        let keys = (ancestors.iter().map(|it| &it.key))
            .chain(children.items.iter().map(|it| &it.key))
            .chain(links.iter().map(|it| &it.key))
            .chain([&ticket.key]);
        // A hidden blocker's events never come, so any that do are a chance to see whether it still blocks.
        let wider = [
            (!ticket.children.is_empty(), Topic::Trees),
            (self.chain.is_some(), Topic::Work),
            (links.iter().any(|link| link.hidden), Topic::Log),
        ];
        keys.cloned()
            .map(Topic::Ticket)
            .chain(wider.into_iter().filter_map(|(does, topic)| does.then_some(topic)))
            .collect()
    }
}

#[component]
pub fn TicketPage() -> impl IntoView {
    let key = use_path_part("key");
    let (shown, hydrated, live) = (StoredValue::new(None::<(String, Rendered)>), use_hydrated(), use_workspace().live);
    let shown_messages = StoredValue::new(Held::default());
    let read = move |slug, ticket: TicketRef| {
        let messages = shown_messages.get_value();
        let held = shown.get_value().filter(|(key, _)| key == ticket.as_str()).map(|(_, held)| held);
        let wanted = match &held {
            Some(held) => held.digest.clone().map_or(Wanted::Whole, Wanted::IfChanged),
            None if hydrated.get_untracked() => Wanted::Opening,
            None => Wanted::Whole,
        };
        async move {
            let mut view = read_ticket(slug, ticket, wanted, messages.digests()).await?;
            messages.fill_in(&mut view.timeline);
            if let Some(held) = held.filter(|held| held.digest == view.description.digest) {
                view.description.html = held.html;
            }
            Ok(view)
        }
    };
    let children = move |view: Signal<TicketView>| {
        let key = key.get_untracked();
        effect(move || {
            let description = view.read().description.clone();
            if description.digest.is_none() {
                request_animation_frame(move || live.refresh());
            }
            shown.set_value(Some((key.clone(), description)));
            shown_messages.set_value(Held::of(&view.read().timeline));
        });
        content(view)
    };
    view! { <Loaded follows=TicketView::follows key=move || TicketRef::from(key.get()) read children=children /> }
}

fn content(view: Signal<TicketView>) -> impl IntoView {
    let in_trash = Memo::new(move |_| view.read().ticket.deleted_at.is_some());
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
    let ticket = Memo::new(move |_| view.read().ticket.clone());
    let id = ticket.read_untracked().id;
    let assignments = Memo::new(move |_| view.read().assignments.clone());
    let sync = Memo::new(move |_| view.read().sync.clone());
    provide_context(sync);
    provide_context(BesideItsHandoff);
    let repeats_title = move || view.with(|it| it.handoff.is_some() && it.description.repeats_title);
    let author = move || {
        let ticket = ticket.read();
        let author = ticket.created_by.as_ref().map(|author| &author.name).or(ticket.external_creator.as_ref());
        author.map(|author| format!(" by {author}"))
    };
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
                {live_markup(Memo::new(move |_| view.read().change.clone()), "change-summary")}
                <ReviewPanel ticket=id work=Memo::new(move |_| view.read().review.clone()) />
                <HandoffPanel view=Memo::new(move |_| view.read().handoff.clone()) assignments />
            </div>
            <aside class="rail" aria-label="Properties">
                <properties::Properties ticket teams=Memo::new(move |_| view.read().teams.clone()) />
                {live_markup(Memo::new(move |_| view.read().standing.clone()), "remarks")}
                <TicketAssignments ticket all=assignments />
                <TicketBudget
                    ticket=id
                    version=Memo::new(move |_| view.read().ticket.version)
                    budget=Signal::derive(move || view.read().budget_cents)
                    standing=Memo::new(move |_| view.read().spending.clone())
                />
                <collaborators::Collaborators ticket all=Memo::new(move |_| view.read().collaborators.clone()) />
                <relations::Relations
                    id
                    key=ticket.read_untracked().key.clone()
                    all=Memo::new(move |_| relations::of(&view.read()))
                />
                <pull_requests::PullRequests
                    id
                    urls=Memo::new(move |_| ticket.read().linked_prs.clone())
                    states=Memo::new(move |_| view.read().pull_requests.clone())
                />
                <files::Files all=Memo::new(move |_| view.read().files.clone()) />
                <TicketSync ticket sync />
                <section class="meta">
                    <p>"Created " <Time at=ticket.read_untracked().created_at /> {author}</p>
                    {live_markup(Memo::new(move |_| view.read().origin.clone()), "")}
                </section>
            </aside>
            <div class="ticket-column">
                {live_markup(Memo::new(move |_| view.read().chain.clone()), "")}
                <sub_tickets::SubTickets
                    ticket
                    page=Memo::new(move |_| view.read().children.clone())
                    has_plan=Memo::new(move |_| view.read().has_plan)
                /> <section class="activity" aria-label="Activity">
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
