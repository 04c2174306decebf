//! The address of this server that is of use to the caller.

use std::convert::Infallible;

use axum::extract::FromRequestParts;
use axum::http::header;
use axum::http::request::Parts;
use url::Url;

use crate::state::AppState;

/// The public URL if one was given, and otherwise the host that the caller asked for: where the server listens means
/// nothing to an agent on the far side of a container's port. It has no trailing slash, and goes only to that caller.
#[derive(Clone)]
pub struct Origin(pub String);

impl FromRequestParts<AppState> for Origin {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &AppState) -> Result<Self, Infallible> {
        let host = parts.headers.get(header::HOST).filter(|_| !state.public_url_is_given);
        let asked = host.and_then(|host| Url::parse(&format!("http://{}", host.to_str().ok()?)).ok());
        Ok(Self(asked.as_ref().unwrap_or(&state.public_url).origin().ascii_serialization()))
    }
}
