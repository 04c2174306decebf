//! Everything that a browser asks for: pages, server functions, files and its event stream.

mod assets;
mod attachments;
pub mod error_page;
mod import;
mod oidc;
mod one_task;
mod refused_form;
mod sessions;
mod visitor;

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Router, middleware};
use baton_app::Failure;
use baton_app::host::{Host, Visit};
use leptos::prelude::{FromServerFnError, provide_context};
use leptos::server_fn::axum::server_fn_paths;
use leptos::server_fn::error::SERVER_FN_ERROR_HEADER;
use tokio::sync::Semaphore;
use tower::Layer;
use tower_http::set_header::SetResponseHeaderLayer;

use crate::state::{AppState, Entry};

/// A page under way holds far more memory than a request that waits for its turn.
const RENDERED_AT_ONCE: usize = 32;

#[derive(Clone)]
struct Pages {
    app: AppState,
    host: Host,
}

/// The routes whose bodies are read whole, and those that stream theirs.
pub fn routers(state: &AppState) -> (Router, Router) {
    one_task::install();
    let files = assets::files();
    if files.client.is_none() {
        tracing::warn!(
            "this build has no browser client, so pages offer only plain forms; \
             run `rustup target add wasm32-unknown-unknown` and build again"
        );
    }

    let host = host(state);
    let context = {
        let host = host.clone();
        move || provide_context(host.clone())
    };
    let page = leptos_axum::render_app_async_with_context(context.clone(), move || baton_app::shell(files));
    let turns = Arc::new(Semaphore::new(RENDERED_AT_ONCE));
    let page = move |mut request: Request| async move {
        let (_turn, (visit, _present)) = (turns.acquire().await, Visit::begin());
        request.extensions_mut().insert(visit);
        one_task::in_one_task(page(request)).await
    };
    let function = move |request: Request| async move {
        let response = leptos_axum::handle_server_fns_with_context(context, request).await.into_response();
        with_status(refused_form::send_back(response)).await
    };

    let sessions = sessions::layer(state);
    let uploads = Router::new()
        .route("/w/{slug}/attachments", post(attachments::attach))
        .route("/w/{slug}/import", post(import::upload))
        .route_layer(sessions.clone())
        .with_state(Pages { app: state.clone(), host: host.clone() });
    let pages = server_fn_paths()
        .fold(Router::new(), |router, (path, _)| router.route(path, post(function.clone())))
        .route("/", get(visitor::home))
        // Pages name their own icon. A browser asks for this one when it shows plain text or a file.
        .route("/favicon.ico", get(StatusCode::NO_CONTENT))
        .route("/demo", get(visitor::demo))
        .route("/oidc/start", post(oidc::start))
        .route(crate::oidc::CALLBACK, get(oidc::finish))
        .route("/w/{slug}", get(to_tickets))
        .route("/w/{slug}/artifacts/{id}", get(visitor::artifact))
        .route("/w/{slug}/audit/export", get(visitor::audit_export))
        .route("/w/{slug}/reports/runs/export", get(visitor::runs_export))
        .route("/w/{slug}/export", get(visitor::ticket_export))
        .route("/w/{slug}/events", get(visitor::events))
        .fallback_service(middleware::from_fn(refused_form::receive).layer(get(page)))
        .layer(sessions)
        .layer(SetResponseHeaderLayer::if_not_present(
            header::CACHE_CONTROL,
            HeaderValue::from_static("private, no-cache"),
        ))
        .with_state(Pages { app: state.clone(), host });
    (pages.merge(assets::router()), uploads)
}

/// The link that gets the first visitor in, if there is one.
pub fn entry_link(state: &AppState) -> Option<String> {
    let (page, secret) = match &state.entry {
        Entry::Normal => return None,
        Entry::SetUp { secret } => ("setup", secret),
        Entry::Demo { secret, .. } => ("demo", secret),
    };
    Some(format!("{}/{page}?token={secret}", origin(state)))
}

fn origin(state: &AppState) -> &str {
    state.public_url.as_str().trim_end_matches('/')
}

fn host(state: &AppState) -> Host {
    let set_up_secret = match &state.entry {
        Entry::SetUp { secret } => Some(secret.as_str().into()),
        Entry::Normal | Entry::Demo { .. } => None,
    };
    Host {
        baton: state.baton.clone(),
        public_url: origin(state).into(),
        set_up_secret,
        provider_name: state.provider.as_ref().map(|provider| provider.name().into()),
        has_passwords: !state.provider.as_ref().is_some_and(crate::oidc::Provider::is_only_way),
        throttle: Default::default(),
        mail_throttle: Default::default(),
        remotes: Arc::new(state.syncer.clone()),
    }
}

async fn to_tickets(request: Request) -> Redirect {
    Redirect::to(&format!("{}/tickets", request.uri().path()))
}

/// Leptos answers 500 to every error of a server function, including those from before the function runs.
async fn with_status(response: Response) -> Response {
    if !response.status().is_server_error() || !response.headers().contains_key(SERVER_FN_ERROR_HEADER) {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    head.status = status_of(&Failure::de(body.clone()));
    Response::from_parts(head, Body::from(body))
}

fn status_of(failure: &Failure) -> StatusCode {
    crate::problem::status_of(failure.code())
}
