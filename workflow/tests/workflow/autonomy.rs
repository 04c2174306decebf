use baton_domain::Command;
use serde_json::json;

use crate::shorthand::{Autonomy::*, *};

async fn set_in(app: &Fixture, channel: &str, agent: &str, level: Autonomy) {
    app.ok(&app.owner, SetChannelAutonomy { channel: channel.into(), agent: agent.into(), autonomy: Some(level) })
        .await;
}

async fn awaiting<A: baton_domain::Action>(app: &Fixture, agent: &Actor, action: A) -> ApprovalId {
    let answer = app.refused(agent, action).await;
    assert_eq!(answer.code, Code::AwaitingApproval, "{answer}");
    answer.approval_id.unwrap()
}

fn decide(approval: ApprovalId, approve: bool) -> DecideApproval {
    DecideApproval { approval, approve, reason: None, preview: None }
}

#[tokio::test]
async fn an_observer_talks_and_reports_on_its_own_work_and_changes_nothing() {
    Fixture::each(async |app| {
        let ([watcher, other], [ticket, free]) = (team(app, ["watcher", "other"]).await, tickets(app).await);
        for agent in ["watcher", "other"] {
            configure(app, agent, json!({ "autonomy": "observe_only" })).await;
        }
        let (own, others) =
            (start_on(app, &ticket, &watcher).await, app.ok(&other, ack(give(app, "other").await)).await.id);
        let changes: [Command; 6] = [
            CreateTicket::titled("New").into(),
            step(&ticket, Status::Done).into(),
            ClaimTicket { ticket: free }.into(),
            CreateProject::named("New").into(),
            say("general", "/assign @other Work").into(),
            Escalate { assignment: others, reason: "Not mine".into() }.into(),
        ];
        for change in changes {
            assert_eq!(code(app.run(&watcher, change.clone(), None).await), Some(Code::ObserveOnly), "{change:?}");
        }
        app.ok(&watcher, comment(&ticket, "/escalate I may not")).await;
        app.ok(&watcher, progress(own, "Looked")).await;
        app.ok(&watcher, complete(own, "Seen")).await;
    })
    .await;
}

#[tokio::test]
async fn an_approved_change_is_previewed_runs_once_and_is_audited_under_both_names() {
    Fixture::each(async |app| {
        let ([bot], [ticket]) = (team(app, ["bot"]).await, tickets(app).await);
        let (asker, bystander) = (app.person("asker", Role::Member).await, app.person("bystander", Role::Member).await);
        configure(app, "bot", json!({ "autonomy": "act_with_approval" })).await;
        app.ok(&bot, ack(app.ok(&asker, Assign::ticket("bot".into(), ticket.clone())).await.id)).await;

        let change = edit(&ticket, json!({ "priority": "urgent" }));
        let id = awaiting(app, &bot, change.clone()).await;
        assert_eq!((awaiting(app, &bot, change).await, app.get(&ticket).await.priority), (id, Priority::None));
        assert_eq!(inbox(app, &asker).await[0].text, "bot changed the priority of ACME-1 from No priority to Urgent");
        for outsider in [&bot, &over_mcp(&asker), &bystander] {
            assert_eq!(app.refused(outsider, decide(id, true)).await.code, Code::Forbidden);
        }

        assert_eq!(app.ok(&asker, decide(id, true)).await.status, ApprovalStatus::Approved);
        assert_eq!(app.refused(&app.owner, decide(id, true)).await.code, Code::AlreadyDecided);
        let made = events(app, json!({ "kind": "TicketUpdated" })).await;
        assert_eq!(
            made.iter().map(|it| (it.actor.id, it.approved_by.clone())).collect::<Vec<_>>(),
            [(bot.id(), asker.principal.clone())]
        );
        assert!(inbox(app, &bot).await.iter().any(|item| item.text.contains("asker approved your change")));
        assert_eq!(decisions(app, &asker).await, []);
    })
    .await;
}

