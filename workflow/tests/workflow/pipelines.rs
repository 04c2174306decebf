use serde_json::{Value, json};

use crate::shorthand::*;

fn dispatch(agent: &str, description: &str) -> Value {
    json!({ "type": "dispatch", "agent": agent, "description": description })
}

fn message(content: &str) -> Value {
    json!({ "type": "message", "content": content })
}

async fn cancelled(app: &Fixture, fields: Value) -> TicketRef {
    let ticket = app.ok(&app.owner, from::<CreateTicket>(fields)).await.key.into();
    app.ok(&app.owner, step(&ticket, Status::Cancelled)).await;
    ticket
}

/// Has the agent take up the work that waits for it.
async fn take_up(app: &Fixture, agent: &Actor) -> Option<Assignment> {
    app.catch_up().await;
    let work = assignments(app, json!({ "agent": agent.name(), "status": "dispatched" })).await.pop()?;
    Some(app.ok(agent, ack(work.id)).await)
}

async fn comments(app: &Fixture, ticket: &TicketRef) -> Vec<Message> {
    app.comments(&app.owner, ticket, &Paging::default()).await.unwrap().items
}

#[tokio::test]
async fn steps_run_in_order_pass_results_on_and_leave_the_ticket_alone() {
    Fixture::each(async |app| {
        let [writer] = team(app, ["writer"]).await;
        let approval = json!({ "type": "approval", "text": "Publish {{ previous.result }}?" });
        let steps = json!([
            dispatch("writer", "On {{ ticket.title }}"),
            approval,
            message("{{ step1.result }}, {{ previous.result }}")
        ]);
        pipeline(app, "TicketAssigned", json!({}), steps).await;
        let fields = json!({ "title": "{{ 7 }} {% if", "assignee": "me" });
        let before = app.ok(&app.owner, from::<CreateTicket>(fields)).await;

        let work = take_up(app, &writer).await.unwrap();
        assert_eq!((work.description.as_str(), work.ticket), ("On {{ 7 }} {% if", None));
        app.ok(&writer, complete(work.id, "/assign @writer more")).await;
        let run = runs(app).await.remove(0);
        assert_eq!(work.pipeline.unwrap().run_id, run.id);
        let letter = inbox(app, &app.owner).await.remove(0);
        assert_eq!((letter.text.as_str(), letter.step), ("Publish /assign @writer more?", Some(2)));

        let verdict = DecideStep { run: run.id, step: Some(2), approve: true, reason: None };
        let stale = DecideStep { step: Some(1), ..verdict.clone() };
        assert_eq!(app.refused(&app.owner, stale).await.code, Code::AlreadyDecided);
        assert_eq!(app.refused(&app.person("mia", Role::Member).await, verdict.clone()).await.code, Code::Forbidden);
        app.ok(&app.owner, verdict.clone()).await;
        assert_eq!(app.refused(&app.owner, verdict).await.code, Code::AlreadyDecided);
        assert_eq!(runs(app).await[0].status, RunStatus::Completed);

        // A result is text: neither a command nor a mention.
        let said = comments(app, &before.id.into()).await.pop().unwrap();
        assert_eq!((said.content.as_str(), said.mentions), ("/assign @writer more, Approved by owner.", vec![]));
        assert_eq!(assignments(app, json!({})).await.len(), 1);
        assert_eq!(app.get(&before.id.into()).await, before);
        assert_eq!(decisions(app, &app.owner).await, []);
    })
    .await;
}

#[tokio::test]
async fn only_matching_events_from_while_it_is_on_start_a_run() {
    Fixture::each(async |app| {
        let wanted =
            json!({ "title": "Wanted", "labels": ["bug"], "priority": "high", "assignee": "me", "project": "P" });
        app.ok(&app.owner, CreateProject::named("P")).await;
        cancelled(app, wanted.clone()).await;
        let filter = json!({ "label": "bug", "priority": "high", "assignee": "me", "project": "P" });
        let id = pipeline(app, "TicketCancelled", filter, json!([message("Gone")])).await.id;
        for field in ["labels", "priority", "assignee", "project"] {
            let mut other = wanted.clone();
            other.as_object_mut().unwrap().remove(field);
            cancelled(app, other).await;
        }
        let turn = |enabled| EditPipeline { pipeline: id, patch: from(json!({ "enabled": enabled })) };
        app.catch_up().await;
        app.ok(&app.owner, turn(false)).await;
        cancelled(app, wanted.clone()).await;
        app.ok(&app.owner, turn(true)).await;
        let ticket = cancelled(app, wanted).await;
        assert_eq!(runs(app).await.iter().map(|run| run.ticket.key.as_str()).collect::<Vec<_>>(), [ticket.as_str()]);
    })
    .await;
}

