//! Throwaway databases, and a workspace with people in it, for tests.

#![allow(clippy::unwrap_used, reason = "a failed set-up should fail the test")]

use std::ops::Deref;
use std::time::Duration;

use baton_domain::{
    Action, Refusal,
    agents::CreateAgent,
    assignments::Assignment,
    ids::{AssignmentId, RunId, TicketId, TicketRef},
    members::{Actor, NewAccount, NewUser, Role, Secret, Via},
    tickets::{CreateTicket, Ticket},
};
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, PgConnection, Row, sqlite::SqliteConnectOptions};
use tempfile::TempDir;
use tokio::sync::OnceCell;

use crate::store::Dialect;
use crate::{Baton, Clock, Error, Location, random_secret};

/// Names a PostgreSQL server on which tests may create databases.
const POSTGRES_URL: &str = "BATON_TEST_POSTGRES_URL";
pub const PASSWORD: &str = "a test password";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Sqlite,
    Postgres,
}

impl Backend {
    /// SQLite, and PostgreSQL if a server is named. `scripts/test` always starts one.
    pub fn all() -> Vec<Self> {
        if std::env::var_os(POSTGRES_URL).is_some() {
            return vec![Self::Sqlite, Self::Postgres];
        }
        eprintln!("skipped on PostgreSQL: {POSTGRES_URL} is not set");
        vec![Self::Sqlite]
    }
}

/// An empty database that lasts as long as this value. On PostgreSQL it goes with the throwaway server.
pub struct TestDatabase {
    pub location: Location,
    pub folder: TempDir,
}

impl TestDatabase {
    pub async fn new(backend: Backend) -> Self {
        Self::like(backend, "template1").await
    }

    /// A copy of one that is migrated once for all tests, which takes longer than most of them.
    pub async fn migrated(backend: Backend) -> Self {
        static FILE: OnceCell<Vec<u8>> = OnceCell::const_new();
        static NAME: OnceCell<String> = OnceCell::const_new();
        let migrate = async || {
            let template = Self::new(backend).await;
            Baton::open(&template.location, Clock::system()).await.unwrap().close().await;
            template
        };
        if backend == Backend::Postgres {
            let name = async || migrate().await.raw("SELECT current_database()::text").await.remove(0);
            return Self::like(backend, NAME.get_or_init(name).await).await;
        }
        let file = async || std::fs::read(migrate().await.folder.path().join("baton.db")).unwrap();
        let (content, copy) = (FILE.get_or_init(file).await, Self::new(backend).await);
        std::fs::write(copy.folder.path().join("baton.db"), content).unwrap();
        copy
    }

    async fn like(backend: Backend, template: &str) -> Self {
        eprintln!("on {backend:?}");
        let folder = TempDir::new().unwrap();
        let location = match backend {
            Backend::Sqlite => Location::Sqlite(folder.path().join("baton.db")),
            Backend::Postgres => {
                let (server, name) = (std::env::var(POSTGRES_URL).unwrap(), format!("test_{}", random_secret()));
                let mut connection = PgConnection::connect(&server).await.unwrap();
                let create = format!("CREATE DATABASE {name} TEMPLATE {template}");
                sqlx::query(AssertSqlSafe(create)).execute(&mut connection).await.unwrap();
                Location::Postgres(format!("{}/{name}", server.rsplit_once('/').unwrap().0))
            }
        };
        Self { location, folder }
    }

    /// Runs statements behind Baton's back, and gives the first column of any rows, which must be text.
    pub async fn raw(&self, statements: &str) -> Vec<String> {
        let statements = sqlx::raw_sql(AssertSqlSafe(statements));
        match &self.location {
            Location::Sqlite(path) => {
                let mut connection = SqliteConnectOptions::new().filename(path).connect().await.unwrap();
                let rows = statements.fetch_all(&mut connection).await.unwrap();
                connection.close().await.unwrap();
                rows.iter().map(|row| row.get(0)).collect()
            }
            Location::Postgres(url) => {
                let mut connection = PgConnection::connect(url).await.unwrap();
                statements.fetch_all(&mut connection).await.unwrap().iter().map(|row| row.get(0)).collect()
            }
        }
    }

