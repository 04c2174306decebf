//! A plan runs the leaves of a tree or a project, each when it is ready and has its turn.

use serde_json::json;

use crate::shorthand::*;

/// `ACME-1`, with sub-tickets for the agent `a` from `ACME-2` on.
async fn epic<const N: usize>(app: &Fixture) -> (Actor, TicketRef, [TicketRef; N]) {
    let ([a], [parent], mut steps) = (team(app, ["a"]).await, tickets(app).await, Vec::new());
    configure(app, "a", json!({ "max_parallel": 10 })).await;
    for _ in 0..N {
        steps.push(ticket_with(app, json!({ "parent": parent, "assignee": "a" })).await);
    }
    (a, parent, steps.try_into().unwrap())
}

fn run_plan(parent: &TicketRef) -> RunPlan {
    RunPlan { ticket: Some(parent.clone()), ..RunPlan::default() }
}

fn steer(plan: &Plan, steering: Steering) -> SteerPlan {
    SteerPlan { plan: plan.id, steering }
}

async fn sent(app: &Fixture) -> Vec<Assignment> {
    assignments(app, json!({ "status": "dispatched" })).await
}

async fn sent_keys(app: &Fixture) -> Vec<String> {
    sent(app).await.into_iter().flat_map(|run| run.ticket).collect()
}

async fn finish_first(app: &Fixture, agent: &Actor) {
    finish(app, agent, sent(app).await[0].id, "Done").await;
}

async fn status_of(app: &Fixture, plan: &Plan) -> PlanStatus {
    app.plan(&app.owner, plan.id).await.unwrap().status
}

#[tokio::test]
async fn it_follows_the_links_within_its_limit_and_tells_its_starter_of_the_end() {
    Fixture::each(async |app| {
        let (a, parent, [last, first, ..]) = epic::<4>(app).await;
        block(app, &first, &last).await;
        assert_eq!(sent_keys(app).await, [""; 0], "an assignee starts nothing");
        let plan = app.ok(&app.owner, RunPlan { max_parallel: Some(2), ..run_plan(&parent) }).await;
        assert_eq!(app.refused(&app.owner, run_plan(&parent)).await.code, Code::AlreadyExists);
        for expected in [&["ACME-3", "ACME-4"][..], &["ACME-4", "ACME-5"], &["ACME-2", "ACME-5"], &["ACME-5"]] {
            assert_eq!(
                (sent_keys(app).await, decisions(app, &app.owner).await),
                (expected.iter().map(|&it| it.into()).collect(), vec![])
            );
            finish_first(app, &a).await;
        }
        assert_eq!(status_of(app, &plan).await, PlanStatus::Finished);
        let news = inbox(app, &app.owner).await.into_iter().find(|it| it.plan_id == Some(plan.id)).unwrap();
        assert_eq!(news.text, "The plan has finished. 4 of 4 tickets are done.");
    })
    .await;
}

#[tokio::test]
async fn its_preview_says_what_is_left_out_and_a_stale_one_is_refused() {
    Fixture::each(async |app| {
        let (_, parent, [_, urgent, mine, nobodys, done]) = epic(app).await;
        app.ok(&app.owner, edit(&urgent, json!({ "priority": "urgent" }))).await;
        app.ok(&app.owner, edit(&mine, json!({ "assignee": "me" }))).await;
        app.ok(&app.owner, edit(&nobodys, json!({ "assignee": null }))).await;
        app.ok(&app.owner, force(&done, Status::Done)).await;
        let subject = PlanSubject { ticket: Some(parent.clone()), project: None };
        let preview = app.preview_plan(&app.owner, &subject).await.unwrap();
        assert_eq!(Vec::from_iter(preview.steps.iter().map(|it| &it.ticket.key)), ["ACME-3", "ACME-2"]);
        let reasons = Vec::from_iter(preview.left_out.iter().map(|it| &it.reason));
        assert_eq!(reasons, ["It is assigned to owner, not to an agent.", "It has no assignee."]);

        app.ok(&app.owner, edit(&nobodys, json!({ "assignee": "a" }))).await;
        let stale = RunPlan { preview: Some(preview.fingerprint), ..run_plan(&parent) };
        assert_eq!(app.refused(&app.owner, stale).await.code, Code::VersionConflict);
        assert_eq!(app.refused(&app.owner, run_plan(&mine)).await.code, Code::Invalid);
        assert_eq!(assignments(app, json!({})).await, []);
    })
    .await;
}

