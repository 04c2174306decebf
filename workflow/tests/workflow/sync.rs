//! What a refresh from another tracker may and may not do to a ticket.

use baton_domain::{import::*, sync::*};
use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};
use serde_json::{Value, json};

use crate::shorthand::*;

/// A connection whose one remote ticket has been pulled, as ACME-1.
struct Synced<'a> {
    app: &'a Fixture,
    connection: ConnectionId,
    ticket: TicketRef,
}

fn mirror(title: &str) -> Mirror {
    Mirror {
        title: title.into(),
        description: String::new(),
        status: Status::Open,
        priority: Priority::High,
        labels: Vec::new(),
        due_date: None,
        url: None,
        raw_status: None,
    }
}

impl<'a> Synced<'a> {
    async fn new(app: &'a Fixture, provider: Provider, read_only: bool) -> Self {
        let target = if provider == Provider::Linear { "ENG" } else { "acme/shop" }.into();
        let token = Some(Secret("a-token".into()));
        let create = CreateConnection {
            provider,
            base_url: None,
            target,
            token,
            webhook_secret: None,
            read_only,
            sync_issues: None,
            merges: None,
        };
        let synced = Self { app, connection: app.ok(&app.owner, create).await.id, ticket: "ACME-1".into() };
        synced.refresh(mirror("Theirs")).await;
        synced
    }

    async fn refresh(&self, mirror: Mirror) {
        self.app.clock.advance(secs(1));
        let (name, now) = (RemoteName { id: "1".into(), handle: "1".into(), key: "ENG-1".into() }, self.app.now());
        let remote =
            RemoteTicket { name, mirror, token: None, creator: None, created_at: now, updated_at: now, fate: None };
        let sync = self.app.system_actor("acme", Via::Sync).await.unwrap();
        self.app.ok(&sync, RefreshTickets { connection: self.connection, tickets: vec![remote] }).await;
    }

    /// The whole ticket and its relations, less the mirror and the times that follow from it.
    async fn overlay(&self) -> Value {
        let mut ticket = json!(self.app.get(&self.ticket).await);
        let mirrored = json!(mirror(""));
        let follows = ["version", "updated_at", "started_at", "blocked_at", "finished_at"];
        ticket.as_object_mut().unwrap().retain(|name, _| mirrored.get(name).is_none() && !follows.contains(&&**name));
        json!([ticket, self.app.relations(&self.app.owner, &self.ticket).await.unwrap()])
    }
}

#[tokio::test]
async fn no_refresh_changes_the_overlay() {
    Fixture::each(async |app| {
        let synced = Synced::new(app, Provider::Linear, false).await;
        let [parent, related] = tickets(app).await;
        app.ok(&app.owner, CreateProject::named("Launch")).await;
        let local = json!({ "assignee": "owner@example.com", "project": "Launch", "parent": parent });
        app.ok(&app.owner, edit(&synced.ticket, local)).await;
        app.ok(&app.owner, relate(&synced.ticket, RelationKind::RelatedTo, &related)).await;
        let before = synced.overlay().await;

        let states = select(&[Status::Backlog, Status::Open, Status::InProgress, Status::Done, Status::Cancelled]);
        let labels = prop::collection::btree_set("[a-c]", 0..3);
        let (mut seeded, fields) = (TestRunner::deterministic(), ("[a-z]{1,9}", states, select(Priority::ALL), labels));
        for _ in 0..60 {
            let (title, status, priority, labels) = fields.new_tree(&mut seeded).unwrap().current();
            let theirs = Mirror { status, priority, labels: Vec::from_iter(labels), ..mirror(&title) };
            synced.refresh(theirs.clone()).await;
            assert_eq!(app.get(&synced.ticket).await.mirror(), theirs);
            assert_eq!(synced.overlay().await, before);
        }
    })
    .await;
}

#[tokio::test]
async fn github_leaves_alone_what_it_cannot_express() {
    Fixture::each(async |app| {
        let synced = Synced::new(app, Provider::GitHub, false).await;
        app.ok(&app.owner, force(&synced.ticket, Status::InProgress)).await;
        app.ok(&app.owner, edit(&synced.ticket, json!({ "priority": "urgent" }))).await;
        synced.refresh(mirror("Renamed")).await;
        let ticket = app.get(&synced.ticket).await;
        assert_eq!((&*ticket.title, ticket.status, ticket.priority), ("Renamed", Status::InProgress, Priority::Urgent));
    })
    .await;
}

