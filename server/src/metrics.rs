//! What this node counts, and `/metrics`, where Prometheus collects it.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use baton_app::host::is_secret;
use baton_domain::Code;
use baton_domain::members::Secret;
use baton_workflow::Error;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Registry, Unit};

use crate::bearer::bearer_token;
use crate::problem::Problem;
use crate::state::AppState;

const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
const BUCKETS: [f64; 11] = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0];
/// A caller can make up others, and each would be a new series.
const METHODS: [&str; 6] = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"];

type Labels<const N: usize> = [(&'static str, String); N];

#[derive(Clone)]
pub struct Metrics {
    requests: Family<Labels<3>, Counter>,
    durations: Family<Labels<1>, Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self { requests: Family::default(), durations: Family::new_with_constructor(|| Histogram::new(BUCKETS)) }
    }
}

impl Metrics {
    pub fn count(&self, method: &Method, route: &str, status: StatusCode, took: Duration) {
        let method = METHODS.into_iter().find(|known| known == method).unwrap_or("other");
        let route = ("route", route.to_owned());
        self.requests
            .get_or_create(&[("method", method.into()), route.clone(), ("status", status.as_str().into())])
            .inc();
        self.durations.get_or_create(&[route]).observe(took.as_secs_f64());
    }
}

/// Without a token there is nothing to see.
pub fn router(state: &AppState, token: Option<Secret>) -> Router {
    let token = token.map(Arc::new);
    let guarded = async move |State(state): State<AppState>, headers: HeaderMap| {
        let off = || Problem::new(Code::NotFound, "Metrics are off. Set BATON_METRICS_TOKEN to turn them on.");
        if !is_secret(&token.ok_or_else(off)?.0, bearer_token(&headers)?) {
            return Err(Problem::new(Code::Unauthenticated, "This is not the metrics token."));
        }
        Ok(report(&state).await?)
    };
    Router::new().route("/metrics", get(guarded)).with_state(state.clone())
}

async fn report(state: &AppState) -> Result<Response, Error> {
    let (mut registry, Metrics { requests, durations }) = (Registry::with_prefix("baton"), state.metrics.clone());
    registry.register("http_requests", "Requests answered", requests);
    registry.register_with_unit("http_request_duration", "Time until the answer began", Unit::Seconds, durations);

    let statements = ConstCounter::new(state.baton.effort().statements);
    registry.register("database_statements", "Statements that this node has sent", statements);

    let vitals =
        state.baton.vitals().await.inspect_err(|cause| tracing::error!(%cause, "the database does not answer"));
    registry.register("database_up", "Whether the database answered", ConstGauge::new(i64::from(vitals.is_ok())));
    if let Ok(vitals) = vitals {
        for (name, help, value) in [
            ("agents_connected", "Agents on this node's bridge", vitals.agents_connected),
            ("writes_waiting", "Commands that wait for their batch on this node", vitals.writes_waiting),
            ("timer_lag_seconds", "How long the oldest due timer has waited", vitals.timer_lag_seconds),
            ("webhook_deliveries_pending", "Deliveries to send or to retry", vitals.deliveries_pending),
        ] {
            registry.register(name, help, ConstGauge::new(value));
        }
    }
    let mut text = String::new();
    encode(&mut text, &registry).map_err(|cause| Error::Fault(cause.to_string()))?;
    Ok(([(header::CONTENT_TYPE, CONTENT_TYPE)], text).into_response())
}
