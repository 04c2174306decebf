//! One actor's place in the feed. One that sees everything is handed each event, and any other reads the log itself.

use std::collections::VecDeque;
use std::sync::Arc;

use baton_domain::audit::{Event, EventKind};
use baton_domain::members::{Actor, Via};
use baton_domain::scope::Scope;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;

use super::WINDOW;
use crate::Result;
use crate::{Baton, Error};

/// Why a page should read again.
pub enum Cue {
    Event(Arc<Event>),
    /// Its reader may no longer see something that it saw, and no event that it sees says so.
    Narrowed,
}

pub(super) struct Follower {
    baton: Baton,
    actor: Actor,
    live: Receiver<Arc<Event>>,
    /// All that it sees up to this seq has been given, or is in the backlog.
    last: i64,
    backlog: VecDeque<Cue>,
    /// Whether the log may hold events that `live` will not bring.
    behind: bool,
    /// As of its last reading.
    scope: Option<Arc<Scope>>,
}

impl Follower {
    pub fn new(baton: Baton, actor: Actor, live: Receiver<Arc<Event>>, last: i64) -> Self {
        Self { baton, actor, live, last, backlog: VecDeque::new(), behind: true, scope: None }
    }

    pub async fn next(&mut self) -> Result<Option<Cue>> {
        loop {
            if let Some(cue) = self.backlog.pop_front() {
                return Ok(Some(cue));
            }
            if self.behind {
                match self.read_log().await {
                    Err(Error::Refused(_access_has_ended)) => return Ok(None),
                    read => read?,
                }
                continue;
            }
            match self.live.recv().await {
                // A session is not ours to check. Its browser reconnects, and is signed in afresh or turned away.
                Ok(event)
                    if event.kind == EventKind::PasswordChanged
                        && event.seq > self.last
                        && self.actor.via == Via::Page =>
                {
                    return Ok(None);
                }
                Ok(event) => self.hear(event),
                Err(RecvError::Lagged(_)) => {
                    self.backlog.extend((!self.sees_all()).then_some(Cue::Narrowed));
                    self.behind = true;
                }
                Err(RecvError::Closed) => return Ok(None),
            }
        }
    }

    fn sees_all(&self) -> bool {
        self.scope.as_deref() == Some(&Scope::Everything)
    }

    fn hear(&mut self, event: Arc<Event>) {
        if self.scope.as_ref().is_some_and(|scope| scope.loses_sight_by(&event)) {
            self.backlog.push_back(Cue::Narrowed);
        }
        let changes_access = event.kind.ends_access() || event.kind.changes_scope();
        if event.seq == self.last + 1 && self.sees_all() && !changes_access {
            self.last = event.seq;
            self.backlog.push_back(Cue::Event(event));
        } else {
            self.behind = event.seq > self.last;
        }
    }

    /// Access is looked up after the head is, so nothing that is read can be from after a loss of it.
    async fn read_log(&mut self) -> Result<()> {
        let head = self.baton.chain_head(&self.actor).await?.seq;
        let mut reader = self.baton.fresh_reader(&self.actor).await?;
        if self.scope.replace(reader.scope().clone()).is_some_and(|before| before != *reader.scope()) {
            self.backlog.push_back(Cue::Narrowed);
        }
        let events = reader.events_between(self.last, head, WINDOW).await?;
        self.behind = events.len() == WINDOW;
        self.last = events.last().filter(|_| self.behind).map_or(head, |event| event.seq);
        self.backlog.extend(events.into_iter().map(Arc::new).map(Cue::Event));
        Ok(())
    }
}
