//! Transcripts, requests for permission, and the way from a reported commit to its merge.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::shorthand::*;

fn output(assignment: AssignmentId, after: u32, texts: &[&str]) -> AppendTranscript {
    AppendTranscript {
        assignment,
        after,
        passages: texts.iter().map(|text| Passage::new(PassageKind::Output, *text)).collect(),
    }
}

async fn transcript(app: &Fixture, run: AssignmentId) -> Vec<TranscriptEntry> {
    app.transcript(&app.owner, run, &Paging::first(200)).await.unwrap().items
}

/// The agent reports a commit, and completes its run.
async fn propose(app: &Fixture, agent: &Actor, assignment: AssignmentId, repository: Option<&str>) {
    let (name, base, repository) = ("baton/ACME-1".into(), "main".into(), repository.map(Into::into));
    let branch = Branch { name, base, commit: "a".repeat(40), repository, files: 1, ..Branch::default() };
    app.ok(agent, ack(assignment)).await;
    app.ok(agent, ReportBranch { assignment, branch }).await;
    app.ok(agent, complete(assignment, "Done")).await;
}

async fn in_review(app: &Fixture, repository: Option<&str>) -> (TicketRef, Actor, AssignmentId) {
    let ([ticket], [bot]) = (tickets(app).await, team(app, ["bot"]).await);
    let run = start_on(app, &ticket, &bot).await;
    propose(app, &bot, run, repository).await;
    (ticket, bot, run)
}

#[tokio::test]
async fn a_transcript_takes_each_passage_once_makes_no_event_and_is_sealed_by_the_closing_one() {
    Fixture::each(async |app| {
        let ([ticket], [bot, other]) = (tickets(app).await, team(app, ["bot", "other"]).await);
        let run = start_on(app, &ticket, &bot).await;
        let head = app.chain_head(&app.owner).await.unwrap();
        app.ok(&bot, output(run, 0, &["a", "b"])).await;
        app.ok(&bot, output(run, 1, &["b", "c"])).await;
        assert_eq!(app.refused(&other, output(run, 3, &["d"])).await.code, Code::Forbidden);
        assert_eq!(app.chain_head(&app.owner).await.unwrap(), head);

        app.ok(&bot, complete(run, "Done")).await;
        let entries = transcript(app, run).await;
        assert_eq!(entries.iter().map(|it| it.passage.text.as_str()).collect::<String>(), "abc");
        let step = |digest: String, it: &TranscriptEntry| {
            hex::encode(Sha256::digest(format!("{digest}\0{}\0output\0\0\0{}", it.salt, it.passage.text)))
        };
        let sealed: TranscriptHead =
            events(app, json!({ "kind": "AssignmentCompleted" })).await[0].after(Field::Transcript).unwrap();
        assert_eq!((sealed.entries, sealed.digest), (3, entries.iter().fold(String::new(), step)));
    })
    .await;
}

#[tokio::test]
async fn waiting_for_permission_does_not_use_up_the_run_limit() {
    Fixture::each(async |app| {
        let ([ticket], [bot]) = (tickets(app).await, team(app, ["bot"]).await);
        configure(app, "bot", json!({ "renew_on_progress": false })).await;
        let (assignment, permission) = (start_on(app, &ticket, &bot).await, uuid::Uuid::max().into());
        app.pass(mins(20)).await;
        let ask = AskPermission { assignment, permission, tool: "execute".into(), command: "ls\r\u{202e}rm".into() };
        app.ok(&bot, ask.clone()).await;
        app.ok(&bot, ask).await;
        app.ok(&app.owner, ExtendAssignment { assignment, seconds: 60 }).await;
        app.pass(hours(5)).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Permission]);
        assert_eq!(newest_run(app).await.permission.unwrap().command, r"ls\u{d}\u{202e}rm");

        let answer = |answer| AnswerPermission { assignment, permission, answer };
        assert_eq!(app.refused(&bot, answer(Consent::AllowOnce)).await.code, Code::Forbidden);
        assert_eq!(app.ok(&app.owner, answer(Consent::Refuse)).await.deadline, Some(app.now() + mins(11)));
        app.ok(&app.owner, answer(Consent::Refuse)).await;
        assert_eq!(app.refused(&app.owner, answer(Consent::AllowOnce)).await.code, Code::AlreadyDecided);
        assert_eq!(decisions(app, &app.owner).await, []);
    })
    .await;
}

