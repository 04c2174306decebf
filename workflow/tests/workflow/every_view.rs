//! Every kind of view shows the right tickets, for a few passes over an index at most. `scripts/bench-scale` times them.

use std::cmp::Reverse;

use futures::future::join_all;
use serde_json::json;

use crate::shorthand::*;

const TICKETS: usize = 1200;
const PROJECTS: usize = 12;
const ROWS: usize = 5;
/// One pass takes about ten. A query for each group, or for each ticket, would take hundreds.
const STEPS_FOR_A_TICKET: u64 = 120;

type Admits = fn(&TicketRow) -> bool;

/// Each with the tickets that it admits. They are few or many, and lie in all groups or in one.
const FILTERS: &[(&str, Admits)] = &[
    ("", |_| true),
    ("status=open", |it| it.status == Status::Open),
    ("status=backlog,done", |it| it.status == Status::Backlog),
    ("priority=high", |it| it.priority == Priority::High),
    ("assignee=agent1", |it| it.assignee.as_ref().is_some_and(|it| it.name == "agent1")),
    ("assignee=none", |it| it.assignee.is_none()),
    ("project=P0", |it| it.project.as_ref().is_some_and(|it| it.name == "P0")),
    ("project=none", |it| it.project.is_none()),
    ("label=common", |it| has(it, "common")),
    ("label=rare", |it| has(it, "rare")),
    ("label=common&status=open", |it| has(it, "common") && it.status == Status::Open),
    ("label=common&status=done", |_| false),
    ("parent=ACME-1", |it| it.parent.is_some()),
    ("ready=true", |it| it.status == Status::Open && it.children.is_empty() && !it.blocked),
    ("blocked=true", |it| it.blocked),
    ("blocked=false", |it| !it.blocked),
    ("iteration=current", |it| it.iteration.is_some()),
    ("not_iteration=current&not_priority=high", |it| it.iteration.is_none() && it.priority != Priority::High),
    ("assignee=agent1,none", |it| it.assignee.as_ref().is_none_or(|it| it.name == "agent1")),
    ("not_project=P0,P3", |it| it.project.as_ref().is_none_or(|it| it.name != "P0" && it.name != "P3")),
    ("label=rare,unused", |it| has(it, "rare")),
    ("not_label=common", |it| !has(it, "common")),
    ("due=2027-01-27..&created=today", |it| it.due_date.is_some_and(|date| date.day() >= 27)),
    ("finished=-7d..", |_| false),
    ("q=billing", |it| it.title.contains("billing")),
    ("q=billing&label=rare", |it| it.title.contains("billing") && has(it, "rare")),
    ("q=zeppelin", |_| false),
];

fn has(ticket: &TicketRow, label: &str) -> bool {
    ticket.labels.iter().any(|it| it == label)
}

/// Gives a guest who sees a third of the projects.
async fn fill(app: &Fixture) -> Actor {
    let guest = app.person("gus", Role::Guest).await;
    for place in 0..PROJECTS {
        let project = app.ok(&app.owner, CreateProject::named(format!("P{place}"))).await.id.into();
        app.ok(&app.owner, CreateAgent::named(format!("agent{place}"))).await;
        if place % 3 == 0 {
            app.ok(&app.owner, AddProjectMember { project, principal: "gus".into() }).await;
        }
    }
    app.ok(&app.owner, CreateIteration::default()).await;
    app.ok(&app.owner, from::<CreateTicket>(json!({ "title": "Root", "project": "P0" }))).await;
    let ticket = |n: usize| {
        let labels = [n.is_multiple_of(2).then_some("common"), n.is_multiple_of(97).then_some("rare")];
        from::<CreateTicket>(json!({
            "title": format!("{} {}", n * 7919 % 1000, if n.is_multiple_of(3) { "billing" } else { "login" }),
            "status": if n.is_multiple_of(7) { "backlog" } else { "open" },
            "priority": Priority::ALL[n % 11 % 4],
            "labels": labels.into_iter().flatten().collect::<Vec<_>>(),
            "due_date": (n % 5 < 2).then(|| format!("2027-01-{:02}", 1 + n * 13 % 28)),
            "assignee": (n % 19 < PROJECTS).then(|| format!("agent{}", n % 19)),
            "project": (n % 17 < PROJECTS).then(|| format!("P{}", n % 17)),
            "parent": (n % 4 == 1).then_some("ACME-1"),
            "iteration": (n % 3 == 1).then_some("current"),
        }))
    };
    for first in (1..TICKETS).step_by(100) {
        app.clock.advance(secs(if first % 200 == 1 { 30 } else { -20 }));
        join_all((first..first + 100).map(|n| app.ok(&app.owner, ticket(n)))).await;
    }
    let [blocker, blocked] = [0, 1].map(|offset| move |n: usize| TicketRef::from(format!("ACME-{}", n + offset)));
    join_all(
        (2..TICKETS).step_by(37).map(|n| app.ok(&app.owner, relate(&blocker(n), RelationKind::Blocking, &blocked(n)))),
    )
    .await;
    join_all((3..TICKETS).step_by(41).map(|n| app.ok(&app.owner, put(&blocker(n), Side::Before, &blocker(n % 7 + 4)))))
        .await;
    guest
}

