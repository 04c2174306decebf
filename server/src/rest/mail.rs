//! The caller's choice of mail, and the workspace's outbox.

use axum::http::StatusCode;
use baton_domain::mail::{ChooseMail, MailSettings, OutboxEntry, SendTestMail};
use baton_domain::page::{Page, Paging};
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Json, NoBody, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_mail_settings, choose_mail))
        .routes(routes!(list_outbox))
        .routes(routes!(send_test_mail))
}

/// Get your address, and what is mailed to it
#[utoipa::path(get, path = "/me/mail", tag = "Mail", responses((status = OK, body = MailSettings)))]
async fn get_mail_settings(caller: Caller) -> Answer<MailSettings> {
    Ok(Json(caller.baton.mail_settings(&caller.actor).await?))
}

/// Choose what is mailed to you
#[utoipa::path(put, path = "/me/mail", tag = "Mail", request_body = ChooseMail, responses((status = NO_CONTENT)))]
async fn choose_mail(caller: Caller, Json(choice): Json<ChooseMail>) -> Result<StatusCode, Problem> {
    caller.remove(choice).await
}

/// List the last week's mails, newest first
#[utoipa::path(get, path = "/mails", tag = "Mail", params(Paging), responses((status = OK, body = Page<OutboxEntry>)))]
async fn list_outbox(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<OutboxEntry>> {
    Ok(Json(caller.baton.outbox(&caller.actor, &paging).await?))
}

/// Send yourself a test
#[utoipa::path(post, path = "/mails/test", tag = "Mail", responses((status = OK, body = OutboxEntry)))]
async fn send_test_mail(caller: Caller, _: NoBody) -> Answer<OutboxEntry> {
    caller.execute(SendTestMail {}).await
}
