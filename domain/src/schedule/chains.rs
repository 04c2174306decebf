//! How soon each ticket can end, if it is taken up as soon as its blockers and its start date allow.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::{Schedule, days_between};
use crate::pictures::GraphNode;
use crate::tickets::Status;

/// A ticket at the end of the slowest chain that leads to it. Times are hours from the end of today.
#[derive(Clone, Copy)]
pub(super) struct Step {
    starts_from: i64,
    ends_from: i64,
    /// The number of the blocker that ends last.
    after: Option<i64>,
    /// The tickets of the chain, with this one.
    pub length: i64,
    /// When it ends, if each takes the usual time.
    pub end: i64,
}

impl Step {
    /// When it ends if its blockers end at `free`, and it takes `hours`.
    pub fn end_after(&self, free: i64, hours: i64) -> i64 {
        (free.max(self.starts_from) + hours).max(self.ends_from)
    }
}

/// By the tickets' numbers.
pub(super) struct Chains(pub BTreeMap<i64, Step>);

impl Chains {
    /// Visits the tickets in topological order and without recursion, since a chain can be as long as a project.
    pub fn of(schedule: &Schedule, today: Date, usual_hours: i64) -> Self {
        let dawn_of = |date: Option<Date>| Some(24 * (days_between(today, date?) - 1)).filter(|&hours| hours >= 0);
        let unblocked = |ticket: &GraphNode| {
            let has_begun = matches!(ticket.status, Status::InProgress | Status::InReview);
            let start = dawn_of(ticket.start_date.filter(|_| !has_begun));
            // The project's pace says nothing of another's ticket, so its own date is believed.
            let due = dawn_of(ticket.due_date.filter(|_| !schedule.owns(ticket)));
            let (starts_from, ends_from) = (start.unwrap_or(0), start.max(due).map_or(0, |dawn| dawn + 1));
            let step = Step { starts_from, ends_from, after: None, length: 1, end: 0 };
            (ticket.number, Step { end: step.end_after(0, usual_hours), ..step })
        };
        let linked = schedule.links.iter().flat_map(|(blocker, blocked)| [blocker, blocked]);
        let mut steps: BTreeMap<_, _> = schedule.tickets.iter().chain(linked).map(unblocked).collect();

        let (mut onward, mut awaited) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, usize>::new());
        for (blocker, blocked) in &schedule.links {
            onward.entry(blocker.number).or_default().push(blocked.number);
            *awaited.entry(blocked.number).or_default() += 1;
        }
        let mut ready: Vec<_> = onward.keys().copied().filter(|number| !awaited.contains_key(number)).collect();
        while let Some(number) = ready.pop() {
            let blocker = steps[&number];
            for &next in onward.get(&number).into_iter().flatten() {
                let step = steps[&next];
                let (end, length) = (step.end_after(blocker.end, usual_hours), blocker.length + 1);
                if (end, length) > (step.end, step.length) {
                    steps.insert(next, Step { after: Some(number), length, end, ..step });
                }
                if *awaited.entry(next).and_modify(|count| *count -= 1).or_default() == 0 {
                    ready.push(next);
                }
            }
        }
        Self(steps)
    }

    /// The chain that ends last, from its first ticket on.
    pub fn slowest(&self) -> Vec<Step> {
        let last = self.0.values().max_by_key(|step| (step.end, step.length));
        let mut chain: Vec<_> = std::iter::successors(last, |step| self.0.get(&step.after?)).copied().collect();
        chain.reverse();
        chain
    }
}

/// A day that is begun counts.
pub(super) fn whole_days(hours: i64) -> i64 {
    (hours + 23) / 24
}
