//! Work that starts when its ticket is ready.

use AssignmentStatus::*;
use serde_json::json;

use crate::shorthand::*;

async fn wait_of(app: &Fixture, run: AssignmentId) -> String {
    app.assignment(&app.owner, run).await.unwrap().wait().unwrap().in_words()
}

async fn questions(app: &Fixture, of: &Actor) -> Vec<String> {
    inbox(app, of).await.into_iter().filter(|it| it.kind == InboxKind::Stalled).map(|it| it.text).collect()
}

#[tokio::test]
async fn it_starts_with_its_blockers_results_once_the_last_is_done() {
    Fixture::each(async |app| {
        let ([a, b], [first, second, last]) = (team(app, ["a", "b"]).await, tickets(app).await);
        let mut blockers = Vec::new();
        for blocker in [&first, &second] {
            block(app, blocker, &last).await;
            blockers.push(app.ok(&app.owner, Assign::ticket("a".into(), blocker.clone())).await.id);
        }
        let run = app.ok(&app.owner, when_ready("b", &last)).await.id;
        assert_eq!(app.ok(&app.owner, when_ready("b", &last)).await.id, run);
        assert_eq!(wait_of(app, run).await, "It waits for ACME-1, ACME-2.");
        assert_eq!(app.refused(&b, ack(run)).await.code, Code::AgentBusy);

        finish(app, &a, blockers[0], "The schema is in").await;
        app.ok(&a, ack(blockers[1])).await;
        app.ok(&a, complete(blockers[1], "The keys are made")).await;
        app.pass(hours(3)).await;
        assert_eq!(
            (wait_of(app, run).await, decisions(app, &app.owner).await),
            ("It waits for ACME-2.".into(), vec![InboxKind::Review])
        );

        app.ok(&app.owner, review(&second, true, "Good")).await;
        assert_eq!(state(app, run).await, Dispatched);
        let told = json!(app.briefing(&b, run).await.unwrap()).to_string();
        assert!(told.contains("The schema is in") && told.contains("The keys are made"), "{told}");
    })
    .await;
}

#[tokio::test]
async fn a_ticket_that_is_ready_starts_at_once_and_work_in_a_channel_cannot_wait() {
    Fixture::each(async |app| {
        let (_, [ticket]) = (team(app, ["a"]).await, tickets(app).await);
        assert_eq!(app.ok(&app.owner, when_ready("a", &ticket)).await.status, Dispatched);
        let in_channel = Assign { when: Start::Ready, ..Assign::in_channel("a".into(), "general".into(), "Work") };
        assert!(app.refused(&app.owner, in_channel).await.detail.contains("Only work on a ticket"));
    })
    .await;
}

#[tokio::test]
async fn a_blocker_that_will_not_clear_by_itself_goes_to_a_person() {
    Fixture::each(async |app| {
        let (_, [blocker, ticket]) = (team(app, ["a"]).await, tickets(app).await);
        block(app, &blocker, &ticket).await;
        let run = app.ok(&app.owner, when_ready("a", &ticket)).await.id;
        let asked = async || questions(app, &app.owner).await;
        assert_eq!(asked().await, ["It waits for ACME-1, which has nobody on it."]);
        app.ok(&app.owner, edit(&blocker, json!({ "assignee": "me" }))).await;
        assert_eq!(asked().await, [""; 0]);
        for status in [Status::InProgress, Status::Failed] {
            app.ok(
                &app.owner,
                SetStatus { ticket: blocker.clone(), change: from(json!({ "status": status, "reason": "No" })) },
            )
            .await;
        }
        assert_eq!(asked().await, ["It waits for ACME-1, which has failed."]);
        app.ok(&app.owner, force(&blocker, Status::Cancelled)).await;
        assert_eq!(asked().await, ["It waits for ACME-1, which was cancelled."]);
        app.ok(&app.owner, force(&blocker, Status::Open)).await;
        app.ok(&app.owner, delete(&blocker)).await;
        assert_eq!(
            (asked().await, state(app, run).await),
            (vec!["It waits for ACME-1, which was deleted.".into()], Queued)
        );

        // Dismissing the question gives a day, and does not drop the work.
        app.pass(hours(23)).await;
        app.ok(&app.owner, Dismiss { item: inbox(app, &app.owner).await[0].id }).await;
        app.pass(hours(23)).await;
        assert_eq!(asked().await, [""; 0]);
        app.pass(hours(1)).await;
        assert_eq!(asked().await.len(), 1);
        for _ in 0..2 {
            assert_eq!(app.ok(&app.owner, StartNow { assignment: run, over_budget: false }).await.status, Dispatched);
        }
        assert_eq!(asked().await, [""; 0]);
    })
    .await;
}

