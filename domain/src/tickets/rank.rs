//! The manual order. A rank is a fraction in base 62, so there is always one between two others, and a move changes no
//! other ticket.
//!
//! `fractional_index` does the same, but overflows on ranks that begin with zeros, as those made from numbers do.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Ticket, TicketRow};
use crate::Refusal;
use crate::ids::TicketRef;

const DIGITS: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
/// PostgreSQL indexes no more than about 2,700 bytes.
const MOST_DIGITS: usize = 2_000;

/// Tickets are in the order of these texts' bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Rank(String);

impl Rank {
    /// That of a ticket which was never moved.
    pub fn of_number(number: i64) -> Self {
        Self(format!("{number:09}V"))
    }

    /// The shortest rank above `low`, if there is one, and below `high`.
    pub fn between(low: Option<&Self>, high: &Self) -> Result<Self, Refusal> {
        let digit = |rank: &Self, place: usize| DIGITS.iter().position(|it| Some(it) == rank.0.as_bytes().get(place));
        let (mut rank, mut high) = (String::new(), Some(high));
        for place in 0..MOST_DIGITS {
            let (below, above) = (low.and_then(|it| digit(it, place)), high.and_then(|it| digit(it, place)));
            let (floor, ceiling) = (below.unwrap_or(0), above.unwrap_or(DIGITS.len()));
            if floor + 1 < ceiling {
                // Small steps leave room for the next move to the same end.
                let chosen = match (below, above) {
                    (Some(_), None) => floor + 1,
                    (None, Some(_)) => ceiling - 1,
                    _ => floor.midpoint(ceiling),
                };
                rank.push(DIGITS[chosen].into());
                return Ok(Self(rank));
            }
            rank.push(DIGITS[floor].into());
            high = high.filter(|_| floor == ceiling);
        }
        Err(Refusal::over_limit("So many tickets were put at this very place that it is full. Move a neighbour away."))
    }

    /// A rank from another workspace, placed behind the ticket `number` of this one and before the next.
    #[must_use]
    pub fn behind(&self, number: i64) -> Self {
        Self(format!("{}{self}", Self::of_number(number)))
    }
}

impl FromStr for Rank {
    type Err = Refusal;

    fn from_str(text: &str) -> Result<Self, Refusal> {
        let is_fraction = text.bytes().all(|it| DIGITS.contains(&it)) && !text.is_empty() && !text.ends_with('0');
        match is_fraction && text.len() <= MOST_DIGITS + 100 {
            true => Ok(Self(text.to_owned())),
            false => Err(Refusal::invalid(format!("\"{text:.60}\" is not a rank."))),
        }
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Ticket {
    pub fn place(&self) -> Rank {
        self.rank.clone().unwrap_or_else(|| Rank::of_number(self.number))
    }
}

impl TicketRow {
    pub fn place(&self) -> Rank {
        self.rank.clone().unwrap_or_else(|| Rank::of_number(self.number))
    }
}

/// Give one of the two.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Beside {
    /// The ticket that it is to come just before.
    pub before: Option<TicketRef>,
    /// The ticket that it is to come just after.
    pub after: Option<TicketRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

impl Beside {
    pub fn new(side: Side, other: TicketRef) -> Self {
        match side {
            Side::Before => Self { before: Some(other), after: None },
            Side::After => Self { before: None, after: Some(other) },
        }
    }

    pub fn read(&self) -> Result<(Side, &TicketRef), Refusal> {
        match (&self.before, &self.after) {
            (Some(other), None) => Ok((Side::Before, other)),
            (None, Some(other)) => Ok((Side::After, other)),
            _ => Err(Refusal::invalid("Give either `before` or `after`, with another ticket's key.")),
        }
    }
}

/// Moves a ticket in the manual order, and changes nothing else of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RankTicket {
    pub ticket: TicketRef,
    pub beside: Beside,
    /// Those that are to follow it, in this order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub along: Vec<TicketRef>,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Moves the ticket at `from` to `to` in a list of ten, 3,000 times, and gives the longest rank.
    fn longest_after(mut choose: impl FnMut(usize) -> (usize, usize)) -> usize {
        let (mut ranks, end): (Vec<_>, _) = ((1..=10).map(Rank::of_number).collect(), Rank::of_number(11));
        for turn in 0..3_000 {
            let (from, to) = choose(turn);
            ranks.remove(from);
            let rank = Rank::between(to.checked_sub(1).map(|it| &ranks[it]), ranks.get(to).unwrap_or(&end)).unwrap();
            ranks.insert(to, rank.0.parse().unwrap());
            assert!(ranks.is_sorted_by(|a, b| a < b) && ranks[9] < end, "{ranks:?}");
        }
        ranks.iter().map(|rank| rank.0.len()).max().unwrap()
    }

    #[test]
    fn any_run_of_moves_keeps_the_order_and_ranks_stay_short() {
        let (to_the_top, to_the_end) = (longest_after(|_| (9, 0)), longest_after(|_| (0, 9)));
        let (to_second, shuffled) = (longest_after(|_| (9, 1)), longest_after(|it| (it * it % 10, it * 7 / 3 % 10)));
        assert!([to_the_top, to_the_end, to_second, shuffled].iter().all(|&digits| digits < 150));
    }
}
