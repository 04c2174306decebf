//! The orders of a list. Each is one or more stretches of an index, and a ticket's number settles every tie.

use std::str::FromStr;

use baton_domain::{
    Refusal,
    page::{Paging, Pair},
    tickets::{Priority, Sort, TicketRow},
};
use jiff::civil::Date;

use super::Selection;
use crate::store::{Dialect, Sql};

/// Holds all that the order needs of the ticket, so the list goes on even if that ticket has changed or gone.
pub(super) fn cursor(sort: Sort, last: &TicketRow) -> String {
    let number = last.number;
    match sort {
        Sort::Newest | Sort::Oldest => number.to_string(),
        Sort::Updated => Pair(last.updated_at.as_microsecond(), number).to_string(),
        Sort::Priority => format!("{}_{number}", last.priority),
        Sort::Due => format!("{}_{number}", last.due_date.map(|date| date.to_string()).unwrap_or_default()),
        Sort::Title => format!("{}_{number}", hex::encode(&last.title)),
    }
}

/// What follows the cursor, as pieces of `condition ORDER BY …` to read in turn.
pub(super) fn stretches(
    selection: &Selection,
    number: &'static str,
    dialect: Dialect,
    paging: &Paging,
) -> Result<Vec<Sql>, Refusal> {
    let newest = |below: Option<i64>| sql!("{number} < ? ORDER BY {number} DESC", below.unwrap_or(i64::MAX));
    Ok(match selection.sort {
        Sort::Newest => vec![newest(paging.position()?)],
        Sort::Oldest => vec![sql!("{number} > ? ORDER BY {number}", paging.position()?.unwrap_or(0_i64))],
        Sort::Updated => {
            let Pair(at, last) = paging.position()?.unwrap_or(Pair(i64::MAX, 0));
            vec![sql!("(t.updated_at, t.number) < (?, ?) ORDER BY t.updated_at DESC, t.number DESC", at, last)]
        }
        Sort::Priority => {
            let After(first, last) = paging.position()?.unwrap_or(After(Priority::Urgent, i64::MAX));
            let left = Priority::RANKED.into_iter().skip_while(|&priority| priority != first);
            let stretch = |it| sql!("t.priority = ? AND ?", it, newest((it == first).then_some(last)));
            left.filter(|&priority| selection.admits_priority(priority)).map(stretch).collect()
        }
        Sort::Due => {
            let dated = |after: Sql| sql!("t.due_date IS NOT NULL AND ? ORDER BY t.due_date, t.number", after);
            let undated = |below| sql!("t.due_date IS NULL AND ?", newest(below));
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
            vec![sql!("{key} >= ? AND ({key} > ? OR t.number > ?) ORDER BY {key}, t.number", title, title, last)]
        }
    })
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
