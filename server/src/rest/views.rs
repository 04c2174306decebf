//! Saved views, and the counts of a view's groups.

use axum::http::StatusCode;
use baton_domain::ids::ViewId;
use baton_domain::page::{Page, Paging};
use baton_domain::tickets::TicketFilter;
use baton_domain::views::{Counts, DeleteView, EditView, Grouping, Measure, SaveView, SavedView, ViewPatch};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, Path, PathTo, Query};
use crate::problem::Problem;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_views, save_view))
        .routes(routes!(get_view, edit_view, delete_view))
        .routes(routes!(count_groups))
}

/// List your own views and the shared ones
#[utoipa::path(get, path = "/views", tag = "Views", params(Paging), responses((status = OK, body = Page<SavedView>)))]
async fn list_views(caller: Caller, Query(paging): Query<Paging>) -> Answer<Page<SavedView>> {
    Ok(Json(paging.slice(caller.baton.views(&caller.actor).await?, |view| view.id)?))
}

/// Save a view
#[utoipa::path(post, path = "/views", tag = "Views",
    request_body = SaveView, responses((status = CREATED, body = SavedView)))]
async fn save_view(caller: Caller, Json(new): Json<SaveView>) -> Created<SavedView> {
    caller.create(new).await
}

/// Get a view
#[utoipa::path(get, path = "/views/{id}", tag = "Views", responses((status = OK, body = SavedView)))]
async fn get_view(caller: Caller, Path((_, view)): PathTo<ViewId>) -> Answer<SavedView> {
    Ok(Json(caller.baton.view(&caller.actor, view).await?))
}

/// Rename, update or share a view
#[utoipa::path(patch, path = "/views/{id}", tag = "Views",
    request_body = ViewPatch, responses((status = OK, body = SavedView)))]
async fn edit_view(caller: Caller, Path((_, view)): PathTo<ViewId>, Json(patch): Json<ViewPatch>) -> Answer<SavedView> {
    caller.execute(EditView { view, patch }).await
}

/// Delete a view
#[utoipa::path(delete, path = "/views/{id}", tag = "Views", responses((status = NO_CONTENT)))]
async fn delete_view(caller: Caller, Path((_, view)): PathTo<ViewId>) -> Result<StatusCode, Problem> {
    caller.remove(DeleteView { view }).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct GroupBy {
    #[param(inline)]
    group: Option<Grouping>,
    /// `tickets` by default, or `points` to add up estimates.
    #[param(inline)]
    measure: Option<Measure>,
}

/// Count the tickets that match a filter, in all and in each group
#[utoipa::path(get, path = "/ticket-groups", tag = "Views",
    params(TicketFilter, GroupBy), responses((status = OK, body = Counts)))]
async fn count_groups(
    caller: Caller,
    Query(filter): Query<TicketFilter>,
    Query(GroupBy { group, measure }): Query<GroupBy>,
) -> Answer<Counts> {
    let (group, measure) = (group.unwrap_or_default(), measure.unwrap_or_default());
    Ok(Json(caller.baton.count_tickets(&caller.actor, &filter, group, measure).await?))
}