#[tokio::test]
async fn a_waiting_edit_stays_until_the_same_field_changes_remotely() {
    Fixture::each(async |app| {
        let synced = Synced::new(app, Provider::GitHub, false).await;
        app.ok(&app.owner, edit(&synced.ticket, json!({ "title": "Ours" }))).await;
        synced.refresh(mirror("Theirs")).await;
        assert_eq!(app.get(&synced.ticket).await.title, "Ours");

        synced.refresh(mirror("Theirs, again")).await;
        assert_eq!(app.get(&synced.ticket).await.title, "Theirs, again");
        let told = inbox(app, &app.owner).await;
        assert!(told.iter().any(|it| it.kind == InboxKind::EditReplaced && json!(it).to_string().contains("Ours")));
    })
    .await;
}

#[tokio::test]
async fn a_read_only_connection_locks_the_mirror_alone() {
    Fixture::each(async |app| {
        let synced = Synced::new(app, Provider::GitHub, true).await;
        let renamed = app.refused(&app.owner, edit(&synced.ticket, json!({ "title": "Ours" }))).await;
        assert_eq!(renamed.code, Code::Forbidden);
        app.ok(&app.owner, edit(&synced.ticket, json!({ "assignee": "owner@example.com" }))).await;
    })
    .await;
}

#[tokio::test]
async fn a_deleted_ticket_returns_when_it_changes_remotely() {
    Fixture::each(async |app| {
        let synced = Synced::new(app, Provider::GitHub, false).await;
        app.ok(&app.owner, delete(&synced.ticket)).await;
        assert!(listed(app, json!({})).await.is_empty());
        synced.refresh(mirror("Renamed")).await;
        assert_eq!(listed(app, json!({})).await, ["ACME-1"]);
    })
    .await;
}

#[tokio::test]
async fn a_new_connection_adopts_imported_tickets() {
    Fixture::each(async |app| {
        let tickets = vec![ImportedTicket::new(1, "ENG-1".into(), "As exported".into())];
        let importer = app.system_actor("acme", Via::Import).await.unwrap();
        app.ok(&importer, import_step("linear", tickets)).await;
        app.ok(&app.owner, edit(&"ACME-1".into(), json!({ "title": "Edited here" }))).await;
        let synced = Synced::new(app, Provider::Linear, false).await;
        assert_eq!(listed(app, json!({})).await, ["ACME-1"]);
        assert_eq!(app.get(&synced.ticket).await.title, "Theirs");
        assert_eq!(notices(app, &app.owner).await, [InboxKind::EditReplaced]);
        assert!(inbox(app, &app.owner).await[0].text.ends_with("It was: Edited here"));
    })
    .await;
}

#[tokio::test]
async fn a_tied_ticket_takes_the_place_of_the_copy() {
    Fixture::each(async |app| {
        let synced = Synced::new(app, Provider::Linear, false).await;
        let local = app.new_ticket("Ours").await;
        app.ok(&app.owner, TieTicket { ticket: local.clone(), remote: "eng-1".into() }).await;
        synced.refresh(mirror("Renamed")).await;

        let (tied, copy) = (app.get(&local).await, app.get(&synced.ticket).await);
        assert_eq!((&*tied.title, tied.external_key.as_deref()), ("Renamed", Some("ENG-1")));
        assert_eq!((&*copy.title, copy.status, copy.external_key.as_ref()), ("Theirs", Status::Cancelled, None));
        assert!(inbox(app, &app.owner).await[0].text.ends_with("It was: Ours"));
        assert_eq!(app.sync_state(&app.owner, &local).await.unwrap().unwrap().pending, []);
    })
    .await;
}

#[tokio::test]
async fn the_environment_seeds_only_an_empty_store_of_the_first_workspace() {
    Fixture::each(async |app| {
        let stranger = app.stranger().await;
        for token in ["first", "second"] {
            assert!(app.seed_credentials(&[(Provider::Linear, Secret(token.into()))]).await.unwrap());
        }
        let connect = |base_url: Option<&str>| CreateConnection {
            sync_issues: None,
            merges: None,
            provider: Provider::Linear,
            base_url: base_url.map(Into::into),
            target: "ENG".into(),
            token: None,
            webhook_secret: None,
            read_only: false,
        };
        let connection = app.ok(&app.owner, connect(None)).await;
        assert_eq!(app.token_for(app.owner.workspace.id, &connection).await.unwrap().0, "first");
        assert_eq!(app.refused(&stranger, connect(None)).await.code, Code::Invalid);
        assert_eq!(app.refused(&app.owner, connect(Some("https://linear.example.com"))).await.code, Code::Invalid);
    })
    .await;
}