#[tokio::test]
async fn a_request_is_answered_only_by_those_who_may_give_the_agent_work_and_ends_with_its_run() {
    Fixture::each(async |app| {
        let ([ticket], [bot], mia) =
            (tickets(app).await, team(app, ["bot"]).await, app.person("Mia", Role::Member).await);
        configure(app, "bot", json!({ "takes_work_from": ["me"] })).await;
        let (assignment, permission) = (start_on(app, &ticket, &bot).await, uuid::Uuid::max().into());
        app.ok(&bot, AskPermission { assignment, permission, tool: "execute".into(), command: "make".into() }).await;
        let allow = AnswerPermission { assignment, permission, answer: Consent::AllowOnce };
        assert_eq!(app.refused(&mia, allow.clone()).await.code, Code::Forbidden);
        let runs = [newest_run(app).await];
        assert_eq!(app.asking_others(&mia, &runs).await.unwrap(), [assignment]);
        assert_eq!(app.asking_others(&app.owner, &runs).await.unwrap(), []);
        app.ok(&app.owner, cancel(assignment)).await;
        assert_eq!(
            (app.refused(&app.owner, allow).await.code, decisions(app, &app.owner).await),
            (Code::AlreadyDecided, vec![])
        );
    })
    .await;
}

#[tokio::test]
async fn a_ticket_with_code_is_done_only_when_the_approved_commit_is_merged() {
    Fixture::each(async |app| {
        let (ticket, bot, assignment) = in_review(app, None).await;
        let merged = ReportMerge { assignment, outcome: MergeOutcome::Merged };
        app.ok(&bot, merged.clone()).await;
        assert_eq!(app.refused(&bot, step(&ticket, Status::Done)).await.code, Code::Forbidden);
        let of_commit = |letter: &str| ReviewTicket {
            ticket: ticket.clone(),
            review: Review { accept: true, commit: Some(letter.repeat(40)), ..Review::default() },
        };
        assert_eq!(app.refused(&app.owner, of_commit("b")).await.code, Code::VersionConflict);

        assert_eq!(app.ok(&app.owner, of_commit("a")).await.status, Status::InReview);
        assert_eq!(decisions(app, &app.owner).await, []);
        app.ok(&bot, ReportMerge { assignment, outcome: MergeOutcome::Blocked { reason: "In the way".into() } }).await;
        assert_eq!(inbox(app, &app.owner).await[0].text, "In the way");
        app.ok(&app.owner, of_commit("a")).await;
        app.ok(&bot, merged).await;
        assert_eq!(app.get(&ticket).await.status, Status::Done);
    })
    .await;
}

#[tokio::test]
async fn requesting_changes_withdraws_an_approval_and_gives_the_agent_the_comments() {
    Fixture::each(async |app| {
        let (ticket, bot, run) = in_review(app, None).await;
        app.ok(&app.owner, review(&ticket, true, "")).await;
        let comments = vec![LineComment {
            path: "a.rs".into(),
            line: 7,
            removed: false,
            quote: "let x;".into(),
            text: "Name it.".into(),
        }];
        app.ok(&app.owner, ReviewTicket { ticket, review: Review { comments, ..Review::default() } }).await;
        assert_eq!(app.assignment(&app.owner, run).await.unwrap().merge_order(), None);
        assert!(prompt(app, &bot, newest_run(app).await.id).await.contains("    a.rs:7\n    let x;\n\nName it."));
    })
    .await;
}

