//! Assignments on tickets: the moves that they make, claims, and the watch on what they leave behind.

use futures::future::join_all;
use serde_json::json;

use crate::shorthand::{Status::*, *};

#[tokio::test]
async fn a_timeline_has_the_latest_progress_of_each_run_and_a_run_log_has_all() {
    let reports = |page: Page<TimelineEntry>| -> Vec<String> {
        let note = |entry| match entry {
            TimelineEntry::Event(event) if event.kind == EventKind::AssignmentUpdated => event.note,
            _ => None,
        };
        page.items.into_iter().filter_map(note).collect()
    };
    Fixture::each(async |app| {
        let ([ticket], agent, all) = (tickets(app).await, app.agent("scout").await, Paging::default());
        for messages in [["a", "b", "c"], ["d", "e", "f"]] {
            let run = start_on(app, &ticket, &agent).await;
            for message in messages {
                app.ok(&agent, progress(run, message)).await;
            }
            app.ok(&app.owner, cancel(run)).await;
            assert_eq!(reports(app.run_log(&app.owner, run, &all).await.unwrap()), messages);
        }
        assert_eq!(reports(app.timeline(&app.owner, &ticket, &all).await.unwrap()), ["c", "f"]);
    })
    .await;
}

#[tokio::test]
async fn a_dispatched_ticket_follows_the_graph_to_review_and_an_assignee_starts_nothing() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        let draft =
            CreateTicket { status: Some(Backlog), assignee: Some("bot".into()), ..CreateTicket::titled("Paint it") };
        let ticket: TicketRef =
            app.ok(&app.owner, CreateTicket { description: Some("Blue".into()), ..draft }).await.key.into();
        assert_eq!(assignments(app, json!({})).await, []);

        let id = start_on(app, &ticket, &bot).await;
        assert_eq!(app.ok(&app.owner, Assign::ticket("bot".into(), ticket.clone())).await.id, id);
        let told = app.briefing(&bot, id).await.unwrap().description;
        assert!(told.contains("ACME-1: Paint it") && told.contains("Blue"), "{told}");
        app.ok(&bot, complete(id, "Painted")).await;
        let moves = events(app, json!({ "kind": "TicketStatusChanged" })).await;
        assert_eq!(
            moves.iter().filter_map(|it| it.after(Field::Status)).collect::<Vec<Status>>(),
            [Open, InProgress, InReview]
        );
        assert!(
            moves.iter().all(|it| it.assignment_id == Some(id) && it.actor.kind == ActorKind::System && !it.forced)
        );
    })
    .await;
}

#[tokio::test]
async fn a_ticket_is_blocked_by_a_failure_after_starting_or_the_agents_own_escalation() {
    Fixture::each(async |app| {
        let ([bot], [failed, stuck, flagged, ignored]) = (team(app, ["bot"]).await, tickets(app).await);
        app.ok(&bot, fail(start_on(app, &failed, &bot).await, "No")).await;
        for (ticket, by) in [(&stuck, &bot), (&flagged, &app.owner)] {
            let assignment = start_on(app, ticket, &bot).await;
            app.ok(by, Escalate { assignment, reason: "Help".into() }).await;
            app.ok(&bot, complete(assignment, "As far as I got")).await;
        }
        app.ok(&app.owner, Assign::ticket("bot".into(), ignored.clone())).await;
        app.pass(secs(30)).await;
        for (ticket, status) in [(failed, Blocked), (stuck, Blocked), (flagged, InReview), (ignored, Open)] {
            assert_eq!(app.get(&ticket).await.status, status, "{ticket}");
        }
    })
    .await;
}

#[tokio::test]
async fn closing_or_deleting_a_ticket_cancels_all_but_the_closers_own_work() {
    Fixture::each(async |app| {
        let ([a, b], [closed, deleted]) = (team(app, ["a", "b"]).await, tickets(app).await);
        let ids =
            [start_on(app, &closed, &a).await, start_on(app, &closed, &b).await, start_on(app, &deleted, &a).await];
        app.ok(&a, step(&closed, Done)).await;
        app.ok(&app.owner, delete(&deleted)).await;
        let states = join_all(ids.map(|id| state(app, id))).await;
        assert_eq!(states, [AssignmentStatus::Accepted, AssignmentStatus::Cancelled, AssignmentStatus::Cancelled]);
        app.pass(hours(48)).await;
        assert_eq!((app.get(&closed).await.status, decisions(app, &app.owner).await), (Done, vec![]));
    })
    .await;
}

