use serde_json::json;

use crate::shorthand::{RelationKind::*, *};

async fn relations(app: &Fixture, ticket: &TicketRef) -> Vec<(RelationKind, String)> {
    app.relations(&app.owner, ticket).await.unwrap().into_iter().map(|it| (it.kind, it.key)).collect()
}

#[tokio::test]
async fn each_relation_shows_from_both_ends_once_and_is_removed_from_either() {
    Fixture::each(async |app| {
        let [a, b] = tickets(app).await;
        let pairs =
            [(SubIssueOf, ParentOf), (Blocking, BlockedBy), (RelatedTo, RelatedTo), (DuplicateOf, DuplicatedBy)];
        for (kind, inverse) in pairs {
            app.ok(&app.owner, relate(&a, kind, &b)).await;
            let head = app.chain_head(&app.owner).await.unwrap();
            app.ok(&app.owner, relate(&b, inverse, &a)).await;
            assert_eq!(app.chain_head(&app.owner).await.unwrap(), head);
            assert_eq!(relations(app, &a).await, [(kind, b.to_string())]);
            assert_eq!(relations(app, &b).await, [(inverse, a.to_string())]);

            app.ok(&app.owner, RemoveRelation { ticket: b.clone(), kind: inverse, target: a.clone() }).await;
            assert_eq!(relations(app, &a).await, []);
            assert_eq!(app.refused(&app.owner, relate(&a, kind, &a)).await.code, Code::Cycle);
        }
    })
    .await;
}

#[tokio::test]
async fn a_refused_cycle_names_its_path() {
    Fixture::each(async |app| {
        let [a, b, c] = tickets(app).await;
        for kind in [Blocking, DuplicateOf, SubIssueOf] {
            app.ok(&app.owner, relate(&a, kind, &b)).await;
            app.ok(&app.owner, relate(&b, kind, &c)).await;
            let refusal = app.refused(&app.owner, relate(&c, kind, &a)).await;
            assert_eq!(refusal.code, Code::Cycle);
            assert!(refusal.detail.contains("ACME-3 → ACME-1 → ACME-2 → ACME-3"), "{refusal}");
        }
        let second = app.refused(&app.owner, relate(&a, DuplicateOf, &c)).await;
        assert!(second.detail.contains("already a duplicate of ACME-2"));
    })
    .await;
}

#[tokio::test]
async fn of_two_nodes_racing_to_close_a_cycle_one_is_refused() {
    Fixture::each(async |app| {
        let other = second_node(app).await;
        for kind in [Blocking, DuplicateOf, SubIssueOf].repeat(5) {
            let [a, b] = tickets(app).await;
            let outcomes = tokio::join!(
                app.execute(&app.owner, relate(&a, kind, &b)),
                other.execute(&app.owner, relate(&b, kind, &a))
            );
            let refusals: Vec<_> = [outcomes.0, outcomes.1].into_iter().filter_map(Result::err).collect();
            let [Error::Refused(refusal)] = refusals.as_slice() else { panic!("{refusals:?}") };
            assert!(refusal.detail.contains(&format!("{a} → {b}")), "{refusal}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_tree_is_100_deep_at_most() {
    Fixture::each(async |app| {
        let under = |parent: Option<i64>| CreateTicket {
            parent: parent.map(|number| format!("ACME-{number}").into()),
            ..CreateTicket::titled("Level")
        };
        let mut parent = None;
        for _ in 0..100 {
            parent = Some(app.ok(&app.owner, under(parent)).await.number);
        }
        assert_eq!(app.refused(&app.owner, under(parent)).await.code, Code::LimitExceeded);
        let [top] = tickets(app).await;
        assert_eq!(app.refused(&app.owner, relate(&top, ParentOf, &"ACME-1".into())).await.code, Code::LimitExceeded);
        app.ok(&app.owner, relate(&top, ParentOf, &"ACME-2".into())).await;
    })
    .await;
}

#[tokio::test]
async fn a_ticket_is_ready_once_its_blockers_are_done_or_cancelled() {
    Fixture::each(async |app| {
        let [ticket, first, second] = tickets(app).await;
        app.ok(&app.owner, relate(&ticket, BlockedBy, &first)).await;
        app.ok(&app.owner, relate(&ticket, BlockedBy, &second)).await;
        app.ok(&app.owner, force(&first, Status::Done)).await;
        app.ok(&app.owner, step(&second, Status::InProgress)).await;
        app.ok(&app.owner, step(&second, Status::Failed)).await;
        assert_eq!(app.readiness(&app.owner, &ticket).await.unwrap().reasons, ["It is blocked by ACME-3 (failed)."]);
        assert!(listed(app, json!({ "ready": true })).await.is_empty());

        app.ok(&app.owner, force(&second, Status::Cancelled)).await;
        assert_eq!(listed(app, json!({ "ready": true })).await, ["ACME-1"]);
    })
    .await;
}
