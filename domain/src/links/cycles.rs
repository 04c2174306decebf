//! The rule against cycles, of links and of parents.

use std::collections::{HashMap, HashSet, VecDeque};

use super::{Link, LinkType};
use crate::tickets::TicketTag;
use crate::{Code, Refusal};

/// Decides new links of one type, each given those before it. `stored` holds, by key, the other links of that type
/// that could be on a cycle with them or that leave their sources.
pub fn check_links(links: &[Link<'_>], stored: &[(String, String)]) -> Vec<Result<(), Refusal>> {
    let stored: Vec<_> = stored.iter().map(|(source, target)| (source.as_str(), target.as_str())).collect();
    let tangled = tangled(stored.iter().copied().chain(links.iter().map(Link::keys)));
    let mut standing = Successors::new();
    stored.into_iter().for_each(|(source, target)| standing.entry(source).or_default().push(target));
    let mut verdicts = Vec::new();
    for link in links {
        let (source, target) = link.keys();
        let way_back = || shortest_path(&standing, target, source, &tangled).filter(|_| !link.kind.is_symmetric());
        verdicts.push(if let (LinkType::DuplicateOf, Some(originals)) = (link.kind, standing.get(source)) {
            let original = originals.join(", ");
            Err(Refusal::invalid(format!("{source} is already a duplicate of {original}. Remove that first.")))
        } else if let Some(path) = way_back() {
            Err(cycle(&format!("`{}` links", link.kind), source, &path))
        } else {
            standing.entry(source).or_default().push(target);
            Ok(())
        });
    }
    verdicts
}

type Successors<'a> = HashMap<&'a str, Vec<&'a str>>;

/// The tickets that are on a cycle or between two: what is left when those that nothing leads to are taken away, and
/// then those that lead nowhere.
fn tangled<'a>(edges: impl Iterator<Item = (&'a str, &'a str)>) -> HashSet<&'a str> {
    let (mut edges, mut left): (Vec<_>, _) = (edges.collect(), HashMap::<_, usize>::new());
    for _each_way in 0..2 {
        let mut successors = Successors::new();
        left.clear();
        for &(source, target) in &edges {
            successors.entry(source).or_default().push(target);
            *left.entry(target).or_default() += 1;
        }
        let mut free: Vec<_> = successors.keys().copied().filter(|key| !left.contains_key(key)).collect();
        while let Some(key) = free.pop() {
            for next in successors.remove(key).into_iter().flatten() {
                if *left.entry(next).and_modify(|leading_in| *leading_in -= 1).or_default() == 0 {
                    left.remove(next);
                    free.push(next);
                }
            }
        }
        edges = edges.iter().filter(|(source, _)| left.contains_key(source)).map(|&(from, to)| (to, from)).collect();
    }
    left.into_keys().collect()
}

/// Decides a new parent for `child`. `lineage` runs from the root down to that parent.
pub fn check_parent(child: &TicketTag, lineage: &[TicketTag]) -> Result<(), Refusal> {
    let Some(position) = lineage.iter().position(|ancestor| ancestor.id == child.id) else { return Ok(()) };
    let upward: Vec<_> = lineage[position..].iter().rev().map(|ancestor| ancestor.key.as_str()).collect();
    Err(cycle("parents", &child.key, &upward))
}

fn cycle(of: &str, start: &str, way_back: &[&str]) -> Refusal {
    Refusal::new(Code::Cycle, format!("That would close a cycle of {of}: {start} → {}.", way_back.join(" → ")))
}

fn shortest_path<'a>(
    successors: &Successors<'a>,
    from: &'a str,
    to: &str,
    within: &HashSet<&str>,
) -> Option<Vec<&'a str>> {
    let mut reached_from = HashMap::from([(from, None)]);
    let mut queue = VecDeque::from([from]);
    while let Some(key) = queue.pop_front() {
        if key == to {
            let mut path: Vec<_> = std::iter::successors(Some(key), |key| reached_from[key]).collect();
            path.reverse();
            return Some(path);
        }
        for &next in successors.get(key).into_iter().flatten().filter(|next| within.contains(*next)) {
            reached_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                Some(key)
            });
        }
    }
    None
}
