//! A browser's way to the OpenID Connect provider and back. The attempt rides in a signed cookie, so any node can finish it.

use axum::Form;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Redirect, Response};
use baton_app::host::{Visitor, cookie, is_secret, local_or_home};
use baton_domain::{Code, Refusal};
use baton_workflow::Admission;
use jiff::SignedDuration;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use tower_sessions::cookie::{Cookie, SameSite, time};

use super::Pages;
use super::visitor::Refused;
use crate::oidc::{Challenge, Provider};
use crate::signing::Grant;

const COOKIE: &str = "baton_oidc";
const LIFETIME: SignedDuration = SignedDuration::from_mins(10);

#[derive(Serialize, Deserialize)]
pub struct Purpose {
    #[serde(default)]
    next: String,
    /// The secret of an invitation link.
    invitation: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Attempt {
    challenge: Challenge,
    purpose: Purpose,
}

impl Grant for Attempt {
    const AUDIENCE: &str = "oidc";
}

pub async fn start(State(pages): State<Pages>, Form(purpose): Form<Purpose>) -> Result<Response, Refused> {
    let (app, provider) = (&pages.app, pages.provider()?);
    let (url, challenge) = provider.begin().await.map_err(|cause| failed(provider, &cause))?;
    let attempt = app.signer.sign(Attempt { challenge, purpose }, app.baton.now() + LIFETIME)?;
    // The policy of the form's page lets it redirect only within Baton, and a refresh is no redirect.
    let headers = [(header::SET_COOKIE, pages.cookie(attempt, LIFETIME)), (header::REFRESH, format!("0; url={url}"))];
    Ok((headers, format!("Going to {}…", provider.name())).into_response())
}

#[derive(Deserialize)]
pub struct Answer {
    #[serde(default)]
    state: String,
    code: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

pub async fn finish(
    State(pages): State<Pages>,
    Query(answer): Query<Answer>,
    headers: HeaderMap,
    visitor: Visitor,
) -> Result<Response, Refused> {
    let (app, provider) = (&pages.app, pages.provider()?);
    let Attempt { challenge, purpose } = cookie(&headers, COOKIE)
        .and_then(|attempt| app.signer.verify::<Attempt>(&attempt, app.baton.now()).ok())
        .filter(|attempt| is_secret(attempt.challenge.state.secret(), &answer.state))
        .ok_or_else(|| Refusal::forbidden("This sign-in has expired, or began in another browser. Start again."))?;
    let why = answer.error_description.or(answer.error).map(|why| format!(" It says: {why:.500}")).unwrap_or_default();
    let code =
        answer.code.ok_or_else(|| Refusal::forbidden(format!("{} did not sign you in.{why}", provider.name())))?;

    let identity = provider.identify(code, challenge).await.map_err(|cause| failed(provider, &cause))?;
    let proven = visitor.signed_in().await?.map(|account| account.id);
    let next = match app.baton.sign_in_as(&identity, purpose.invitation.as_deref(), proven).await? {
        Admission::Admitted(account, joined) => {
            visitor.admit(&account).await?;
            joined.map_or_else(|| local_or_home(purpose.next), |workspace| format!("/w/{}/tickets", workspace.slug))
        }
        Admission::Unproven(account) => {
            visitor.await_proof(&account, identity).await?;
            let next = purpose.invitation.map_or(purpose.next, |secret| format!("/invite?token={secret}"));
            format!("/login?next={}", utf8_percent_encode(&next, NON_ALPHANUMERIC))
        }
    };
    Ok(([(header::SET_COOKIE, pages.cookie(String::new(), SignedDuration::ZERO))], Redirect::to(&next)).into_response())
}

fn failed(provider: &Provider, cause: &anyhow::Error) -> Refusal {
    tracing::error!(cause = format!("{cause:#}"), "OpenID Connect failed");
    Refusal::new(
        Code::Unavailable,
        format!("Signing in with {} failed. The server's log has the cause.", provider.name()),
    )
}

impl Pages {
    fn provider(&self) -> Result<&Provider, Refusal> {
        self.app.provider.as_ref().ok_or_else(|| Refusal::new(Code::NotFound, "This server has no single sign-on."))
    }

    fn cookie(&self, value: String, lifetime: SignedDuration) -> String {
        Cookie::build((COOKIE, value))
            .path("/oidc")
            .max_age(time::Duration::seconds(lifetime.as_secs()))
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.app.public_url.scheme() == "https")
            .to_string()
    }
}
