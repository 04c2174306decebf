//! One slow or faulty request holds up no other.

use std::time::Duration;

use futures::future::join_all;

use crate::shorthand::*;

const NEVER: Duration = Duration::from_secs(3600);

/// Returns once the database is at work on no endless read.
async fn until_idle(app: &Fixture) {
    let sleepers =
        "SELECT pid::text FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    loop {
        let before = app.effort();
        if app.database.either("SELECT '' WHERE FALSE", sleepers).await.is_empty() && app.effort() == before {
            return;
        }
    }
}

#[tokio::test]
async fn a_slow_read_is_stopped_with_a_clear_error() {
    Fixture::each(async |app| {
        let refusal = app.read_for_ever(&app.owner, Duration::from_millis(20)).await.into_refusal();
        assert!(refusal.code == Code::Unavailable && refusal.detail.contains("took too long"), "{refusal}");
        until_idle(app).await;
    })
    .await;
}

#[tokio::test]
async fn slow_reads_leave_room_for_others_and_stop_when_their_clients_leave() {
    Fixture::each(async |app| {
        let (stranger, before) = (app.stranger().await, app.effort());
        let others = async {
            while (app.effort() - before).statements < 8 {
                tokio::task::yield_now().await;
            }
            app.ticket_counts(&stranger).await.unwrap();
            app.actor_for_token_id(app.owner.token.unwrap(), Via::Rest).await.unwrap();
            app.new_ticket("Meanwhile").await
        };
        let ticket = tokio::select! {
            _ = join_all((0..32).map(|_| app.read_for_ever(&app.owner, NEVER))) => unreachable!(),
            ticket = others => ticket,
        };
        assert_eq!(app.get(&ticket).await.title, "Meanwhile");
        until_idle(app).await;
    })
    .await;
}

#[tokio::test]
async fn previews_that_wait_for_a_lock_take_no_connections_from_others() {
    Fixture::each(async |app| {
        let (stranger, _locked) = (app.stranger().await, app.lock(&app.owner).await);
        let preview = |_| app.preview_undo(&app.owner, from(serde_json::json!({ "requests": ["any"] })));
        tokio::select! {
            biased;
            _ = join_all((0..30).map(preview)) => unreachable!(),
            counts = app.ticket_counts(&stranger) => assert_eq!(counts.unwrap().all(), 0),
        }
    })
    .await;
}

#[tokio::test]
async fn a_command_that_the_database_fails_on_spoils_no_other_in_its_batch() {
    Fixture::each(async |app| {
        let sqlite = "CREATE TRIGGER poison BEFORE INSERT ON tickets WHEN new.title = 'Poison'
                      BEGIN SELECT RAISE(ABORT, 'poison'); END";
        app.database.either(sqlite, "ALTER TABLE tickets ADD CHECK (title <> 'Poison')").await;
        let made =
            join_all(["One", "Poison", "", "Two"].map(|title| app.execute(&app.owner, CreateTicket::titled(title))));
        let keys: Vec<_> =
            made.await.into_iter().map(|it| it.map(|it| it.key).map_err(|it| it.into_refusal().code)).collect();
        assert_eq!(keys, [Ok("ACME-1".into()), Err(Code::Internal), Err(Code::Invalid), Ok("ACME-2".into())]);
    })
    .await;
}

#[tokio::test]
async fn a_role_that_is_lost_in_a_batch_is_lost_for_the_rest_of_it() {
    Fixture::each(async |app| {
        let ann = app.person("ann", Role::Member).await;
        let create = || app.execute(&ann, CreateTicket::titled("Hers"));
        let (first, _, second) =
            futures::join!(create(), app.ok(&app.owner, RemoveMember { member: "ann".into() }), create());
        assert_eq!((code(first), code(second)), (None, Some(Code::Unauthenticated)));
    })
    .await;
}

#[tokio::test]
async fn a_locked_workspace_holds_up_no_others_timers() {
    // SQLite has one lock for all.
    for backend in Backend::all().into_iter().filter(|&backend| backend == Backend::Postgres) {
        let app = Fixture::new(backend).await;
        let stranger = app.stranger().await;
        let dispatch = async |actor: &Actor| {
            let ticket = app.ok(actor, CreateTicket::titled("Due")).await.key.into();
            app.ok(actor, Assign::ticket("bot".into(), ticket)).await.id
        };
        for actor in [&app.owner, &stranger] {
            app.ok(actor, CreateAgent::named("bot")).await;
        }
        let (held_up, _locked) = (dispatch(&app.owner).await, app.lock(&app.owner).await);
        let others_fire = async {
            for _ in 0..2 {
                let work = dispatch(&stranger).await;
                app.clock.advance(mins(1));
                while app.assignment(&stranger, work).await.unwrap().status.is_active() {}
            }
        };
        tokio::select! { () = others_fire => {}, never = app.run_timers() => never }
        assert_eq!(state(&app, held_up).await, AssignmentStatus::Dispatched);
    }
}
