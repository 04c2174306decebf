//! The guards on depth and cycles, and the attempts to get round them.

use baton_domain::Command;
use serde_json::json;

use crate::shorthand::*;

/// owner → a → b → c → d, each on a ticket under the one before. Returns the agents, with `e`, and d's work.
async fn deepest(app: &Fixture) -> ([Actor; 5], TicketRef, AssignmentId) {
    let (agents, [mut ticket]) = (team(app, ["a", "b", "c", "d", "e"]).await, tickets(app).await);
    let mut assignment = start_on(app, &ticket, &agents[0]).await;
    for pair in agents[..4].windows(2) {
        (ticket, assignment) = pass_on(app, &pair[0], &pair[1], delegate(pair[1].name(), Some(&ticket))).await;
    }
    (agents, ticket, assignment)
}

#[tokio::test]
async fn a_refusal_names_the_chain_is_audited_and_leaves_nothing_half_made() {
    Fixture::each(async |app| {
        let ([_, _, c, d, _], ticket, _) = deepest(app).await;
        let deep = app.get(&ticket).await;
        assert_eq!((deep.origin_kind, deep.delegation_depth), (OriginKind::AgentDelegation, 3));
        assert_eq!((deep.delegated_by, deep.delegation_root.as_deref()), (c.principal, Some("ACME-1")));

        let head = app.chain_head(&d).await.unwrap().seq;
        let refusal = app.refused(&d, delegate("e", Some(&ticket))).await;
        assert!(
            refusal.detail.starts_with("Delegation refused: owner → a → b → c → d → e would be 4 hops"),
            "{refusal}"
        );
        let left: Vec<_> =
            app.audit_records(&app.owner, head, 10).await.unwrap().iter().map(|it| it.to_event().unwrap()).collect();
        assert_eq!(
            left.iter().map(|it| (it.kind, it.note.as_ref())).collect::<Vec<_>>(),
            [(EventKind::DelegationRefused, Some(&refusal.detail))]
        );
        assert_eq!(app.new_ticket("Next").await.as_str(), "ACME-5");
        app.ok(&d, CreateTicket { parent: Some(ticket), ..CreateTicket::titled("It may still split its own") }).await;
    })
    .await;
}

#[tokio::test]
async fn no_command_and_no_manoeuvre_gets_past_the_depth() {
    Fixture::each(async |app| {
        let ([.., d, _], ticket, assignment) = deepest(app).await;
        let elsewhere = app.new_ticket("Elsewhere").await;
        let all_are_refused = async |parent: Option<&TicketRef>| {
            let ways: [Command; 5] = [
                delegate("e", parent).into(),
                DelegateTicket(delegate("e", parent)).into(),
                handoff("e", json!({ "parent": parent })).into(),
                Assign::ticket("e".into(), parent.unwrap_or(&elsewhere).clone()).into(),
                say(parent.map_or("general", TicketRef::as_str), "/assign @e Work").into(),
            ];
            for way in ways {
                assert_eq!(code(app.run(&d, way.clone(), None).await), Some(Code::DelegationDepth), "{way:?}");
            }
        };
        all_are_refused(None).await;
        all_are_refused(Some(&elsewhere)).await;

        app.ok(&d, edit(&ticket, json!({ "parent": null, "assignee": null }))).await;
        all_are_refused(Some(&ticket)).await;

        let own: TicketRef = app.ok(&d, CreateTicket::titled("Made to be claimed")).await.key.into();
        app.ok(&d, complete(assignment, "Finished first")).await;
        all_are_refused(None).await;

        app.pass(hours(1)).await;
        all_are_refused(Some(&ticket)).await;
        app.ok(&d, ClaimTicket { ticket: own.clone() }).await;
        all_are_refused(Some(&own)).await;
    })
    .await;
}

#[tokio::test]
async fn a_mention_carries_the_chain_and_a_persons_request_starts_a_new_one() {
    Fixture::each(async |app| {
        let ([a, .., d, e], ticket, _) = deepest(app).await;
        app.ok(&d, comment(&ticket, "@e delegate this for me")).await;
        assert_eq!(app.refused(&e, delegate("a", None)).await.code, Code::DelegationDepth);

        let fresh = app.new_ticket("From a person").await;
        start_on(app, &fresh, &d).await;
        let (child, _) = pass_on(app, &d, &a, delegate("a", Some(&fresh))).await;
        assert_eq!(app.get(&child).await.delegation_depth, 1);
    })
    .await;
}

