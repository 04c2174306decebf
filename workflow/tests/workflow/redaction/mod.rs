mod everywhere;

use futures::TryStreamExt;
use serde_json::json;

use crate::{audit::first_problem, shorthand::*};

const SECRET: &str = "sk-live-4f9a7c2e1b8d";

fn redact(text: &str) -> Redact {
    Redact { text: Secret(text.into()) }
}

async fn records(app: &Fixture) -> Vec<Record> {
    app.audit_records(&app.owner, 0, 100).await.unwrap()
}

#[tokio::test]
async fn only_an_owner_in_person_previews_or_redacts_and_only_in_their_workspace() {
    Fixture::each(async |app| {
        let (ticket, stranger) = (app.new_ticket(SECRET).await, app.stranger().await);
        for other in [app.person("admin", Role::Admin).await, app.agent("bot").await, over_mcp(&app.owner)] {
            assert_eq!(code(app.preview_redaction(&other, &redact(SECRET)).await), Some(Code::Forbidden));
            assert_eq!(app.refused(&other, redact(SECRET)).await.code, Code::Forbidden);
        }
        assert_eq!(app.refused(&app.owner, redact("sk-live")).await.code, Code::LimitExceeded);
        assert_eq!(app.ok(&stranger, redact(SECRET)).await, Redacted { records: 0, marker: None, warning: None });
        assert_eq!(app.get(&ticket).await.title, SECRET);
    })
    .await;
}

#[tokio::test]
async fn a_redaction_is_previewed_is_an_event_and_does_nothing_twice() {
    Fixture::each(async |app| {
        let [ticket] = tickets(app).await;
        let key = "\"q\\ %_?é\n-----END KEY-----";
        app.ok(&app.owner, comment(&ticket, &format!("Try {key} today"))).await;
        let found = app.preview_redaction(&app.owner, &redact(key)).await.unwrap();
        let sighting = Sighting { ticket: Some("ACME-1".into()), before: "Try ".into(), after: " today".into() };
        assert_eq!((found.summary().as_str(), &found.places[0].sightings), ("1 message, 1 event", &vec![sighting]));

        assert_eq!(
            app.ok(&app.owner, redact(key)).await,
            Redacted { records: 2, marker: Some("REDACTED_6".into()), warning: None }
        );
        assert_eq!(app.ok(&app.owner, redact(key)).await.records, 0);
        let said = events(app, json!({ "kind": "ContentRedacted" })).await;
        let said: Vec<_> = said.iter().map(|event| (event.seq, event.plain_text())).collect();
        assert_eq!(said, [(6, "owner redacted a text in 1 message, 1 event".into())]);
        assert_eq!(listed(app, json!({ "q": "redacted today" })).await, ["ACME-1"]);
    })
    .await;
}

#[tokio::test]
async fn neither_a_stale_edit_nor_a_retry_brings_the_text_back() {
    Fixture::each(async |app| {
        let create =
            async || app.execute_once(&app.owner, CreateTicket::titled(SECRET), Some("k".into())).await.unwrap();
        let ticket = create().await.key.into();
        let marker = app.ok(&app.owner, redact(SECRET)).await.marker.unwrap();
        let stale = edit(&ticket, json!({ "title": format!("{SECRET}!"), "expected_version": 1 }));
        assert_eq!(app.refused(&app.owner, stale).await.code, Code::VersionConflict);
        assert_eq!((create().await.fields.title, listed(app, json!({})).await.len()), (marker, 1));
    })
    .await;
}

#[tokio::test]
async fn text_that_is_also_an_id_a_time_or_a_word_of_batons_is_redacted_only_as_text() {
    Fixture::each(async |app| {
        let ([ticket], [bot]) = (tickets(app).await, team(app, ["bot"]).await);
        let work = start_on(app, &ticket, &bot).await;
        let before = app.assignment(&app.owner, work).await.unwrap();
        let texts = [&*bot.id().unwrap().to_string(), "2026-03-02", "inProgress", "accepted", "actor_name"].map(redact);
        for (index, redaction) in texts.into_iter().enumerate() {
            app.ok(&app.owner, comment(&ticket, &redaction.text.0)).await;
            assert_eq!(app.ok(&app.owner, redaction).await.records, 2, "the message and its event, for text {index}");
        }
        assert_eq!(app.assignment(&app.owner, work).await.unwrap(), before);
    })
    .await;
}

#[tokio::test]
async fn a_text_in_more_rows_than_a_batch_is_redacted_in_all() {
    Fixture::each(async |app| {
        let [ticket] = tickets(app).await;
        let contents = (0..230).map(|index| if index % 2 == 0 { SECRET } else { "sk-live, but no secret" });
        futures::future::join_all(contents.map(|content| app.ok(&app.owner, comment(&ticket, content)))).await;
        assert_eq!(app.ok(&app.owner, redact(SECRET)).await.records, 2 * 115);
    })
    .await;
}

