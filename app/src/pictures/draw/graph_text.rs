//! A dependency graph in words: its longest chain, what was left out, and a table of all that is drawn.

use crate::tickets::hidden_ticket;
use baton_domain::pictures::{GraphNode, MOST_LINKS, MOST_NODES};
use baton_domain::scope::HIDDEN_TICKET;
use baton_domain::tickets::Status;
use leptos::prelude::*;

use super::graph::{Scene, project_name, work_in_words};
use super::parts::{legend, table};
use crate::tickets::ticket_link;
use crate::ui::{Icon, counted};

/// The caption names so many tickets of the chain. The table numbers the rest.
const NAMED_STEPS: usize = 12;

impl Scene {
    /// The way back to the ticket whose graph it is.
    pub fn subject(&self) -> AnyView {
        let link = self.centre.as_ref().map(|it| self.ticket_link("subject", &it.key, &it.title, it.status));
        link.map(|link| view! { <h2 class="picture-subject">{link}</h2> }).into_any()
    }

    pub fn caption(&self) -> String {
        let (graph, has) = (&self.graph, |mark: fn(&GraphNode) -> bool| self.graph.nodes.iter().any(mark));
        let meanings = [
            Some(("blocking", "Blocks")),
            (!graph.longest_chain.is_empty()).then_some(("critical", "Longest chain")),
            has(|node| node.cleared).then_some(("cleared", "Cleared")),
            has(|node| node.outside).then_some(("outside", "Outside the project")),
        ];
        view! {
            {self.subject()}
            {self.chain()}
            {self.cap()}
            {legend(meanings.into_iter().flatten())}
        }
        .to_html()
    }

    fn chain(&self) -> AnyView {
        let keys = &self.graph.longest_chain;
        if keys.is_empty() {
            let text = match self.centre {
                Some(_) => "No chain of unfinished tickets runs through this one.",
                None => "No unfinished ticket waits for another.",
            };
            return view! { <p class="muted">{text}</p> }.into_any();
        }
        let step = |node: &GraphNode| {
            let link = self.ticket_link("step", &node.key, &node.title, node.status);
            view! {
                <li>
                    <span class="step">{self.step(node)}</span>
                    {link}
                </li>
            }
        };
        let steps: Vec<_> = keys.iter().filter_map(|key| self.node(key)).take(NAMED_STEPS).map(step).collect();
        let more = (keys.len() > steps.len()).then(|| format!("and {} more", keys.len() - steps.len()));
        view! {
            <h2>{format!("Longest blocking chain: {} tickets", keys.len())}</h2>
            <ol class="graph-chain" aria-label="Longest blocking chain">
                {steps}
                {more.map(|more| view! { <li class="muted">{more}</li> })}
            </ol>
        }
        .into_any()
    }

    fn cap(&self) -> Option<AnyView> {
        let (nodes, links) = (self.graph.omitted_nodes as i64, self.graph.omitted_links as i64);
        let kept = if self.centre.is_some() { "what is nearest" } else { "unfinished work" };
        let text = format!(
            "A graph shows up to {MOST_NODES} tickets and {MOST_LINKS} links: the longest chain, then {kept}. \
             This one leaves out {} and {}.",
            counted(nodes, "ticket"),
            counted(links, "link")
        );
        (links > 0).then(|| view! { <p class="notice">{Icon::Alert.view()} <span>{text}</span></p> }.into_any())
    }

    pub fn table(&self) -> String {
        let row = |node: &GraphNode| {
            let links = self.graph.links.iter().filter(|link| link.blocked == node.key);
            let blocker = |it: &GraphNode| {
                format!(
                    "{}{}",
                    if it.hidden { HIDDEN_TICKET } else { &it.key },
                    if it.cleared { " (cleared)" } else { "" }
                )
            };
            let blockers: Vec<_> = links.filter_map(|link| self.node(&link.blocker)).map(blocker).collect();
            [
                self.ticket_link("row", &node.key, &node.title, node.status),
                node.work
                    .iter()
                    .fold(node.status.label().to_owned(), |status, work| format!("{status} ({})", work_in_words(work)))
                    .into_any(),
                project_name(node).into_any(),
                blockers.join(", ").into_any(),
                self.step(node).into_any(),
            ]
        };
        table(["Ticket", "Status", "Project", "Blocked by", "Step of the chain"], self.graph.nodes.iter().map(row))
    }

    /// `place` makes its id unique in the page.
    fn ticket_link(&self, place: &str, key: &str, title: &str, status: Status) -> AnyView {
        if self.node(key).is_some_and(|node| node.hidden) {
            return hidden_ticket(status);
        }
        let id = leptos::attr::id(format!("{place}-{key}"));
        ticket_link(self.url(key), key, title, status).add_any_attr(id).into_any()
    }
}
