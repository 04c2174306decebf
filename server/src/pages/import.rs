//! Takes a file to import, and answers with its progress and then its report, as lines of JSON.

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use baton_app::host::Visitor;
use baton_connectors::ReadError;
use baton_domain::import::{ImportNews, ImportOptions};
use baton_domain::limits::IMPORT_BYTES;
use baton_domain::members::Access;
use baton_domain::{Code, Refusal};
use baton_workflow::Error;
use futures::channel::mpsc;
use futures::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use tokio::time::timeout;

use super::Pages;
use super::visitor::Refused;
use crate::artifacts::STALL;
use crate::export::json_lines;
use crate::layers::discard;

#[derive(Deserialize)]
pub struct Wishes {
    #[serde(default)]
    dry_run: bool,
    /// [`ImportOptions`], as JSON.
    options: Option<String>,
}

/// The body is the file. Once it has been read, the import goes on even if the browser leaves.
pub async fn upload(
    State(Pages { app, .. }): State<Pages>,
    Path(slug): Path<String>,
    Query(Wishes { dry_run, options }): Query<Wishes>,
    visitor: Visitor,
    body: Body,
) -> Result<Response, Refused> {
    let actor = visitor.actor(&slug).await?;
    actor.authorize(Access::Admin)?;
    let options: ImportOptions = options
        .map_or_else(|| Ok(Default::default()), |json| serde_json::from_str(&json))
        .map_err(|why| Refusal::invalid(format!("The options are invalid: {why}.")))?;
    let announced = body.size_hint().lower();
    let mut chunks = body.into_data_stream();
    let bytes = read(&mut chunks, announced).await.inspect_err(|_| discard(chunks))?;
    let sources = app.baton.import_sources(&actor).await?;
    let import = tokio::task::spawn_blocking(move || baton_connectors::read_among(&sources, &bytes, &options)).await;
    let import = import.map_err(|cause| Error::Fault(cause.to_string()))?;
    let answer = |lines| ([(header::CONTENT_TYPE, "application/x-ndjson")], lines).into_response();
    let import = match import {
        Ok(import) => import,
        Err(ReadError::Untitled { headings }) => {
            return Ok(answer(Body::from_stream(stream::iter([json_lines(&[ImportNews::Untitled { headings }])]))));
        }
        Err(why) => return Err(Refusal::invalid(format!("Nothing was imported: {why}.")).into()),
    };

    let (news, lines) = mpsc::unbounded();
    app.tasks.clone().spawn(async move {
        let progress = |done, total| _ = news.unbounded_send(ImportNews::Progress { done, total });
        let stopped = || Refusal::new(Code::Unavailable, "The server is stopping. Import the file again to finish.");
        let last = match app.shutdown.run_until_cancelled(app.baton.import(&actor, import, dry_run, progress)).await {
            Some(Ok(report)) => ImportNews::Report(Box::new(report)),
            Some(Err(error)) => ImportNews::Refused(error.into_refusal()),
            None => ImportNews::Refused(stopped()),
        };
        _ = news.unbounded_send(last);
    });
    Ok(answer(Body::from_stream(lines.map(|news| json_lines(&[news])))))
}

async fn read(chunks: &mut BodyDataStream, announced: u64) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    while announced.max(bytes.len() as u64) <= IMPORT_BYTES {
        match timeout(STALL, chunks.try_next()).await {
            Ok(Ok(Some(chunk))) => bytes.extend_from_slice(&chunk),
            Ok(Ok(None)) => return Ok(bytes),
            _ => return Err(Refusal::new(Code::BadRequest, "The upload broke off before its end.")),
        }
    }
    Err(Refusal::new(Code::TooLarge, format!("The file is over the limit of 200 MB ({IMPORT_BYTES} bytes).")))
}
