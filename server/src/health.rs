//! What a supervisor or a load balancer asks: is the process alive, and can it do work?

use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::routing::get;
use baton_domain::Code;
use baton_workflow::Error;
use tokio::time::timeout;

use crate::problem::Problem;
use crate::state::AppState;

/// Less than a load balancer would wait.
const PATIENCE: Duration = Duration::from_secs(2);

pub fn router(state: &AppState) -> Router {
    Router::new().route("/healthz", get("ok\n")).route("/readyz", get(ready)).with_state(state.clone())
}

async fn ready(State(state): State<AppState>) -> Result<&'static str, Problem> {
    let answer = timeout(PATIENCE, state.baton.ping()).await;
    answer.unwrap_or_else(|late| Err(Error::Fault(late.to_string()))).map_err(|error| {
        tracing::error!(%error, "the database does not answer");
        Problem::new(Code::Unavailable, "The database does not answer.")
    })?;
    Ok("ok\n")
}
