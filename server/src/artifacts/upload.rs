//! Uploads: to a signed URL, or under a session. A file is stored whole and at its stated size, or not at all.

use std::time::Duration;

use axum::Router;
use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{Path, State};
use axum::routing::put;
use baton_domain::channels::{
    AnnounceArtifact, Artifact, ArtifactState, ClaimUpload, MarkArtifactStored, PublishArtifact, UPLOAD_WINDOW,
};
use baton_domain::ids::{ArtifactId, TokenId};
use baton_domain::members::{Actor, Secret, Via};
use baton_domain::{Code, Refusal};
use baton_workflow::Error;
use futures::{TryFutureExt, TryStreamExt};
use object_store::{ObjectStoreExt, WriteMultipart};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use super::fault;
use crate::layers::discard;
use crate::origin::Origin;
use crate::problem::Problem;
use crate::signing::{Grant, Rejection};
use crate::state::AppState;

pub const STALL: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
struct Upload {
    workspace: String,
    artifact: ArtifactId,
    /// An MCP client has no way to say that it is done, so its file is published on arrival, as this token's holder.
    publisher: Option<TokenId>,
}

impl Grant for Upload {
    const AUDIENCE: &str = "upload";
}

pub fn upload_url(state: &AppState, origin: &Origin, actor: &Actor, artifact: &Artifact) -> Result<Secret, Error> {
    let publisher = actor.token.filter(|_| actor.via == Via::Mcp);
    let upload = Upload { workspace: actor.workspace.slug.clone(), artifact: artifact.id, publisher };
    let grant = state.signer.sign(upload, artifact.created_at + UPLOAD_WINDOW)?;
    Ok(Secret(format!("{}/uploads/{grant}", origin.0)))
}

pub fn router(state: &AppState) -> Router {
    Router::new().route("/uploads/{grant}", put(upload)).with_state(state.clone())
}

async fn upload(State(state): State<AppState>, Path(grant): Path<String>, body: Body) -> Result<(), Problem> {
    // A task of its own is not dropped with the connection, between storing the file and recording that.
    let task = state.tasks.clone().spawn(async move {
        let announced = body.size_hint().exact();
        let mut chunks = body.into_data_stream();
        store(&state, &grant, announced, &mut chunks).await.inspect_err(|_| discard(chunks))
    });
    Ok(task.await.map_err(|cause| Error::Fault(cause.to_string()))??)
}

async fn store(
    state: &AppState,
    grant: &str,
    announced: Option<u64>,
    chunks: &mut BodyDataStream,
) -> Result<(), Error> {
    let upload: Upload = state.signer.verify(grant, state.baton.now()).map_err(|rejection| match rejection {
        Rejection::Expired => Refusal::forbidden("This upload URL has expired. Ask for a new one."),
        Rejection::Invalid => Refusal::forbidden("This is not an upload URL that Baton gave out. Use it unchanged."),
    })?;
    let system = state.baton.system_actor(&upload.workspace, Via::Bridge).await?;
    receive(state, &system, upload.artifact, announced, chunks).await?;
    if let Some(token) = upload.publisher {
        let uploader = state.baton.actor_for_token_id(token, Via::Mcp).await?;
        state.baton.execute(&uploader, PublishArtifact { artifact: upload.artifact }).await?;
    }
    Ok(())
}

/// All three steps of an upload in one, for a caller who sends credentials with the file.
pub async fn attach(
    state: &AppState,
    actor: &Actor,
    file: AnnounceArtifact,
    chunks: &mut BodyDataStream,
) -> Result<Artifact, Error> {
    let artifact = state.baton.execute(actor, file).await?.id;
    receive(state, &Actor::system(actor.workspace.clone(), actor.via), artifact, None, chunks).await?;
    state.baton.execute(actor, PublishArtifact { artifact }).await
}

async fn receive(
    state: &AppState,
    system: &Actor,
    id: ArtifactId,
    announced: Option<u64>,
    chunks: &mut BodyDataStream,
) -> Result<(), Error> {
    let artifact = state.baton.artifact(system, id).await?;
    artifact.check_upload(state.baton.now())?;
    let stated = artifact.size_bytes.unsigned_abs();
    announced.map_or(Ok(()), |size| check_size(size, stated))?;

    let key = Artifact::storage_key(system.workspace.id, id).into();
    let mut file = WriteMultipart::new(state.artifacts.put_multipart(&key).await.map_err(fault)?);
    // Of two uploads to one URL, only the one that gets the claim writes the file.
    let claim = |claimed| state.baton.execute(system, ClaimUpload { artifact: id, claimed });
    let copied = copy(chunks, &mut file, stated).and_then(|()| claim(true)).await;
    if let Err(error) = copied {
        file.abort().await.map_err(fault)?;
        return Err(error);
    }
    let record = |_| state.baton.execute(system, MarkArtifactStored { artifact: id });
    let stored = file.finish().map_err(fault).and_then(record).await;
    if stored.is_err() && is_unrecorded(state, system, id).await {
        _ = state.artifacts.delete(&key).await;
        claim(false).await?;
    }
    stored.map(drop)
}

/// Only if that is certain: a write that failed may have been stored.
async fn is_unrecorded(state: &AppState, system: &Actor, id: ArtifactId) -> bool {
    match state.baton.artifact(system, id).await {
        Ok(artifact) => artifact.state == ArtifactState::Announced,
        Err(Error::Refused(refusal)) => refusal.code == Code::NotFound,
        Err(_) => false,
    }
}

async fn copy(chunks: &mut BodyDataStream, file: &mut WriteMultipart, stated: u64) -> Result<(), Error> {
    let broken = || Refusal::new(Code::BadRequest, "The upload broke off before its end. Send it again.");
    let mut size = 0;
    while let Some(chunk) = timeout(STALL, chunks.try_next()).await.map_err(|_| broken())?.map_err(|_| broken())? {
        size += chunk.len() as u64;
        if size > stated {
            break;
        }
        file.wait_for_capacity(1).await.map_err(fault)?;
        file.write(&chunk);
    }
    Ok(check_size(size, stated)?)
}

fn check_size(size: u64, stated: u64) -> Result<(), Refusal> {
    if size == stated {
        return Ok(());
    }
    let (code, how) = if size > stated { (Code::TooLarge, "more") } else { (Code::Invalid, "fewer") };
    Err(Refusal::new(code, format!("The file has {how} than the {stated} bytes that this upload is for.")))
}
