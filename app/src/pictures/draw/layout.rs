//! Places a graph's nodes in columns, blockers to the left, and routes its links around them.

use baton_domain::pictures::{Dependency, DependencyGraph};
use dagre::graph::Graph;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Point, RankDir};

pub const NODE_WIDTH: f64 = 200.0;
pub const NODE_HEIGHT: f64 = 86.0;
const MARGIN: f64 = 16.0;
/// Left clear before a node, for the arrow's head.
const HEAD: f64 = 8.0;
/// Pulls the longest chain's links straighter and shorter than the rest.
const CHAIN_WEIGHT: i32 = 8;

pub struct Layout {
    pub width: f64,
    pub height: f64,
    /// The top left corner of each node, in the graph's order.
    pub corners: Vec<Point>,
    /// An SVG path for each link, in the graph's order, and the middle of its last bend.
    pub paths: Vec<(String, Point)>,
}

pub fn is_on_chain(graph: &DependencyGraph, link: &Dependency) -> bool {
    graph.longest_chain.windows(2).any(|pair| pair[0] == link.blocker && pair[1] == link.blocked)
}

pub fn lay_out(graph: &DependencyGraph) -> Layout {
    let mut placed = Graph::<NodeLabel, EdgeLabel>::new();
    for node in &graph.nodes {
        placed.set_node(&node.key, Some(NodeLabel { width: NODE_WIDTH, height: NODE_HEIGHT, ..NodeLabel::default() }));
    }
    for link in &graph.links {
        let weight = if is_on_chain(graph, link) { CHAIN_WEIGHT } else { 1 };
        placed.set_edge(&link.blocker, &link.blocked, Some(EdgeLabel { weight, ..EdgeLabel::default() }), None);
    }
    let spacing = LayoutOptions { nodesep: 14.0, edgesep: 10.0, ranksep: 44.0, ..LayoutOptions::default() };
    let options =
        LayoutOptions { rankdir: RankDir::LR, marginx: MARGIN, marginy: MARGIN, tie_keep_first: true, ..spacing };
    dagre::layout(&mut placed, Some(options));

    let centre = |key: &str| {
        let (x, y) = placed.node(key).and_then(|node| node.x.zip(node.y)).unwrap_or_default();
        Point::new(x, y)
    };
    // Between its ends, a link's points alternate between the gaps and the columns that it crosses.
    let crossings = |link: &Dependency| {
        let points = placed.edge(&link.blocker, &link.blocked, None).map_or(&[][..], |edge| &edge.points);
        points.iter().take(points.len().saturating_sub(1)).skip(2).step_by(2)
    };
    let centres: Vec<_> = graph.nodes.iter().map(|node| centre(&node.key)).collect();
    let lowest_link = graph.links.iter().flat_map(crossings).map(|point| point.y).fold(0.0, f64::max);
    let path = |link: &Dependency| path(&centre(&link.blocker), crossings(link), &centre(&link.blocked));
    Layout {
        width: centres.iter().map(|it| it.x + NODE_WIDTH / 2.0).fold(0.0, f64::max) + MARGIN,
        height: centres.iter().map(|it| it.y + NODE_HEIGHT / 2.0).fold(lowest_link, f64::max) + MARGIN,
        corners: centres.iter().map(|it| Point::new(it.x - NODE_WIDTH / 2.0, it.y - NODE_HEIGHT / 2.0)).collect(),
        paths: graph.links.iter().map(path).collect(),
    }
}

/// Runs level through each column and bends only in the gaps, so it never passes under a node.
fn path<'a>(from: &Point, crossings: impl Iterator<Item = &'a Point>, to: &Point) -> (String, Point) {
    let half = NODE_WIDTH / 2.0;
    let (mut x, mut y) = (from.x + half, from.y);
    let (mut path, mut bend) = (format!("M{x:.0} {y:.0}"), Point { x, y });
    let crossings = crossings.map(|point| (point.x - half, point.x + half, point.y));
    for (enter, leave, level) in crossings.chain([(to.x - half - HEAD, to.x - half - HEAD + 1.0, to.y)]) {
        let middle = x.midpoint(enter);
        path += &format!("C{middle:.0} {y:.0} {middle:.0} {level:.0} {enter:.0} {level:.0}H{leave:.0}");
        bend = Point { x: middle, y: y.midpoint(level) };
        (x, y) = (leave, level);
    }
    (path, bend)
}

#[cfg(test)]
mod tests {
    use baton_domain::pictures::GraphNode;
    use baton_domain::tickets::Status;

    use super::*;

    /// Links of many lengths that cross each other.
    fn tangle(tickets: i64) -> DependencyGraph {
        let node = |number: i64| GraphNode::new(number, number.to_string(), String::new(), Status::Open, None);
        let links = (1..tickets).flat_map(|to| [(to / 2, to), (to * 37 % 101 % to, to)]);
        let project = "00000000-0000-0000-0000-000000000000".parse().unwrap();
        DependencyGraph::of_project(Some(project), links.map(|(from, to)| (node(from), node(to))).collect())
    }

    /// The page draws again after every event, and nothing may jump when nothing has changed.
    #[test]
    fn the_same_graph_is_always_laid_out_the_same() {
        let [first, second] = [(); 2].map(|()| lay_out(&tangle(25)));
        assert_eq!((first.corners, first.paths), (second.corners, second.paths));
    }

    #[test]
    fn nodes_do_not_overlap_and_stay_inside_the_drawing() {
        let Layout { width, height, corners, .. } = lay_out(&tangle(100));
        for (index, node) in corners.iter().enumerate() {
            assert!((0.0..width - NODE_WIDTH).contains(&node.x) && (0.0..height - NODE_HEIGHT).contains(&node.y));
            let is_apart =
                |other: &Point| (other.x - node.x).abs() > NODE_WIDTH || (other.y - node.y).abs() > NODE_HEIGHT;
            assert!(corners[..index].iter().all(is_apart));
        }
    }
}