#[tokio::test]
async fn one_question_stands_for_all_that_wait_for_one_ticket() {
    Fixture::each(async |app| {
        let (_, [blocker, one, other]) = (team(app, ["a"]).await, tickets(app).await);
        let mut runs = Vec::new();
        for ticket in [&one, &other] {
            block(app, &blocker, ticket).await;
            runs.push(app.ok(&app.owner, when_ready("a", ticket)).await.id);
        }
        let asked_about = async || {
            Vec::from_iter(inbox(app, &app.owner).await.iter().filter(|it| it.decision).flat_map(|it| it.assignment_id))
        };
        assert_eq!(asked_about().await, [runs[0]]);
        app.ok(&app.owner, cancel(runs[0])).await;
        assert_eq!(asked_about().await, [runs[1]]);
    })
    .await;
}

#[tokio::test]
async fn a_sub_ticket_and_a_parent_that_wait_for_each_other_are_noticed() {
    Fixture::each(async |app| {
        let (_, [parent]) = (team(app, ["a"]).await, tickets(app).await);
        let child = ticket_with(app, json!({ "parent": parent })).await;
        let on_parent = app.ok(&app.owner, when_ready("a", &parent)).await.id;
        block(app, &parent, &child).await;
        let on_child = app.ok(&app.owner, when_ready("a", &child)).await.id;
        assert_eq!((state(app, on_parent).await, state(app, on_child).await), (Queued, Queued));
        assert!(questions(app, &app.owner).await.iter().any(|it| it.ends_with("which waits for it in turn.")));
    })
    .await;
}

#[tokio::test]
async fn a_ticket_is_held_by_its_sub_tickets_and_by_its_ancestors() {
    Fixture::each(async |app| {
        let [epic, outside] = tickets(app).await;
        let story = ticket_with(app, json!({ "parent": epic })).await;
        let task = ticket_with(app, json!({ "parent": story })).await;
        let ready = async || listed(app, json!({ "ready": true })).await;
        let reasons = async |ticket| app.readiness(&app.owner, ticket).await.unwrap().reasons;
        assert_eq!(
            (ready().await, reasons(&epic).await),
            (vec!["ACME-4".into(), "ACME-2".into()], vec!["It has unfinished sub-tickets.".into()])
        );

        block(app, &task, &epic).await;
        assert_eq!(ready().await, ["ACME-4", "ACME-2"]);
        block(app, &outside, &epic).await;
        assert_eq!(ready().await, ["ACME-2"]);
        assert_eq!(reasons(&task).await, ["It is part of ACME-1, which is blocked by ACME-2."]);
        app.ok(&app.owner, force(&outside, Status::Done)).await;
        app.ok(&app.owner, force(&epic, Status::Cancelled)).await;
        assert_eq!(
            (ready().await, reasons(&task).await),
            (vec![], vec!["It is part of ACME-1, which is cancelled.".into()])
        );
    })
    .await;
}

#[tokio::test]
async fn a_spent_budget_keeps_it_waiting_until_a_person_confirms() {
    Fixture::each(async |app| {
        let (_, [blocker, ticket]) = (team(app, ["a"]).await, tickets(app).await);
        block(app, &blocker, &ticket).await;
        app.ok(&app.owner, SetTicketBudget { ticket: ticket.clone(), budget_cents: Some(0), expected_version: None })
            .await;
        let terms = json!({ "ticket": ticket, "when": "ready", "over_budget": true });
        let assignment = app.ok(&app.owner, handoff("a", terms)).await.assignment_id;
        app.ok(&app.owner, force(&blocker, Status::Done)).await;
        assert!(questions(app, &app.owner).await[0].starts_with("It could not start."));
        let start = |over_budget| StartNow { assignment, over_budget };
        assert_eq!(app.refused(&app.owner, start(false)).await.code, Code::OverBudget);
        assert_eq!(
            (app.ok(&app.owner, start(true)).await.status, questions(app, &app.owner).await),
            (Dispatched, vec![])
        );
    })
    .await;
}

