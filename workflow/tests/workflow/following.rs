//! Who hears of what happens on a ticket, and what becomes of an item that is left.

use InboxKind::{Comment, DueSoon, Mention, Overdue, Review, StatusChanged, Unblocked};
use serde_json::json;

use crate::shorthand::*;

fn follow(ticket: &TicketRef, following: bool) -> Follow {
    Follow { subject: Followed::Ticket(ticket.clone()), following }
}

/// The kinds of all that someone has heard since the last call, oldest first.
async fn heard(app: &Fixture, by: &Actor) -> Vec<InboxKind> {
    let mut kinds = Vec::new();
    for item in inbox(app, by).await.into_iter().rev() {
        app.ok(by, Dismiss { item: item.id }).await;
        kinds.push(item.kind);
    }
    kinds
}

#[tokio::test]
async fn those_who_take_part_hear_of_others_acts_once_until_they_leave() {
    Fixture::each(async |app| {
        let (ann, bob, [ticket]) =
            (app.person("ann", Role::Member).await, app.person("bob", Role::Viewer).await, tickets(app).await);
        let all = async || [heard(app, &app.owner).await, heard(app, &ann).await, heard(app, &bob).await];
        app.ok(&ann, comment(&ticket, "Is this for @bob?")).await;
        assert_eq!(all().await, [vec![Comment], vec![], vec![Mention]]);
        app.ok(&app.owner, step(&ticket, Status::InProgress)).await;
        assert_eq!(all().await, [vec![], vec![StatusChanged], vec![StatusChanged]]);

        for leaver in [&app.owner, &bob] {
            app.ok(leaver, follow(&ticket, false)).await;
        }
        app.ok(&ann, comment(&ticket, "Anyone?")).await;
        assert_eq!(all().await, [vec![], vec![], vec![]]);
        app.ok(&bob, follow(&ticket, true)).await;
        app.ok(&ann, comment(&ticket, "@bob again")).await;
        assert_eq!(all().await, [vec![], vec![], vec![Mention]]);
    })
    .await;
}

#[tokio::test]
async fn following_a_project_covers_its_tickets_while_they_can_be_seen() {
    Fixture::each(async |app| {
        let ann = app.person("ann", Role::Member).await;
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Vault", "visibility": "private" }))).await;
        let (ticket, left) = (
            ticket_with(app, json!({ "project": "Vault" })).await,
            ticket_with(app, json!({ "project": "Vault" })).await,
        );
        let follow_project = || Follow { subject: Followed::Project("Vault".into()), following: true };
        assert_eq!(app.refused(&ann, follow_project()).await.code, Code::NotFound);
        app.ok(&app.owner, AddProjectMember { project: "Vault".into(), principal: "ann".into() }).await;
        app.ok(&ann, follow_project()).await;
        app.ok(&ann, follow(&left, false)).await;
        for ticket in [&ticket, &left] {
            app.ok(&app.owner, comment(ticket, "News")).await;
        }
        assert_eq!(heard(app, &ann).await, [Comment]);
        app.ok(&app.owner, RemoveProjectMember { project: "Vault".into(), principal: "ann".into() }).await;
        app.ok(&app.owner, comment(&ticket, "Secrets")).await;
        assert_eq!((heard(app, &ann).await, app.inbox_counts(&ann).await.unwrap().unread), (vec![], 0));
    })
    .await;
}

#[tokio::test]
async fn a_mention_in_a_description_counts_once() {
    Fixture::each(async |app| {
        let ann = app.person("ann", Role::Member).await;
        let ticket = ticket_with(app, json!({ "description": "Ask @ann" })).await;
        app.ok(&app.owner, edit(&ticket, json!({ "description": "Ask @ann first" }))).await;
        app.ok(&app.owner, comment(&ticket, "Soon")).await;
        assert_eq!(heard(app, &ann).await, [Mention, Comment]);
    })
    .await;
}

#[tokio::test]
async fn only_the_last_blockers_clearing_is_news() {
    Fixture::each(async |app| {
        let (ann, [one, other, ticket]) = (app.person("ann", Role::Member).await, tickets(app).await);
        app.ok(&ann, follow(&ticket, true)).await;
        for blocker in [&one, &other] {
            block(app, blocker, &ticket).await;
        }
        app.ok(&app.owner, force(&one, Status::Done)).await;
        assert_eq!(heard(app, &ann).await, []);
        app.ok(&app.owner, delete(&other)).await;
        assert_eq!(heard(app, &ann).await, [Unblocked]);
    })
    .await;
}

