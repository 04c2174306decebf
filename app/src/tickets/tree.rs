//! Tickets as nested lists. A branch shows the children that came with the page, or else reads them when it opens.

use super::branches::OpenBranches;
use std::collections::HashMap;

use baton_domain::ids::TicketId;
use baton_domain::live::Topic;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::{TicketRow, TreePage};
use leptos::prelude::*;

use super::row::{Place, Rows, use_rows};
use super::search::{Sought, read_tickets};
use crate::ui::Each;
use crate::workspace::{Loaded, further};

/// Some tickets, arranged by parent.
#[derive(Default, PartialEq)]
struct Forest {
    nodes: HashMap<TicketId, Node>,
    roots: Vec<TicketId>,
}

#[derive(PartialEq)]
struct Node {
    ticket: TicketRow,
    matches: bool,
    children: Vec<TicketId>,
}

impl Forest {
    /// Keeps the order of the matches, and puts each ancestor where its first match would be.
    fn new(matches: &[TicketRow], ancestors: &[TicketRow]) -> Self {
        let all = ancestors.iter().map(|it| (it, false)).chain(matches.iter().map(|it| (it, true)));
        let by_key: HashMap<_, _> = all.map(|(ticket, matches)| (&ticket.key, (ticket, matches))).collect();
        let mut forest = Self::default();
        for ticket in matches {
            let (mut next, mut child) = (by_key.get(&ticket.key), None);
            while let Some(&(ticket, matches)) = next {
                if let Some(placed) = forest.nodes.get_mut(&ticket.id) {
                    placed.children.extend(child.take());
                    break;
                }
                let children = child.replace(ticket.id).into_iter().collect();
                forest.nodes.insert(ticket.id, Node { ticket: ticket.clone(), matches, children });
                next = ticket.parent.as_ref().and_then(|parent| by_key.get(parent));
            }
            forest.roots.extend(child);
        }
        forest
    }
}

#[component]
pub fn Tree(page: Signal<TreePage>, #[prop(optional_no_strip)] order: Option<&'static str>) -> impl IntoView {
    let forest = Memo::new(move |_| page.with(|page| Forest::new(&page.matches.items, &page.ancestors)));
    view! {
        <ul class="tree" aria-label="Tickets" data-order=order>
            {branches(forest, move || forest.read().roots.clone())}
        </ul>
    }
}

/// List items for one page of a ticket's children, and a way to the next.
pub fn sub_tickets(parent: TicketId, page: Signal<Page<TicketRow>>) -> AnyView {
    page_of_sub_tickets(parent, 0, page)
}

fn page_of_sub_tickets(parent: TicketId, number: usize, page: Signal<Page<TicketRow>>) -> AnyView {
    let (OpenBranches { pages, .. }, next) = (expect_context(), (parent, number + 1));
    let forest = Memo::new(move |_| Forest::new(&page.read().items, &[]));
    let more = further(
        ("button quiet row-note", "Show more sub-tickets"),
        (move || pages.read().contains(&next), move || _ = pages.write().insert(next)),
        move || page.read().next_cursor.clone(),
        move |cursor| read_sub_tickets(next, cursor),
    );
    view! {
        {branches(forest, move || forest.read().roots.clone())}
        {more}
    }
    .into_any()
}

fn read_sub_tickets((parent, number): (TicketId, usize), cursor: Signal<Option<String>>) -> AnyView {
    let read = move |slug, cursor| read_tickets(slug, Sought::Below(parent), Paging { limit: None, cursor });
    view! {
        <Loaded
            follows=|_| vec![Topic::Rows]
            key=move || cursor.get()
            read
            children=move |page| page_of_sub_tickets(parent, number, page)
        />
    }
    .into_any()
}

fn branches(forest: Memo<Forest>, ids: impl Fn() -> Vec<TicketId> + Send + 'static) -> AnyView {
    let (rows, open) = (use_rows(), expect_context());
    view! { <Each each=ids key=|id| *id children=move |id| branch(rows, open, forest, id) /> }.into_any()
}

fn branch(
    rows: Rows,
    OpenBranches { set: branches_set, .. }: OpenBranches,
    forest: Memo<Forest>,
    id: TicketId,
) -> AnyView {
    // Whether its children are matches, and whether it is open. Nothing for a leaf.
    let state = Memo::new(move |_| {
        let forest = forest.read();
        let node = forest.nodes.get(&id)?;
        let of_matches = !node.children.is_empty();
        let open = branches_set.read().get(&(id, of_matches)).copied().unwrap_or(of_matches);
        (of_matches || !node.ticket.children.is_empty()).then_some((of_matches, open))
    });
    // A ticket leaves the forest a moment before its row is removed.
    let shown = Memo::new(move |_| forest.read().nodes.get(&id).map(|node| (rows.shown(&node.ticket), node.matches)));
    let row = move || {
        let (ticket, matches) = shown.get()?;
        let state = state.get();
        let toggle = move || branches_set.write().extend(state.map(|(of_matches, open)| ((id, of_matches), !open)));
        Some(rows.row(ticket, Place::InTree { context: !matches, open: state.map(|(_, open)| open) }, Box::new(toggle)))
    };
    let below = move || {
        let (of_matches, _) = state.get().filter(|&(_, open)| open)?;
        let children = move || forest.read().nodes.get(&id).map(|node| node.children.clone()).unwrap_or_default();
        let items =
            if of_matches { branches(forest, children) } else { read_sub_tickets((id, 0), Signal::stored(None)) };
        Some(view! { <ul data-order=(!of_matches).then_some("rank")>{items}</ul> })
    };
    view! { <li>{row} {below}</li> }.into_any()
}
