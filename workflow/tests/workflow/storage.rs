use baton_workflow::{Baton, Clock};

use crate::shorthand::*;

/// Every column with whether it may be null, and every named index. The search index is built differently in each.
async fn schema(backend: Backend) -> Vec<String> {
    let app = Fixture::new(backend).await;
    let sqlite = "SELECT t.name || '.' || c.name || ' '
                 || CASE c.type WHEN 'BLOB' THEN 'uuid' WHEN 'INTEGER' THEN 'bigint' ELSE lower(c.type) END
                 || CASE c.\"notnull\" WHEN 1 THEN ' NO' ELSE ' YES' END
             FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table'
             UNION ALL SELECT name FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL";
    let postgres = "SELECT table_name || '.' || column_name || ' ' || data_type || ' ' || is_nullable
             FROM information_schema.columns WHERE table_schema = 'public'
             UNION ALL SELECT indexname::text FROM pg_indexes
             WHERE schemaname = 'public' AND indexname NOT IN (SELECT conname FROM pg_constraint)";
    let mut lines = app.database.either(sqlite, postgres).await;
    lines.retain(|line| !line.starts_with("search") && !line.starts_with("_sqlx"));
    lines.sort();
    lines
}

#[tokio::test]
async fn the_two_schemas_agree() {
    let sqlite = schema(Backend::Sqlite).await;
    assert!(sqlite.contains(&"tickets.parent_id uuid YES".into()));
    if Backend::all().contains(&Backend::Postgres) {
        assert_eq!(sqlite, schema(Backend::Postgres).await);
    }
}

#[tokio::test]
async fn a_database_from_a_newer_release_is_refused() {
    Fixture::each(async |app| {
        let copy = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                    SELECT 9999, description, success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
        app.database.raw(copy).await;
        let error = Baton::open(&app.database.location, Clock::system()).await.err().unwrap();
        assert!(error.to_string().contains("newer release"), "{error}");
    })
    .await;
}

#[tokio::test]
async fn the_demo_and_the_seed_make_sound_workspaces() {
    for backend in Backend::all() {
        let database = TestDatabase::new(backend).await;
        let baton = Baton::open(&database.location, Clock::system()).await.unwrap();
        let (_, workspace) = baton.demo().await.unwrap();
        let actor = baton.system_actor(&workspace.slug, Via::CommandLine).await.unwrap();
        let shown = baton.ticket_counts(&actor).await.unwrap();
        assert!(Status::ALL.iter().all(|&status| shown.of(status) > 0), "{shown:?}");
        baton.seed(&actor, 300, |_, _| ()).await.unwrap();
        assert_eq!(baton.ticket_counts(&actor).await.unwrap().all(), shown.all() + 300);
        assert!(baton.verify_chain(&actor, None).await.unwrap().ok);
    }
}

#[tokio::test]
async fn a_full_disk_is_named_and_does_no_damage() {
    let app = Fixture::new(Backend::Sqlite).await;
    let long = || CreateTicket { description: Some("word ".repeat(40_000)), ..CreateTicket::titled("Long") };
    app.fill_disk(true).await;
    let refusal = app.execute(&app.owner, long()).await.unwrap_err().into_refusal();
    assert_eq!(refusal.code, Code::Unavailable);
    assert!(refusal.detail.contains("disk is full"), "{refusal}");
    assert_eq!(app.ticket_counts(&app.owner).await.unwrap().all(), 0);

    app.fill_disk(false).await;
    assert_eq!(app.ok(&app.owner, long()).await.key, "ACME-1");
    assert_eq!(app.database.raw("PRAGMA integrity_check").await, ["ok"]);
    app.check_invariants().await;
}

#[tokio::test]
async fn a_commit_is_synced_to_the_disk() {
    let app = Fixture::new(Backend::Sqlite).await;
    assert_eq!([app.pragma("synchronous").await, app.pragma("journal_mode").await], ["2", "wal"]);
}
