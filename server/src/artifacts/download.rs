//! Serves an artifact to a member, as a file to save or a picture, and never as a page or a script.

use axum::body::Body;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use baton_domain::Refusal;
use baton_domain::channels::{Artifact, ArtifactState};
use baton_domain::ids::ArtifactId;
use baton_domain::members::Actor;
use baton_workflow::Error;
use object_store::ObjectStoreExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::fault;
use crate::state::AppState;

/// Types that no browser runs. Any other is served as plain bytes, whatever its uploader said.
const INERT: [&str; 10] = [
    "application/json",
    "application/pdf",
    "application/zip",
    "image/gif",
    "image/jpeg",
    "image/png",
    "image/webp",
    "text/csv",
    "text/markdown",
    "text/plain",
];

pub async fn download(state: &AppState, actor: &Actor, id: ArtifactId) -> Result<Response, Error> {
    serve(state, actor, &published(state, actor, id).await?, "attachment").await
}

/// As [`download`], for a browser: an image opens in its tab, and a copy that it holds is not sent again.
pub async fn show(state: &AppState, actor: &Actor, id: ArtifactId, request: &HeaderMap) -> Result<Response, Error> {
    let artifact = published(state, actor, id).await?;
    // An artifact's bytes never change.
    let tag = format!("\"{id}\"");
    let response = match request.get(header::IF_NONE_MATCH) {
        Some(held) if *held == tag => StatusCode::NOT_MODIFIED.into_response(),
        _ => serve(state, actor, &artifact, if artifact.is_image() { "inline" } else { "attachment" }).await?,
    };
    Ok(([(header::ETAG, tag)], response).into_response())
}

async fn published(state: &AppState, actor: &Actor, id: ArtifactId) -> Result<Artifact, Error> {
    let artifact = state.baton.artifact(actor, id).await?;
    if artifact.state != ArtifactState::Published {
        return Err(Refusal::not_found("artifact", id).into());
    }
    Ok(artifact)
}

async fn serve(state: &AppState, actor: &Actor, artifact: &Artifact, manner: &str) -> Result<Response, Error> {
    let file =
        state.artifacts.get(&Artifact::storage_key(actor.workspace.id, artifact.id).into()).await.map_err(fault)?;
    let headers = [
        (header::CONTENT_TYPE, artifact.type_among(&INERT).unwrap_or("application/octet-stream").to_owned()),
        (header::CONTENT_LENGTH, file.meta.size.to_string()),
        (header::CONTENT_DISPOSITION, disposition(manner, &artifact.filename)),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".to_owned()),
    ];
    Ok((headers, Body::from_stream(file.into_stream())).into_response())
}

/// The name twice, as RFC 6266 advises: in ASCII for tools like curl, and in full for browsers.
fn disposition(manner: &str, filename: &str) -> String {
    let plain = filename.replace(|c: char| !c.is_ascii_alphanumeric() && !" .-".contains(c), "_");
    format!("{manner}; filename=\"{plain}\"; filename*=UTF-8''{}", utf8_percent_encode(filename, NON_ALPHANUMERIC))
}
