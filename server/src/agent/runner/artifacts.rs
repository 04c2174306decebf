//! Uploads the files that a command left in its folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use tokio::fs::{self, File};

use crate::agent::work::Job;
use crate::scratch::Scratch;

const TRIES: usize = 3;
const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// Gives a remark on each file that was not uploaded. If there is any, the folder is kept.
pub async fn upload_all(job: &Job, folder: Scratch) -> Vec<String> {
    let mut paths: Vec<PathBuf> =
        folder.path().read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    let mut remarks = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Err(error) = upload(job, &name, &path).await {
            remarks.push(format!("`{name}` was not uploaded: {error:#}"));
        }
    }
    if !remarks.is_empty() {
        match folder.keep("baton-artifacts-") {
            Ok(kept) => tracing::warn!("files that were not uploaded are kept in {}", kept.display()),
            Err(cause) => tracing::warn!("files that were not uploaded could not be kept: {cause}"),
        }
    }
    remarks
}

async fn upload(job: &Job, name: &str, path: &Path) -> Result<()> {
    let metadata = fs::metadata(path).await?;
    ensure!(metadata.is_file(), "It is not a file. Put a folder in an archive first.");
    let attempt = async || job.client.upload(&job.briefing, name, metadata.len(), File::open(path).await?.into()).await;
    for _ in 1..TRIES {
        match attempt().await {
            // The transfer broke off, which a refusal on the bridge would not be.
            Err(error) if error.is::<reqwest::Error>() => tokio::time::sleep(RETRY_PAUSE).await,
            outcome => return outcome,
        }
    }
    attempt().await
}