#[tokio::test]
async fn an_approved_change_is_checked_again_and_a_rejected_one_never_runs() {
    Fixture::each(async |app| {
        let ([bot], [a, b]) = (team(app, ["bot"]).await, tickets(app).await);
        configure(app, "bot", json!({ "autonomy": "act_with_approval" })).await;
        assert_eq!(
            app.refused(&bot, relate(&a, RelationKind::Blocking, &a)).await.code,
            Code::Cycle,
            "the rules come first"
        );

        let link = awaiting(app, &bot, relate(&a, RelationKind::Blocking, &b)).await;
        let project = awaiting(app, &bot, CreateProject::named("New")).await;
        app.ok(&app.owner, relate(&b, RelationKind::Blocking, &a)).await;
        let stale = app.ok(&app.owner, decide(link, true)).await;
        assert!(stale.status == ApprovalStatus::Refused && stale.outcome.unwrap().contains("cycle"));
        assert_eq!(app.ok(&app.owner, decide(project, false)).await.status, ApprovalStatus::Rejected);
        assert_eq!(app.projects(&bot).await.unwrap(), []);

        let keyed = || app.execute_once(&bot, CreateTicket::titled("Once"), Some("k".into()));
        let id = keyed().await.unwrap_err().into_refusal().approval_id.unwrap();
        app.ok(&app.owner, decide(id, true)).await;
        assert_eq!(keyed().await.unwrap().key, "ACME-3", "a retry gets the approved command's reply");
    })
    .await;
}

#[tokio::test]
async fn the_lower_of_the_targets_level_and_the_current_works_holds_and_tickets_inherit() {
    Fixture::each(async |app| {
        let ([bot], [strict, plain]) = (team(app, ["bot"]).await, tickets(app).await);
        let label = |ticket| edit(ticket, json!({ "labels": ["x"] }));
        set_in(app, strict.as_str(), "bot", ObserveOnly).await;
        assert_eq!(app.refused(&bot, label(&strict)).await.code, Code::ObserveOnly);

        let work = app.ok(&bot, ack(give(app, "bot").await)).await.id;
        let made_there: TicketRef = app.ok(&bot, CreateTicket::titled("From general")).await.key.into();
        set_in(app, "general", "bot", ActWithApproval).await;
        awaiting(app, &bot, label(&plain)).await;

        app.ok(&bot, complete(work, "Done")).await;
        app.ok(&bot, label(&plain)).await;
        awaiting(app, &bot, label(&made_there)).await;
    })
    .await;
}

#[tokio::test]
async fn delegating_borrows_no_freedom() {
    Fixture::each(async |app| {
        let ([careful, _], [ticket]) = (team(app, ["careful", "free"]).await, tickets(app).await);
        configure(app, "careful", json!({ "autonomy": "act_with_approval" })).await;
        assert_eq!(app.refused(&careful, delegate("free", Some(&ticket))).await.code, Code::DelegationAutonomy);

        set_in(app, ticket.as_str(), "free", ActWithApproval).await;
        app.ok(&app.owner, decide(awaiting(app, &careful, delegate("free", Some(&ticket))).await, true)).await;
        assert_eq!(assignments(app, json!({})).await[0].chain.to_string(), "careful → free");
    })
    .await;
}

#[tokio::test]
async fn a_delegation_that_is_approved_late_keeps_the_chain_budget_and_channel_that_it_was_asked_in() {
    Fixture::each(async |app| {
        let ([a, b, _], [root]) = (team(app, ["a", "b", "c"]).await, tickets(app).await);
        start_on(app, &root, &a).await;
        let (part, work) = pass_on(app, &a, &b, delegate("b", Some(&root))).await;
        for agent in ["b", "c"] {
            set_in(app, "ACME-1", agent, Autonomy::ActWithApproval).await;
        }
        let approval = awaiting(app, &b, delegate("c", None)).await;
        app.ok(&b, complete(work, "Asked")).await;
        app.pass(hours(2)).await;
        assert_eq!(app.ok(&app.owner, decide(approval, true)).await.status, ApprovalStatus::Approved);

        let given = assignments(app, serde_json::json!({ "agent": "c" })).await.pop().unwrap();
        assert!(given.chain.depth() == 2 && given.chain.trees.contains(&app.get(&root).await.id), "{given:?}");
        let made = app.get(&given.ticket.unwrap().into()).await;
        assert_eq!(made.channel_id, Some(app.get(&part).await.id.into()));
    })
    .await;
}
