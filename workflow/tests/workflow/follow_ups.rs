//! What is said to an agent that has the work already: it reaches that run or the next, or its author is told.

use baton_domain::assignments::FollowUpState::*;
use serde_json::json;

use crate::shorthand::*;

fn answer(assignment: AssignmentId, note: &str) -> ResolveEscalation {
    ResolveEscalation { assignment, note: Some(note.into()), reason: None }
}

fn take_all(run: &Assignment) -> TakeFollowUps {
    TakeFollowUps { assignment: run.id, follow_ups: run.follow_ups.iter().map(|it| it.id).collect() }
}

async fn states(app: &Fixture, run: AssignmentId) -> Vec<FollowUpState> {
    app.assignment(&app.owner, run).await.unwrap().follow_ups.iter().map(|it| it.state).collect()
}

/// An agent that connects as the runner does.
async fn runner(app: &Fixture) -> Actor {
    let [bot] = team(app, ["bot"]).await;
    app.connect(&bot, Offer { parallel: None, ignores_mentions: true }).await.unwrap().close().await.unwrap();
    bot
}

#[tokio::test]
async fn one_that_the_run_takes_starts_no_other_and_a_repeat_adds_nothing() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        let id = start_on(app, &ticket, &bot).await;
        app.ok(&app.owner, tell("bot", &ticket, "Use tabs")).await;
        let run = app.ok(&app.owner, tell("bot", &ticket, "Use tabs")).await;
        assert_eq!((run.id, states(app, id).await), (id, vec![Waiting]));
        assert_eq!(app.refused(&app.owner, take_all(&run)).await.code, Code::Forbidden);
        for _ in 0..2 {
            app.ok(&bot, take_all(&run)).await;
        }
        app.ok(&bot, complete(id, "Done")).await;
        assert_eq!((newest_run(app).await.id, states(app, id).await), (id, vec![Delivered]));
        assert_eq!(app.get(&ticket).await.status, Status::InReview);
    })
    .await;
}

#[tokio::test]
async fn one_that_it_does_not_take_is_the_next_run_and_keeps_the_ticket_from_review() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        let first = start_on(app, &ticket, &bot).await;
        app.ok(&app.owner, comment(&ticket, "/assign @bot Use tabs")).await;
        let ended = app.ok(&bot, complete(first, "Wrote it with spaces")).await;
        let next = newest_run(app).await;
        assert_eq!((next.trigger, next.continues), (Trigger::FollowUp, Some(first)));
        assert_eq!((ended.follow_ups[0].state, states(app, next.id).await), (PassedOn, vec![Briefed]));
        assert_eq!((app.get(&ticket).await.status, inbox(app, &app.owner).await), (Status::InProgress, vec![]));
        assert_eq!(app.refused(&bot, take_all(&ended)).await.code, Code::AssignmentFinished);

        let told = prompt(app, &bot, next.id).await;
        assert!(told.contains("Use tabs") && told.contains("Wrote it with spaces"), "{told}");
        app.ok(&bot, ack(next.id)).await;
        app.ok(&bot, complete(next.id, "Now with tabs")).await;
        assert_eq!(
            (states(app, next.id).await, decisions(app, &app.owner).await),
            (vec![Delivered], vec![InboxKind::Review])
        );
    })
    .await;
}

#[tokio::test]
async fn a_briefing_has_those_that_came_before_it_was_sent_and_no_others() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        configure(app, "bot", json!({ "max_parallel": 1 })).await;
        let ahead = give(app, "bot").await;
        let id = app.ok(&app.owner, tell("bot", &ticket, "Paint it")).await.id;
        app.ok(&app.owner, tell("bot", &ticket, "In blue")).await;
        app.ok(&app.owner, cancel(ahead)).await;
        app.ok(&app.owner, tell("bot", &ticket, "Twice over")).await;
        let sent = serde_json::to_string(&app.briefing(&bot, id).await.unwrap()).unwrap();
        assert!(sent.contains("In blue") && !sent.contains("Twice over"), "{sent}");
        app.ok(&bot, ack(id)).await;
        assert_eq!(states(app, id).await, [Delivered, Waiting]);
        assert!(prompt(app, &bot, id).await.contains("Twice over"));
    })
    .await;
}