#[tokio::test]
async fn two_nodes_start_one_run_for_each_event_and_one_dispatch_for_each_step() {
    Fixture::each(async |app| {
        team(app, ["writer"]).await;
        pipeline(app, "TicketCancelled", json!({}), json!([message("Hello"), dispatch("writer", "Go")])).await;
        for _ in 0..10 {
            cancelled(app, json!({ "title": "One" })).await;
        }
        let other = second_node(app).await;
        tokio::try_join!(app.follow_logs(), other.follow_logs()).unwrap();
        tokio::try_join!(app.fire_due_timers(), other.fire_due_timers()).unwrap();
        assert_eq!((runs(app).await.len(), assignments(app, json!({})).await.len()), (10, 10));
        assert_eq!(events(app, json!({ "kind": "MessagePosted" })).await.len(), 10);
    })
    .await;
}

#[tokio::test]
async fn a_failed_step_tells_the_owner_who_retries_from_there() {
    Fixture::each(async |app| {
        let [first, second, third] = team(app, ["first", "second", "third"]).await;
        configure(app, "first", json!({ "fallback_agent": "second" })).await;
        let steps = |agent| json!([message("Once"), dispatch(agent, "Go")]);
        let id = pipeline(app, "TicketCancelled", json!({}), steps("first")).await.id;
        let ticket = cancelled(app, json!({ "title": "One" })).await;
        for agent in [&first, &second] {
            assert_eq!(decisions(app, &app.owner).await, []);
            app.ok(agent, fail(take_up(app, agent).await.unwrap().id, "No disk")).await;
        }
        let run = runs(app).await.remove(0);
        assert_eq!(
            (run.status, decisions(app, &app.owner).await),
            (RunStatus::Failed, vec![InboxKind::PipelineFailed])
        );
        assert_eq!(inbox(app, &app.owner).await[0].text, "Step 2 failed. second: Failed. No disk");

        app.ok(&app.owner, EditPipeline { pipeline: id, patch: from(json!({ "steps": steps("third") })) }).await;
        app.ok(&app.owner, RetryRun { run: run.id }).await;
        app.ok(&third, complete(take_up(app, &third).await.unwrap().id, "Done")).await;
        assert_eq!((runs(app).await[0].status, decisions(app, &app.owner).await), (RunStatus::Completed, vec![]));
        assert_eq!(comments(app, &ticket).await.iter().filter(|it| it.content == "Once").count(), 1);
        assert_eq!(app.refused(&app.owner, RetryRun { run: run.id }).await.code, Code::Invalid);
    })
    .await;
}

#[tokio::test]
async fn a_late_result_that_is_accepted_completes_its_step() {
    Fixture::each(async |app| {
        let [slow, second] = team(app, ["slow", "second"]).await;
        configure(app, "slow", json!({ "fallback_agent": "second" })).await;
        let steps = json!([dispatch("slow", "Go"), message("{{ previous.result }}")]);
        pipeline(app, "TicketCancelled", json!({}), steps).await;
        let ticket = cancelled(app, json!({ "title": "One" })).await;
        let work = take_up(app, &slow).await.unwrap();
        app.clock.advance(jiff::SignedDuration::from_hours(24));
        let fallback = take_up(app, &second).await.unwrap();

        assert_eq!(app.refused(&slow, complete(work.id, "Done after all")).await.code, Code::AssignmentFinished);
        app.ok(&app.owner, baton_domain::assignments::AcceptLateResult { assignment: work.id }).await;
        assert_eq!(state(app, fallback.id).await, AssignmentStatus::Cancelled);
        assert_eq!(runs(app).await[0].status, RunStatus::Completed);
        assert_eq!(comments(app, &ticket).await.pop().unwrap().content, "Done after all");
    })
    .await;
}

#[tokio::test]
async fn a_run_ends_when_it_is_cancelled_or_rejected_or_its_pipeline_goes() {
    Fixture::each(async |app| {
        let [writer] = team(app, ["writer"]).await;
        let steps = json!([{ "type": "approval", "text": "Go?" }, dispatch("writer", "Go")]);
        let id = pipeline(app, "TicketCancelled", json!({}), steps).await.id;
        for _ in 0..3 {
            cancelled(app, json!({ "title": "One" })).await;
        }
        let all = runs(app).await;
        for (run, approve) in [(all[0].id, false), (all[1].id, true)] {
            app.ok(&app.owner, DecideStep { run, step: None, approve, reason: None }).await;
        }
        let work = take_up(app, &writer).await.unwrap();
        app.ok(&app.owner, CancelRun { run: all[1].id }).await;
        assert_eq!(state(app, work.id).await, AssignmentStatus::Cancelled);
        app.ok(&app.owner, DeletePipeline { pipeline: id }).await;
        assert!(runs(app).await.iter().all(|run| run.status == RunStatus::Cancelled));
        assert_eq!(decisions(app, &app.owner).await, []);
    })
    .await;
}