#[tokio::test]
async fn a_pause_starts_nothing_more_and_a_stop_cancels_all() {
    Fixture::each(async |app| {
        let (a, parent, _) = epic::<3>(app).await;
        let plan = app.ok(&app.owner, RunPlan { max_parallel: Some(1), ..run_plan(&parent) }).await;
        assert_eq!(app.refused(&a, steer(&plan, Steering::Stop)).await.code, Code::Forbidden);
        for _ in 0..2 {
            app.ok(&app.owner, steer(&plan, Steering::Pause)).await;
        }
        finish_first(app, &a).await;
        assert_eq!(sent_keys(app).await, [""; 0]);
        app.pass(hours(24)).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Stalled]);
        app.ok(&app.owner, steer(&plan, Steering::Resume)).await;
        assert_eq!((sent_keys(app).await, decisions(app, &app.owner).await), (vec!["ACME-3".into()], vec![]));

        app.ok(&app.owner, steer(&plan, Steering::Stop)).await;
        assert_eq!(assignments(app, json!({ "status": "cancelled" })).await.len(), 2);
        assert_eq!(app.refused(&app.owner, steer(&plan, Steering::Resume)).await.code, Code::VersionConflict);
        assert_eq!(app.ok(&app.owner, run_plan(&parent)).await.steps.len(), 2);
    })
    .await;
}

#[tokio::test]
async fn a_spent_budget_pauses_it_and_a_higher_one_lets_it_finish() {
    Fixture::each(async |app| {
        let (a, parent, _) = epic::<2>(app).await;
        let plan =
            app.ok(&app.owner, RunPlan { max_parallel: Some(1), budget_cents: Some(100), ..run_plan(&parent) }).await;
        let run = app.ok(&a, ack(sent(app).await[0].id)).await.id;
        app.ok(&a, spend(run, 120)).await;
        assert_eq!((status_of(app, &plan).await, sent_keys(app).await), (PlanStatus::Paused, vec![]));
        assert!(decisions(app, &app.owner).await.contains(&InboxKind::BudgetStop));
        assert_eq!(app.refused(&app.owner, steer(&plan, Steering::Resume)).await.code, Code::OverBudget);
        let next = StartNow { assignment: newest_run(app).await.id, over_budget: false };
        assert_eq!(app.refused(&app.owner, next).await.code, Code::OverBudget);

        app.ok(&app.owner, EditPlan { plan: plan.id, patch: from(json!({ "budget_cents": 500 })) }).await;
        assert_eq!(app.ok(&app.owner, steer(&plan, Steering::Resume)).await.meter.spent_cents, Some(120));
        for _ in 0..2 {
            finish_first(app, &a).await;
        }
        assert_eq!((status_of(app, &plan).await, decisions(app, &app.owner).await), (PlanStatus::Finished, vec![]));
    })
    .await;
}

#[tokio::test]
async fn a_step_whose_own_budget_is_spent_waits_for_a_person_while_the_others_run() {
    Fixture::each(async |app| {
        let (_, parent, [poor, _]) = epic::<2>(app).await;
        let budget =
            |cents| SetTicketBudget { ticket: poor.clone(), budget_cents: Some(cents), expected_version: None };
        app.ok(&app.owner, budget(0)).await;
        app.ok(&app.owner, run_plan(&parent)).await;
        assert_eq!(sent_keys(app).await, ["ACME-3"]);
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Stalled]);

        app.ok(&app.owner, budget(100)).await;
        assert_eq!((sent(app).await.len(), decisions(app, &app.owner).await), (2, vec![]));
    })
    .await;
}

#[tokio::test]
async fn a_step_that_fails_goes_to_a_person_and_what_it_blocks_waits_for_the_retry() {
    Fixture::each(async |app| {
        let (a, parent, [first, last]) = epic(app).await;
        block(app, &first, &last).await;
        let plan = app.ok(&app.owner, run_plan(&parent)).await;
        let run = app.ok(&a, ack(sent(app).await[0].id)).await.id;
        app.ok(&a, fail(run, "Crashed")).await;
        assert_eq!((sent_keys(app).await, decisions(app, &app.owner).await), (vec![], vec![InboxKind::Returned]));
        assert_eq!(app.ok(&app.owner, Assign::ticket("a".into(), first)).await.chain.plans, [plan.id]);
        for _ in 0..2 {
            finish_first(app, &a).await;
        }
        assert_eq!(status_of(app, &plan).await, PlanStatus::Finished);
    })
    .await;
}