#[tokio::test]
async fn an_answer_after_the_end_starts_the_next_run_with_its_question() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        let first = start_on(app, &ticket, &bot).await;
        for reason in ["Which colour?", "Which brush?"] {
            app.ok(&bot, Escalate { assignment: first, reason: reason.into() }).await;
        }
        app.ok(&bot, complete(first, "I need to know")).await;
        let to = |reason: &str, note| ResolveEscalation { reason: Some(reason.into()), ..answer(first, note) };
        app.ok(&app.owner, to("Which colour?", "Blue")).await;
        app.ok(&app.owner, to("Which brush?", "The wide one")).await;

        let next = newest_run(app).await;
        assert_eq!((next.continues, states(app, next.id).await), (Some(first), vec![Briefed, Waiting]));
        assert!(prompt(app, &bot, next.id).await.contains("> Which colour?\n\nBlue"));
        app.ok(&bot, ack(next.id)).await;
        assert_eq!(app.get(&ticket).await.status, Status::InProgress);
    })
    .await;
}

#[tokio::test]
async fn an_answer_that_can_reach_nobody_is_refused_and_leaves_the_question_open() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        let id = start_on(app, &ticket, &bot).await;
        app.ok(&bot, Escalate { assignment: id, reason: "Which colour?".into() }).await;
        app.ok(&bot, complete(id, "I need to know")).await;
        app.ok(&app.owner, SetPaused { agent: None, paused: true }).await;
        assert_eq!(app.refused(&app.owner, answer(id, "Blue")).await.code, Code::AgentPaused);
        app.ok(&app.owner, step(&ticket, Status::Cancelled)).await;
        assert!(app.refused(&app.owner, answer(id, "Blue")).await.detail.contains("ACME-1 is closed"));
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Escalation]);
        app.ok(&app.owner, ResolveEscalation { note: None, ..answer(id, "") }).await;
        assert_eq!((decisions(app, &app.owner).await, newest_run(app).await.id), (vec![], id));
    })
    .await;
}

#[tokio::test]
async fn a_fallback_gets_them_all_and_so_does_work_that_is_assigned_again() {
    Fixture::each(async |app| {
        let ([a, b, c], [ticket]) = (team(app, ["a", "b", "c"]).await, tickets(app).await);
        configure(app, "a", json!({ "fallback_agent": "b" })).await;
        let first = start_on(app, &ticket, &a).await;
        app.ok(&a, take_all(&app.ok(&app.owner, tell("a", &ticket, "Use tabs")).await)).await;
        app.ok(&app.owner, tell("a", &ticket, "Add a test")).await;
        app.ok(&a, fail(first, "Crashed")).await;
        let second = newest_run(app).await;
        assert_eq!((Some(second.agent_id), states(app, second.id).await), (b.id(), vec![Briefed, Briefed]));

        app.pass(secs(30)).await;
        assert_eq!(states(app, second.id).await, [Undelivered, Undelivered]);
        assert_eq!(notices(app, &app.owner).await, [InboxKind::Undelivered; 2]);
        let told = prompt(app, &c, start_on(app, &ticket, &c).await).await;
        assert!(told.contains("Use tabs") && told.contains("Add a test"), "{told}");
        assert_eq!(inbox(app, &app.owner).await, []);
    })
    .await;
}

#[tokio::test]
async fn its_author_hears_when_the_run_is_cancelled_or_a_guard_stops_the_next() {
    Fixture::each(async |app| {
        let ([bot], [cancelled, stopped]) = (team(app, ["bot"]).await, tickets(app).await);
        let ann = app.person("ann", Role::Member).await;
        let runs = [start_on(app, &cancelled, &bot).await, start_on(app, &stopped, &bot).await];
        for ticket in [&cancelled, &stopped] {
            app.ok(&ann, tell("bot", ticket, "Use tabs")).await;
        }
        app.ok(&app.owner, cancel(runs[0])).await;
        configure(app, "bot", json!({ "takes_work_from": ["me"] })).await;
        app.ok(&bot, complete(runs[1], "Done")).await;

        let told: Vec<_> = inbox(app, &ann).await.into_iter().map(|item| item.text).collect();
        assert!(told[0].contains("takes work only from") && told[1].contains("cancelled"), "{told:?}");
        assert_eq!(
            (app.get(&stopped).await.status, decisions(app, &app.owner).await),
            (Status::Blocked, vec![InboxKind::Returned])
        );
    })
    .await;
}

