use serde_json::json;

use crate::shorthand::*;

fn of_run(assignment: AssignmentId, delegated: bool) -> Undo {
    Undo { assignment: Some(assignment), delegated, ..Undo::default() }
}

/// The fields in which the ticket now differs from `before`.
async fn drift(app: &Fixture, before: &Ticket) -> Vec<Field> {
    before.changes_to(&app.get(&before.id.into()).await.fields).iter().map(|change| change.field).collect()
}

#[tokio::test]
async fn fifty_tickets_are_restored_and_a_persons_later_edit_is_kept_and_listed() {
    Fixture::each(async |app| {
        let ([agent], all) = (team(app, ["rogue"]).await, tickets::<50>(app).await);
        let (work, mut before) = (give(app, "rogue").await, Vec::new());
        app.ok(&agent, ack(work)).await;
        for ticket in &all {
            before.push(app.get(ticket).await);
            app.ok(&agent, edit(ticket, json!({ "title": "Spoilt", "priority": "low", "expected_version": 1 }))).await;
            app.ok(&agent, edit(ticket, json!({ "priority": "urgent", "labels": ["spam"], "assignee": "me" }))).await;
            app.ok(&agent, step(ticket, Status::Cancelled)).await;
        }
        app.ok(&app.owner, edit(&all[7], json!({ "priority": "high" }))).await;

        let head = app.chain_head(&app.owner).await.unwrap();
        let preview = app.preview_undo(&app.owner, of_run(work, false)).await.unwrap();
        assert_eq!(
            (app.chain_head(&app.owner).await.unwrap().seq, state(app, work).await),
            (head.seq, AssignmentStatus::Accepted)
        );
        assert_eq!(app.refused(&agent, of_run(work, false)).await.code, Code::Forbidden);
        let report = app.ok(&app.owner, of_run(work, false)).await;
        assert_eq!(
            (&report, report.summary().as_str()),
            (&preview, "50 tickets restored, 1 assignment cancelled, 1 change kept.")
        );
        assert_eq!(
            report.tickets[7].kept,
            [Kept { field: Some(Field::Priority), reason: "owner has changed it since.".into() }]
        );

        for (index, ticket) in before.iter().enumerate() {
            assert_eq!(drift(app, ticket).await, if index == 7 { vec![Field::Priority] } else { vec![] });
        }
        assert_eq!(app.get(&all[7]).await.priority, Priority::High);
        assert!(app.verify_chain(&app.owner, Some(&head.hash)).await.unwrap().ok);
        assert_eq!(app.ok(&app.owner, of_run(work, false)).await.changed(), 0);
    })
    .await;
}

#[tokio::test]
async fn links_roles_parents_and_moves_go_back_and_new_tickets_go_to_the_trash() {
    Fixture::each(async |app| {
        let ([lead, helper], [own, moved, linked, helped]) = (team(app, ["lead", "helper"]).await, tickets(app).await);
        app.ok(&app.owner, relate(&own, RelationKind::Blocking, &linked)).await;
        let before = [app.get(&own).await, app.get(&moved).await, app.get(&helped).await];
        let relations = app.relations(&app.owner, &own).await.unwrap();
        let work = start_on(app, &own, &lead).await;
        let (child, part) = pass_on(app, &lead, &helper, delegate("helper", Some(&own))).await;
        app.ok(&helper, edit(&helped, json!({ "due_date": "2030-01-01" }))).await;
        app.ok(&lead, edit(&moved, json!({ "parent": child }))).await;
        app.ok(&lead, RemoveRelation { ticket: own.clone(), kind: RelationKind::Blocking, target: linked.clone() })
            .await;
        app.ok(&lead, relate(&own, RelationKind::BlockedBy, &linked)).await;
        app.ok(
            &lead,
            SetCollaborator { ticket: moved.clone(), principal: "helper".into(), role: CollaboratorRole::Reviewer },
        )
        .await;
        let adopted: TicketRef = app.ok(&lead, CreateTicket::titled("Worth keeping")).await.key.into();
        app.ok(&app.owner, edit(&adopted, json!({ "priority": "high" }))).await;
        app.ok(&lead, complete(work, "Done")).await;

        let alone = app.preview_undo(&app.owner, of_run(work, false)).await.unwrap();
        assert!(alone.tickets.iter().all(|it| it.ticket.key != helped.as_str()));
        let report = app.ok(&app.owner, of_run(work, true)).await;
        assert_eq!(
            report.summary(),
            "4 tickets restored, 1 ticket to the trash, 1 assignment cancelled, 1 change kept."
        );
        for ticket in &before {
            assert_eq!(drift(app, ticket).await, [], "{}", ticket.key);
        }
        assert_eq!(app.relations(&app.owner, &own).await.unwrap(), relations);
        assert_eq!(app.collaborators(&app.owner, &moved).await.unwrap(), []);
        assert_eq!(state(app, part).await, AssignmentStatus::Cancelled);
        let trash = app.trash(&app.owner, &Paging::default()).await.unwrap().items;
        assert_eq!(trash.iter().map(|it| it.key.as_str()).collect::<Vec<_>>(), [child.as_str()]);
    })
    .await;
}

#[tokio::test]
async fn a_span_takes_one_agents_changes_back_to_the_last_that_was_not_its_own() {
    Fixture::each(async |app| {
        let ([agent, other], [early, layered, orphaned]) = (team(app, ["rogue", "other"]).await, tickets(app).await);
        let set =
            async |actor, ticket, priority| drop(app.ok(actor, edit(ticket, json!({ "priority": priority }))).await);
        app.ok(&app.owner, CreateProject::named("Gone")).await;
        app.ok(&app.owner, edit(&orphaned, json!({ "project": "Gone", "assignee": "me" }))).await;
        pipeline(app, "TicketAssigned", json!({ "assignee": "me" }), json!([{ "type": "message", "content": "Hi" }]))
            .await;
        set(&agent, &early, "low").await;
        app.pass(hours(1)).await;
        let since = app.now();
        for (actor, priority) in [(&agent, "low"), (&other, "high"), (&agent, "urgent")] {
            set(actor, &layered, priority).await;
        }
        app.ok(&agent, edit(&orphaned, json!({ "project": null, "assignee": null }))).await;
        app.ok(&app.owner, DeleteProject { project: "Gone".into(), make_public: false }).await;

        let report = app.ok(&app.owner, from::<Undo>(json!({ "agent": "rogue", "since": since }))).await;
        assert_eq!([app.get(&early).await.priority, app.get(&layered).await.priority], [Priority::Low, Priority::High]);
        assert_eq!(
            (report.tickets[1].kept[0].field, report.tickets[1].restored[0].field),
            (Some(Field::Project), Field::Assignee)
        );
        assert_eq!(runs(app).await, []);
        assert_eq!(app.refused(&app.owner, from::<Undo>(json!({ "agent": "rogue" }))).await.code, Code::Invalid);
    })
    .await;
}
