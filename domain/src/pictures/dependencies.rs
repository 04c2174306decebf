//! A graph of `blocks` links, cut down to what one picture can hold.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use jiff::civil::Date;
use serde::Serialize;

use super::chain::longest_chain;
use crate::{
    assignments::Assignment,
    ids::ProjectId,
    projects::ProjectTag,
    tickets::{Readiness, Status, Ticket},
};

pub const MOST_NODES: usize = 100;
pub const MOST_LINKS: usize = 150;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DependencyGraph {
    /// Oldest first.
    pub nodes: Vec<GraphNode>,
    pub links: Vec<Dependency>,
    /// The keys of the longest run of uncleared tickets that each block the next. The caps do not shorten it.
    pub longest_chain: Vec<String>,
    /// Tickets beyond the cap of 100.
    pub omitted_nodes: usize,
    /// Links to those tickets, or beyond the cap of 150.
    pub omitted_links: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GraphNode {
    pub number: i64,
    pub key: String,
    pub title: String,
    pub status: Status,
    pub project: Option<ProjectTag>,
    /// Its assignee's name.
    pub assignee: Option<String>,
    pub start_date: Option<Date>,
    pub due_date: Option<Date>,
    /// Done or cancelled, so that it blocks nothing.
    pub cleared: bool,
    /// Not in the project whose graph this is, or in that of the ticket whose graph it is.
    pub outside: bool,
    /// Set for a blocker that the reader cannot see. Its title is empty, and its key and number are made up.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hidden: bool,
    /// The assignment that is active on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub work: Option<NodeWork>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct NodeWork {
    pub agent: String,
    pub state: WorkState,
}

vocabulary! {
    pub enum WorkState("state of work") {
        /// For its blockers, or for its turn in a plan.
        Waiting = "waiting",
        Queued = "queued",
        Working = "working",
        /// It has asked something, or waits for what will not come by itself.
        NeedsPerson = "needs_person",
    }
}

impl WorkState {
    pub const fn label(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Queued => "queued",
            Self::Working => "working",
            Self::NeedsPerson => "needs a person",
        }
    }
}