#[tokio::test]
async fn a_conflict_goes_to_the_agent_or_if_a_guard_objects_to_a_person() {
    Fixture::each(async |app| {
        let (ticket, bot, first) = in_review(app, None).await;
        let conflict =
            |assignment| ReportMerge { assignment, outcome: MergeOutcome::Conflict { files: vec!["a.rs".into()] } };
        app.ok(&app.owner, review(&ticket, true, "")).await;
        app.ok(&bot, conflict(first)).await;
        app.ok(&bot, conflict(first)).await;
        let second = newest_run(app).await;
        assert_eq!(
            (second.continues, second.follow_ups.len(), decisions(app, &app.owner).await),
            (Some(first), 1, vec![])
        );

        propose(app, &bot, second.id, None).await;
        app.ok(&app.owner, review(&ticket, true, "")).await;
        configure(app, "bot", json!({ "budget_cents": 0 })).await;
        app.ok(&bot, conflict(second.id)).await;
        assert_eq!((newest_run(app).await.id, decisions(app, &app.owner).await), (second.id, vec![InboxKind::Review]));
    })
    .await;
}

#[tokio::test]
async fn verifying_a_receipt_merges_its_code_first() {
    Fixture::each(async |app| {
        let [bot] = team(app, ["bot"]).await;
        let sent = app.ok(&app.owner, handoff("bot", json!({}))).await;
        let (ticket, assignment) = (sent.ticket_id.into(), sent.assignment_id);
        propose(app, &bot, assignment, None).await;
        app.ok(&app.owner, verdict(true, "")).await;
        assert_eq!(app.get(&ticket).await.status, Status::InReview);
        app.ok(&bot, ReportMerge { assignment, outcome: MergeOutcome::Blocked { reason: "In the way".into() } }).await;
        assert_eq!(decisions(app, &app.owner).await, [InboxKind::Review]);
        app.ok(&app.owner, review(&ticket, true, "")).await;
        app.ok(&bot, ReportMerge { assignment, outcome: MergeOutcome::Merged }).await;
        assert_eq!(app.get(&ticket).await.status, Status::Done);
    })
    .await;
}

#[tokio::test]
async fn a_pushed_change_that_no_connection_serves_goes_back_to_its_reviewer() {
    Fixture::each(async |app| {
        let (ticket, ..) = in_review(app, Some("github.com/acme/shop")).await;
        app.ok(&app.owner, review(&ticket, true, "")).await;
        assert!(
            inbox(app, &app.owner).await[0]
                .text
                .starts_with("No connection can open a pull request in github.com/acme/shop.")
        );
    })
    .await;
}

#[tokio::test]
async fn another_pull_requests_merge_does_not_close_a_ticket_over_its_unmerged_code() {
    Fixture::each(async |app| {
        let (ticket, ..) = in_review(app, None).await;
        note(app, pull_request(1, "ACME-1", PullState::Merged)).await;
        assert_eq!(
            (app.get(&ticket).await.status, decisions(app, &app.owner).await),
            (Status::InReview, vec![InboxKind::Review])
        );
    })
    .await;
}

#[tokio::test]
async fn the_agent_that_gave_the_work_cannot_have_it_merged() {
    Fixture::each(async |app| {
        let [lead, bot] = team(app, ["lead", "bot"]).await;
        let sent = app.ok(&lead, handoff("bot", json!({}))).await;
        let ticket = sent.ticket_id.into();
        propose(app, &bot, sent.assignment_id, None).await;
        app.ok(&lead, verdict(true, "")).await;
        assert_eq!(app.refused(&lead, review(&ticket, true, "")).await.code, Code::Forbidden);
        assert_eq!(
            (newest_run(app).await.merge_order(), decisions(app, &app.owner).await),
            (None, vec![InboxKind::Review])
        );
    })
    .await;
}
