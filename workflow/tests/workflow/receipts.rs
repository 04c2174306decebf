//! A handoff is complete only when someone who did not do the work has verified its receipt.

use serde_json::json;

use crate::shorthand::{HandoffStatus::*, *};

fn reviewer(ticket: &str, principal: &str) -> SetCollaborator {
    SetCollaborator { ticket: ticket.into(), principal: principal.into(), role: CollaboratorRole::Reviewer }
}

#[tokio::test]
async fn a_receipt_after_26_hours_has_the_servers_own_times() {
    for (deadline, on_time) in [("26h", true), ("25h45m", false)] {
        Fixture::each(async |app| {
            let [bot] = team(app, ["bot"]).await;
            app.ok(&app.owner, handoff("bot", json!({ "deadline": deadline }))).await;
            app.pass(mins(1)).await;
            app.ok(&bot, AcknowledgeHandoff { task_id: "T".into() }).await;
            app.pass(hours(26) - mins(1)).await;
            let evidence = Some(Texts::Several(vec!["One page".into(), "Checked".into()]));
            let handoff = app.ok(&bot, SubmitReceipt { task_id: "T".into(), result: "Here".into(), evidence }).await;

            let receipt = handoff.receipt.unwrap();
            assert_eq!(
                (receipt.time_taken_seconds, receipt.on_time, receipt.completed_by.as_str()),
                (93_600, on_time, "bot")
            );
            assert_eq!((receipt.evidence.len(), handoff.status), (2, InProgress));
            assert_eq!(app.get(&"ACME-1".into()).await.status, Status::InReview);
            assert_eq!(decisions(app, &app.owner).await, [InboxKind::Receipt]);
        })
        .await;
    }
}

#[tokio::test]
async fn a_worker_cannot_get_its_own_work_verified() {
    Fixture::each(async |app| {
        let [worker, puppet, friend, judge] = team(app, ["worker", "puppet", "friend", "judge"]).await;
        let ticket = TicketRef::from("ACME-1");
        app.ok(&app.owner, handoff("worker", json!({}))).await;
        app.ok(&worker, AcknowledgeHandoff { task_id: "T".into() }).await;
        pass_on(app, &worker, &puppet, delegate("puppet", None)).await;
        for name in ["puppet", "friend", "owner"] {
            app.ok(&worker, reviewer("ACME-1", name)).await;
        }
        deliver(app, &worker, "Trust me").await;

        // Even a person's say does not make a reviewer of the worker or its delegate.
        for name in ["worker", "puppet", "owner", "judge"] {
            app.ok(&app.owner, reviewer("ACME-1", name)).await;
        }
        for schemer in [&worker, &puppet, &friend, &over_mcp(&app.owner)] {
            assert_eq!(app.refused(schemer, verdict(true, "")).await.code, Code::Forbidden, "{}", schemer.name());
            assert_eq!(app.refused(schemer, step(&ticket, Status::Done)).await.code, Code::Forbidden);
        }
        assert_eq!(app.refused(&judge, step(&ticket, Status::Done)).await.code, Code::Forbidden);
        let verified = app.ok(&judge, verdict(true, "")).await;
        assert_eq!((verified.status, verified.verified_by), (Complete, judge.principal));
        assert_eq!((app.get(&ticket).await.status, decisions(app, &app.owner).await), (Status::Done, vec![]));
    })
    .await;
}

#[tokio::test]
async fn a_rejection_starts_an_attempt_that_carries_it_and_the_third_ends_the_handoff() {
    Fixture::each(async |app| {
        let [lead, bot] = team(app, ["lead", "bot"]).await;
        app.ok(&lead, handoff("bot", json!({}))).await;
        assert_eq!(app.refused(&lead, verdict(true, "")).await.code, Code::NoReceipt);
        for attempt in 1..3 {
            deliver(app, &bot, &format!("Draft {attempt}")).await;
            assert_eq!(app.refused(&lead, verdict(false, " ")).await.code, Code::Invalid);
            let again = app.ok(&lead, verdict(false, &format!("Fault {attempt}"))).await;
            assert_eq!((again.status, again.attempts, again.receipt), (Pending, attempt + 1, None));
            assert!(
                app.briefing(&bot, again.assignment_id)
                    .await
                    .unwrap()
                    .description
                    .contains(&format!("Fault {attempt}"))
            );
        }
        deliver(app, &bot, "Draft 3").await;
        assert_eq!(app.ok(&lead, verdict(false, "Still wrong")).await.status, Failed);
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::HandoffFailed]);
    })
    .await;
}

#[tokio::test]
async fn a_receipt_that_its_sending_agent_leaves_for_a_day_goes_to_a_person() {
    Fixture::each(async |app| {
        let [lead, bot] = team(app, ["lead", "bot"]).await;
        app.ok(&lead, handoff("bot", json!({}))).await;
        deliver(app, &bot, "Here").await;
        let told = app.comments(&lead, &"ACME-1".into(), &Paging::default()).await.unwrap().items.pop().unwrap();
        assert_eq!(told.mentions, [lead.principal.unwrap()]);
        app.pass(hours(23)).await;
        assert_eq!(decisions(app, &app.owner).await, []);
        app.pass(hours(1)).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Receipt]);
    })
    .await;
}

#[tokio::test]
async fn a_person_who_forces_the_ticket_done_verifies_its_receipt_or_closes_it_without_one() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        app.ok(&app.owner, handoff("bot", json!({}))).await;
        app.ok(&app.owner, handoff("bot", json!({ "task_id": "U" }))).await;
        deliver(app, &bot, "Here").await;
        for (ticket, task_id, had_receipt) in [("ACME-1", "T", true), ("ACME-2", "U", false)] {
            app.ok(&app.owner, force(&ticket.into(), Status::Done)).await;
            let closed = app.handoff(&bot, task_id).await.unwrap();
            assert_eq!(
                (closed.status, closed.verified_by.is_some(), closed.closed_without_receipt),
                (Complete, had_receipt, !had_receipt)
            );
        }
    })
    .await;
}

#[tokio::test]
async fn a_reviewer_that_claimed_a_part_of_the_work_cannot_verify_it() {
    Fixture::each(async |app| {
        let [worker, judge] = team(app, ["worker", "judge"]).await;
        app.ok(&app.owner, handoff("worker", json!({}))).await;
        app.ok(&app.owner, reviewer("ACME-1", "judge")).await;
        let part = CreateTicket { parent: Some("ACME-1".into()), ..CreateTicket::titled("All of it") };
        let ticket = app.ok(&worker, part).await.key.into();
        app.ok(&judge, complete(app.ok(&judge, ClaimTicket { ticket }).await.id, "Done")).await;
        deliver(app, &worker, "See the part").await;
        assert!(app.refused(&judge, verdict(true, "")).await.detail.contains("you worked on it"));
    })
    .await;
}
