//! Whatever commands are thrown at it, a workspace has no cycle, true counts, and a chain that verifies.

use std::collections::HashMap;

use baton_domain::Command;
use futures::future::join_all;
use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};
use serde_json::json;

use crate::shorthand::*;

pub fn command() -> impl Strategy<Value = Command> {
    let ticket = || (1..=8).prop_map(|number| TicketRef::from(format!("ACME-{number}")));
    let relation = || (ticket(), select(RelationKind::ALL), ticket());
    let patches = select(vec![
        json!({ "labels": ["a", "b"] }),
        json!({ "labels": ["b"], "project": "Launch" }),
        json!({ "labels": [], "project": null, "parent": null }),
        json!({ "title": "Renamed", "expected_version": 1 }),
    ]);
    prop_oneof![
        8 => relation().prop_map(|(ticket, kind, target)| AddRelation { ticket, kind, target }.into()),
        2 => relation().prop_map(|(ticket, kind, target)| RemoveRelation { ticket, kind, target }.into()),
        2 => (ticket(), select(Status::ALL)).prop_map(|(ticket, status)| step(&ticket, status).into()),
        2 => (ticket(), select(&[Status::Open, Status::Done])).prop_map(|(ticket, to)| force(&ticket, to).into()),
        2 => (ticket(), patches).prop_map(|(ticket, patch)| edit(&ticket, patch).into()),
        2 => (ticket(), ticket()).prop_map(|(ticket, other)| put(&ticket, Side::After, &other).into()),
        1 => ticket().prop_map(|ticket| delete(&ticket).into()),
        4 => ticket().prop_map(|ticket| restore(&ticket).into()),
    ]
}

fn has_cycle(edges: &HashMap<String, Vec<String>>) -> bool {
    let mut remaining = edges.clone();
    while let Some(leaf) = remaining.iter().find(|(_, to)| to.iter().all(|key| !remaining.contains_key(key))) {
        remaining.remove(&leaf.0.clone());
    }
    !remaining.is_empty()
}

async fn check(app: &Fixture) {
    let rows = app.tickets(&app.owner, &TicketFilter::default(), &Paging::default()).await.unwrap().items;
    let count = |keep: &dyn Fn(&TicketRow) -> bool| {
        let mut counts = StatusCounts::default();
        rows.iter().filter(|row| keep(row)).for_each(|row| *counts.0.entry(row.status).or_default() += 1);
        counts
    };
    let ready = listed(app, json!({ "ready": true })).await;
    let labelled = listed(app, json!({ "label": "b" })).await;
    let mut edges: HashMap<RelationKind, HashMap<String, Vec<String>>> = HashMap::new();
    for row in &rows {
        let detail = app.ticket_detail(&app.owner, &row.id.into()).await.unwrap();
        assert_eq!(detail.readiness.ready, ready.contains(&row.key));
        assert_eq!(row.labels.contains(&"b".into()), labelled.contains(&row.key));
        assert_eq!(row.children, count(&|child| child.parent.as_ref() == Some(&row.key)).progress());
        assert!(row.parent.iter().all(|parent| rows.iter().any(|other| other.key == *parent)));
        for relation in app.relations(&app.owner, &row.id.into()).await.unwrap() {
            edges.entry(relation.kind).or_default().entry(row.key.clone()).or_default().push(relation.key);
        }
    }
    edges.remove(&RelationKind::RelatedTo);
    assert!(edges.values().all(|edges| !has_cycle(edges)), "{edges:?}");
    assert!(edges.get(&RelationKind::DuplicateOf).into_iter().flatten().all(|(_, targets)| targets.len() == 1));
    assert_eq!(app.ticket_counts(&app.owner).await.unwrap(), count(&|_| true));
    assert_eq!(app.projects(&app.owner).await.unwrap()[0].counts, count(&|row| row.project.is_some()));
}

#[tokio::test]
async fn random_commands_leave_no_cycle_and_a_chain_that_verifies() {
    Fixture::each(async |app| {
        tickets::<8>(app).await;
        app.ok(&app.owner, CreateProject::named("Launch")).await;
        let (mut seeded, rounds) = (TestRunner::deterministic(), prop::collection::vec(command(), 12));
        let mut cycles_refused = 0;
        for _ in 0..40 {
            let round = rounds.new_tree(&mut seeded).unwrap().current();
            for outcome in join_all(round.into_iter().map(|command| app.run(&app.owner, command, None))).await {
                assert!(matches!(outcome, Ok(_) | Err(Error::Refused(_))), "{outcome:?}");
                cycles_refused += usize::from(code(outcome) == Some(Code::Cycle));
            }
            check(app).await;
        }
        assert!(cycles_refused > 10, "the commands should run into the rule");
    })
    .await;
}
