//! The REST API. Each route is declared once, and the router and the OpenAPI document are both made from that.

mod agents;
mod artifacts;
mod assignments;
mod audit;
mod autonomy;
mod budgets;
mod caller;
mod channels;
mod coding;
mod collaborators;
mod credentials;
mod delegations;
mod document;
mod export;
mod extract;
mod following;
mod handoffs;
mod inbox;
mod iterations;
mod joining;
mod labels;
mod links;
mod mail;
mod members;
mod messages;
mod parameters;
mod pictures;
mod pipelines;
mod plans;
mod project_updates;
mod projects;
mod reports;
mod similar;
mod sync;
mod teams;
mod templates;
mod tickets;
mod undo;
mod views;
mod webhooks;
mod workspace;

use axum::body::Bytes;
use axum::extract::OriginalUri;
use axum::http::{Method, header};
use axum::routing::{any, get};
use axum::{Router, middleware};
use baton_domain::Code;
use utoipa_axum::router::OpenApiRouter;

use self::parameters::KnownParameters;
use crate::problem::Problem;
use crate::state::AppState;

const DOCUMENT: &str = "/api/v1/openapi.json";

type Routes = OpenApiRouter<AppState>;

pub fn router(state: &AppState) -> anyhow::Result<Router> {
    let in_workspace = Routes::new()
        .merge(workspace::routes())
        .merge(tickets::routes())
        .merge(similar::routes())
        .merge(links::routes())
        .merge(collaborators::routes())
        .merge(messages::routes())
        .merge(projects::routes())
        .merge(project_updates::routes())
        .merge(iterations::routes())
        .merge(templates::routes())
        .merge(labels::routes())
        .merge(views::routes())
        .merge(pictures::routes())
        .merge(members::routes())
        .merge(agents::routes())
        .merge(joining::routes())
        .merge(channels::routes())
        .merge(assignments::routes())
        .merge(reports::routes())
        .merge(coding::routes())
        .merge(plans::routes())
        .merge(delegations::routes())
        .merge(autonomy::routes())
        .merge(budgets::routes())
        .merge(handoffs::routes())
        .merge(artifacts::routes())
        .merge(inbox::routes())
        .merge(following::routes())
        .merge(mail::routes())
        .merge(credentials::routes())
        .merge(teams::routes())
        .merge(pipelines::routes())
        .merge(webhooks::routes())
        .merge(undo::routes())
        .merge(export::routes())
        .merge(sync::routes())
        .merge(audit::routes());
    let (routes, mut document) = Routes::with_openapi(document::base())
        .merge(workspace::finder())
        .nest("/api/v1/workspaces/{slug}", in_workspace)
        .split_for_parts();
    document::complete(&mut document);

    Ok(routes
        .route_layer(middleware::from_fn_with_state(KnownParameters::of(&document), parameters::refuse_unknown))
        .route(DOCUMENT, get(([(header::CONTENT_TYPE, "application/json")], Bytes::from(document.to_json()?))))
        .method_not_allowed_fallback(wrong_method)
        .route("/api/v1", any(no_route))
        .route("/api/v1/", any(no_route))
        .route("/api/v1/{*unknown}", any(no_route))
        .with_state(state.clone()))
}

async fn wrong_method(method: Method) -> Problem {
    Problem::new(Code::MethodNotAllowed, format!("This route does not take {method}. `Allow` lists what it takes."))
}

async fn no_route(OriginalUri(uri): OriginalUri) -> Problem {
    Problem::new(Code::NotFound, format!("There is no route {:.200}. {DOCUMENT} lists them all.", uri.path()))
}
