//! Serves an artifact to a member, as a file to save and never as a page or a script.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use baton_domain::Refusal;
use baton_domain::channels::ArtifactState;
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
    let artifact = state.baton.artifact(actor, id).await?;
    if artifact.state != ArtifactState::Published {
        return Err(Refusal::not_found("artifact", id).into());
    }
    let file = state.artifacts.get(&artifact.storage_key(actor.workspace.id).into()).await.map_err(fault)?;
    let stated = artifact.content_type.split(';').next().unwrap_or_default().trim();
    let content_type = INERT.into_iter().find(|inert| inert.eq_ignore_ascii_case(stated));
    let headers = [
        (header::CONTENT_TYPE, content_type.unwrap_or("application/octet-stream").to_owned()),
        (header::CONTENT_LENGTH, file.meta.size.to_string()),
        (header::CONTENT_DISPOSITION, attachment(&artifact.filename)),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".to_owned()),
    ];
    Ok((headers, Body::from_stream(file.into_stream())).into_response())
}

/// The name twice, as RFC 6266 advises: in ASCII for tools like curl, and in full for browsers.
fn attachment(filename: &str) -> String {
    let plain = filename.replace(|c: char| !c.is_ascii_alphanumeric() && !" .-".contains(c), "_");
    format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{}", utf8_percent_encode(filename, NON_ALPHANUMERIC))
}