#[tokio::test]
async fn nobody_in_the_chain_is_given_its_work_again_not_even_as_a_fallback() {
    Fixture::each(async |app| {
        let ([a, b], [root]) = (team(app, ["a", "b"]).await, tickets(app).await);
        configure(app, "b", json!({ "fallback_agent": "a" })).await;
        start_on(app, &root, &a).await;
        let (child, assignment) = pass_on(app, &a, &b, delegate("b", Some(&root))).await;
        for target in ["a", "b"] {
            assert_eq!(app.refused(&b, delegate(target, Some(&child))).await.code, Code::DelegationCycle);
        }
        app.ok(&b, fail(assignment, "No")).await;
        assert_eq!(events(app, json!({ "kind": "DelegationRefused" })).await.len(), 3);
        assert_eq!(
            (assignments(app, json!({})).await.len(), decisions(app, &app.owner).await),
            (2, vec![InboxKind::Returned])
        );
    })
    .await;
}

#[tokio::test]
async fn a_persons_token_over_mcp_is_bound_like_an_agent() {
    Fixture::each(async |app| {
        let (_, [ticket]) = (team(app, ["a"]).await, tickets(app).await);
        app.ok(&app.owner, SetTicketBudget { ticket: ticket.clone(), budget_cents: Some(0), expected_version: None })
            .await;
        let borrowed = over_mcp(&app.owner);
        assert_eq!(app.refused(&borrowed, delegate("a", Some(&ticket))).await.code, Code::DelegationBudget);
        assert_eq!(app.refused(&app.owner, delegate("a", Some(&ticket))).await.code, Code::OverBudget);
        let confirmed = || Assign { over_budget: true, ..Assign::ticket("a".into(), ticket.clone()) };
        assert_eq!(app.refused(&borrowed, confirmed()).await.code, Code::DelegationBudget);
        let assignment = app.ok(&app.owner, confirmed()).await.id;
        assert_eq!(app.refused(&borrowed, cancel(assignment)).await.code, Code::Forbidden);
        assert_eq!(
            app.refused(&borrowed, SetTicketBudget { ticket, budget_cents: None, expected_version: None }).await.code,
            Code::Forbidden
        );
    })
    .await;
}

#[tokio::test]
async fn a_parent_goes_to_review_when_its_last_child_ends_and_the_delegator_hears_each_result() {
    Fixture::each(async |app| {
        let ([lead, b, c], [root]) = (team(app, ["lead", "b", "c"]).await, tickets(app).await);
        let own = start_on(app, &root, &lead).await;
        let (_, first) = pass_on(app, &lead, &b, delegate("b", Some(&root))).await;
        let later: TicketRef = app.ok(&lead, DelegateTicket(delegate("c", Some(&root)))).await.key.into();
        app.ok(&lead, complete(own, "Split it up")).await;
        app.ok(&b, complete(first, "Half, says @c")).await;
        assert_eq!(app.get(&root).await.status, Status::InProgress);

        let told = app.comments(&lead, &root, &Paging::default()).await.unwrap().items.pop().unwrap();
        assert!(told.content.contains("Half") && told.mentions == [lead.principal.clone().unwrap()], "{told:?}");

        let second = app.ok(&lead, Assign::ticket("c".into(), later)).await;
        assert_eq!(second.chain.to_string(), "owner → lead → c");
        app.ok(&c, complete(app.ok(&c, ack(second.id)).await.id, "The rest")).await;
        assert_eq!(app.get(&root).await.status, Status::InReview);
    })
    .await;
}

#[tokio::test]
async fn a_delegated_ticket_that_is_never_dispatched_reaches_a_person() {
    Fixture::each(async |app| {
        let [a, _] = team(app, ["a", "b"]).await;
        app.ok(&a, DelegateTicket(delegate("b", None))).await;
        app.pass(hours(24)).await;
        assert_eq!(
            (assignments(app, json!({})).await, decisions(app, &app.owner).await),
            (vec![], vec![InboxKind::Unattended])
        );
    })
    .await;
}
