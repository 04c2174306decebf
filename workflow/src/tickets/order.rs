//! The orders of a list. Each is one or more stretches of an index, and a ticket's number settles every tie.

use std::str::FromStr;
use std::sync::Arc;

use baton_domain::{
    Refusal,
    page::{Paging, Pair},
    tickets::{Priority, Rank, Sort, TicketRow},
};
use jiff::civil::Date;

use super::{Lead, Selection, Source};
use crate::store::{Dialect, Sql};

/// Holds all that the order needs of the ticket, so the list goes on even if that ticket has changed or gone.
pub(super) fn cursor(selection: &Selection, tier: i64, last: &TicketRow) -> String {
    let number = last.number;
    match selection.sort {
        _ if selection.is_ranked => Pair(tier, number).to_string(),
        Sort::Newest | Sort::Oldest => number.to_string(),
        Sort::Updated => Pair(last.updated_at.as_microsecond(), number).to_string(),
        Sort::Priority if selection.is_a_queue => format!("{}-{}_{number}", last.priority, last.place()),
        Sort::Priority => format!("{}_{number}", last.priority),
        Sort::Rank => format!("{}_{number}", last.place()),
        Sort::Due => format!("{}_{number}", last.due_date.map(|date| date.to_string()).unwrap_or_default()),
        Sort::Title => format!("{}_{number}", hex::encode(&last.title)),
    }
}

/// A run of tickets that one query reads.
pub(super) struct Stretch {
    /// How well they match, in a search.
    pub tier: i64,
    pub tables: Sql,
    /// `conditions ORDER BY …`.
    pub rest: Sql,
}

