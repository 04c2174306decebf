//! The drawing of a dependency graph.

use crate::tickets::hidden_ticket;
use baton_domain::pictures::{Dependency, DependencyGraph, GraphNode, NodeWork, WorkState};
use baton_domain::tickets::TicketTag;
use dagre::Point;
use leptos::prelude::*;

use super::layout::{Layout, NODE_HEIGHT, NODE_WIDTH, is_on_chain, lay_out};
use super::parts::{empty, short_day};
use crate::Failure;
use crate::pictures::picture::Picture;
use crate::tickets::status_icon;
use crate::ui::{Icon, day};

pub(super) struct Scene {
    pub graph: DependencyGraph,
    /// The ticket whose graph it is, unless it is a project's.
    pub centre: Option<TicketTag>,
    slug: String,
}

pub async fn draw(graph: DependencyGraph, centre: Option<TicketTag>, slug: &str) -> Result<Picture, Failure> {
    let scene = Scene { graph, centre, slug: slug.to_owned() };
    if scene.graph.links.is_empty() {
        let text = "Add a link here, or “Blocked by” or “Blocking” under a ticket’s Relations.";
        return Ok(Picture { caption: scene.subject().to_html(), ..empty(Icon::Graph, "No dependencies", text) });
    }
    // A tangled graph takes long enough to hold up the other requests on a thread.
    let laid_out = tokio::task::spawn_blocking(move || (lay_out(&scene.graph), scene));
    let (layout, scene) = laid_out.await.map_err(crate::host::fault)?;
    Ok(Picture { caption: scene.caption(), drawing: scene.drawing(layout), table: scene.table(), ..Picture::default() })
}

impl Scene {
    pub fn url(&self, key: &str) -> String {
        format!("/w/{}/tickets/{key}", self.slug)
    }

    pub fn node(&self, key: &str) -> Option<&GraphNode> {
        self.graph.nodes.iter().find(|node| node.key == key)
    }

    /// The node's place on the longest chain, from 1.
    pub fn step(&self, node: &GraphNode) -> Option<usize> {
        self.graph.longest_chain.iter().position(|key| *key == node.key).map(|index| index + 1)
    }

    fn drawing(&self, Layout { width, height, corners, paths }: Layout) -> String {
        let (paths, bends): (Vec<_>, Vec<_>) = paths.into_iter().unzip();
        let cuts: Vec<_> = (self.graph.links.iter().zip(&paths).zip(bends))
            .filter_map(|((link, path), bend)| self.cut(link, path, bend))
            .collect();
        let mut links: Vec<_> = self.graph.links.iter().map(|link| self.link_class(link)).zip(paths).collect();
        links.sort_by_key(|&(class, _)| class == "critical");
        // The keyboard goes through the nodes column by column, which is blockers first.
        let mut nodes: Vec<_> = self.graph.nodes.iter().zip(corners).collect();
        nodes.sort_by(|(_, a), (_, b)| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));

