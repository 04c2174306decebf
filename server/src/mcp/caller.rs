//! Who is calling a tool, and which assignment they mean when they name none.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use baton_domain::assignments::{Assignment, AssignmentFilter};
use baton_domain::ids::AssignmentId;
use baton_domain::limits::headline;
use baton_domain::members::{Actor, Via};
use baton_domain::page::Paging;
use baton_domain::{Action, Refusal};
use baton_workflow::{Baton, Error};
use tokio_util::sync::CancellationToken;

use crate::bearer::token_holder;
use crate::origin::Origin;
use crate::problem::Problem;
use crate::state::AppState;

/// The holder of a valid token. It counts as automation, also if it is a person.
#[derive(Clone)]
pub struct Caller {
    pub state: AppState,
    pub actor: Actor,
    pub origin: Origin,
    pub idempotency_key: Option<String>,
    /// Cancelled when its request ends.
    pub left: CancellationToken,
}

impl FromRequestParts<AppState> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, Problem> {
        let actor = token_holder(state, &parts.headers, Via::Mcp).await?;
        let Ok(origin) = Origin::from_request_parts(parts, state).await;
        Ok(Self { state: state.clone(), actor, origin, idempotency_key: None, left: CancellationToken::new() })
    }
}

impl Caller {
    pub fn baton(&self) -> &Baton {
        &self.state.baton
    }

    pub async fn execute<A: Action + Send>(&self, action: A) -> Result<A::Reply, Error> {
        self.baton().execute_once(&self.actor, action, self.idempotency_key.clone()).await
    }

    /// Runs a further command of a tool's, under an idempotency key of its own.
    pub async fn execute_part<A: Action + Send>(&self, part: &str, action: A) -> Result<A::Reply, Error> {
        let key = self.idempotency_key.as_ref().map(|key| format!("{key}/{part}"));
        self.baton().execute_once(&self.actor, action, key).await
    }

    /// The id, if that assignment is the caller's.
    pub async fn if_own(&self, id: Option<AssignmentId>) -> Option<AssignmentId> {
        let assignment = self.baton().assignment(&self.actor, id?).await.ok()?;
        assignment.check_worker(&self.actor).ok().and(id)
    }

    /// The assignment with this id or, without one, the run that the caller has named, or its only active one.
    pub async fn assignment(&self, id: Option<AssignmentId>) -> Result<Assignment, Error> {
        if let Some(id) = id.or(self.actor.run.map(|run| run.id)) {
            return self.baton().assignment(&self.actor, id).await;
        }
        let obstacle = match self
            .own(AssignmentFilter { waiting: Some(false), ..AssignmentFilter::active() })
            .await?
            .as_slice()
        {
            [only] => return Ok(only.clone()),
            [] => self.why_idle().await?,
            several => {
                let name = |it: &Assignment| format!("{} ({}, in {})", it.id, it.status, it.channel.name);
                let names: Vec<_> = several.iter().map(name).collect();
                format!("You have several active assignments. Say which with `assignment_id`: {}.", names.join(", "))
            }
        };
        Err(Refusal::invalid(obstacle).into())
    }

    /// An agent whose work was cancelled under it learns of that here.
    async fn why_idle(&self) -> Result<String, Error> {
        let latest = self.own(AssignmentFilter::default()).await?.into_iter().next().map(|it| {
            format!(" Your latest, {}, is {}: {}", it.id, it.status, headline(&it.result.unwrap_or_default()))
        });
        Ok(format!(
            "You have no active assignment. Give `assignment_id`, or `channel_id` if this tool takes it.{}",
            latest.unwrap_or_default()
        ))
    }

    async fn own(&self, filter: AssignmentFilter) -> Result<Vec<Assignment>, Error> {
        let filter = AssignmentFilter { agent: Some("me".into()), ..filter };
        Ok(self.baton().assignments(&self.actor, &filter, &Paging::first(10)).await?.items)
    }
}
