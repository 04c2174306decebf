use baton_domain::pictures::DependencyGraph;
use serde_json::json;

use crate::shorthand::*;

fn key(number: u32) -> TicketRef {
    format!("ACME-{number}").into()
}

/// In each pair of numbers, the first blocks the second.
async fn block(app: &Fixture, pairs: &[(u32, u32)]) {
    for &(blocker, blocked) in pairs {
        app.ok(&app.owner, relate(&key(blocker), RelationKind::Blocking, &key(blocked))).await;
    }
}

/// Its links and its chain, by number.
fn sketch(graph: &DependencyGraph) -> [String; 2] {
    let links: Vec<_> = graph.links.iter().map(|link| format!("{}>{}", link.blocker, link.blocked)).collect();
    [links.join(" "), graph.longest_chain.join(" ")].map(|text| text.replace("ACME-", ""))
}

async fn around(app: &Fixture, number: u32) -> [String; 2] {
    sketch(&app.ticket_dependencies(&app.owner, &key(number)).await.unwrap())
}

#[tokio::test]
async fn a_tickets_graph_has_all_that_it_waits_for_and_all_that_waits_for_it() {
    Fixture::each(async |app| {
        tickets::<8>(app).await;
        block(app, &[(1, 2), (2, 3), (3, 4), (4, 5), (1, 5), (2, 6), (7, 4)]).await;
        app.ok(&app.owner, relate(&key(3), RelationKind::RelatedTo, &key(8))).await;
        assert_eq!(around(app, 3).await, ["1>2 1>5 2>3 3>4 4>5", "1 2 3 4 5"]);
        assert_eq!(around(app, 7).await, ["4>5 7>4", "7 4 5"]);
        assert_eq!(around(app, 8).await, ["", ""]);
        assert_eq!(code(app.ticket_dependencies(&app.stranger().await, &key(3)).await), Some(Code::NotFound));
    })
    .await;
}

#[tokio::test]
async fn a_done_or_cancelled_blocker_leaves_the_chain_and_a_failed_one_stays() {
    Fixture::each(async |app| {
        tickets::<4>(app).await;
        block(app, &[(1, 2), (2, 3), (3, 4)]).await;
        for status in [Status::InProgress, Status::Failed] {
            app.ok(&app.owner, step(&key(1), status)).await;
        }
        assert_eq!(around(app, 4).await, ["1>2 2>3 3>4", "1 2 3 4"]);
        app.ok(&app.owner, force(&key(2), Status::Done)).await;
        assert_eq!(around(app, 4).await, ["1>2 2>3 3>4", "3 4"]);
        app.ok(&app.owner, force(&key(3), Status::Cancelled)).await;
        assert_eq!(around(app, 4).await, ["1>2 2>3 3>4", ""]);
    })
    .await;
}

#[tokio::test]
async fn the_graph_does_not_pass_through_the_trash() {
    Fixture::each(async |app| {
        tickets::<4>(app).await;
        block(app, &[(1, 2), (2, 3), (3, 4)]).await;
        app.ok(&app.owner, delete(&key(2))).await;
        assert_eq!([around(app, 1).await, around(app, 4).await], [["", ""], ["3>4", "3 4"]]);
        app.ok(&app.owner, restore(&key(2))).await;
        assert_eq!(around(app, 4).await[1], "1 2 3 4");
    })
    .await;
}

#[tokio::test]
async fn a_projects_graph_follows_outside_blockers_for_as_long_as_they_block() {
    Fixture::each(async |app| {
        tickets::<8>(app).await;
        app.ok(&app.owner, CreateProject::named("Launch")).await;
        for number in 1..=3 {
            app.ok(&app.owner, edit(&key(number), json!({ "project": "Launch" }))).await;
        }
        block(app, &[(1, 2), (4, 1), (5, 4), (6, 2), (7, 6), (2, 8)]).await;
        app.ok(&app.owner, force(&key(6), Status::Done)).await;

        let graph = app.project_dependencies(&app.owner, &"Launch".into()).await.unwrap();
        assert_eq!(sketch(&graph), ["1>2 4>1 5>4 6>2", "5 4 1 2"]);
        let marks: Vec<_> = graph.nodes.iter().map(|node| (node.number, node.outside, node.cleared)).collect();
        assert_eq!(marks, [(1, false, false), (2, false, false), (4, true, false), (5, true, false), (6, true, true)]);
    })
    .await;
}
