//! A change's run is stated, never guessed.

use serde_json::json;

use crate::shorthand::*;

fn in_run(agent: &Actor, run: AssignmentId) -> Actor {
    agent.clone().in_run(Some(run)).unwrap()
}

#[tokio::test]
async fn a_change_belongs_to_the_run_that_it_names_and_an_unnamed_one_to_none_of_several() {
    Fixture::each(async |app| {
        let ([agent, helper], [one, two, named, unnamed]) = (team(app, ["bot", "helper"]).await, tickets(app).await);
        let (first, second) = (start_on(app, &one, &agent).await, start_on(app, &two, &agent).await);
        let raise = |ticket| edit(ticket, json!({ "priority": "high" }));
        app.ok(&in_run(&agent, first), raise(&named)).await;
        app.ok(&agent, raise(&unnamed)).await;
        app.ok(&agent, raise(&one)).await;
        let filed: Vec<_> =
            events(app, json!({ "kind": "TicketUpdated" })).await.iter().map(|it| it.assignment_id).collect();
        assert_eq!(filed, [Some(first), None, Some(first)]);

        let parts = [
            app.ok(&in_run(&agent, first), delegate("helper", None)).await,
            app.ok(&agent, delegate("helper", None)).await,
        ];
        assert_eq!(parts.map(|part| part.assignment.chain.parent), [Some(first), None]);
        assert_eq!(app.refused(&in_run(&helper, first), raise(&two)).await.code, Code::Forbidden);

        app.ok(&app.owner, Undo { assignment: Some(second), ..Undo::default() }).await;
        assert_eq!([app.get(&named).await.priority, app.get(&unnamed).await.priority], [Priority::High; 2]);
        assert_eq!(app.refused(&in_run(&agent, second), raise(&two)).await.code, Code::AssignmentFinished);
    })
    .await;
}

#[tokio::test]
async fn a_runs_token_speaks_for_that_run_alone_and_ends_with_it() {
    Fixture::each(async |app| {
        let ([agent], [one, two, free]) = (team(app, ["bot"]).await, tickets(app).await);
        let (first, second) = (start_on(app, &one, &agent).await, start_on(app, &two, &agent).await);
        let token = app.ok(&agent, IssueRunToken { assignment: first, supervised: false }).await.token.unwrap().0;
        let command = app.actor_for_token(&token, Via::Rest).await.unwrap();
        app.ok(&command, edit(&two, json!({ "priority": "high" }))).await;
        assert_eq!(events(app, json!({ "kind": "TicketUpdated" })).await[0].assignment_id, Some(first));

        assert_eq!(app.refused(&command, complete(second, "Not mine")).await.code, Code::Forbidden);
        assert_eq!(
            app.refused(&command, IssueRunToken { assignment: first, supervised: false }).await.code,
            Code::Forbidden
        );
        assert_eq!(app.refused(&command, ClaimTicket { ticket: free }).await.code, Code::Forbidden);
        assert_eq!(code(app.connect(&command, Offer::default()).await), Some(Code::Forbidden));
        assert!(command.clone().in_run(Some(second)).is_err());

        app.ok(&agent, complete(first, "Done")).await;
        assert_eq!(code(app.actor_for_token(&token, Via::Rest).await), Some(Code::Unauthenticated));
        assert_eq!(app.refused(&command, comment(&one, "Still here")).await.code, Code::Unauthenticated);
    })
    .await;
}

#[tokio::test]
async fn naming_a_shallow_run_sheds_no_depth_but_a_pipeline_takes_the_events_own_chain() {
    Fixture::each(async |app| {
        let ([lead, worker], [led, own, other]) = (team(app, ["lead", "worker"]).await, tickets(app).await);
        start_on(app, &led, &lead).await;
        pass_on(app, &lead, &worker, delegate("worker", Some(&led))).await;
        let shallow = in_run(&worker, start_on(app, &own, &worker).await);
        assert_eq!(app.refused(&shallow, delegate("lead", None)).await.code, Code::DelegationCycle);

        pipeline(
            app,
            "TicketAssigned",
            json!({}),
            json!([{ "type": "dispatch", "agent": "lead", "description": "Look" }]),
        )
        .await;
        app.ok(&shallow, edit(&other, json!({ "assignee": "me" }))).await;
        assert_eq!(runs(app).await[0].status, RunStatus::Running);
    })
    .await;
}

#[tokio::test]
async fn work_beyond_a_connections_capacity_waits_without_timing_out() {
    Fixture::each(async |app| {
        let [agent] = team(app, ["bot"]).await;
        let (first, second) = (give(app, "bot").await, give(app, "bot").await);
        app.connect(&agent, Offer { parallel: Some(1), ..Offer::default() }).await.unwrap().close().await.unwrap();
        app.ok(&agent, ack(first)).await;
        app.pass(mins(10)).await;
        assert_eq!(state(app, second).await, AssignmentStatus::Queued);
        app.ok(&agent, complete(first, "Done")).await;
        assert_eq!(state(app, second).await, AssignmentStatus::Dispatched);
    })
    .await;
}

#[tokio::test]
async fn the_token_of_a_persons_run_has_none_of_a_persons_rights() {
    Fixture::each(async |app| {
        let ([ticket], create) = (tickets(app).await, || from::<CreateToken>(json!({ "name": "Lasting" })));
        let own = app.ok(&app.owner, create()).await.token.unwrap().0;
        let owner = app.actor_for_token(&own, Via::Rest).await.unwrap();
        let assignment = app.ok(&owner, ClaimTicket { ticket }).await.id;
        let token = app.ok(&owner, IssueRunToken { assignment, supervised: false }).await.token.unwrap().0;
        let command = app.actor_for_token(&token, Via::Rest).await.unwrap();
        assert_eq!(app.refused(&command, create()).await.code, Code::Forbidden);
    })
    .await;
}