        let head = |class: &'static str| {
            view! {
                <marker
                    id=format!("head-{class}")
                    class=class
                    markerUnits="userSpaceOnUse"
                    markerWidth="8"
                    markerHeight="8"
                    refX="1"
                    refY="4"
                >
                    <path d="M0 0l8 4-8 4z" />
                </marker>
            }
        };
        let link = |(class, path): (&'static str, String)| {
            view! { <path class=format!("graph-link {class}") d=path marker-end=format!("url(#head-{class})") /> }
        };
        view! {
            <svg
                class="graph"
                width=width.ceil()
                height=height.ceil()
                viewBox=format!("0 0 {} {}", width.ceil(), height.ceil())
                role="group"
                aria-label="Dependency graph"
            >
                <defs>{["blocking", "cleared", "critical"].map(head)}</defs>
                {links.into_iter().map(link).collect_view()}
                {cuts}
                {nodes.into_iter().map(|(node, corner)| self.card(node, corner)).collect_view()}
                <line class="graph-new-link" />
            </svg>
        }
        .to_html()
    }

    /// What a mouse removes a link by. The keyboard has the page's own buttons.
    fn cut(&self, Dependency { blocker, blocked }: &Dependency, path: &str, Point { x, y }: Point) -> Option<AnyView> {
        self.node(blocker).filter(|node| !node.hidden)?;
        let cut = view! {
            <path class="graph-reach" d=path.to_owned() />
            <g
                class="graph-cut"
                aria-hidden="true"
                data-blocker=blocker.clone()
                data-blocked=blocked.clone()
                transform=format!("translate({x:.0} {y:.0})")
            >
                <title>{format!("Remove the link from {blocker} to {blocked}")}</title>
                <circle r="9" />
                <path d="m-3-3 6 6m0-6-6 6" />
            </g>
        };
        Some(cut.into_any())
    }

    fn link_class(&self, link: &Dependency) -> &'static str {
        match self.node(&link.blocker) {
            _ if is_on_chain(&self.graph, link) => "critical",
            Some(blocker) if blocker.cleared => "cleared",
            _ => "blocking",
        }
    }

    /// It is HTML inside the SVG, so that the browser wraps the title and the router follows the link.
    fn card(&self, node: &GraphNode, corner: Point) -> AnyView {
        let (GraphNode { key, title, status, cleared, outside, .. }, step) = (node.clone(), self.step(node));
        let is_centre = self.centre.as_ref().is_some_and(|centre| centre.key == key);
        let remarks = [
            Some(status.label().to_owned()),
            outside.then(|| format!("outside the project: {}", project_name(node))),
            node.work.as_ref().map(work_in_words),
            node.assignee.as_ref().map(|name| format!("assigned to {name}")),
            node.due_date.map(|date| format!("due {}", day(date))),
            step.map(|step| format!("step {step} of the longest chain")),
        ];
        let label = format!("{key} {title} ({})", remarks.into_iter().flatten().collect::<Vec<_>>().join(", "));
        let marks = [(cleared, " cleared"), (outside, " outside"), (step.is_some(), " critical")];
        let marks: String = marks.into_iter().filter_map(|(marked, class)| marked.then_some(class)).collect();
        let card = view! {
            <a
                id=format!("node-{key}")
                class=format!("graph-node{marks}")
                href=self.url(&key)
                title=label.clone()
                aria-label=label
                aria-current=is_centre.then_some("true")
            >
                <span class="cluster">
                    {status_icon(status)} <span class="key">{key.clone()}</span>
                    {outside.then(|| view! { <span class="badge truncate">{project_name(node)}</span> })}
                    {node.work.as_ref().map(work_badge)}
                    {step.map(|step| view! { <span class="step push">{step}</span> })}
                </span>
                <span class="graph-title">{title}</span>
                <span class="cluster meta">
                    <span class="truncate">{node.assignee.clone()}</span>
                    <span class="push graph-due">{node.due_date.map(|date| format!("Due {}", short_day(date)))}</span>
                </span>
            </a>
        };
        let card = match node.hidden {
            true => view! { <div class=format!("graph-node{marks}")>{hidden_ticket(status)}</div> }.into_any(),
            false => card.into_any(),
        };
        let (x, y) = (corner.x.round(), corner.y.round());
        let port = (!node.hidden).then(|| {
            view! {
                <circle
                    class="graph-port"
                    aria-hidden="true"
                    data-blocker=key
                    cx=x + NODE_WIDTH
                    cy=y + NODE_HEIGHT / 2.0
                    r="7"
                >
                    <title>"Drag to a ticket that this one blocks"</title>
                </circle>
            }
        });
        view! {
            <foreignObject x=x y=y width=NODE_WIDTH height=NODE_HEIGHT>
                {card}
            </foreignObject>
            {port}
        }
        .into_any()
    }
}

pub(super) fn project_name(node: &GraphNode) -> String {
    node.project.as_ref().map_or(if node.hidden { "" } else { "No project" }.to_owned(), |project| project.name.clone())
}

pub(super) fn work_in_words(NodeWork { agent, state }: &NodeWork) -> String {
    format!("{agent}: {}", state.label())
}

fn work_badge(work: &NodeWork) -> AnyView {
    let class = match work.state {
        WorkState::Waiting | WorkState::Queued => "badge truncate",
        WorkState::Working => "badge accent truncate",
        WorkState::NeedsPerson => "badge warning truncate",
    };
    view! { <span class=class>{work.state.label()}</span> }.into_any()
}
