//! Where other trackers' webhooks arrive.

use axum::Router;
use axum::extract::{Path, State};
use axum::http::HeaderMap;
use axum::routing::post;
use baton_connectors::remote::webhook::Delivery;
use baton_domain::Code;

use crate::problem::Problem;
use crate::state::AppState;

pub fn router(state: &AppState) -> Router {
    Router::new().route("/hooks/{connection}", post(receive)).with_state(state.clone())
}

/// Linear takes nothing but 200 for success. The text is for whoever reads the tracker's log of deliveries.
async fn receive(
    State(AppState { baton, .. }): State<AppState>,
    Path(connection): Path<String>,
    headers: HeaderMap,
    body: String,
) -> Result<&'static str, Problem> {
    let id = connection.parse()?;
    let secret = baton.webhook_secret(id).await?;
    let delivery =
        secret.and_then(|(provider, secret)| Delivery::verified(provider, &secret, &headers, &body, baton.now()));
    let forged =
        || Problem::new(Code::Unauthenticated, "This is not signed with the connection's webhook secret, or is stale.");
    let is_new = baton.take_delivery(id, &body, delivery.ok_or_else(forged)?.tells_of_removal()).await?;
    Ok(if is_new { "A sync is due." } else { "This was delivered before." })
}