impl From<&Assignment> for NodeWork {
    fn from(run: &Assignment) -> Self {
        let state = match run.wait() {
            Some(wait) if !wait.is_stalled() => WorkState::Waiting,
            None if run.escalation.is_none() && run.status.is_under_way() => WorkState::Working,
            None if run.escalation.is_none() => WorkState::Queued,
            _ => WorkState::NeedsPerson,
        };
        Self { agent: run.agent.clone(), state }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Dependency {
    pub blocker: String,
    pub blocked: String,
}

impl From<&Ticket> for GraphNode {
    fn from(ticket: &Ticket) -> Self {
        Self {
            assignee: ticket.assignee.as_ref().map(|assignee| assignee.name.clone()),
            start_date: ticket.start_date,
            due_date: ticket.due_date,
            ..Self::new(ticket.number, ticket.key.clone(), ticket.title.clone(), ticket.status, ticket.project.clone())
        }
    }
}

impl GraphNode {
    pub fn new(number: i64, key: String, title: String, status: Status, project: Option<ProjectTag>) -> Self {
        Self {
            number,
            key,
            title,
            status,
            project,
            assignee: None,
            start_date: None,
            due_date: None,
            cleared: Readiness::CLEARED.contains(&status),
            outside: false,
            hidden: false,
            work: None,
        }
    }

    /// The `nth` hidden blocker of a picture, from 1.
    pub fn hidden(nth: i64, status: Status) -> Self {
        Self { hidden: true, ..Self::new(-nth, format!("hidden-{nth}"), String::new(), status, None) }
    }
}

/// A blocker, and the ticket that it blocks.
type Link = (GraphNode, GraphNode);

impl DependencyGraph {
    /// Its chain passes through the ticket, and a cap keeps what is nearest to it.
    pub fn of_ticket(ticket: &Ticket, links: Vec<Link>) -> Self {
        Self::new(links, ticket.project.as_ref().map(|project| project.id), Some(ticket.number))
    }

    /// A cap keeps unfinished work before finished.
    pub fn of_project(project: Option<ProjectId>, links: Vec<Link>) -> Self {
        Self::new(links, project, None)
    }

    /// Marks each ticket with the work on it that has come furthest.
    pub fn show_work(&mut self, active: &[Assignment]) {
        for node in &mut self.nodes {
            let own = active.iter().filter(|run| run.ticket.as_ref() == Some(&node.key));
            node.work = own.map(NodeWork::from).max_by_key(|work| work.state);
        }
    }

    fn new(found: Vec<Link>, home: Option<ProjectId>, centre: Option<i64>) -> Self {
        let mut links: Vec<_> = found.iter().map(|(blocker, blocked)| (blocker.number, blocked.number)).collect();
        links.sort_unstable();
        links.dedup();
        let nodes: BTreeMap<_, _> = found.into_iter().flat_map(<[_; 2]>::from).map(|it| (it.number, it)).collect();
        let cleared_ends = |&(from, to): &(i64, i64)| u8::from(nodes[&from].cleared) + u8::from(nodes[&to].cleared);
        let in_force: Vec<_> = links.iter().copied().filter(|link| cleared_ends(link) == 0).collect();
        let chain = longest_chain(&in_force, centre);

        let on_chain: HashSet<_> = chain.iter().copied().zip(chain.iter().copied().skip(1)).collect();
        let distances = distances(&links, centre.or(chain.first().copied()));
        let distance = |node| distances.get(&node).copied().unwrap_or(usize::MAX);
        links.sort_by_cached_key(|link| {
            let finished = if centre.is_some() { 0 } else { cleared_ends(link) };
            (!on_chain.contains(link), finished, distance(link.0).min(distance(link.1)))
        });
        let (kept_nodes, kept_links) = first_that_fit(&links);

        let is_outside = |node: &GraphNode| home.is_some() && node.project.as_ref().map(|it| it.id) != home;
        let kept = nodes.values().filter(|node| kept_nodes.contains(&node.number));
        let key = |number: &i64| nodes[number].key.clone();
        Self {
            nodes: kept.map(|node| GraphNode { outside: is_outside(node), ..node.clone() }).collect(),
            links: kept_links.iter().map(|(from, to)| Dependency { blocker: key(from), blocked: key(to) }).collect(),
            longest_chain: chain.iter().map(key).collect(),
            omitted_nodes: nodes.len() - kept_nodes.len(),
            omitted_links: links.len() - kept_links.len(),
        }
    }
}

/// How many links from `start` each node is, in either direction.
fn distances(links: &[(i64, i64)], start: Option<i64>) -> HashMap<i64, usize> {
    let mut neighbours = HashMap::<_, Vec<_>>::new();
    for (near, far) in links.iter().flat_map(|&(from, to)| [(from, to), (to, from)]) {
        neighbours.entry(near).or_default().push(far);
    }
    let (mut distances, mut queue) = (HashMap::new(), VecDeque::from_iter(start.map(|node| (node, 0))));
    while let Some((node, distance)) = queue.pop_front() {
        distances.entry(node).or_insert(distance);
        queue.extend(neighbours.remove(&node).into_iter().flatten().map(|next| (next, distance + 1)));
    }
    distances
}

/// Takes links in order for as long as they and their ends fit under the caps.
fn first_that_fit(links: &[(i64, i64)]) -> (HashSet<i64>, Vec<(i64, i64)>) {
    let (mut nodes, mut kept) = (HashSet::new(), Vec::new());
    for &(from, to) in links {
        let new_ends = [from, to].iter().filter(|end| !nodes.contains(*end)).count();
        if kept.len() < MOST_LINKS && nodes.len() + new_ends <= MOST_NODES {
            nodes.extend([from, to]);
            kept.push((from, to));
        }
    }
    kept.sort_unstable();
    (nodes, kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn graph(
        links: impl Iterator<Item = (i64, i64)>,
        done: impl Fn(i64) -> bool,
        centre: Option<i64>,
    ) -> DependencyGraph {
        let status = |number| if done(number) { Status::Done } else { Status::Open };
        let node = |number: i64| GraphNode::new(number, number.to_string(), String::new(), status(number), None);
        DependencyGraph::new(links.map(|(from, to)| (node(from), node(to))).collect(), None, centre)
    }

    fn numbers(graph: &DependencyGraph) -> Vec<i64> {
        graph.nodes.iter().map(|node| node.number).collect()
    }

    #[test]
    fn a_cap_keeps_the_chain_and_then_unfinished_work() {
        let pairs = (0..200).map(|pair| (2 * pair, 2 * pair + 1));
        let graph = graph(pairs.chain([(900, 901), (901, 902)]), |number| number < 200, None);
        assert_eq!(graph.longest_chain, ["900", "901", "902"]);
        assert_eq!(numbers(&graph), Vec::from_iter((200..296).chain(900..903)));
        assert_eq!((graph.omitted_nodes, graph.omitted_links), (304, 152));
    }

    #[test]
    fn a_cap_keeps_what_is_nearest_to_a_ticket_and_does_not_shorten_its_chain() {
        let graph = graph((0..300).map(|number| (number, number + 1)), |_| false, Some(150));
        assert_eq!((numbers(&graph), graph.longest_chain.len()), (Vec::from_iter(100..200), 301));
    }

    #[test]
    fn links_have_a_cap_of_their_own() {
        let graph = graph((0..30).flat_map(|to| (0..to).map(move |from| (from, to))), |_| false, None);
        assert_eq!((graph.nodes.len(), graph.links.len(), graph.omitted_links), (30, MOST_LINKS, 435 - MOST_LINKS));
    }
}