async fn all_seen_by(app: &Fixture, actor: &Actor) -> Vec<TicketRow> {
    let (mut all, mut paging) = (Vec::new(), Paging::first(200));
    loop {
        let page = app.tickets(actor, &TicketFilter::default(), &paging).await.unwrap();
        all.extend(page.items);
        paging.cursor = page.next_cursor;
        if paging.cursor.is_none() {
            return all;
        }
    }
}

/// They come newest first, which settles ties.
fn sort(rows: &mut [&TicketRow], sort: &str, filter: &str) {
    if sort == "rank" || sort == "priority" && filter == "ready=true" {
        rows.sort_by_cached_key(|it| it.place());
    }
    match sort {
        "oldest" => rows.reverse(),
        "updated" => rows.sort_by_key(|it| Reverse(it.updated_at)),
        "priority" => rows.sort_by_key(|it| Priority::RANKED.iter().position(|&rank| rank == it.priority)),
        "due" => rows.sort_by_key(|it| (it.due_date.is_none(), it.due_date.map(|date| (date, it.number)))),
        "title" => rows.sort_by_cached_key(|it| (it.title.to_lowercase(), it.number)),
        _ => {}
    }
}

fn is_in(ticket: &TicketRow, grouping: Grouping, value: &str) -> bool {
    match grouping {
        Grouping::None => true,
        Grouping::Status => ticket.status.as_str() == value,
        Grouping::Priority => ticket.priority.as_str() == value,
        Grouping::Assignee => ticket.assignee.as_ref().map_or(value.is_empty(), |it| value.parse() == Ok(it.id)),
        Grouping::Project => ticket.project.as_ref().map_or(value.is_empty(), |it| value.parse() == Ok(it.id)),
        Grouping::Label => has(ticket, value) || ticket.labels.is_empty() && value.is_empty(),
    }
}

async fn check(app: &Fixture, actor: &Actor, view: &str, wanted: &[&TicketRow]) {
    let before = app.effort();
    let listing = app.listing(actor, &view.parse().unwrap(), &Reach::rows(ROWS)).await.unwrap();
    let effort = app.effort() - before;
    assert!(effort.steps <= STEPS_FOR_A_TICKET * TICKETS as u64 && effort.statements <= 60, "{view}: {effort:?}");

    let mut room = ROWS;
    for Group { value, page, .. } in &listing.groups {
        let most = if listing.layout == Layout::Board { ROWS } else { room };
        let theirs = wanted.iter().filter(|it| is_in(it, listing.grouping, value)).take(most);
        assert!(page.matches.items.iter().map(|it| it.number).eq(theirs.map(|it| it.number)), "{view}: {value}");
        room = room.saturating_sub(page.matches.items.len());
    }
    assert!(ROWS - room >= wanted.len().min(ROWS), "{view} leaves tickets out");
}

#[tokio::test]
async fn every_filter_sort_group_and_layout_is_right_and_cheap_for_an_admin_and_a_guest() {
    Fixture::each(async |app| {
        let guest = fill(app).await;
        let lists = Grouping::ALL.iter().map(|group| format!("layout=list&group={group}"));
        let shapes: Vec<_> = lists.chain(["layout=board".into(), "group=project".into()]).collect();
        // A third of the combinations, in which each shape meets each filter. Only SQLite counts its steps, so PostgreSQL takes fewer.
        let every = if matches!(app.database.location, baton_workflow::Location::Sqlite(_)) { 3 } else { 11 };
        let mut turns = (0..every).cycle();
        let is_for_members = |filter: &str| filter.contains("agent") || filter.contains("iteration");
        for actor in [&app.owner, &guest] {
            let all = all_seen_by(app, actor).await;
            for (filter, admits) in FILTERS.iter().filter(|(filter, _)| *actor != guest || !is_for_members(filter)) {
                for order in ["", "oldest", "updated", "priority", "due", "title", "rank"] {
                    let mut wanted: Vec<_> = all.iter().filter(|it| admits(it)).collect();
                    sort(&mut wanted, order, filter);
                    for shape in shapes.iter().filter(|_| turns.next() == Some(0)) {
                        check(app, actor, &format!("{filter}&sort={order}&{shape}"), &wanted).await;
                    }
                }
            }
        }
    })
    .await;
}
