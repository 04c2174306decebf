//! Forecasts an export's tickets as one project on each day of its past, and tells how often the dates held.
//!
//! Usage: `scripts/cargo run --example backtest -- FILE`. `docs/planning.md` has the method and the results.

use std::collections::HashMap;

use anyhow::{Context, Result};
use baton_domain::import::{ImportOptions, ImportedTicket};
use baton_domain::links::RelationKind;
use baton_domain::pictures::GraphNode;
use baton_domain::projects::Project;
use baton_domain::schedule::{Finish, Forecast, Pace, Schedule, add_days};
use baton_domain::tickets::Status;
use jiff::civil::Date;
use jiff::{Timestamp, tz::TimeZone};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

fn day(at: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(at).date()
}

fn end_of(ticket: &ImportedTicket) -> Option<Timestamp> {
    ticket.finished_at.or(ticket.updated_at).filter(|_| matches!(ticket.status, Status::Done | Status::Cancelled))
}

fn was_open(ticket: &ImportedTicket, today: Date) -> bool {
    ticket.created_at.is_some_and(|at| day(at) <= today) && end_of(ticket).is_none_or(|at| day(at) > today)
}

/// From what was known at the end of that day, but for the links, whose age a file does not give.
fn forecast(tickets: &[ImportedTicket], finishes: &[Finish], today: Date) -> Forecast {
    let project = Project::blank(uuid::Uuid::nil().into(), Timestamp::UNIX_EPOCH);
    let node = |it: &ImportedTicket| {
        GraphNode::new(it.row as i64, it.external_key.clone(), String::new(), Status::Open, Some(project.tag()))
    };
    let open: Vec<_> = tickets.iter().filter(|it| was_open(it, today)).collect();
    let nodes: HashMap<_, _> = open.iter().map(|it| (&it.external_key, node(it))).collect();
    let relations = open.iter().flat_map(|it| it.relations.iter().map(move |relation| (it, relation)));
    let links = relations.filter_map(|(it, relation)| match (relation.kind, nodes.get(&relation.target)?.clone()) {
        (RelationKind::BlockedBy, other) => Some((other, node(it))),
        (RelationKind::Blocking, other) => Some((node(it), other)),
        _ => None,
    });
    let (links, tickets) = (links.collect(), open.iter().map(|it| node(it)).collect());
    let (pace, mut dice) = (Pace::of(finishes, today, &TimeZone::UTC), Xoshiro256PlusPlus::seed_from_u64(0));
    Schedule { project, tickets, links }.forecast(pace, today, &mut |sides| dice.random_range(0..sides))
}

fn main() -> Result<()> {
    let file = std::fs::read(std::env::args().nth(1).context("name an export")?)?;
    let tickets = baton_connectors::read(&file, &ImportOptions::default())?.tickets;
    let done = tickets.iter().filter(|it| it.status == Status::Done);
    let finishes: Vec<_> = done.filter_map(|it| Some(Finish { at: end_of(it)?, started_at: it.started_at })).collect();
    let times = || tickets.iter().flat_map(|it| [it.created_at, it.updated_at, it.finished_at]).flatten().map(day);
    let (first, last) = times().min().zip(times().max()).context("the file has no times")?;

    let days = (0..).map(|offset| add_days(first, offset)).take_while(|&date| date < last);
    let (mut made, mut judged, mut as_many, mut the_same) = (0, 0, 0, 0);
    for today in days {
        let Forecast { p85: Some(p85), remaining, .. } = forecast(&tickets, &finishes, today) else { continue };
        made += 1;
        // Judging those that ended early, and not those that are still running, would flatter it.
        if p85 <= last {
            let finished = finishes.iter().filter(|it| day(it.at) > today && day(it.at) <= p85).count() as i64;
            judged += 1;
            as_many += i32::from(finished >= remaining);
            the_same += i32::from(!tickets.iter().any(|it| was_open(it, today) && was_open(it, p85)));
        }
    }
    println!("From {first} to {last}: {made} forecasts, of which {judged} have an 85% date within the file.");
    println!("By that date, as many tickets were done in {as_many}, and the very same tickets in {the_same}.");
    Ok(())
}
