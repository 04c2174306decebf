use jiff::SignedDuration;
use serde_json::json;

use crate::shorthand::*;

async fn log(app: &Fixture) -> Vec<Record> {
    tickets::<4>(app).await;
    app.audit_records(&app.owner, 0, 100).await.unwrap()
}

pub fn first_problem(records: &[Record], head: Option<&str>) -> Option<i64> {
    let mut verifier = Verifier::new(head);
    records.iter().all(|record| verifier.push(record));
    verifier.finish().problem.map(|problem| problem.seq)
}

#[tokio::test]
async fn verification_names_the_first_event_that_was_tampered_with() {
    let table = [
        ("UPDATE events SET content = REPLACE(content, 'Ticket', 'Forged') WHERE seq IN (5, 6)", 5),
        ("UPDATE events SET actor_kind = 'system' WHERE seq = 4", 4),
        ("UPDATE events SET at = at + 1 WHERE seq = 2", 2),
        ("DELETE FROM events WHERE seq = 3", 3),
        ("DELETE FROM events WHERE seq = 7", 7),
        ("UPDATE events SET seq = seq + 100 WHERE seq IN (4, 5); UPDATE events SET seq = 109 - seq WHERE seq > 99", 4),
    ];
    for backend in Backend::all() {
        for (statement, seq) in table {
            let app = Fixture::new(backend).await;
            assert_eq!(log(&app).await.len(), 7);
            app.database.raw(statement).await;
            assert_eq!(app.verify_chain(&app.owner, None).await.unwrap().problem.unwrap().seq, seq, "{statement}");
        }
    }
}

#[tokio::test]
async fn a_head_kept_elsewhere_catches_a_shortened_or_rebuilt_log() {
    let mut records = log(&Fixture::new(Backend::Sqlite).await).await;
    let head = records[6].hash.clone();
    assert_eq!(first_problem(&records, Some(&records[3].hash)), None);
    assert_eq!((first_problem(&records[..5], None), first_problem(&records[..5], Some(&head))), (None, Some(6)));

    records[6] = Record { content: "{}".into(), ..records[6].clone() }.sealed(&records[5].hash);
    assert_eq!((first_problem(&records, None), first_problem(&records, Some(&head))), (None, Some(8)));
}

#[tokio::test]
async fn redacted_content_verifies_only_if_a_later_event_vouches_for_it() {
    let mut records = log(&Fixture::new(Backend::Sqlite).await).await;
    records[4].content = records[4].content.replace("Ticket 1", "[redacted]");
    assert_eq!(first_problem(&records, None), Some(5));

    let changes = vec![Change::new(Field::Digest, &records[4].digest, records[4].content_digest())];
    let content = serde_json::to_string(&Content { changes, ..Content::default() }).unwrap();
    let redaction = Record { seq: 8, kind: "ContentRedacted".into(), content, ..records[6].clone() };
    records.push(redaction.sealed(&records[6].hash));
    assert_eq!(first_problem(&records, None), None);
}

#[tokio::test]
async fn the_trail_filters_by_actor_kind_ticket_project_and_time() {
    Fixture::each(async |app| {
        let ([first, second], agent) = (tickets(app).await, app.agent("bot").await);
        app.ok(&app.owner, CreateProject::named("Launch")).await;
        app.ok(&app.owner, edit(&first, json!({ "project": "Launch" }))).await;
        app.clock.advance(SignedDuration::from_hours(1));
        app.ok(&agent, step(&second, Status::Done)).await;

        let kinds = async |filter| events(app, filter).await.iter().map(|event| event.kind).collect::<Vec<_>>();
        assert_eq!(kinds(json!({ "actor": "bot" })).await, [EventKind::TicketMoveIgnored]);
        assert_eq!(kinds(json!({ "since": app.now() })).await, [EventKind::TicketMoveIgnored]);
        assert_eq!(kinds(json!({ "ticket": second, "until": app.now() })).await, [EventKind::TicketCreated]);
        assert_eq!(kinds(json!({ "project": "Launch" })).await, [EventKind::ProjectCreated, EventKind::TicketUpdated]);
        assert_eq!(kinds(json!({ "kind": "AgentCreated" })).await, [EventKind::AgentCreated]);
    })
    .await;
}

#[tokio::test]
async fn no_secret_reaches_the_trail() {
    Fixture::each(async |app| {
        let secrets = [
            app.ok(&app.owner, CreateAgent::named("bot")).await.token,
            app.ok(&app.owner, CreateToken { name: "CI".into(), holder: None }).await.token,
            app.ok(&app.owner, Invite { email: None, role: Role::Member, projects: vec![] }).await.token,
            Some(NewSecret(PASSWORD.into())),
        ];
        let trail = serde_json::to_string(&app.audit_records(&app.owner, 0, 100).await.unwrap()).unwrap();
        assert!(secrets.iter().all(|secret| !trail.contains(&secret.as_ref().unwrap().0)));
    })
    .await;
}

#[tokio::test]
async fn a_day_is_bounded_by_the_offsets_that_its_zone_had_then() {
    Fixture::each(async |app| {
        // Clocks in Los Angeles go forward on 8 March 2026, so that day runs from 08:00 to 07:00 UTC.
        for at in ["2026-03-08T07:59:59Z", "2026-03-08T08:00:00Z", "2026-03-09T06:59:59Z", "2026-03-09T07:00:00Z"] {
            app.clock.advance(app.now().duration_until(at.parse().unwrap()));
            app.new_ticket(at).await;
        }
        let day = |zone| json!({ "from": "2026-03-08", "to": "2026-03-08", "zone": zone });
        let subjects = async |filter| events(app, filter).await.into_iter().map(|it| it.subject).collect::<Vec<_>>();
        assert_eq!(subjects(day(Some("America/Los_Angeles"))).await, ["2026-03-08T08:00:00Z", "2026-03-09T06:59:59Z"]);
        assert_eq!(subjects(day(None)).await, ["2026-03-08T07:59:59Z", "2026-03-08T08:00:00Z"]);
        let unknown = serde_json::from_value(day(Some("Mars/Olympus"))).unwrap();
        assert_eq!(code(app.audit(&app.owner, &unknown, &Paging::default()).await), Some(Code::Invalid));
    })
    .await;
}
