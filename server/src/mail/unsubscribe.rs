//! The way out of mail that needs no sign-in: a page with one button, whose POST is also RFC 8058's one click.

use axum::Router;
use axum::extract::{Query, State};
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::get;
use baton_app::PlainPage;
use baton_domain::ids::PrincipalId;
use baton_domain::mail::MailChoice;
use baton_domain::{Code, Refusal};
use baton_workflow::Error;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::pages::error_page::plain_page;
use crate::problem::Problem;
use crate::signing::{Grant, Signer};
use crate::state::AppState;

const PATH: &str = "/unsubscribe";
const LIFETIME: SignedDuration = SignedDuration::from_hours(24 * 365);

#[derive(Serialize, Deserialize)]
struct WayOut {
    person: PrincipalId,
    choice: MailChoice,
}

impl Grant for WayOut {
    const AUDIENCE: &str = "unsubscribe";
}

#[derive(Deserialize)]
struct Link {
    #[serde(default)]
    token: String,
}

pub(super) fn path(
    signer: &Signer,
    (person, choice): (PrincipalId, MailChoice),
    now: Timestamp,
) -> Result<String, Error> {
    Ok(format!("{PATH}?token={}", signer.sign(WayOut { person, choice }, now + LIFETIME)?))
}

pub fn router(state: &AppState) -> Router {
    Router::new().route(PATH, get(ask).post(unsubscribe)).with_state(state.clone())
}

impl Link {
    fn read(&self, state: &AppState) -> Result<(WayOut, &'static str), Refusal> {
        let spent = |_| Refusal::new(Code::NotFound, "This link no longer works. Choose your mail in Settings.");
        let way_out: WayOut = state.signer.verify(&self.token, state.baton.now()).map_err(spent)?;
        let what = if way_out.choice.wants(true) { "mail about notices" } else { "mail from your Inbox" };
        Ok((way_out, what))
    }
}

async fn ask(State(state): State<AppState>, Query(link): Query<Link>, headers: HeaderMap) -> Result<Response, Problem> {
    let text =
        format!("You will get no more {} for this workspace. The Inbox itself stays as it is.", link.read(&state)?.1);
    Ok(plain_page(&headers, PlainPage { title: "Unsubscribe?", text, button: Some("Unsubscribe") }))
}

async fn unsubscribe(
    State(state): State<AppState>,
    Query(link): Query<Link>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let (WayOut { person, choice }, what) = link.read(&state)?;
    let workspace = state.baton.unsubscribe(person, choice).await?;
    let text = format!("You get no more {what} for {workspace}. You can change that under Mail in its Settings.");
    Ok(plain_page(&headers, PlainPage { title: "Unsubscribed", text, button: None }))
}
