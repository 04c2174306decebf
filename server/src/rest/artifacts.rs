//! Artifacts.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use baton_domain::channels::{AnnounceArtifact, Artifact, DeleteArtifact, PublishArtifact};
use baton_domain::members::Secret;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::Routes;
use super::caller::Caller;
use super::extract::{Answer, Created, Json, NoBody, Path, PathTo};
use crate::artifacts::{download, upload_url};
use crate::origin::Origin;
use crate::problem::Problem;
use crate::state::AppState;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(announce_artifact))
        .routes(routes!(publish_artifact))
        .routes(routes!(get_artifact, delete_artifact))
        .routes(routes!(download_artifact))
}

#[derive(Serialize, ToSchema)]
struct AwaitedArtifact {
    #[serde(flatten)]
    artifact: Artifact,
    /// PUT the file here within 15 minutes, with no credentials.
    upload_url: Secret,
}

/// Ask for an upload URL
#[utoipa::path(post, path = "/artifacts", tag = "Artifacts",
    request_body = AnnounceArtifact, responses((status = CREATED, body = AwaitedArtifact)))]
async fn announce_artifact(
    caller: Caller,
    State(state): State<AppState>,
    origin: Origin,
    Json(new): Json<AnnounceArtifact>,
) -> Created<AwaitedArtifact> {
    let Json(artifact) = caller.execute(new).await?;
    let upload_url = upload_url(&state, &origin, &caller.actor, &artifact)?;
    Ok((StatusCode::CREATED, Json(AwaitedArtifact { artifact, upload_url })))
}

/// Show an uploaded file in its channel
#[utoipa::path(post, path = "/artifacts/{id}/complete", tag = "Artifacts", responses((status = OK, body = Artifact)))]
async fn publish_artifact(caller: Caller, Path((_, id)): PathTo<String>, _: NoBody) -> Answer<Artifact> {
    caller.execute(PublishArtifact { artifact: id.parse()? }).await
}

/// Get an artifact's record
#[utoipa::path(get, path = "/artifacts/{id}", tag = "Artifacts", responses((status = OK, body = Artifact)))]
async fn get_artifact(caller: Caller, Path((_, id)): PathTo<String>) -> Answer<Artifact> {
    Ok(Json(caller.baton.artifact(&caller.actor, id.parse()?).await?))
}

/// Delete an artifact
///
/// Its uploader or an admin can. Links to it stay, and lead nowhere.
#[utoipa::path(delete, path = "/artifacts/{id}", tag = "Artifacts", responses((status = NO_CONTENT)))]
async fn delete_artifact(caller: Caller, Path((_, id)): PathTo<String>) -> Result<StatusCode, Problem> {
    caller.remove(DeleteArtifact { artifact: id.parse()? }).await
}

/// Download an artifact
#[utoipa::path(get, path = "/artifacts/{id}/content", tag = "Artifacts",
    responses((status = OK, content_type = "application/octet-stream")))]
async fn download_artifact(
    caller: Caller,
    State(state): State<AppState>,
    Path((_, id)): PathTo<String>,
) -> Result<Response, Problem> {
    Ok(download(&state, &caller.actor, id.parse()?).await?)
}
