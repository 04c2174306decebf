//! Removes the bytes of artifacts that were deleted, never posted or never finished.

use std::time::Duration;

use baton_domain::channels::Artifact;
use baton_workflow::Error;
use object_store::ObjectStoreExt;

use super::fault;
use crate::state::AppState;

const PAUSE: Duration = Duration::from_secs(2);

pub async fn keep_sweeping(state: AppState) {
    loop {
        if let Err(cause) = sweep(&state).await {
            tracing::warn!(%cause, "a deleted file is still in the store");
        }
        tokio::time::sleep(PAUSE).await;
    }
}

async fn sweep(AppState { baton, artifacts, .. }: &AppState) -> Result<(), Error> {
    for (workspace, id) in baton.discarded_files().await? {
        match artifacts.delete(&Artifact::storage_key(workspace, id).into()).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => baton.forget_file(id).await?,
            Err(cause) => return Err(fault(cause)),
        }
    }
    Ok(())
}
