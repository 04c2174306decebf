//! Dates that contradict each other, a link or a project's target. They are flagged and never refused, since a plan
//! is put right one date at a time.

use jiff::civil::Date;
use serde::Serialize;

use super::{Schedule, days_between};
use crate::limits::counted;
use crate::pictures::GraphNode;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Conflict {
    /// The key of the ticket whose dates cannot hold.
    pub ticket: String,
    /// The key of the blocker that they contradict, if it is one.
    pub blocker: Option<String>,
    pub sentence: String,
}

impl Conflict {
    /// The `target` is that of the ticket's project.
    pub fn of_ticket(ticket: &GraphNode, target: Option<Date>) -> impl Iterator<Item = Self> {
        let inverted = excess(ticket.start_date, ticket.due_date).map(|days| format!("starts {days} after it is due"));
        let late = end_of(ticket).and_then(|(verb, end)| {
            excess(Some(end), target).map(|days| format!("{verb} {days} after its project's target date"))
        });
        let found = [inverted, late].into_iter().flatten().filter(|_| !ticket.cleared);
        found.map(|words| Self {
            ticket: ticket.key.clone(),
            blocker: None,
            sentence: format!("{} {words}.", ticket.key),
        })
    }

    /// Work may follow its blocker on the same day.
    pub fn of_link(blocker: &GraphNode, blocked: &GraphNode) -> Option<Self> {
        let (its_verb, end) = end_of(blocker).filter(|_| !blocker.cleared && !blocked.cleared)?;
        let too_early = |(verb, date)| Some((verb, excess(Some(end), date)?));
        let (verb, days) =
            [("is due", blocked.due_date), ("starts", blocked.start_date)].into_iter().find_map(too_early)?;
        Some(Self {
            ticket: blocked.key.clone(),
            blocker: Some(blocker.key.clone()),
            sentence: format!("{} {verb} {days} before its blocker {} {its_verb}.", blocked.key, blocker.key),
        })
    }
}

impl Schedule {
    pub fn conflicts(&self) -> Vec<Conflict> {
        let of_links = self.own_links().filter_map(|(blocker, blocked)| Conflict::of_link(blocker, blocked));
        let of_tickets = self.tickets.iter().flat_map(|ticket| Conflict::of_ticket(ticket, self.project.target_date));
        of_links.chain(of_tickets).collect()
    }
}

/// The day before which it is not planned to end.
fn end_of(ticket: &GraphNode) -> Option<(&'static str, Date)> {
    ticket.due_date.map(|date| ("is due", date)).or(ticket.start_date.map(|date| ("starts", date)))
}

/// By how much `date` is past `limit`, if it is.
fn excess(date: Option<Date>, limit: Option<Date>) -> Option<String> {
    Some(days_between(limit?, date?)).filter(|&days| days > 0).map(|days| counted(days, "day"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tickets::Status;

    fn day(day: i8) -> Option<Date> {
        (day > 0).then(|| jiff::civil::date(2027, 1, day))
    }

    fn ticket(key: &str, (start, due): (i8, i8)) -> GraphNode {
        let undated = GraphNode::new(1, key.into(), String::new(), Status::Open, None);
        GraphNode { start_date: day(start), due_date: day(due), ..undated }
    }

    #[test]
    fn work_may_not_start_or_be_due_before_its_blocker_ends() {
        let table = [
            ((1, 5), (5, 9), None),
            ((0, 0), (1, 2), None),
            ((1, 5), (0, 0), None),
            ((1, 5), (4, 9), Some("B starts 1 day before its blocker A is due.")),
            ((0, 5), (1, 3), Some("B is due 2 days before its blocker A is due.")),
            ((5, 0), (0, 3), Some("B is due 2 days before its blocker A starts.")),
        ];
        for (blocker, blocked, expected) in table {
            let found = Conflict::of_link(&ticket("A", blocker), &ticket("B", blocked));
            assert_eq!(found.map(|it| it.sentence).as_deref(), expected);
        }
        let cleared = GraphNode { cleared: true, ..ticket("A", (1, 9)) };
        assert_eq!(Conflict::of_link(&cleared, &ticket("B", (1, 2))), None);
    }

    #[test]
    fn a_ticket_may_not_end_before_it_starts_or_after_the_target() {
        let said = |dates| Conflict::of_ticket(&ticket("A", dates), day(10)).map(|it| it.sentence).collect::<Vec<_>>();
        assert_eq!(said((10, 10)), [""; 0]);
        assert_eq!(said((12, 0)), ["A starts 2 days after its project's target date."]);
        assert_eq!(
            said((14, 11)),
            ["A starts 3 days after it is due.", "A is due 1 day after its project's target date."]
        );
    }
}
