//! Takes a file that someone pastes, drops or picks, and answers with the Markdown that shows it.

use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use baton_app::Failure;
use baton_app::host::Visitor;
use baton_domain::channels::AnnounceArtifact;
use baton_workflow::Error;
use serde::Deserialize;

use super::{Pages, status_of};
use crate::artifacts;
use crate::layers::discard;

#[derive(Deserialize)]
pub struct File {
    filename: String,
    content_type: String,
    size_bytes: u64,
}

/// The body is the file. A refusal is plain text too, which the page shows as it is.
pub async fn attach(
    State(Pages { app, .. }): State<Pages>,
    Path(slug): Path<String>,
    Query(File { filename, content_type, size_bytes }): Query<File>,
    visitor: Visitor,
    body: Body,
) -> Result<String, (StatusCode, String)> {
    let file = AnnounceArtifact { channel_id: None, assignment_id: None, filename, content_type, size_bytes };
    // A task of its own is not dropped with the connection, between storing the file and recording that.
    let task = app.tasks.clone().spawn(async move {
        let mut chunks = body.into_data_stream();
        let markdown: Result<String, Failure> = async {
            let actor = visitor.actor(&slug).await?;
            Ok(artifacts::attach(&app, &actor, file, &mut chunks).await?.markdown(&actor.workspace))
        }
        .await;
        markdown.inspect_err(|_| discard(chunks))
    });
    let markdown = task.await.unwrap_or_else(|cause| Err(Error::Fault(cause.to_string()).into()));
    markdown.map_err(|failure| (status_of(&failure), failure.to_string()))
}