#[tokio::test]
async fn of_twenty_simultaneous_claims_one_wins() {
    Fixture::each(async |app| {
        let (agents, [ticket]) = (team(app, ["a", "b", "c"]).await, tickets(app).await);
        let nodes = [app.baton.clone(), second_node(app).await];
        let claims =
            join_all((0..20).map(|n| nodes[n % 2].execute(&agents[n % 3], ClaimTicket { ticket: ticket.clone() })))
                .await;
        let (won, lost): (Vec<_>, Vec<_>) = claims.into_iter().partition(Result::is_ok);
        let [Ok(claim)] = won.as_slice() else { panic!("{won:?}") };
        assert!(lost.into_iter().all(|outcome| code(outcome) == Some(Code::ClaimConflict)));
        let claimed = app.get(&ticket).await;
        assert_eq!((claim.status, claimed.status), (AssignmentStatus::Accepted, InProgress));
        assert_eq!(claimed.fields.assignee.unwrap().id, claim.agent_id);
    })
    .await;
}

#[tokio::test]
async fn a_claim_that_times_out_or_is_cancelled_is_undone() {
    Fixture::each(async |app| {
        let ([a, b], [ticket, taken]) = (team(app, ["a", "b"]).await, tickets(app).await);
        app.ok(&app.owner, edit(&taken, json!({ "assignee": "b" }))).await;
        assert_eq!(app.refused(&a, ClaimTicket { ticket: taken }).await.code, Code::ClaimConflict);

        app.ok(&a, ClaimTicket { ticket: ticket.clone() }).await;
        app.pass(mins(30)).await;
        let claim = app.ok(&b, ClaimTicket { ticket: ticket.clone() }).await;
        assert_eq!(decisions(app, &app.owner).await, [], "the new claim settles the work that came back");
        app.ok(&app.owner, cancel(claim.id)).await;
        assert_eq!(listed(app, json!({ "ready": true, "assignee": "none" })).await, ["ACME-1"]);
    })
    .await;
}

#[tokio::test]
async fn a_ticket_with_an_active_assignment_is_not_ready() {
    Fixture::each(async |app| {
        let (_, [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        app.ok(&app.owner, comment(&ticket, "/assign @bot Look at this")).await;
        assert!(listed(app, json!({ "ready": true })).await.is_empty());
        assert_eq!(
            app.readiness(&app.owner, &ticket).await.unwrap().reasons,
            ["bot has an assignment on it (dispatched)."]
        );
    })
    .await;
}

#[tokio::test]
async fn a_ticket_left_with_nobody_on_it_goes_to_its_person_after_a_day() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        app.ok(&app.owner, cancel(start_on(app, &ticket, &bot).await)).await;
        app.pass(hours(23)).await;
        assert_eq!(decisions(app, &app.owner).await, []);
        app.pass(hours(1)).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Unattended]);
        app.ok(&app.owner, step(&ticket, Done)).await;
        assert_eq!(decisions(app, &app.owner).await, []);
    })
    .await;
}

#[tokio::test]
async fn a_late_result_is_refused_but_kept_and_a_person_can_accept_it() {
    Fixture::each(async |app| {
        let ([slow, _], [ticket]) = (team(app, ["slow", "spare"]).await, tickets(app).await);
        configure(app, "slow", json!({ "fallback_agent": "spare" })).await;
        let id = start_on(app, &ticket, &slow).await;
        app.pass(mins(30)).await;
        for _ in 0..2 {
            assert_eq!(app.refused(&slow, complete(id, "At last")).await.code, Code::AssignmentFinished);
        }
        let said = app.comments(&slow, &ticket, &Paging::default()).await.unwrap().items;
        assert_eq!(
            said.iter().map(|it| (it.kind, it.content.as_str())).collect::<Vec<_>>(),
            [(MessageKind::LateResult, "At last")]
        );
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::LateResult]);

        app.ok(&app.owner, AcceptLateResult { assignment: id }).await;
        let statuses: Vec<_> = assignments(app, json!({})).await.iter().map(|it| it.status).collect();
        assert_eq!(statuses, [AssignmentStatus::TimedOut, AssignmentStatus::Cancelled]);
        assert_eq!(
            (app.get(&ticket).await.status, decisions(app, &app.owner).await),
            (InReview, vec![InboxKind::Review])
        );
    })
    .await;
}
