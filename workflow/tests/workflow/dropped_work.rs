//! However a job ends undone, a person hears of it.

use serde_json::json;

use crate::shorthand::*;

#[tokio::test]
async fn a_ticket_that_its_agent_fails_comes_back_although_the_run_completes() {
    Fixture::each(async |app| {
        let ([agent], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        let run = start_on(app, &ticket, &agent).await;
        app.ok(&agent, step(&ticket, Status::Failed)).await;
        app.ok(&agent, complete(run, "I could not")).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Returned]);
    })
    .await;
}

#[tokio::test]
async fn a_delegate_that_gives_up_after_its_delegator_has_finished_is_heard_of() {
    for (status, revoked) in [Status::Failed, Status::Cancelled].into_iter().flat_map(|it| [(it, false), (it, true)]) {
        Fixture::each(async |app| {
            let [lead, helper] = team(app, ["lead", "helper"]).await;
            let run = app.ok(&lead, ack(give(app, "lead").await)).await.id;
            let (ticket, part) = pass_on(app, &lead, &helper, delegate("helper", None)).await;
            app.ok(&lead, complete(run, "Passed on")).await;
            app.ok(&helper, step(&ticket, status)).await;
            match status {
                _ if revoked => app.ok(&app.owner, RemoveMember { member: "helper".into() }).await,
                Status::Failed => drop(app.ok(&helper, complete(part, "No")).await),
                _ => app.pass(hours(2)).await,
            }
            assert_eq!(decisions(app, &app.owner).await, [InboxKind::Returned], "{status}, revoked: {revoked}");
        })
        .await;
    }
}

#[tokio::test]
async fn a_channels_work_stays_with_a_person_until_it_is_given_out_again_or_given_up() {
    Fixture::each(async |app| {
        let ([lead, ..], ann) = (team(app, ["lead", "worker", "other"]).await, app.person("ann", Role::Member).await);
        let by_agent = app.ok(&lead, Assign::in_channel("worker".into(), "general".into(), "One")).await.id;
        app.ok(&ann, Assign::in_channel("worker".into(), "general".into(), "Two")).await;
        for member in ["ann", "worker"] {
            app.ok(&app.owner, RemoveMember { member: member.into() }).await;
        }
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Returned; 2]);
        for item in inbox(app, &app.owner).await {
            app.ok(&app.owner, Dismiss { item: item.id }).await;
        }
        app.check_invariants().await;
        app.pass(hours(24)).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Returned; 2]);

        app.ok(&app.owner, GiveUp { assignment: by_agent }).await;
        app.ok(&app.owner, Assign::in_channel("other".into(), "general".into(), "Two")).await;
        assert_eq!(decisions(app, &app.owner).await, []);
    })
    .await;
}

#[tokio::test]
async fn returned_work_is_given_out_again_in_its_redacted_words() {
    Fixture::each(async |app| {
        team(app, ["absent"]).await;
        let job = |text: &str| Assign::in_channel("absent".into(), "general".into(), text);
        let first = app.ok(&app.owner, job("Rotate hunter2hunter2")).await.id;
        app.pass(mins(1)).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Returned]);
        app.ok(&app.owner, from::<baton_domain::audit::Redact>(json!({ "text": "hunter2hunter2" }))).await;
        app.ok(&app.owner, job(&app.assignment(&app.owner, first).await.unwrap().description)).await;
        assert_eq!(decisions(app, &app.owner).await, []);
    })
    .await;
}

#[tokio::test]
async fn a_handoffs_sender_hears_however_it_is_ended() {
    for ending in ["revocation", "budget", "colleague"] {
        Fixture::each(async |app| {
            let (agent, ann) = (app.agent("bot").await, app.person("ann", Role::Member).await);
            let attempt = app.ok(&ann, handoff("bot", json!({ "budget_cents": 10 }))).await.assignment_id;
            app.ok(&agent, ack(attempt)).await;
            match ending {
                "revocation" => app.ok(&app.owner, RemoveMember { member: "bot".into() }).await,
                "budget" => drop(app.ok(&agent, spend(attempt, 11)).await),
                _ => drop(app.ok(&app.owner, cancel(attempt)).await),
            }
            assert!(inbox(app, &ann).await.iter().any(|item| item.task_id.as_deref() == Some("T")), "{ending}");
        })
        .await;
    }
}

#[tokio::test]
async fn assigning_a_failed_handoff_again_keeps_its_contract_and_verification() {
    Fixture::each(async |app| {
        let [first, second] = team(app, ["first", "second"]).await;
        let ticket = app.ok(&app.owner, handoff("first", json!({}))).await.ticket_id.into();
        app.ok(&first, DeclineHandoff { task_id: "T".into(), reason: "Busy".into() }).await;
        app.pass(hours(3)).await;
        let again = app.ok(&app.owner, Assign::ticket("second".into(), ticket)).await;
        assert!(again.handoff.unwrap().due > app.now());
        assert!(app.briefing(&second, again.id).await.unwrap().description.contains("Acceptance criteria"));
        deliver(app, &second, "The report").await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Receipt]);
        assert_eq!(app.ok(&app.owner, verdict(true, "Good")).await.status, HandoffStatus::Complete);
    })
    .await;
}

