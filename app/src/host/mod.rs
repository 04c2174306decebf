//! What the server gives the pages, and how a server function reaches the request that it answers.

mod session;
mod throttle;
mod visit;

use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use baton_domain::ids::ConnectionId;
use baton_domain::members::Actor;
use baton_domain::sync::Connection;
use baton_domain::{Code, Refusal};
use baton_workflow::Baton;
use futures::future::BoxFuture;
use leptos::prelude::*;
use leptos_axum::ResponseOptions;
pub use session::{ClientAddress, Visitor, enter, enter_as, enter_beyond_projects};
pub use throttle::Throttle;
use tower_sessions::cookie::{Cookie, SameSite, time};
pub use visit::Visit;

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
    /// What to call the OpenID Connect provider, if there is one.
    pub provider_name: Option<Arc<str>>,
    /// False if only that provider signs people in.
    pub has_passwords: bool,
    pub throttle: Arc<Throttle>,
    /// For mails that anyone can ask for.
    pub mail_throttle: Arc<Throttle>,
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
        use_context().ok_or_else(abandoned)
    }

    pub(crate) fn check_has_passwords(&self) -> Result<(), Failure> {
        match self.provider_name.as_ref().filter(|_| !self.has_passwords) {
            Some(name) => Err(Refusal::forbidden(format!("Passwords are off here. Sign in with {name}.")).into()),
            None => Ok(()),
        }
    }
}

/// Compares in a time that does not tell how much of a guess was right.
pub fn is_secret(secret: &str, guess: &str) -> bool {
    subtle::ConstantTimeEq::ct_eq(secret.as_bytes(), guess.as_bytes()).into()
}

pub fn cookie(request: &HeaderMap, name: &str) -> Option<String> {
    let lines = request.get_all(header::COOKIE).iter().filter_map(|line| str::from_utf8(line.as_bytes()).ok());
    let found = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == name);
    found.map(|cookie| cookie.value().to_owned())
}

/// `url`, if a browser would take it for a path on this server. It reads `//host` and `/\host` as another server, and
/// skips tabs and line breaks in doing so.
pub fn local_or_home(url: String) -> String {
    let is_plain = url.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if url.starts_with('/') && !url.starts_with("//") && is_plain { url } else { "/".to_owned() }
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

/// The idempotency key of a form that the browser itself sent. `Back` brings up the same form, and with other text in
/// it that is another request.
pub(crate) fn form_key(form: Option<String>, action: &impl serde::Serialize) -> Option<String> {
    form.map(|form| format!("{form}.{}", crate::markdown::digest(serde_json::to_string(action).unwrap_or_default())))
}

/// Where a form leads. A browser that sent the form itself is redirected; the client is told, and goes by itself.
pub(crate) fn proceed_to(url: String) -> String {
    let accept = with_context(|request: &Parts| request.headers.get(header::ACCEPT).cloned()).flatten();
    if accept.is_some_and(|accept| accept.to_str().is_ok_and(|accept| accept.contains("text/html"))) {
        see_other(&url);
    }
    url
}

/// For work whose time grows with what people have written, such as rendering it. Other requests go on meanwhile.
pub(crate) async fn aside<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Failure> {
    let owner = Owner::current().unwrap_or_default();
    tokio::task::spawn_blocking(move || owner.with(work)).await.map_err(fault)
}

/// A page's reads can start after its visitor has hung up, when its context is gone.
fn abandoned() -> Failure {
    Refusal::new(Code::Unavailable, "The request has ended.").into()
}

/// Logs the cause, which the visitor does not see.
pub(crate) fn fault(cause: impl std::fmt::Display) -> Failure {
    tracing::error!(%cause, "a page could not be served");
    Refusal::new(Code::Internal, "Something went wrong on the server. Try again.").into()
}

#[cfg(test)]
mod tests {
    use super::local_or_home;

    #[test]
    fn sign_in_leads_only_to_this_server() {
        assert_eq!(local_or_home("/w/acme/tickets?q=a%20b".into()), "/w/acme/tickets?q=a%20b");
        for url in ["", "https://example.com", "//example.com", "/\\example.com", "/\t/example.com", "javascript:1"] {
            assert_eq!(local_or_home(url.into()), "/", "{url}");
        }
    }
}
