//! The token in a request's `Authorization` header, and who holds it.

use axum::http::{HeaderMap, header};
use baton_domain::Code;
use baton_domain::members::{Actor, Via};

use crate::problem::Problem;
use crate::state::AppState;

/// Names the run that a request's changes belong to.
pub const ASSIGNMENT: &str = "Baton-Assignment";

/// The request counts against the token's rate limit.
pub async fn token_holder(state: &AppState, headers: &HeaderMap, via: Via) -> Result<Actor, Problem> {
    let actor = state.baton.actor_for_token(bearer_token(headers)?, via).await?;
    actor.token.map_or(Ok(()), |token| state.rate_limit.admit(token))?;
    let named = headers.get(ASSIGNMENT).map(|id| id.to_str().unwrap_or_default().trim().parse()).transpose();
    let named =
        named.map_err(|_| Problem::new(Code::Invalid, format!("`{ASSIGNMENT}` must be an assignment's id.")))?;
    Ok(actor.in_run(named)?)
}

pub fn bearer_token(headers: &HeaderMap) -> Result<&str, Problem> {
    headers
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim())
        .ok_or_else(|| Problem::new(Code::Unauthenticated, "Send an API token as `Authorization: Bearer TOKEN`."))
}
