//! What the server gives the pages, and how a server function reaches the request that it answers.

mod session;
mod throttle;

use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode, header};
use baton_domain::ids::ConnectionId;
use baton_domain::members::Actor;
use baton_domain::sync::Connection;
use baton_domain::{Code, Refusal};
use baton_workflow::Baton;
use futures::future::BoxFuture;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
pub use session::{Visitor, enter};
pub use throttle::Throttle;
use tower_sessions::cookie::{Cookie, SameSite, time};

use crate::Failure;
pub use crate::ui::RefusedForm;

/// Provided as context to every page and server function.
#[derive(Clone)]
pub struct Host {
    pub baton: Baton,
    /// With no trailing slash.
    pub public_url: Arc<str>,
    /// Present if the server was empty when it started.
    pub set_up_secret: Option<Arc<str>>,
    pub throttle: Arc<Throttle>,
    pub remotes: Arc<dyn Remotes>,
}

/// What pages ask of other trackers. It is no command, because it waits for the network.
pub trait Remotes: Send + Sync {
    fn test<'a>(&'a self, actor: &'a Actor, id: ConnectionId) -> BoxFuture<'a, baton_workflow::Result<()>>;
    fn sync_now<'a>(&'a self, actor: &'a Actor, id: ConnectionId) -> BoxFuture<'a, baton_workflow::Result<Connection>>;
}

/// Where the files that a page loads are served.
#[derive(Clone, Copy)]
pub struct Files {
    pub stylesheet: &'static str,
    pub client: Option<ClientPaths>,
}

#[derive(Clone, Copy)]
pub struct ClientPaths {
    pub script: &'static str,
    pub wasm: &'static str,
}

impl Host {
    pub(crate) fn current() -> Result<Self, Failure> {
        use_context().ok_or_else(|| fault("a page ran without its host"))
    }
}

/// Compares in a time that does not tell how much of a guess was right.
pub fn is_secret(secret: &str, guess: &str) -> bool {
    subtle::ConstantTimeEq::ct_eq(secret.as_bytes(), guess.as_bytes()).into()
}

pub(crate) fn set_status(status: u16) {
    if let (Some(response), Ok(status)) = (use_context::<ResponseOptions>(), StatusCode::from_u16(status)) {
        response.set_status(status);
    }
}

pub(crate) fn see_other(url: &str) {
    if let (Some(response), Ok(url)) = (use_context::<ResponseOptions>(), HeaderValue::from_str(url)) {
        response.set_status(StatusCode::SEE_OTHER);
        response.insert_header(header::LOCATION, url);
    }
}

/// Has the browser remember a choice of its own, for as long as browsers allow.
pub(crate) fn set_preference(name: &'static str, value: &'static str) -> Result<(), Failure> {
    let cookie = Cookie::build((name, value))
        .path("/")
        .max_age(time::Duration::days(400))
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(Host::current()?.public_url.starts_with("https:"));
    let cookie = HeaderValue::try_from(cookie.to_string()).map_err(fault)?;
    with_context(|response: &ResponseOptions| response.append_header(header::SET_COOKIE, cookie));
    Ok(())
}

/// Where a form leads. A browser that sent the form itself is redirected; the client is told, and goes by itself.
pub(crate) fn proceed_to(url: String) -> String {
    let accept = with_context(|request: &Parts| request.headers.get(header::ACCEPT).cloned()).flatten();
    if accept.is_some_and(|accept| accept.to_str().is_ok_and(|accept| accept.contains("text/html"))) {
        see_other(&url);
    }
    url
}

/// Logs the cause, which the visitor does not see.
pub(crate) fn fault(cause: impl std::fmt::Display) -> Failure {
    tracing::error!(%cause, "a page could not be served");
    Refusal::new(Code::Internal, "Something went wrong on the server. Try again.").into()
}
