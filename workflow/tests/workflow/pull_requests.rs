//! What a forge's pull requests do to the tickets that they name.

use PullState::{Closed, Merged, Open};
use serde_json::json;

use crate::shorthand::*;

#[tokio::test]
async fn a_ticket_is_done_when_the_last_open_one_that_closes_it_is_merged() {
    Fixture::each(async |app| {
        let [ticket] = tickets(app).await;
        note(app, RemotePullRequest { branch: "ada/acme-1-first".into(), ..pull_request(1, "First", Open) }).await;
        note(
            app,
            RemotePullRequest { checks: Some(Checks::Failing), ..pull_request(2, "ACME-1, ACME-99: second", Open) },
        )
        .await;
        note(app, pull_request(3, "Part of ACME-1", Open)).await;
        let links = app.pull_requests(&app.owner, &ticket).await.unwrap();
        let shown: Vec<_> = links.iter().map(|it| (it.checks, it.closes)).collect();
        assert_eq!(shown, [(None, true), (Some(Checks::Failing), true), (None, false)]);

        note(app, pull_request(1, "First", Merged)).await;
        assert_eq!(app.get(&ticket).await.status, Status::Open);
        note(app, pull_request(2, "ACME-1: second", Merged)).await;
        assert_eq!(app.get(&ticket).await.status, Status::Done);

        app.ok(&app.owner, force(&ticket, Status::Open)).await;
        note(app, pull_request(2, "ACME-1: second", Merged)).await;
        assert_eq!(app.get(&ticket).await.status, Status::Open);
    })
    .await;
}

#[tokio::test]
async fn an_outsiders_changes_nothing_until_it_is_merged_and_an_old_one_nothing_at_all() {
    Fixture::each(async |app| {
        let [ticket] = tickets(app).await;
        let (outsiders, head) = (
            |state| RemotePullRequest { is_outsiders: true, ..pull_request(1, "ACME-1", state) },
            app.chain_head(&app.owner).await.unwrap(),
        );
        note(app, outsiders(Open)).await;
        note(app, outsiders(Closed)).await;
        note(app, RemotePullRequest { ended_at: Some(app.now() - hours(1)), ..pull_request(2, "ACME-1", Merged) })
            .await;
        assert_eq!(app.chain_head(&app.owner).await.unwrap(), head);

        note(app, outsiders(Merged)).await;
        let done = app.get(&ticket).await;
        assert_eq!((done.status, done.linked_prs.len()), (Status::Done, 1));
    })
    .await;
}

#[tokio::test]
async fn a_handoff_or_a_reviewer_holds_a_ticket_past_the_merge() {
    Fixture::each(async |app| {
        let ([reviewed], [bot]) = (tickets(app).await, team(app, ["bot"]).await);
        app.ok(
            &app.owner,
            SetCollaborator { ticket: reviewed.clone(), principal: "me".into(), role: CollaboratorRole::Reviewer },
        )
        .await;
        let handed = app.ok(&app.owner, handoff("bot", json!({}))).await.ticket_id.into();
        deliver(app, &bot, "Done").await;
        note(app, pull_request(1, "ACME-1 and ACME-2", Merged)).await;
        assert_eq!([app.get(&reviewed).await.status, app.get(&handed).await.status], [Status::InReview; 2]);
    })
    .await;
}

#[tokio::test]
async fn one_that_is_closed_unmerged_goes_to_a_person_and_one_that_is_unlinked_stays_so() {
    Fixture::each(async |app| {
        let [ticket] = tickets(app).await;
        note(app, pull_request(1, "ACME-1", Open)).await;
        note(app, pull_request(1, "ACME-1", Closed)).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Unmerged]);
        note(app, pull_request(1, "ACME-1", Open)).await;
        assert_eq!(decisions(app, &app.owner).await, []);

        app.ok(&app.owner, UnlinkPullRequest { ticket: ticket.clone(), url: pull_request(1, "", Open).url }).await;
        note(app, pull_request(1, "ACME-1", Merged)).await;
        let ticket = app.get(&ticket).await;
        assert_eq!((ticket.status, ticket.linked_prs.len()), (Status::Open, 0));
    })
    .await;
}

#[tokio::test]
async fn a_merge_into_another_branch_than_the_default_closes_nothing() {
    Fixture::each(async |app| {
        let [ticket] = tickets(app).await;
        note(app, RemotePullRequest { is_into_default_branch: false, ..pull_request(1, "ACME-1", Merged) }).await;
        let ticket = app.get(&ticket).await;
        assert_eq!((ticket.status, ticket.linked_prs.len()), (Status::Open, 1));
    })
    .await;
}