    /// As [`Self::raw`], where the two databases need different words.
    pub async fn either(&self, sqlite: &str, postgres: &str) -> Vec<String> {
        self.raw(if matches!(self.location, Location::Sqlite(_)) { sqlite } else { postgres }).await
    }
}

/// The workspace `acme` with its owner, on a clock that stands still.
pub struct Fixture {
    pub baton: Baton,
    pub clock: Clock,
    pub owner: Actor,
    pub database: TestDatabase,
}

impl Fixture {
    pub async fn new(backend: Backend) -> Self {
        let database = TestDatabase::migrated(backend).await;
        let clock = Clock::fixed("2026-03-02T09:00:00Z".parse().unwrap());
        let baton = Baton::open(&database.location, clock.clone()).await.unwrap();
        baton.unlock(&Secret("a test key".into()));
        let owner = person(&baton, "acme", "owner", Role::Owner).await;
        Self { baton, clock, owner, database }
    }

    /// Runs a test on each database, and then checks what must hold after anything.
    pub async fn each(test: impl AsyncFn(&Self)) {
        for backend in Backend::all() {
            let fixture = Self::new(backend).await;
            test(&fixture).await;
            fixture.check_invariants().await;
            fixture.baton.close().await;
        }
    }

    pub async fn check_invariants(&self) {
        assert_eq!(self.verify_chain(&self.owner, None).await.unwrap().problem, None);
        check_nothing_is_dropped(self).await;
    }

    /// Moves the clock, and fires the timers that are then due.
    pub async fn pass(&self, time: jiff::SignedDuration) {
        self.clock.advance(time);
        self.fire_due_timers().await.unwrap();
    }

    /// Lets pipelines and webhooks act on all that has happened, and on what that leads to.
    pub async fn catch_up(&self) {
        loop {
            let head = self.chain_head(&self.owner).await.unwrap();
            while self.follow_logs().await.unwrap() {}
            self.fire_due_timers().await.unwrap();
            if self.chain_head(&self.owner).await.unwrap().seq == head.seq {
                return;
            }
        }
    }

    /// Makes SQLite behave as if its disk were full, or had room again.
    pub async fn fill_disk(&self, full: bool) {
        let pages = if full { 1 } else { u32::MAX - 1 };
        self.pools().begin().await.unwrap().execute(sql!("PRAGMA max_page_count = {pages}")).await.unwrap();
    }

    /// Holds one moment of the data, as a backup does, until the result is awaited.
    pub async fn begin_backup(&self) -> impl Future<Output = ()> + use<> {
        let mut snapshot = self.pools().snapshot().await.unwrap();
        snapshot.exists(sql!("tickets")).await.unwrap();
        async { snapshot.commit().await.unwrap() }
    }

    /// Holds the actor's workspace's lock for as long as the result is kept.
    pub async fn lock(&self, actor: &Actor) -> impl Sized + use<> {
        self.writer(actor).await.unwrap()
    }

    /// A read that would never end, under this deadline.
    pub async fn read_for_ever(&self, actor: &Actor, deadline: Duration) -> Error {
        let mut reader = self.reader(actor).await.unwrap();
        reader.db.stop_after(deadline);
        let endless = match reader.db.dialect() {
            Dialect::Sqlite => {
                sql!("WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT MAX(i) FROM n")
            }
            Dialect::Postgres => sql!("SELECT COUNT(*) FROM pg_sleep(1000)"),
        };
        reader.db.one::<i64>(endless).await.unwrap_err()
    }

    /// A setting of the connection through which SQLite is written.
    pub async fn pragma(&self, name: &'static str) -> String {
        self.pools().begin().await.unwrap().one(sql!("SELECT CAST({name} AS TEXT) FROM pragma_{name}")).await.unwrap()
    }

