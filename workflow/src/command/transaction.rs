//! The two ways to hold the database on an actor's behalf: reading, and writing under the workspace's lock.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::{Duration, Instant};

use baton_domain::Refusal;
use baton_domain::audit::ChainHead;
use baton_domain::ids::WorkspaceId;
use baton_domain::members::Actor;
use baton_domain::scope::Scope;
use jiff::Timestamp;

use super::admission::Admitted;
use crate::command::Trace;
use crate::search::Unstored;
use crate::store::{Bulk, Connection, Dialect, Fork};
use crate::{Baton, Result};

const NOTEWORTHY_WAIT: Duration = Duration::from_secs(3);
const STORE_COUNTERS: Bulk = Bulk::new(
    "workspaces",
    "UPDATE workspaces SET last_number = column2, last_seq = column3, last_hash = column4 FROM ? WHERE id = column1",
);

/// Runs reads side by side, each with `$reader` standing for a reader of its own, and gives their results in a tuple.
/// They share their round trips to PostgreSQL.
macro_rules! at_once {
    ($reader:ident: $($read:expr),+ $(,)?) => {{
        let (fork, questions) = $reader.db.fork();
        let branching = $reader.branching(fork);
        let reads = async {
            futures::try_join!($(async {
                let mut $reader = branching.reader();
                let outcome: $crate::Result<_> = $read;
                outcome
            }),+)
        };
        $reader.db.answer(questions, Box::pin(reads)).await
    }};
}

/// Makes the readers of an [`at_once`].
pub(crate) struct Branching {
    fork: Fork,
    actor: Actor,
    now: Timestamp,
    scope: Arc<Scope>,
    is_writing: bool,
}

impl Branching {
    pub fn reader(&self) -> Reader {
        let Self { fork, actor, now, scope, is_writing } = self;
        let (actor, workspace, scope) = (actor.clone(), actor.workspace.id, scope.clone());
        Reader { db: fork.branch(), actor, workspace, now: *now, scope, is_writing: *is_writing }
    }
}

/// Sees as much of one workspace as its scope allows, through the sources that `store` makes of the tables.
pub(crate) struct Reader {
    pub db: Connection,
    pub actor: Actor,
    pub workspace: WorkspaceId,
    pub now: Timestamp,
    scope: Arc<Scope>,
    /// A [`Writer`] loads things whole, to store them again. Only its reply is concealed.
    pub is_writing: bool,
}

/// A transaction that holds the workspace's write lock. Dropping it undoes everything.
pub(crate) struct Writer {
    reader: Reader,
    pub baton: Baton,
    /// The workspace's number on this server.
    pub ordinal: i64,
    pub counters: Counters,
    pub trace: Trace,
    pub unstored: Unstored,
    /// The labels that it has looked up or added, by their folded names, so that a batch asks for each once.
    pub spellings: HashMap<String, String>,
    pub(super) admitted: Admitted,
    stored_seq: i64,
}

/// A [`Writer`] that acts in another's name, or sees otherwise, for as long as this lives.
pub(crate) struct ActingAs<'a> {
    writer: &'a mut Writer,
    caller: Actor,
    scope: Arc<Scope>,
}

/// What the lock guards. It is kept in memory, and stored once at the commit.
#[derive(Clone)]
pub(crate) struct Counters {
    pub last_number: i64,
    pub head: ChainHead,
}

/// What a part of a transaction has to put back in memory if it is undone.
pub(crate) struct Savepoint {
    counters: Counters,
    unstored: usize,
}

load_fields!(ChainHead { seq, hash });

impl Baton {
    pub(crate) async fn reader(&self, actor: &Actor) -> Result<Reader> {
        let mut reader = self.blind_reader(actor).await?;
        reader.look().await.map(|()| reader)
    }

    /// For an actor who was authenticated a while ago. It refuses one who has since lost access.
    pub(crate) async fn fresh_reader(&self, actor: &Actor) -> Result<Reader> {
        let mut reader = self.blind_reader(actor).await?;
        reader.refresh_actor().await.map(|()| reader)
    }

    async fn blind_reader(&self, actor: &Actor) -> Result<Reader> {
        let db = match actor.is_system() {
            true => self.pools().read().await?,
            false => self.pools().read_in_turn(actor.workspace.id).await?,
        };
        Ok(self.reader_on(db, actor))
    }

    /// Unless the actor is an admin, it sees nothing until [`Reader::refresh_actor`].
    pub(crate) async fn writer(&self, actor: &Actor) -> Result<Writer> {
        self.writer_on(self.pools().begin().await?, actor).await
    }

    /// As [`Self::writer`], for a preview that is never committed.
    pub(crate) async fn trial(&self, actor: &Actor) -> Result<Writer> {
        self.writer_on(self.pools().begin_in_turn(actor.workspace.id).await?, actor).await
    }