#[tokio::test]
async fn pipelines_whose_agents_pass_a_ticket_back_and_forth_stop_at_the_cycle_guard() {
    Fixture::each(async |app| {
        let (agents, [ticket]) = (team(app, ["ping", "pong"]).await, tickets(app).await);
        for name in ["ping", "pong"] {
            pipeline(app, "TicketAssigned", json!({ "assignee": name }), json!([dispatch(name, "Pass it on")])).await;
        }
        app.ok(&app.owner, edit(&ticket, json!({ "assignee": "ping" }))).await;
        for turn in 0..20 {
            let (agent, other) = (&agents[turn % 2], &agents[1 - turn % 2]);
            let Some(work) = take_up(app, agent).await else { break };
            app.ok(agent, edit(&ticket, json!({ "assignee": other.name() }))).await;
            app.ok(agent, complete(work.id, "Passed")).await;
        }
        assert_eq!(assignments(app, json!({})).await.pop().unwrap().chain.to_string(), "owner → ping → pong");
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::PipelineFailed]);
        assert_eq!(
            events(app, json!({ "kind": "DelegationRefused" })).await[0].after(Field::Code),
            Some(Code::DelegationCycle)
        );
    })
    .await;
}

#[tokio::test]
async fn pipelines_that_call_agents_by_name_stop_at_the_loop_breaker_and_a_person_is_told_once() {
    Fixture::each(async |app| {
        let (agents, [ticket]) = (team(app, ["ping", "pong", "scribe"]).await, tickets(app).await);
        for name in ["ping", "pong"] {
            let steps = json!([message(&format!("@{name} your turn")), dispatch("scribe", "Note it")]);
            pipeline(app, "TicketAssigned", json!({ "assignee": name }), steps).await;
        }
        app.ok(&app.owner, edit(&ticket, json!({ "assignee": "ping" }))).await;
        let mut turns = 0;
        while runs(app).await.len() < 30 && !comments(app, &ticket).await.pop().unwrap().mentions.is_empty() {
            app.ok(&agents[turns % 2], edit(&ticket, json!({ "assignee": agents[1 - turns % 2].name() }))).await;
            turns += 1;
        }
        assert_eq!((turns, runs(app).await.pop().unwrap().status), (5, RunStatus::Failed));
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::LoopBreaker]);
    })
    .await;
}

#[tokio::test]
async fn a_pipeline_is_checked_when_it_is_saved_and_changed_only_by_its_keepers() {
    Fixture::each(async |app| {
        let ([agent], mia) = (team(app, ["writer"]).await, app.person("mia", Role::Member).await);
        let new = |steps| from::<CreatePipeline>(json!({ "name": "P", "trigger": "TicketFailed", "steps": steps }));
        for (step, cause) in [(message("{{ ticket.name }}"), "ticket.name"), (dispatch("nobody", "Go"), "nobody")] {
            let refusal = app.refused(&mia, new(json!([message("Fine"), step]))).await;
            assert!(
                refusal.code == Code::Invalid && refusal.detail.starts_with("Step 2") && refusal.detail.contains(cause),
                "{refusal}"
            );
        }
        assert_eq!(app.refused(&agent, new(json!([message("Fine")]))).await.code, Code::Forbidden);
        let (hers, owners) =
            (app.ok(&mia, new(json!([message("A")]))).await, app.ok(&app.owner, new(json!([message("B")]))).await);
        assert_eq!(app.refused(&mia, DeletePipeline { pipeline: owners.id }).await.code, Code::Forbidden);
        app.ok(&app.owner, DeletePipeline { pipeline: hers.id }).await;
    })
    .await;
}

#[tokio::test]
async fn a_message_for_an_archived_channel_fails_its_step() {
    Fixture::each(async |app| {
        let _agents = team(app, ["writer"]).await;
        let steps = json!([{ "type": "message", "content": "Gone", "channel": "general" }]);
        pipeline(app, "TicketCancelled", json!({}), steps).await;
        app.ok(&app.owner, EditChannel { channel: "general".into(), patch: from(json!({ "archived": true })) }).await;
        cancelled(app, json!({ "title": "Announce it" })).await;
        app.catch_up().await;
        assert_eq!(runs(app).await[0].status, RunStatus::Failed);
        assert!(inbox(app, &app.owner).await[0].text.contains("archived"));
    })
    .await;
}
