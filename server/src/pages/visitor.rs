//! The routes that need a browser's session but render no page.

use axum::Json;
use axum::extract::{FromRequestParts, Path, Query, State};
use axum::http::HeaderMap;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use baton_app::Failure;
use baton_app::host::{Visitor, is_secret};
use baton_domain::audit::AuditFilter;
use baton_domain::pictures::RunsFilter;
use baton_domain::tickets::TicketFilter;
use serde::Deserialize;

use super::{Pages, status_of};
use crate::artifacts::show;
use crate::export::{Export, runs_file};
use crate::live::event_stream;
use crate::state::Entry;

pub struct Refused(Failure);

impl<E: Into<Failure>> From<E> for Refused {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refused {
    fn into_response(self) -> Response {
        (status_of(&self.0), Json(self.0)).into_response()
    }
}

impl FromRequestParts<Pages> for Visitor {
    type Rejection = Refused;

    async fn from_request_parts(request: &mut Parts, pages: &Pages) -> Result<Self, Refused> {
        Ok(Self::new(pages.host.clone(), request)?)
    }
}

pub async fn home(visitor: Visitor) -> Result<Redirect, Refused> {
    let Some(account) = visitor.signed_in().await? else { return Ok(Redirect::to("/login")) };
    Ok(match visitor.host.baton.workspaces_of(account.id).await?.first() {
        Some(workspace) => Redirect::to(&format!("/w/{}/tickets", workspace.slug)),
        None => Redirect::to("/workspaces/new"),
    })
}

#[derive(Deserialize)]
pub struct DemoLink {
    #[serde(default)]
    token: String,
}

pub async fn demo(
    State(pages): State<Pages>,
    Query(link): Query<DemoLink>,
    visitor: Visitor,
) -> Result<Redirect, Refused> {
    if let Entry::Demo { secret, account, workspace } = &pages.app.entry
        && is_secret(secret, &link.token)
        && let Some(account) = pages.app.baton.account(*account).await?
    {
        visitor.admit(&account).await?;
        return Ok(Redirect::to(&format!("/w/{workspace}/tickets")));
    }
    Ok(Redirect::to("/login"))
}

/// Nothing is replayed, because a page reads afresh whenever its stream opens.
pub async fn events(
    State(pages): State<Pages>,
    Path(slug): Path<String>,
    visitor: Visitor,
) -> Result<Response, Refused> {
    Ok(event_stream(&pages.app, visitor.actor(&slug).await?, None, visitor.signed_out()).await?)
}

pub async fn audit_export(
    Path(slug): Path<String>,
    visitor: Visitor,
    Query(export): Query<Export>,
    Query(filter): Query<AuditFilter>,
) -> Result<Response, Refused> {
    Ok(export.audit(&visitor.host.baton, &visitor.actor(&slug).await?, &filter).await?)
}

pub async fn ticket_export(
    Path(slug): Path<String>,
    visitor: Visitor,
    Query(export): Query<Export>,
    Query(filter): Query<TicketFilter>,
) -> Result<Response, Refused> {
    Ok(export.tickets(&visitor.host.baton, &visitor.actor(&slug).await?, filter, &visitor.host.public_url).await?)
}

pub async fn runs_export(
    Path(slug): Path<String>,
    visitor: Visitor,
    Query(filter): Query<RunsFilter>,
) -> Result<Response, Refused> {
    Ok(runs_file(&visitor.host.baton, &visitor.actor(&slug).await?, &filter).await?)
}

pub async fn artifact(
    State(pages): State<Pages>,
    Path((slug, id)): Path<(String, String)>,
    visitor: Visitor,
    headers: HeaderMap,
) -> Result<Response, Refused> {
    Ok(show(&pages.app, &visitor.actor(&slug).await?, id.parse()?, &headers).await?)
}