#[tokio::test]
async fn each_escalation_stays_until_it_is_resolved() {
    Fixture::each(async |app| {
        let [agent] = team(app, ["bot"]).await;
        let assignment = app.ok(&agent, ack(give(app, "bot").await)).await.id;
        for reason in ["Which key?", "Which region?", "Which key?"] {
            app.ok(&agent, Escalate { assignment, reason: reason.into() }).await;
        }
        let open = async || inbox(app, &app.owner).await.into_iter().map(|item| item.text).collect::<Vec<_>>();
        assert_eq!(open().await, ["Which region?", "Which key?"]);
        let left = app
            .ok(&app.owner, ResolveEscalation { assignment, note: None, reason: Some("Which region?".into()) })
            .await;
        assert_eq!(
            (open().await, left.escalation.unwrap().reason),
            (vec!["Which key?".to_owned()], "Which key?".into())
        );
    })
    .await;
}

#[tokio::test]
async fn tokens_at_no_cost_count_as_unreported() {
    Fixture::each(async |app| {
        let ([agent], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        app.ok(&app.owner, SetTicketBudget { ticket: ticket.clone(), budget_cents: Some(100), expected_version: None })
            .await;
        let assignment = start_on(app, &ticket, &agent).await;
        app.ok(&agent, ReportUsage { assignment, cost_cents: Some(0), tokens: Some(1_000_000) }).await;
        app.ok(&agent, complete(assignment, "Done")).await;
        let meter = app.ticket_meter(&app.owner, &ticket).await.unwrap();
        assert_eq!((meter.spent_cents, meter.is_enforced()), (None, false));
        app.ok(&agent, spend(assignment, 5)).await;
        assert!(app.ticket_meter(&app.owner, &ticket).await.unwrap().is_enforced());
    })
    .await;
}

#[tokio::test]
async fn a_budget_binds_work_that_is_moved_under_it_and_when_it_is_lowered() {
    Fixture::each(async |app| {
        let ([agent], [epic, moved, lowered]) = (team(app, ["bot"]).await, tickets(app).await);
        let budget = |ticket: &TicketRef| SetTicketBudget {
            ticket: ticket.clone(),
            budget_cents: Some(50),
            expected_version: None,
        };
        app.ok(&app.owner, budget(&epic)).await;
        let run = start_on(app, &moved, &agent).await;
        app.ok(&agent, spend(run, 30)).await;
        app.ok(&app.owner, edit(&moved, json!({ "parent": epic }))).await;
        assert_eq!(app.ticket_meter(&app.owner, &epic).await.unwrap().spent_cents, Some(30));
        assert_eq!(app.ok(&agent, spend(run, 30)).await.status, AssignmentStatus::Cancelled);

        let run = start_on(app, &lowered, &agent).await;
        app.ok(&agent, spend(run, 60)).await;
        app.ok(&app.owner, budget(&lowered)).await;
        assert_eq!(state(app, run).await, AssignmentStatus::Cancelled);
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::BudgetStop; 2]);

        let again = Assign::ticket("bot".into(), lowered);
        assert_eq!(app.refused(&app.owner, again.clone()).await.code, Code::OverBudget);
        let run = app.ok(&app.owner, Assign { over_budget: true, ..again }).await.id;
        configure(app, "bot", json!({ "budget_cents": 100 })).await;
        assert_eq!(state(app, run).await, AssignmentStatus::Cancelled);
    })
    .await;
}

#[tokio::test]
async fn the_role_assignee_assigns() {
    Fixture::each(async |app| {
        let (ann, bob, [ticket]) =
            (app.person("ann", Role::Member).await, app.person("bob", Role::Member).await, tickets(app).await);
        for name in ["ann", "bob"] {
            app.ok(
                &app.owner,
                SetCollaborator { ticket: ticket.clone(), principal: name.into(), role: CollaboratorRole::Assignee },
            )
            .await;
            assert_eq!(listed(app, json!({ "assignee": name })).await, ["ACME-1"]);
        }
        let row = app.tickets(&app.owner, &TicketFilter::default(), &Paging::default()).await.unwrap().items.remove(0);
        assert_eq!((row.assignee, row.co_assignees), (ann.principal.clone(), vec!["bob".to_owned()]));
        assert_eq!([notices(app, &ann).await, notices(app, &bob).await], [[InboxKind::Assigned]; 2]);
    })
    .await;
}

#[tokio::test]
async fn a_cancelled_pipeline_run_does_not_call_its_webhook() {
    Fixture::each(async |app| {
        let ([ticket], hook) =
            (tickets(app).await, from::<CreateWebhook>(json!({ "url": "https://example.com", "kinds": [] })));
        let webhook = app.ok(&app.owner, hook).await.webhook.id;
        pipeline(app, "TicketCancelled", json!({}), json!([{ "type": "webhook", "webhook": webhook }])).await;
        app.ok(&app.owner, step(&ticket, Status::Cancelled)).await;
        let run = runs(app).await[0].id;
        assert_eq!(app.due_webhooks().await.unwrap().len(), 1);
        app.ok(&app.owner, CancelRun { run }).await;
        assert_eq!(app.due_webhooks().await.unwrap(), []);
    })
    .await;
}

#[tokio::test]
async fn a_person_retries_a_failed_handoff_whose_sender_has_been_removed() {
    Fixture::each(async |app| {
        let [lead, first, _] = team(app, ["lead", "first", "second"]).await;
        let ticket = app.ok(&lead, handoff("first", json!({}))).await.ticket_id.into();
        app.ok(&first, DeclineHandoff { task_id: "T".into(), reason: "Busy".into() }).await;
        app.ok(&app.owner, RemoveMember { member: "lead".into() }).await;
        assert!(app.ok(&app.owner, Assign::ticket("second".into(), ticket)).await.handoff.is_some());
    })
    .await;
}
