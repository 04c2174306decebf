use baton_domain::pictures::RunReport;
use serde_json::{Value, json};

use crate::shorthand::*;

async fn report(app: &Fixture, actor: &Actor, filter: Value) -> RunReport {
    app.run_report(actor, &from(filter)).await.unwrap()
}

#[tokio::test]
async fn each_run_has_who_asked_who_approved_and_what_it_took() {
    Fixture::each(async |app| {
        let ([coder, tester], ann) = (team(app, ["coder", "tester"]).await, app.person("ann", Role::Member).await);
        app.ok(&app.owner, CreateProject::named("Launch")).await;
        let ticket =
            ticket_with(app, json!({ "project": "Launch", "linked_prs": ["https://example.com/pull/7"] })).await;
        let first = start_on(app, &ticket, &coder).await;
        app.ok(&coder, spend(first, 120)).await;
        app.clock.advance(secs(90));
        app.ok(&coder, complete(first, "Done")).await;
        app.ok(&ann, review(&ticket, false, "Once more")).await;
        let second = app.ok(&coder, ack(newest_run(app).await.id)).await.id;
        app.clock.advance(secs(30));
        app.ok(&coder, complete(second, "Done again")).await;
        app.ok(&ann, review(&ticket, true, "Good")).await;
        app.clock.advance(hours(24));
        let chore = app.ok(&tester, ack(give(app, "tester").await)).await.id;
        app.ok(&tester, fail(chore, "No luck")).await;
        give(app, "tester").await;

        let all = report(app, &app.owner, json!({})).await;
        let lines = all.items.iter().map(|it| json!([it.ticket, it.agent, it.approved_by, it.seconds, it.cost_cents]));
        let expected = json!([
            [null, "tester", null, 0, null],
            ["ACME-1", "coder", "ann", 30, null],
            ["ACME-1", "coder", null, 90, 120]
        ]);
        assert_eq!(lines.collect::<Value>(), expected);
        assert_eq!(all.items[2].asked_by.as_deref(), Some(app.owner.name()));
        assert_eq!(all.items[2].pull_requests, ["https://example.com/pull/7"]);
        let total = json!({ "runs": 3, "completed": 2, "seconds": 120, "cost_cents": 120, "unreported_runs": 2 });
        assert_eq!(json!(all.total), total);
        let by_project: Vec<_> = all.by_project.iter().map(|it| (it.name.as_deref(), it.totals.runs)).collect();
        assert_eq!(by_project, [(None, 1), (Some("Launch"), 2)]);

        let filters = [
            (json!({ "agent": "tester" }), 1),
            (json!({ "project": "Launch" }), 2),
            (json!({ "project": "none" }), 1),
            (json!({ "to": "2026-03-02" }), 2),
            (json!({ "from": "2026-03-03" }), 1),
        ];
        for (filter, runs) in filters {
            assert_eq!(report(app, &app.owner, filter.clone()).await.total.runs, runs, "{filter}");
        }
        assert_eq!(code(app.run_report(&app.owner, &from(json!({ "from": "2026-04-01" }))).await), Some(Code::Invalid));

        let private = from(json!({ "visibility": "private" }));
        app.ok(&app.owner, EditProject { project: "Launch".into(), patch: private }).await;
        assert_eq!(report(app, &app.person("milo", Role::Member).await, json!({})).await.total.runs, 1);
    })
    .await;
}

#[tokio::test]
async fn side_work_counts_for_its_ticket_and_is_no_verdict_and_a_persons_claim_is_no_run() {
    Fixture::each(async |app| {
        let ([coder, tester], ann) = (team(app, ["coder", "tester"]).await, app.person("ann", Role::Member).await);
        let [ticket, claimed] = tickets(app).await;
        let run = start_on(app, &ticket, &coder).await;
        let main = app.ok(&coder, complete(run, "Done")).await;
        let check = Assign::in_channel("tester".into(), main.channel_id.into(), "Check it");
        let check = app.ok(&tester, ack(app.ok(&coder, check).await.id)).await.id;
        app.ok(&tester, complete(check, "Fine")).await;
        app.ok(&ann, review(&ticket, true, "Good")).await;
        let claim = app.ok(&ann, ClaimTicket { ticket: claimed }).await.id;
        let rows = app.tickets(&ann, &TicketFilter::default(), &Paging::default()).await.unwrap().items;
        assert_eq!(rows[0].at_work, None);
        app.ok(&ann, complete(claim, "Mine")).await;

        let lines = report(app, &app.owner, json!({})).await.items;
        let lines: Value = lines.iter().map(|it| json!([it.ticket, it.agent, it.approved_by])).collect();
        assert_eq!(lines, json!([["ACME-1", "tester", null], ["ACME-1", "coder", "ann"]]));
    })
    .await;
}

#[tokio::test]
async fn runs_that_ended_at_the_same_moment_are_each_reported_once() {
    let app = Fixture::new(Backend::Sqlite).await;
    team(&app, ["coder"]).await;
    futures::future::join_all((0..510).map(|_| give(&app, "coder"))).await;
    app.ok(&app.owner, RemoveMember { member: "coder".into() }).await;
    assert_eq!(report(&app, &app.owner, json!({ "agent": "coder" })).await.total.runs, 510);
}