    /// Takes the lock in a transaction that has begun.
    pub(crate) async fn writer_on(&self, mut db: Connection, actor: &Actor) -> Result<Writer> {
        let lock = match db.dialect() {
            Dialect::Sqlite => "",
            Dialect::Postgres => "FOR NO KEY UPDATE",
        };
        let query = sql!(
            "SELECT ordinal, last_number, last_seq, last_hash FROM workspaces WHERE id = ? {lock}",
            actor.workspace.id
        );
        let asked = Instant::now();
        let (ordinal, last_number, head): (_, _, ChainHead) = db.one(query).await?;
        if asked.elapsed() > NOTEWORTHY_WAIT {
            let (workspace, waited) = (&actor.workspace.slug, asked.elapsed());
            tracing::warn!(workspace, ?waited, "writes waited for the workspace's lock; another node may have frozen");
        }
        Ok(Writer {
            reader: Reader { is_writing: true, ..self.reader_on(db, actor) },
            baton: self.clone(),
            ordinal,
            trace: Trace::default(),
            unstored: Unstored::default(),
            spellings: HashMap::new(),
            admitted: Admitted::default(),
            stored_seq: head.seq,
            counters: Counters { last_number, head },
        })
    }

    fn reader_on(&self, mut db: Connection, actor: &Actor) -> Reader {
        let (workspace, scope) = (actor.workspace.id, Arc::new(Scope::by_role_alone(actor.role)));
        db.confine(workspace, actor.id(), scope.clone());
        Reader { db, actor: actor.clone(), workspace, now: self.now(), scope, is_writing: false }
    }
}

impl Reader {
    pub fn scope(&self) -> &Arc<Scope> {
        &self.scope
    }

    pub fn branching(&self, fork: Fork) -> Branching {
        Branching {
            fork,
            actor: self.actor.clone(),
            now: self.now,
            scope: self.scope.clone(),
            is_writing: self.is_writing,
        }
    }

    pub fn set_scope(&mut self, scope: impl Into<Arc<Scope>>) {
        self.scope = scope.into();
        self.db.confine(self.workspace, self.actor.id(), self.scope.clone());
    }
}

impl Writer {
    /// For what Baton does as a consequence of a command, and not its caller.
    pub fn as_baton(&mut self) -> ActingAs<'_> {
        self.acting_as(Actor::system(self.actor.workspace.clone(), self.actor.via))
    }

    /// It sees what it saw before, unless `actor` is Baton.
    pub fn acting_as(&mut self, actor: Actor) -> ActingAs<'_> {
        let scope = if actor.is_system() { Scope::Everything.into() } else { self.scope.clone() };
        self.switch(actor, scope)
    }

    /// For the rules and consequences of what the caller has named, which reach further than it sees.
    pub fn seeing_all(&mut self) -> ActingAs<'_> {
        self.seeing(Scope::Everything)
    }

    pub fn seeing(&mut self, scope: Scope) -> ActingAs<'_> {
        self.switch(self.actor.clone(), scope.into())
    }

    fn switch(&mut self, actor: Actor, scope: Arc<Scope>) -> ActingAs<'_> {
        let (caller, before) = (std::mem::replace(&mut self.actor, actor), self.scope.clone());
        self.set_scope(scope);
        ActingAs { caller, scope: before, writer: self }
    }

    /// Refuses if the workspace has as many rows in `table` as it may.
    pub async fn check_room(&mut self, table: &'static str, most: usize) -> Result<()> {
        let count = sql!("SELECT COUNT(*) FROM @all_{table}");
        match self.db.one::<i64>(count).await? < most as i64 {
            true => Ok(()),
            false => Err(Refusal::over_limit(format!("A workspace can have {most} {table}.")).into()),
        }
    }

    /// Starts a part that can be undone alone. Pass the result to [`Self::end_savepoint`].
    pub(super) fn savepoint(&mut self) -> Savepoint {
        self.db.begin_part();
        Savepoint { counters: self.counters.clone(), unstored: self.unstored.0.len() }
    }

    pub(super) async fn end_savepoint(&mut self, before: Savepoint, keep: bool) -> Result<()> {
        if !keep {
            self.counters = before.counters;
            self.spellings.clear();
            self.unstored.0.truncate(before.unstored);
        }
        self.db.end_part(keep).await
    }

    /// Writes all that is kept in memory, so that only the commit is left.
    pub(super) async fn store(&mut self) -> Result<()> {
        let (workspace, Counters { last_number, head }) = (self.workspace, self.counters.clone());
        std::mem::take(&mut self.unstored).store(&mut self.db)?;
        let has_events = head.seq != std::mem::replace(&mut self.stored_seq, head.seq);
        if has_events {
            self.db.later(STORE_COUNTERS, vec![row![workspace, last_number, head.seq, head.hash]])?;
        }
        self.db.catch_up(has_events.then(|| crate::feed::notify_other_nodes(workspace))).await
    }

    /// Returns once everything is durable, and wakes whoever follows the workspace's events.
    pub async fn commit(mut self) -> Result<()> {
        self.store().await?;
        let Self { reader: Reader { db, workspace, .. }, baton, .. } = self;
        db.commit().await?;
        baton.0.feeds.wake(workspace);
        Ok(())
    }
}

impl Deref for Writer {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}

impl DerefMut for Writer {
    fn deref_mut(&mut self) -> &mut Reader {
        &mut self.reader
    }
}

impl Deref for ActingAs<'_> {
    type Target = Writer;

    fn deref(&self) -> &Writer {
        self.writer
    }
}

impl DerefMut for ActingAs<'_> {
    fn deref_mut(&mut self) -> &mut Writer {
        self.writer
    }
}

impl Drop for ActingAs<'_> {
    fn drop(&mut self) {
        std::mem::swap(&mut self.writer.actor, &mut self.caller);
        self.writer.set_scope(self.scope.clone());
    }
}