    /// A new person in `acme`, whose address is `NAME@example.com`.
    pub async fn person(&self, name: &str, role: Role) -> Actor {
        person(self, "acme", name, role).await
    }

    /// The owner of another workspace.
    pub async fn stranger(&self) -> Actor {
        person(self, "other", "stranger", Role::Owner).await
    }

    pub async fn agent(&self, name: &str) -> Actor {
        let issued = self.ok(&self.owner, CreateAgent::named(name)).await;
        self.actor_for_token(&issued.token.unwrap().0, Via::Rest).await.unwrap()
    }

    pub async fn new_ticket(&self, title: &str) -> TicketRef {
        self.ok(&self.owner, CreateTicket::titled(title)).await.key.into()
    }

    pub async fn get(&self, ticket: &TicketRef) -> Ticket {
        self.ticket(&self.owner, ticket).await.unwrap()
    }

    pub async fn ok<A: Action>(&self, actor: &Actor, action: A) -> A::Reply {
        self.execute(actor, action).await.unwrap()
    }

    pub async fn refused<A: Action>(&self, actor: &Actor, action: A) -> Refusal {
        match self.run(actor, action.into(), None).await {
            Err(Error::Refused(refusal)) => refusal,
            other => panic!("expected a refusal, got {other:?}"),
        }
    }
}

impl Deref for Fixture {
    type Target = Baton;

    fn deref(&self) -> &Baton {
        &self.baton
    }
}

async fn person(baton: &Baton, workspace: &str, name: &str, role: Role) -> Actor {
    let account = NewAccount { email: format!("{name}@example.com"), name: name.into(), password: PASSWORD.into() };
    let created = baton.create_user(NewUser { account, workspace: workspace.into(), role }).await.unwrap();
    baton.actor_for_token(&created.token, Via::Rest).await.unwrap()
}

