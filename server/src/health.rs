//! What a supervisor or a load balancer asks: is the process alive, and can it do work?

use axum::Router;
use axum::extract::State;
use axum::routing::get;
use baton_domain::Code;

use crate::problem::Problem;
use crate::state::AppState;

pub fn router(state: &AppState) -> Router {
    Router::new().route("/healthz", get("ok\n")).route("/readyz", get(ready)).with_state(state.clone())
}

async fn ready(State(state): State<AppState>) -> Result<&'static str, Problem> {
    state.baton.ping().await.map_err(|error| {
        tracing::error!(%error, "the database does not answer");
        Problem::new(Code::Unavailable, "The database does not answer.")
    })?;
    Ok("ok\n")
}