/// What follows the cursor, to be read in turn.
pub(super) fn stretches(selection: &Selection, dialect: Dialect, paging: &Paging) -> Result<Vec<Stretch>, Refusal> {
    let stretch = |Source { tables, conditions, .. }, order: Sql| Stretch {
        tier: 0,
        tables,
        rest: sql!("? AND ?", conditions, order),
    };
    let along = |index, order| stretch(selection.source_from(&Lead::Index(index), dialect), order);
    let newest = |selection: &Selection, below: Option<i64>| {
        let source @ Source { number, .. } = selection.source(dialect);
        stretch(source, sql!("{number} < ? ORDER BY {number} DESC", below.unwrap_or(i64::MAX)))
    };
    let narrowed = |narrow: &dyn Fn(&mut Selection), below| {
        let mut part = selection.clone();
        narrow(&mut part);
        newest(&part, below)
    };
    let mut stretches = match selection.sort {
        _ if selection.is_ranked => {
            let Pair(first, last) = paging.position()?.unwrap_or(Pair(0, i64::MAX));
            let left = selection.among.iter().flat_map(|among| among.tiers()).filter(|&(tier, _)| tier >= first);
            left.map(|(tier, numbers)| {
                let numbers = Arc::new(numbers);
                Stretch { tier, ..narrowed(&|it| it.among = Some(numbers.clone()), (tier == first).then_some(last)) }
            })
            .collect()
        }
        Sort::Newest => vec![newest(selection, paging.position()?)],
        Sort::Oldest => {
            let source @ Source { number, .. } = selection.source(dialect);
            vec![stretch(source, sql!("{number} > ? ORDER BY {number}", paging.position()?.unwrap_or(0_i64)))]
        }
        Sort::Updated => {
            let Pair(at, last) = paging.position::<Pair>()?.unwrap_or(Pair(i64::MAX, 0));
            let order = sql!("(t.updated_at, t.number) < (?, ?) ORDER BY t.updated_at DESC, t.number DESC", at, last);
            vec![along("by_update", order)]
        }
        Sort::Rank => vec![along("by_place", by_place(paging.position()?))],
        Sort::Priority if selection.is_a_queue => {
            let (first, mut after) = match paging.position()? {
                Some(After(InQueue(priority, place), last)) => (priority, Some(After(place, last))),
                None => (Priority::Urgent, None),
            };
            let left = Priority::RANKED.into_iter().skip_while(|&priority| priority != first);
            left.map(|priority| (priority, by_place(after.take())))
                .filter(|&(priority, _)| selection.admits_priority(priority))
                .map(|(priority, order)| along("by_place", sql!("t.priority = ? AND ?", priority, order)))
                .collect()
        }
        Sort::Priority if selection.is_few() => {
            let After(first, last) = paging.position()?.unwrap_or(After(Priority::Urgent, i64::MAX));
            let (its, firsts) = (rank_of(sql!("t.priority")), rank_of(sql!("?", first)));
            let order =
                sql!("(?, -t.number) > (?, ?) ORDER BY ?, t.number DESC", its, firsts, last.saturating_neg(), its);
            vec![stretch(selection.source(dialect), order)]
        }
        Sort::Priority => {
            let After(first, last) = paging.position()?.unwrap_or(After(Priority::Urgent, i64::MAX));
            let left = Priority::RANKED.into_iter().skip_while(|&priority| priority != first);
            left.filter(|&priority| selection.admits_priority(priority))
                .map(|priority| {
                    narrowed(&|it| it.priorities = Some(vec![priority]), (priority == first).then_some(last))
                })
                .collect()
        }
        Sort::Due => {
            let dated = |after: Sql| {
                along("by_due_date", sql!("t.due_date IS NOT NULL AND ? ORDER BY t.due_date, t.number", after))
            };
            let undated = |below| narrowed(&|it| it.require(sql!("t.due_date IS NULL")), below);
            match paging.position()? {
                None => vec![dated(sql!("TRUE")), undated(None)],
                Some(After(Due(Some(date)), last)) => {
                    vec![dated(sql!("(t.due_date, t.number) > (?, ?)", date, last)), undated(None)]
                }
                Some(After(Due(None), last)) => vec![undated(Some(last))],
            }
        }
        Sort::Title => {
            let After(Title(title), last) = paging.position()?.unwrap_or(After(Title(String::new()), 0));
            let key = if dialect == Dialect::Postgres { r#"lower(t.title COLLATE "C")"# } else { "lower(t.title)" };
            let title = title.to_ascii_lowercase();
            let order = sql!("{key} >= ? AND ({key} > ? OR t.number > ?) ORDER BY {key}, t.number", title, title, last);
            vec![along("by_title", order)]
        }
    };
    stretches.retain(|_| selection.among.as_ref().is_none_or(|among| among.len() > 0));
    Ok(stretches)
}

fn by_place(after: Option<After<Rank>>) -> Sql {
    let rest = after.map_or(sql!("TRUE"), |After(place, last)| sql!("(t.place, t.number) > (?, ?)", place, last));
    sql!("? ORDER BY t.place, t.number", rest)
}

fn rank_of(priority: Sql) -> Sql {
    let ranks = Priority::RANKED.iter().enumerate().map(|(rank, it)| sql!("WHEN ? THEN {rank}", it));
    sql!("CASE ? ? END", priority, Sql::join(ranks, " "))
}

/// A cursor: the value that is sorted by, and a ticket's number.
struct After<Key>(Key, i64);

impl<Key: FromStr> FromStr for After<Key> {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (key, number) = text.split_once('_').ok_or(())?;
        Ok(Self(key.parse().map_err(drop)?, number.parse().map_err(drop)?))
    }
}

struct InQueue(Priority, Rank);

impl FromStr for InQueue {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (priority, place) = text.split_once('-').ok_or(())?;
        Ok(Self(priority.parse().map_err(drop)?, place.parse().map_err(drop)?))
    }
}

struct Due(Option<Date>);

impl FromStr for Due {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        (!text.is_empty()).then(|| text.parse()).transpose().map(Self)
    }
}

/// In hex, so that a cursor needs no escaping.
struct Title(String);

impl FromStr for Title {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        String::from_utf8(hex::decode(text).map_err(drop)?).map(Self).map_err(drop)
    }
}
