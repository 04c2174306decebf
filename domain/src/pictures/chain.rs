//! The longest chain in a graph that has no cycles.

use std::{cmp::Reverse, collections::BTreeMap};

/// The longest path along `links`, or the longest that passes `through` one node. Of equals, the lowest nodes win.
pub(super) fn longest_chain<N: Copy + Ord>(links: &[(N, N)], through: Option<N>) -> Vec<N> {
    let before = longest_ways_to(links.iter().copied());
    let after = longest_ways_to(links.iter().map(|&(from, to)| (to, from)));
    let last_of_longest = || before.iter().min_by_key(|(_, way)| Reverse(way.links)).map(|(&node, _)| node);
    let pivot = through.or_else(last_of_longest).filter(|node| before.contains_key(node));

    let mut chain: Vec<_> = std::iter::successors(pivot, |node| before.get(node)?.from).collect();
    chain.reverse();
    chain.extend(std::iter::successors(pivot, |node| after.get(node)?.from).skip(1));
    chain
}

/// The longest path that ends at a node.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Way<N> {
    links: usize,
    from: Option<N>,
}

/// Visits the nodes in topological order and without recursion, since a chain can be as long as a workspace.
fn longest_ways_to<N: Copy + Ord>(links: impl Iterator<Item = (N, N)>) -> BTreeMap<N, Way<N>> {
    let (mut onward, mut awaited) = (BTreeMap::<N, Vec<N>>::new(), BTreeMap::<N, usize>::new());
    for (from, to) in links {
        onward.entry(from).or_default().push(to);
        *awaited.entry(to).or_default() += 1;
    }
    let mut ready: Vec<_> = onward.keys().copied().filter(|node| !awaited.contains_key(node)).collect();
    let mut ways: BTreeMap<_, _> = ready.iter().map(|&node| (node, Way { links: 0, from: None })).collect();
    while let Some(node) = ready.pop() {
        let way = Way { links: ways[&node].links + 1, from: Some(node) };
        for &next in onward.get(&node).into_iter().flatten() {
            let best = ways.entry(next).or_insert(way);
            *best = std::cmp::min_by_key(*best, way, |way| (Reverse(way.links), way.from));
            if *awaited.entry(next).and_modify(|count| *count -= 1).or_default() == 0 {
                ready.push(next);
            }
        }
    }
    ways
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn chain(links: &str, through: Option<char>) -> String {
        let links: Vec<_> =
            links.split_whitespace().filter_map(|it| it.chars().next().zip(it.chars().last())).collect();
        longest_chain(&links, through).into_iter().collect()
    }

    #[test]
    fn the_longest_chain_has_the_most_links_and_the_oldest_tickets() {
        let table = [
            ("", None, ""),
            ("ab", None, "ab"),
            ("ad ab bc cd", None, "abcd"),
            ("ab xy yz", None, "xyz"),
            ("ac cd ab bd", None, "abd"),
            ("xy ab", None, "ab"),
            ("ab bc cd ax xd", Some('x'), "axd"),
            ("ab bc xc cd", Some('x'), "xcd"),
            ("ab bc", Some('x'), ""),
        ];
        for (links, through, expected) in table {
            assert_eq!(chain(links, through), expected, "{links} through {through:?}");
        }
    }

    #[test]
    fn a_chain_of_any_length_fits_the_stack() {
        let links: Vec<_> = (0..20_000).map(|node| (node, node + 1)).collect();
        assert_eq!(longest_chain(&links, None).len(), 20_001);
    }

    proptest! {
        #[test]
        fn no_path_is_longer_than_the_chain(pairs in prop::collection::btree_set((0..8u8, 0..8u8), 0..20)) {
            fn longest_from(node: u8, links: &[(u8, u8)]) -> usize {
                links.iter().filter(|link| link.0 == node).map(|link| 1 + longest_from(link.1, links)).max().unwrap_or(0)
            }
            let links: Vec<_> = pairs.into_iter().filter(|(from, to)| from < to).collect();
            let chain = longest_chain(&links, None);
            prop_assert!(chain.windows(2).all(|pair| links.contains(&(pair[0], pair[1]))));
            prop_assert_eq!(Some(chain.windows(2).len()), (0..8).map(|node| longest_from(node, &links)).max());
        }
    }
}