#[tokio::test]
async fn only_those_who_may_give_work_send_one_and_too_much_is_refused() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        let (ann, id) = (app.person("ann", Role::Member).await, start_on(app, &ticket, &bot).await);
        configure(app, "bot", json!({ "takes_work_from": ["me"] })).await;
        app.ok(&bot, Escalate { assignment: id, reason: "Which colour?".into() }).await;
        assert_eq!(app.refused(&ann, tell("bot", &ticket, "Use tabs")).await.code, Code::Forbidden);
        assert_eq!(app.refused(&ann, answer(id, "Blue")).await.code, Code::Forbidden);

        let long = |letter: &str| tell("bot", &ticket, &letter.repeat(10_000));
        let run = app.ok(&app.owner, long("a")).await;
        assert_eq!(app.refused(&app.owner, long("b")).await.code, Code::LimitExceeded);
        app.ok(&bot, take_all(&run)).await;
        app.ok(&app.owner, long("b")).await;
        assert_eq!(states(app, id).await, [Waiting]);
    })
    .await;
}

#[tokio::test]
async fn a_handoff_gets_its_receipt_only_after_the_run_that_has_the_follow_up() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        let ticket = app.ok(&app.owner, handoff("bot", json!({}))).await.ticket.into();
        app.ok(&bot, AcknowledgeHandoff { task_id: "T".into() }).await;
        app.ok(&app.owner, tell("bot", &ticket, "Add a summary")).await;
        assert_eq!(deliver(app, &bot, "Without").await.receipt, None);
        let done = deliver(app, &bot, "With").await;
        assert_eq!((done.attempts, done.receipt.unwrap().result.as_str()), (1, "With"));
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Receipt]);
    })
    .await;
}

#[tokio::test]
async fn a_persons_mention_of_an_agent_that_answers_none_starts_a_run_or_says_why_not() {
    Fixture::each(async |app| {
        let (bot, [ticket]) = (runner(app).await, tickets(app).await);
        app.ok(&app.agent("other").await, comment(&ticket, "@bot from an agent")).await;
        assert_eq!(assignments(app, json!({})).await, []);
        for text in ["@bot why is it slow?", "@bot and since when?"] {
            assert_eq!(app.ok(&app.owner, comment(&ticket, text)).await.mentions, []);
        }
        let [run] = assignments(app, json!({})).await.try_into().unwrap();
        assert_eq!((run.trigger, run.follow_ups[0].text.as_str()), (Trigger::Mention, "@bot and since when?"));
        assert!(prompt(app, &bot, run.id).await.starts_with("@bot why is it slow?"));

        app.ok(&app.owner, say("general", "@bot hello")).await;
        app.ok(&app.owner, SetPaused { agent: None, paused: true }).await;
        app.ok(&app.owner, comment(&ticket, "@bot @other are you there?")).await;
        let refusals = events(app, json!({ "kind": "DelegationRefused" })).await;
        let codes: Vec<Code> = refusals.iter().filter_map(|it| it.after(Field::Code)).collect();
        assert_eq!(codes, [Code::Invalid, Code::AgentPaused, Code::AgentPaused]);
    })
    .await;
}

#[tokio::test]
async fn an_agent_has_one_run_at_a_time_on_a_ticket() {
    Fixture::each(async |app| {
        let ([bot, lead], [ticket]) = (team(app, ["bot", "lead"]).await, tickets(app).await);
        let first = start_on(app, &ticket, &bot).await;
        let side_job = async |text| app.ok(&lead, Assign::in_channel("bot".into(), "ACME-1".into(), text)).await.id;
        let (second, third, elsewhere) = (side_job("Lint").await, side_job("Test").await, give(app, "bot").await);
        assert_eq!(app.refused(&bot, ack(second)).await.code, Code::AgentBusy);
        assert_eq!(state(app, elsewhere).await, AssignmentStatus::Dispatched);

        app.ok(&bot, complete(first, "Done")).await;
        assert_eq!(
            [state(app, second).await, state(app, third).await],
            [AssignmentStatus::Dispatched, AssignmentStatus::Queued]
        );
        app.ok(&app.owner, cancel(second)).await;
        assert_eq!(state(app, third).await, AssignmentStatus::Dispatched);
    })
    .await;
}

