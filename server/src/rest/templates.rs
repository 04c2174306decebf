//! Templates of tickets.

use axum::http::StatusCode;
use baton_domain::ids::TemplateRef;
use baton_domain::page::{Page, Paging};
use baton_domain::templates::{CreateTemplate, DeleteTemplate, EditTemplate, Template, TemplatePatch, UseTemplate};
use baton_domain::tickets::Ticket;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, OrEmpty, Path, PathTo, Query};
use crate::problem::Problem;

type TemplatePath = PathTo<TemplateRef>;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_templates, create_template))
        .routes(routes!(get_template, edit_template, delete_template))
        .routes(routes!(use_template))
}

/// List templates
#[utoipa::path(get, path = "/templates", tag = "Templates", params(Paging), responses((status = OK, body = Page<Template>)))]
async fn list_templates(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<Template>> {
    Ok(Json(paging.slice(caller.baton.templates(&caller.actor).await?, |template| template.id)?))
}

/// Create a template
#[utoipa::path(post, path = "/templates", tag = "Templates",
    request_body = TemplatePatch, responses((status = CREATED, body = Template)))]
async fn create_template(caller: Caller, Json(new): Json<TemplatePatch>) -> Created<Template> {
    caller.create(CreateTemplate(new)).await
}

/// Get a template
#[utoipa::path(get, path = "/templates/{template}", tag = "Templates", responses((status = OK, body = Template)))]
async fn get_template(caller: Caller, Path((_, template)): TemplatePath) -> Answer<Template> {
    Ok(Json(caller.baton.template(&caller.actor, &template).await?))
}

/// Change a template
#[utoipa::path(patch, path = "/templates/{template}", tag = "Templates",
    request_body = TemplatePatch, responses((status = OK, body = Template)))]
async fn edit_template(
    caller: Caller,
    Path((_, template)): TemplatePath,
    Json(patch): Json<TemplatePatch>,
) -> Answer<Template> {
    caller.execute(EditTemplate { template, patch }).await
}

/// Delete a template, keeping the tickets made from it
#[utoipa::path(delete, path = "/templates/{template}", tag = "Templates", responses((status = NO_CONTENT)))]
async fn delete_template(caller: Caller, Path((_, template)): TemplatePath) -> Result<StatusCode, Problem> {
    caller.remove(DeleteTemplate { template }).await
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct OwnTitle {
    /// In place of the template's.
    title: Option<String>,
}

/// Create a template's ticket, with its sub-tickets
#[utoipa::path(post, path = "/templates/{template}/tickets", tag = "Templates",
    request_body = OwnTitle, responses((status = CREATED, body = Ticket)))]
async fn use_template(
    caller: Caller,
    Path((_, template)): TemplatePath,
    OrEmpty(OwnTitle { title }): OrEmpty<OwnTitle>,
) -> Created<Ticket> {
    caller.create(UseTemplate { template, title }).await
}
