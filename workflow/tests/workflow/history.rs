use baton_domain::Command;
use serde_json::{Value, json};

use crate::shorthand::*;

/// The ticket as it is now, in the form of a [`Snapshot`] without its event.
async fn present(app: &Fixture, ticket: &TicketRef) -> Value {
    let TicketDetail { ticket, links, collaborators, .. } = app.ticket_detail(&app.owner, ticket).await.unwrap();
    let mut fields = json!(ticket);
    fields["in_trash"] = ticket.deleted_at.is_some().into();
    json!({ "ticket": fields, "links": links, "collaborators": collaborators })
}

#[tokio::test]
async fn a_ticket_at_each_past_event_is_what_it_really_was() {
    Fixture::each(async |app| {
        let ([bot], [parent, blocker]) = (team(app, ["bot"]).await, tickets(app).await);
        let (owner, it) = (&app.owner, &TicketRef::from("ACME-3"));
        app.ok(owner, CreateProject::named("Launch")).await;
        let new = json!({ "title": "First", "status": "backlog", "assignee": "me", "parent": parent, "labels": ["a"] });
        let role = |role| SetCollaborator { ticket: it.clone(), principal: "bot".into(), role };
        let failed = serde_json::from_value(json!({ "status": "failed", "reason": "No disk" })).unwrap();
        let history: Vec<(&Actor, Command)> = vec![
            (owner, serde_json::from_value::<CreateTicket>(new).unwrap().into()),
            (owner, edit(it, json!({ "title": "Second", "description": "Why", "priority": "high" })).into()),
            (&bot, step(it, Status::Done).into()),
            (owner, edit(it, json!({ "project": "Launch", "due_date": "2026-04-01", "start_date": "2026-03-20", "estimate": 3, "labels": ["b", "c"] })).into()),
            (owner, relate(it, RelationKind::RelatedTo, &parent).into()),
            (owner, relate(&blocker, RelationKind::Blocking, it).into()),
            (owner, edit(&blocker, json!({ "title": "Renamed" })).into()),
            (owner, step(&blocker, Status::Cancelled).into()),
            (owner, role(CollaboratorRole::Collaborator).into()),
            (owner, role(CollaboratorRole::Reviewer).into()),
            (owner, comment(it, "A remark").into()),
            (owner, delete(&blocker).into()),
            (owner, LinkPullRequest { ticket: it.clone(), url: "https://example.com/1".into() }.into()),
            (owner, SetTicketBudget { ticket: it.clone(), budget_cents: Some(500), expected_version: None }.into()),
            (owner, restore(&blocker).into()),
            (owner, force(it, Status::InProgress).into()),
            (&bot, SetStatus { ticket: it.clone(), change: failed }.into()),
            (owner, force(it, Status::Open).into()),
            (owner, Assign::ticket("bot".into(), it.clone()).into()),
            (owner, RemoveCollaborator { ticket: it.clone(), principal: "bot".into() }.into()),
            (
                owner,
                RemoveRelation { ticket: it.clone(), kind: RelationKind::BlockedBy, target: blocker.clone() }.into(),
            ),
            (owner, delete(&parent).into()),
            (owner, DeleteProject { project: "Launch".into(), make_public: false }.into()),
            (owner, restore(&parent).into()),
            (owner, edit(it, json!({ "assignee": null, "parent": null, "due_date": null, "description": "" })).into()),
        ];
        let mut truths = Vec::new();
        for (actor, command) in history {
            app.run(actor, command, None).await.unwrap();
            truths.push((app.chain_head(owner).await.unwrap().seq, present(app, it).await));
        }

        for (step, (seq, truth)) in truths.into_iter().enumerate() {
            let past = json!(app.ticket_at(owner, it, seq).await.unwrap());
            for (field, value) in past["ticket"].as_object().unwrap() {
                assert_eq!(Some(value), truth["ticket"].get(field), "{field} at step {step}");
            }
            for list in ["links", "collaborators"] {
                assert_eq!(past[list], truth[list], "{list} at step {step}");
            }
        }
    })
    .await;
}

#[tokio::test]
async fn steps_lead_through_a_tickets_own_events_however_many() {
    Fixture::each(async |app| {
        let [_, ticket, other] = tickets(app).await;
        let titles = (1..=120).map(|number| edit(&ticket, json!({ "title": format!("Title {number}") })));
        futures::future::join_all(titles.map(|edit| app.ok(&app.owner, edit))).await;
        app.ok(&app.owner, comment(&other, "Elsewhere")).await;

        let at = async |seq| {
            let past = app.ticket_at(&app.owner, &ticket, seq).await.unwrap();
            (past.previous, past.event.seq, past.next, past.ticket.fields.title)
        };
        assert_eq!(at(5).await, (None, 5, Some(7), "Ticket 1".into()));
        assert_eq!(at(6).await, at(5).await);
        assert_eq!(at(127).await, (Some(125), 126, None, app.get(&ticket).await.fields.title));
        for seq in [i64::MIN, 0, 4, 128, i64::MAX] {
            assert_eq!(code(app.ticket_at(&app.owner, &ticket, seq).await), Some(Code::NotFound), "{seq}");
        }
    })
    .await;
}