/// A job that was dispatched or delegated, and is neither done nor called off, always has a running timer, or a place in the inbox of a person who can decide.
///
/// It asks the tables directly, and so takes nothing on trust from the code that keeps the invariant.
pub async fn check_nothing_is_dropped(baton: &Baton) {
    const DECISIONS: &str = "inbox i JOIN principals p ON p.id = i.recipient_id \
        WHERE i.decision = 1 AND p.kind = 'human' AND p.role <> 'viewer' AND p.removed_at IS NULL";
    let mut db = baton.pools().read().await.unwrap();
    let assignments = sql!(
        "SELECT a.id FROM assignments a WHERE a.status IN ('queued', 'dispatched', 'accepted', 'running')
         AND NOT EXISTS (SELECT 1 FROM timers WHERE subject_id = a.id)
         AND NOT EXISTS (SELECT 1 FROM {DECISIONS} AND i.about_id = a.id)"
    );
    assert_eq!(db.all::<AssignmentId>(assignments).await.unwrap(), [], "assignments with no timer and no person");
    let tickets = sql!(
        "SELECT t.id FROM tickets t WHERE t.deleted_at IS NULL AND t.status NOT IN ('done', 'failed', 'cancelled')
         AND (t.origin_kind = 'agentDelegation' OR EXISTS (SELECT 1 FROM assignments WHERE ticket_id = t.id))
         AND NOT EXISTS (SELECT 1 FROM timers WHERE (kind = 'ticket' AND subject_id = t.id)
             OR subject_id IN (SELECT id FROM assignments WHERE ticket_id = t.id))
         AND NOT EXISTS (SELECT 1 FROM {DECISIONS} AND i.ticket_id = t.id)"
    );
    assert_eq!(db.all::<TicketId>(tickets).await.unwrap(), [], "tickets with no timer and no person");
    let runs = sql!(
        "SELECT r.id FROM pipeline_runs r WHERE r.status = 'running'
         AND NOT EXISTS (SELECT 1 FROM timers WHERE subject_id = r.id)
         AND NOT EXISTS (SELECT 1 FROM assignments WHERE channel_id = r.ticket_id AND finished_at IS NULL)
         AND NOT EXISTS (SELECT 1 FROM webhook_deliveries WHERE due_at IS NOT NULL)
         AND NOT EXISTS (SELECT 1 FROM {DECISIONS} AND i.about_id = r.id)"
    );
    assert_eq!(db.all::<RunId>(runs).await.unwrap(), [], "runs that wait for nothing");

    // A job that ended undone is not finished because its assignment, or its ticket, is.
    let asked = "SELECT 1 FROM events d WHERE d.workspace_id = e.workspace_id AND d.ticket_id = e.ticket_id \
        AND d.seq > e.seq AND d.kind = 'DecisionRequested'";
    let failed = sql!(
        "SELECT t.id FROM tickets t JOIN watches w ON w.ticket_id = t.id
         JOIN events e ON e.workspace_id = t.workspace_id AND e.ticket_id = t.id
         WHERE t.status = 'failed' AND t.deleted_at IS NULL AND e.kind = 'TicketFailed' AND e.actor_kind = 'agent'
         AND e.content NOT LIKE '%approved_by%' AND NOT EXISTS ({asked})
         AND NOT EXISTS (SELECT 1 FROM assignments WHERE ticket_id = t.id
             AND (finished_at IS NULL OR status = 'cancelled' AND record NOT LIKE '%\"interrupted\":true%'))"
    );
    assert_eq!(db.all::<TicketId>(failed).await.unwrap(), [], "tickets that an agent failed, with nobody asked");

    let in_channels: Vec<Assignment> =
        db.records(sql!("SELECT record FROM assignments WHERE ticket_id IS NULL")).await.unwrap();
    let held = sql!(
        "SELECT subject_id FROM timers UNION SELECT i.about_id FROM {DECISIONS}
         UNION SELECT assignment_id FROM events WHERE kind IN ('WorkGivenUp', 'LateResultAccepted')"
    );
    let held: Vec<AssignmentId> = db.all(held).await.unwrap();
    for work in in_channels.iter().filter(|it| it.pipeline.is_none() && (it.was_dropped() || it.interrupted)) {
        let same_job =
            in_channels.iter().filter(|it| (it.channel_id, &it.description) == (work.channel_id, &work.description));
        let is_taken_up = same_job.clone().any(|it| it.id > work.id && Some(it.created_at) >= work.finished_at);
        let is_held =
            held.contains(&work.id) || work.earlier_attempts.iter().any(|it| held.contains(&it.assignment_id));
        assert!(is_taken_up || is_held, "a channel's work with no timer and no person: {work:?}");
    }
}

/// Reports a transcript, a check, a change and a request for permission, with this text wherever there can be any.
pub async fn report_coding(baton: &Baton, agent: &Actor, assignment: AssignmentId, text: &str) {
    use baton_domain::coding::*;
    let said = || text.to_owned();
    let call = Some(Call { id: said(), title: said(), status: CallStatus::Completed });
    let file = FileDiff { path: said(), old_path: Some(said()), patch: Some(said()), ..FileDiff::default() };
    let commands: [baton_domain::Command; _] = [
        AppendTranscript {
            assignment,
            after: 0,
            passages: vec![Passage { kind: PassageKind::ToolCall, text: said(), call }],
        }
        .into(),
        ReportCheck { assignment, check: Check { command: said(), passed: true, tries: 1, output: said() } }.into(),
        ReportDiff { assignment, after: 0, files: vec![file] }.into(),
        ReportBranch {
            assignment,
            branch: Branch { name: said(), base: said(), commit: "a".repeat(40), ..Branch::default() },
        }
        .into(),
        AskPermission { assignment, permission: crate::secrets::new_id(), tool: said(), command: said() }.into(),
    ];
    for command in commands {
        baton.run(agent, command, None).await.unwrap();
    }
}