#[tokio::test]
async fn a_published_ticket_is_still_known_by_the_key_that_it_was_imported_with() {
    Fixture::each(async |app| {
        let (connection, ticket) =
            (Synced::new(app, Provider::Linear, false).await.connection, TicketRef::from("ACME-2"));
        let tickets = vec![ImportedTicket::new(1, "OLD-7".into(), "As exported".into())];
        let file = Import { provider: "jira".into(), tickets, ..Import::default() };
        app.import(&app.owner, file.clone(), false, |_, _| ()).await.unwrap();
        app.ok(&app.owner, PublishTicket { ticket: ticket.clone(), connection }).await;

        assert_eq!(listed(app, json!({ "q": "old-7" })).await, ["ACME-2"]);
        assert_eq!(app.sync_state(&app.owner, &ticket).await.unwrap().unwrap().former_keys, ["OLD-7"]);
        assert_eq!(app.import(&app.owner, file, false, |_, _| ()).await.unwrap().created, 0);
    })
    .await;
}

#[tokio::test]
async fn a_comment_counts_as_shared_only_while_the_tracker_has_its_text() {
    Fixture::each(async |app| {
        let Synced { connection, ticket, .. } = Synced::new(app, Provider::GitHub, false).await;
        let (sync, id) = (app.system_actor("acme", Via::Sync).await.unwrap(), app.get(&ticket).await.id);
        let state = async || {
            let state = app.sync_state(&app.owner, &ticket).await.unwrap().unwrap();
            [state.pending_comments, state.shared_comments, state.edited_comments].map(|all| all.len())
        };
        let message = app.ok(&app.owner, comment(&ticket, "Mine")).await.id;
        app.ok(&app.owner, SendComment { message }).await;
        assert_eq!(state().await, [1, 0, 0]);

        let token = app.outgoing(&sync, id).await.unwrap().unwrap().comments[0].token;
        let claim = async |is_pulled| app.ok(&sync, ClaimSending { ticket: id, token, is_pulled }).await;
        assert!(claim(false).await);
        app.clock.advance(secs(600));
        assert_eq!([claim(false).await, claim(true).await], [false, true], "only a pull shows whether it arrived");
        app.ok(&sync, SettlePush { ticket: id, outcome: Pushed::Comment { token, version: 1 } }).await;
        assert_eq!(state().await, [0, 1, 0]);

        app.ok(&app.owner, from::<EditMessage>(json!({ "message": message, "content": "Mine, mended" }))).await;
        let theirs = |token, id: &str, content: &str| {
            let comment = ImportedComment { external_id: id.into(), content: content.into(), ..Default::default() };
            RemoteComment { ticket: "1".into(), token, comment }
        };
        let comments = vec![theirs(Some(token), "1", "Mine\n\n— owner, in Baton"), theirs(None, "2", "Theirs")];
        app.ok(&sync, RefreshComments { connection, comments }).await;
        assert_eq!(state().await, [0, 2, 1]);
    })
    .await;
}

#[tokio::test]
async fn a_comment_sent_again_over_a_new_connection_waits_for_a_pull() {
    Fixture::each(async |app| {
        let Synced { connection, ticket, .. } = Synced::new(app, Provider::GitHub, false).await;
        let (sync, id) = (app.system_actor("acme", Via::Sync).await.unwrap(), app.get(&ticket).await.id);
        let message = app.ok(&app.owner, comment(&ticket, "Mine")).await.id;
        let send = async || {
            app.ok(&app.owner, SendComment { message }).await;
            app.outgoing(&sync, id).await.unwrap().unwrap().comments[0].token
        };
        let token = send().await;
        app.ok(&app.owner, DeleteConnection { connection }).await;
        Synced::new(app, Provider::GitHub, false).await;
        assert_eq!(send().await, token);
        assert!(!app.ok(&sync, ClaimSending { ticket: id, token, is_pulled: false }).await);
    })
    .await;
}