#[tokio::test]
async fn tampering_with_a_redacted_event_is_caught() {
    let app = Fixture::new(Backend::Sqlite).await;
    for title in ["first-secret second-secret", "first-secret", "Harmless"] {
        app.new_ticket(title).await;
    }
    let original = records(&app).await;
    app.ok(&app.owner, redact("first-secret")).await;
    let halfway = records(&app).await;
    app.ok(&app.owner, redact("second-secret")).await;
    let log = records(&app).await;
    assert_eq!((log.len(), first_problem(&log, None)), (8, None));
    assert_ne!(log[3].salt, original[3].salt);

    let with_content = |seq: usize, from: &Record| {
        let mut log = log.clone();
        (log[seq - 1].content, log[seq - 1].salt) = (from.content.clone(), from.salt.clone());
        log
    };
    let forged = |record: &Record| Record { content: record.content.replace("owner", "other"), ..record.clone() };
    for (what, log, seq) in [
        ("edited", with_content(4, &forged(&log[3])), 4),
        ("given another redacted event's content", with_content(6, &log[4]), 6),
        ("taken back one redaction", with_content(4, &halfway[3]), 4),
        ("taken back to the original", with_content(5, &original[4]), 7),
        ("its redaction edited", with_content(7, &forged(&log[6])), 7),
        ("its redaction cut off", log[..7].to_vec(), 4),
        ("an event before its redaction removed", [&log[..5], &log[6..]].concat(), 6),
    ] {
        assert_eq!(first_problem(&log, None), Some(seq), "{what}");
    }
}

#[tokio::test]
async fn a_redaction_can_be_redacted() {
    Fixture::each(async |app| {
        let founder = app.person("founder-name", Role::Owner).await;
        app.new_ticket(SECRET).await;
        app.ok(&founder, redact(SECRET)).await;
        app.ok(&founder, redact("founder-name")).await;
        assert!(records(app).await.iter().all(|record| !record.content.contains("founder-name")));
    })
    .await;
}

#[tokio::test]
async fn an_export_that_a_redaction_overtakes_fails() {
    Fixture::each(async |app| {
        app.new_ticket(SECRET).await;
        let mut export = app.export_trail(&app.owner, &AuditFilter::default()).await.unwrap();
        app.ok(&app.owner, redact(SECRET)).await;
        assert_eq!(code(export.try_next().await), Some(Code::Unavailable));
    })
    .await;
}

#[tokio::test]
async fn sqlite_keeps_no_copy_in_its_files() {
    let app = Fixture::new(Backend::Sqlite).await;
    for ticket in tickets::<20>(&app).await {
        for length in [900, 3, 40] {
            app.ok(&app.owner, edit(&ticket, json!({ "description": format!("{SECRET} ").repeat(length) }))).await;
        }
    }
    let token = baton_domain::search::index("", &SECRET[8..]).first().unwrap().to_string();
    let files_hold = |text: &str| {
        let mut files = app.database.folder.path().read_dir().unwrap();
        files.any(|file| String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains(text))
    };
    // The index stores a token without the first letters that it shares with its neighbour.
    assert!(files_hold(SECRET) && files_hold(&token[3..]));
    app.ok(&app.owner, redact(SECRET)).await;
    assert!(!files_hold(SECRET) && !files_hold(&token[3..]));
}

#[tokio::test]
async fn the_first_line_of_a_secret_goes_from_the_headlines_that_it_became() {
    Fixture::each(async |app| {
        let ([agent], secret) = (team(app, ["bot"]).await, "password=first-line-1234\nsecond line");
        let run =
            app.ok(&app.owner, Assign::in_channel("bot".into(), "general".into(), format!("Use {secret}"))).await.id;
        app.ok(&agent, ack(run)).await;
        app.ok(&agent, fail(run, "No")).await;
        app.ok(&app.owner, redact(secret)).await;
        assert!(inbox(app, &app.owner).await[0].subject.starts_with("Use REDACTED_"));
        assert!(records(app).await.iter().all(|record| !record.content.contains("first-line")));
    })
    .await;
}

#[tokio::test]
async fn a_clean_up_that_a_reader_holds_up_is_reported_and_finished_by_redacting_again() {
    let app = Fixture::new(Backend::Sqlite).await;
    app.new_ticket(SECRET).await;
    let backup = app.begin_backup().await;
    assert!(app.ok(&app.owner, redact(SECRET)).await.warning.unwrap().contains("during a backup"));
    backup.await;
    assert_eq!(app.ok(&app.owner, redact(SECRET)).await.warning, None);
}