#[tokio::test]
async fn a_private_projects_plan_is_hidden_and_stops_with_its_project() {
    Fixture::each(async |app| {
        let (_, ann) = (team(app, ["a"]).await, app.person("ann", Role::Member).await);
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Vault", "visibility": "private" }))).await;
        ticket_with(app, json!({ "project": "Vault", "assignee": "a" })).await;
        let plan = app.ok(&app.owner, RunPlan { project: Some("Vault".into()), ..RunPlan::default() }).await;
        assert_eq!(app.plans(&ann, &PlanSubject::default(), &Paging::default()).await.unwrap().items, []);
        assert_eq!(app.refused(&ann, steer(&plan, Steering::Stop)).await.code, Code::NotFound);
        app.ok(&app.owner, DeleteProject { project: "Vault".into(), make_public: true }).await;
        assert_eq!((status_of(app, &plan).await, sent_keys(app).await), (PlanStatus::Stopped, vec![]));
    })
    .await;
}

#[tokio::test]
async fn a_plans_decision_is_hidden_when_its_project_is_and_so_is_its_dismissal() {
    Fixture::each(async |app| {
        let (_, ann) = (team(app, ["a"]).await, app.person("ann", Role::Member).await);
        app.ok(&app.owner, CreateProject::named("Vault")).await;
        ticket_with(app, json!({ "project": "Vault", "assignee": "a" })).await;
        app.ok(&ann, RunPlan { project: Some("Vault".into()), budget_cents: Some(0), ..RunPlan::default() }).await;
        assert_eq!(decisions(app, &ann).await, [InboxKind::BudgetStop]);

        let hide = EditProject { project: "Vault".into(), patch: from(json!({ "visibility": "private" })) };
        app.ok(&app.owner, hide).await;
        assert_eq!((inbox(app, &ann).await, decisions(app, &app.owner).await), (vec![], vec![InboxKind::BudgetStop]));
        app.ok(&app.owner, Dismiss { item: inbox(app, &app.owner).await[0].id }).await;
        let trail = json!(app.audit(&ann, &AuditFilter::default(), &Paging::first(200)).await.unwrap()).to_string();
        assert!(!trail.contains("Vault"), "{trail}");
    })
    .await;
}

#[tokio::test]
async fn hidden_steps_are_neither_steered_nor_counted_by_those_who_do_not_see_them() {
    Fixture::each(async |app| {
        let ((a, parent, [_, hidden]), ann) = (epic(app).await, app.person("ann", Role::Member).await);
        app.ok(&app.owner, from::<CreateProject>(json!({ "name": "Vault", "visibility": "private" }))).await;
        app.ok(&app.owner, edit(&hidden, json!({ "project": "Vault" }))).await;
        let plan = app.ok(&app.owner, run_plan(&parent)).await;
        assert_eq!(app.refused(&ann, steer(&plan, Steering::Stop)).await.code, Code::Forbidden);
        let starve = EditPlan { plan: plan.id, patch: from(json!({ "budget_cents": 0 })) };
        assert_eq!(app.refused(&ann, starve).await.code, Code::Forbidden);

        for _ in 0..2 {
            finish_first(app, &a).await;
        }
        let [end] = events(app, json!({ "kind": "PlanFinished" })).await.try_into().unwrap();
        assert!(!json!(end).to_string().contains("2 of 2"), "{end:?}");
    })
    .await;
}

#[tokio::test]
async fn a_step_that_someone_else_has_taken_is_not_started() {
    Fixture::each(async |app| {
        let (a, parent, [_, taken]) = epic(app).await;
        app.ok(&app.owner, RunPlan { max_parallel: Some(1), ..run_plan(&parent) }).await;
        app.ok(&app.owner, edit(&taken, json!({ "assignee": "me" }))).await;
        finish_first(app, &a).await;
        assert_eq!((sent_keys(app).await, decisions(app, &app.owner).await), (vec![], vec![InboxKind::Stalled]));
        app.ok(&app.owner, edit(&taken, json!({ "assignee": "a" }))).await;
        assert_eq!((sent_keys(app).await, decisions(app, &app.owner).await), (vec!["ACME-3".into()], vec![]));
    })
    .await;
}
