//! Puts a request's id on all that it logs, and counts it.

use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use tower_http::request_id::RequestId;
use tracing::Instrument;

use crate::metrics::Metrics;

/// Names the route's pattern and never the address, because set-up, invitation and upload links hold secrets.
pub async fn observe(State(metrics): State<Metrics>, request: Request, next: Next) -> Response {
    let (began, method, matched) = (Instant::now(), request.method().clone(), request.extensions().get().cloned());
    let route = matched.as_ref().map_or("page", MatchedPath::as_str);
    let id = request.extensions().get::<RequestId>().and_then(|id| id.header_value().to_str().ok());
    let span = tracing::error_span!("request", request_id = id, %method, route);
    let response = next.run(request).instrument(span.clone()).await;

    let (status, took) = (response.status(), began.elapsed());
    metrics.count(&method, route, status, took);
    span.in_scope(|| {
        tracing::info!(target: "requests", status = status.as_u16(), micros = took.as_micros() as u64, "answered");
    });
    response
}
