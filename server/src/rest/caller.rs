//! Who is calling. A handler reaches the workspace only through a `Caller`, so it cannot forget to authenticate.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use baton_domain::members::{Actor, Via};
use baton_domain::{Action, Code, Refusal};
use baton_workflow::Baton;
use serde::Deserialize;

use super::extract::{Answer, Created, Json, Path};
use crate::bearer::token_holder;
use crate::problem::Problem;
use crate::state::AppState;

pub const IDEMPOTENCY_KEY: &str = "Idempotency-Key";

/// The holder of a valid token for the workspace in the path. Cookies count for nothing here.
pub struct Caller {
    pub baton: Baton,
    pub actor: Actor,
    idempotency_key: Option<String>,
}

impl Caller {
    /// Runs a command, and answers 200 with its reply.
    pub async fn execute<A: Action + Send>(&self, action: A) -> Answer<A::Reply> {
        Ok(Json(self.baton.execute_once(&self.actor, action, self.idempotency_key.clone()).await?))
    }

    /// Runs a command, and answers 201 with what it made.
    pub async fn create<A: Action + Send>(&self, action: A) -> Created<A::Reply> {
        Ok((StatusCode::CREATED, self.execute(action).await?))
    }

    /// Runs a command that has no reply, and answers 204.
    pub async fn remove(&self, action: impl Action<Reply = ()> + Send) -> Result<StatusCode, Problem> {
        self.execute(action).await.map(|_| StatusCode::NO_CONTENT)
    }
}

#[derive(Deserialize)]
struct InWorkspace {
    slug: String,
}

impl FromRequestParts<AppState> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, Problem> {
        let actor = token_holder(state, &parts.headers, Via::Rest).await?;

        let Path(InWorkspace { slug }) = Path::from_request_parts(parts, state).await?;
        if !actor.workspace.slug.eq_ignore_ascii_case(&slug) {
            return Err(Refusal::not_found("workspace", slug).into());
        }
        Ok(Self { baton: state.baton.clone(), actor, idempotency_key: idempotency_key(parts)? })
    }
}

fn idempotency_key(parts: &Parts) -> Result<Option<String>, Problem> {
    let key = parts.headers.get(IDEMPOTENCY_KEY).filter(|_| parts.method == Method::POST);
    key.map(|key| key.to_str().map(str::to_owned))
        .transpose()
        .map_err(|_| Problem::new(Code::Invalid, format!("The {IDEMPOTENCY_KEY} must be printable ASCII.")))
}