#[tokio::test]
async fn a_due_date_is_told_on_the_mornings_before_and_after_unless_it_is_met() {
    Fixture::each(async |app| {
        let due = json!({ "due_date": "2026-03-05" });
        let (_, met) = (ticket_with(app, due.clone()).await, ticket_with(app, due).await);
        app.pass(hours(46)).await;
        assert_eq!(notices(app, &app.owner).await, []);
        app.pass(hours(1)).await;
        assert_eq!(notices(app, &app.owner).await, [DueSoon, DueSoon]);
        app.ok(&app.owner, force(&met, Status::Done)).await;
        app.pass(hours(48)).await;
        assert_eq!(heard(app, &app.owner).await, [Overdue]);
        app.pass(hours(48)).await;
        assert_eq!(heard(app, &app.owner).await, []);
    })
    .await;
}

#[tokio::test]
async fn a_comment_moves_the_ticket_up_and_its_notice_leads_to_it() {
    Fixture::each(async |app| {
        let (ann, [old, _]) = (app.person("ann", Role::Member).await, tickets(app).await);
        app.pass(mins(1)).await;
        let message = app.ok(&ann, comment(&old, "News")).await;
        assert_eq!(listed(app, json!({ "sort": "updated" })).await, ["ACME-1", "ACME-2"]);
        app.ok(&ann, edit(&old, json!({ "title": "Renamed" }))).await;
        let item = &inbox(app, &app.owner).await[0];
        assert_eq!((item.title(), item.page()), ("Renamed", format!("tickets/ACME-1#message-{}", message.id)));
    })
    .await;
}

#[tokio::test]
async fn a_snoozed_item_comes_back_unread() {
    Fixture::each(async |app| {
        let (ann, [ticket]) = (app.person("ann", Role::Member).await, tickets(app).await);
        app.ok(&ann, comment(&ticket, "News")).await;
        let item = inbox(app, &app.owner).await[0].id;
        let snooze = |time| Snooze { item, until: Some(app.now() + time) };
        assert_eq!(app.refused(&ann, snooze(hours(1))).await.code, Code::NotFound);
        assert_eq!(app.refused(&app.owner, snooze(hours(-1))).await.code, Code::Invalid);
        app.ok(&app.owner, snooze(hours(1))).await;
        app.ok(&app.owner, MarkRead { item: None }).await;
        let snoozed = async || {
            app.inbox_by(&app.owner, InboxFilter { snoozed: true }, &Paging::default()).await.unwrap().items.len()
        };
        let unread = async || app.inbox_counts(&app.owner).await.unwrap().unread;
        assert_eq!((notices(app, &app.owner).await, snoozed().await, unread().await), (vec![], 1, 0));
        app.pass(hours(1)).await;
        assert_eq!((notices(app, &app.owner).await, snoozed().await, unread().await), (vec![Comment], 0, 1));
    })
    .await;
}

#[tokio::test]
async fn a_decision_that_is_left_is_repeated_and_then_goes_to_the_coordinator_too() {
    Fixture::each(async |app| {
        let (ann, [bot], [ticket]) =
            (app.person("ann", Role::Member).await, team(app, ["bot"]).await, tickets(app).await);
        let run = app.ok(&ann, Assign::ticket("bot".into(), ticket.clone())).await.id;
        app.ok(&bot, ack(run)).await;
        app.ok(&bot, complete(run, "Done")).await;
        app.ok(&ann, MarkRead { item: None }).await;
        app.pass(hours(24)).await;
        let again = &inbox(app, &ann).await[0];
        assert_eq!((again.kind, again.read, again.reminders), (Review, false, Some(1)));
        assert_eq!(decisions(app, &app.owner).await, []);
        for _ in 0..3 {
            app.pass(hours(24)).await;
            assert_eq!([decisions(app, &ann).await, decisions(app, &app.owner).await], [[Review], [Review]]);
        }
        app.ok(&app.owner, review(&ticket, true, "Good")).await;
        assert_eq!([decisions(app, &ann).await, decisions(app, &app.owner).await], [[], []]);
    })
    .await;
}