#[tokio::test]
async fn a_hidden_blocker_is_waited_for_and_not_named() {
    Fixture::each(async |app| {
        let (_, [ticket], ann) = (team(app, ["a"]).await, tickets(app).await, app.person("ann", Role::Member).await);
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Vault", "visibility": "private" }))).await;
        let hidden = ticket_with(app, json!({ "project": "Vault" })).await;
        block(app, &hidden, &ticket).await;
        let run = app.ok(&ann, when_ready("a", &ticket)).await;
        let all = app.assignments(&ann, &AssignmentFilter::default(), &Paging::default()).await.unwrap();
        let seen = json!([run, app.assignment(&ann, run.id).await.unwrap(), all, inbox(app, &ann).await]).to_string();
        assert!(run.is_waiting() && !seen.contains("ACME-2") && seen.contains("nobody on it"), "{seen}");
        app.ok(&app.owner, force(&hidden, Status::Done)).await;
        assert_eq!(state(app, run.id).await, Dispatched);
    })
    .await;
}

#[tokio::test]
async fn hidden_sub_tickets_are_waited_for_and_not_counted() {
    Fixture::each(async |app| {
        let (_, [parent], ann) = (team(app, ["a"]).await, tickets(app).await, app.person("ann", Role::Member).await);
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Vault", "visibility": "private" }))).await;
        for _ in 0..3 {
            ticket_with(app, json!({ "project": "Vault", "parent": parent })).await;
        }
        let run = app.ok(&app.owner, when_ready("a", &parent)).await;
        let awaited = |run: Assignment| run.waits_for.unwrap().tickets.len();
        assert_eq!((awaited(app.assignment(&ann, run.id).await.unwrap()), awaited(run)), (1, 3));
    })
    .await;
}

#[tokio::test]
async fn a_handoff_can_be_on_a_ticket_that_exists_and_wait_for_it() {
    Fixture::each(async |app| {
        let ([a], [blocker, ticket]) = (team(app, ["a"]).await, tickets(app).await);
        block(app, &blocker, &ticket).await;
        app.ok(&app.owner, edit(&blocker, json!({ "assignee": "me" }))).await;
        app.ok(&app.owner, handoff("a", json!({ "ticket": ticket, "when": "ready" }))).await;
        app.pass(hours(1)).await;
        assert_eq!(newest_run(app).await.status, Queued);
        app.ok(&app.owner, force(&blocker, Status::Done)).await;
        deliver(app, &a, "Written").await;
        app.ok(&app.owner, verdict(true, "Good")).await;
        assert_eq!((app.get(&ticket).await.status, listed(app, json!({})).await.len()), (Status::Done, 2));
    })
    .await;
}

#[tokio::test]
async fn a_dispatch_fills_an_empty_assignee_and_a_fallback_moves_only_an_agents() {
    Fixture::each(async |app| {
        let ([a, _], [empty, mine]) = (team(app, ["a", "b"]).await, tickets(app).await);
        configure(app, "a", json!({ "fallback_agent": "b", "max_parallel": 2 })).await;
        app.ok(&app.owner, edit(&mine, json!({ "assignee": "me" }))).await;
        let assignees =
            async || [app.get(&empty).await, app.get(&mine).await].map(|it| it.assignee.clone().unwrap().name);
        let runs = [start_on(app, &empty, &a).await, start_on(app, &mine, &a).await];
        assert_eq!(assignees().await, ["a", "owner"]);
        for run in runs {
            app.ok(&a, fail(run, "Crashed")).await;
        }
        assert_eq!(assignees().await, ["b", "owner"]);
    })
    .await;
}
