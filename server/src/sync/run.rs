//! One run of a connection: a pull, and then a push, which looks each ticket up again before it writes.

use std::sync::Arc;

use async_trait::async_trait;
use baton_connectors::remote::{Credential, RemoteError, Tracker};
use baton_domain::Action;
use baton_domain::ids::{ConnectionId, WorkspaceId};
use baton_domain::members::{Actor, Secret};
use baton_domain::sync::Connection;
use baton_workflow::{Baton, Error, Lease, Setback};
use futures::TryFutureExt;
use jiff::SignedDuration;

use super::Syncer;

/// A tracker cannot stop sync for longer than this with one answer.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(2);

pub(super) struct Run<'a> {
    pub baton: &'a Baton,
    pub lease: &'a Lease,
    pub tracker: Box<dyn Tracker>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Halt {
    #[error(transparent)]
    Remote(#[from] RemoteError),
    #[error(transparent)]
    Baton(#[from] Error),
}

impl Halt {
    fn is_rate_limit(&self) -> bool {
        matches!(self, Self::Remote(RemoteError::RateLimited(_)))
    }
}

impl Run<'_> {
    pub async fn execute<A: Action>(&self, action: A) -> Result<A::Reply, Error> {
        self.baton.execute(&self.lease.actor, action).await
    }
}

impl Syncer {
    /// What goes wrong on the way is kept on the connection, and is no error here.
    pub(super) async fn run(&self, id: ConnectionId, thorough: bool) -> Result<(), Error> {
        let baton = &self.0.baton;
        let lease = baton.lease(id, thorough).await?;
        let work = async {
            let run = Run { baton, lease: &lease, tracker: self.tracker(&lease.actor, &lease.connection)? };
            if !lease.connection.sync_issues {
                baton.advance(&lease, None).await?;
                return run.tend_pull_requests().await;
            }
            let pulled = run.pull().await;
            if pulled.as_ref().is_err_and(Halt::is_rate_limit) {
                return pulled;
            }
            match run.push(pulled.is_ok()).and_then(|()| run.tend_pull_requests()).await {
                Err(halt) if halt.is_rate_limit() => Err(halt),
                rest => pulled.and(rest),
            }
        };
        let setback = work.await.err().map(|halt| setback(halt, baton));
        baton.end_lease(lease, setback).await
    }

    pub(super) fn tracker(&self, actor: &Actor, connection: &Connection) -> Result<Box<dyn Tracker>, RemoteError> {
        let (baton, workspace) = (self.0.baton.clone(), actor.workspace.id);
        baton_connectors::tracker(
            &self.0.gateway,
            connection,
            Arc::new(StoredToken { baton, workspace, connection: connection.clone() }),
        )
    }
}

fn setback(halt: Halt, baton: &Baton) -> Setback {
    let now = baton.now();
    let wait = match halt {
        Halt::Remote(RemoteError::RateLimited(wait)) => wait.seen_from(now),
        _ => None,
    };
    let reason = match halt {
        Halt::Remote(error) => error.to_string(),
        Halt::Baton(error) => error.into_refusal().detail,
    };
    Setback { reason, limited_until: wait.map(|wait| now + wait.clamp(SignedDuration::from_secs(1), LONGEST_WAIT)) }
}

struct StoredToken {
    baton: Baton,
    workspace: WorkspaceId,
    connection: Connection,
}

#[async_trait]
impl Credential for StoredToken {
    async fn token(&self) -> Result<Secret, RemoteError> {
        let token = self.baton.token_for(self.workspace, &self.connection).await;
        token.map_err(|error| RemoteError::Stopped(error.into_refusal().detail))
    }
}