#[tokio::test]
async fn what_a_fallback_has_done_is_not_given_again_and_a_late_answer_goes_to_the_fallback() {
    Fixture::each(async |app| {
        let ([a, b], [ticket]) = (team(app, ["a", "b"]).await, tickets(app).await);
        configure(app, "a", json!({ "fallback_agent": "b" })).await;
        let first = start_on(app, &ticket, &a).await;
        app.ok(&a, take_all(&app.ok(&app.owner, tell("a", &ticket, "Use tabs")).await)).await;
        app.ok(&a, Escalate { assignment: first, reason: "Which colour?".into() }).await;
        app.ok(&a, fail(first, "Crashed")).await;
        let second = app.ok(&b, ack(newest_run(app).await.id)).await.id;
        app.ok(&b, complete(second, "Done")).await;

        app.ok(&app.owner, answer(first, "Blue")).await;
        let next = newest_run(app).await;
        assert_eq!(
            (next.continues, next.follow_ups.iter().map(|it| it.text.as_str()).collect()),
            (Some(second), vec!["Blue"])
        );
    })
    .await;
}

#[tokio::test]
async fn a_reassigned_handoff_takes_them_along_and_nobody_is_told_of_a_loss() {
    Fixture::each(async |app| {
        let (_, ann) = (team(app, ["a", "b"]).await, app.person("ann", Role::Member).await);
        let ticket = app.ok(&app.owner, handoff("a", json!({}))).await.ticket.into();
        app.ok(&ann, tell("a", &ticket, "Add a summary")).await;
        app.ok(&app.owner, ReassignHandoff { task_id: "T".into(), agent: "b".into() }).await;
        assert_eq!((states(app, newest_run(app).await.id).await, notices(app, &ann).await), (vec![Briefed], vec![]));
    })
    .await;
}

#[tokio::test]
async fn another_agents_dispatch_is_a_run_in_its_own_chain_and_a_task_said_again_later_is_a_follow_up() {
    Fixture::each(async |app| {
        let ([bot, lead], [ticket]) = (team(app, ["bot", "lead"]).await, tickets(app).await);
        let id = app.ok(&app.owner, tell("bot", &ticket, "Run the tests")).await.id;
        app.ok(&bot, ack(id)).await;
        let other = app.ok(&lead, tell("bot", &ticket, "Lint it")).await;
        assert_eq!((other.held, other.chain.depth()), (true, 1));

        for (wait, expected) in [(secs(1), vec![]), (mins(5), vec![Waiting])] {
            app.pass(wait).await;
            app.ok(&app.owner, tell("bot", &ticket, "Run the tests")).await;
            assert_eq!(states(app, id).await, expected);
        }
        for status in [Status::InReview, Status::Done] {
            assert!(app.refused(&bot, step(&ticket, status)).await.detail.contains("follow-up waits"));
        }
    })
    .await;
}

#[tokio::test]
async fn a_mention_neither_opens_a_private_ticket_nor_takes_up_a_failed_handoff() {
    Fixture::each(async |app| {
        let bot = runner(app).await;
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Vault", "visibility": "private" }))).await;
        let private =
            app.ok(&app.owner, from::<CreateTicket>(json!({ "title": "Secret", "project": "Vault" }))).await.key;
        let failed = app.ok(&app.owner, handoff("bot", json!({}))).await.ticket;
        app.ok(&bot, DeclineHandoff { task_id: "T".into(), reason: "No".into() }).await;
        for ticket in [private, failed] {
            app.ok(&app.owner, comment(&ticket.into(), "Not for @bot")).await;
        }
        assert_eq!(
            (assignments(app, json!({})).await.len(), events(app, json!({ "kind": "DelegationRefused" })).await.len()),
            (1, 2)
        );
    })
    .await;
}
