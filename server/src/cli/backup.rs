//! `baton backup` and `baton restore`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use tokio_util::task::AbortOnDropHandle;

use super::signals::stop_signal;
use super::{Output, Storage};
use crate::backup::{Backup, Contents};
use crate::scratch::Scratch;

#[derive(clap::Args)]
pub struct Restore {
    /// The backup, a .tar.gz
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct BackUp {
    /// The backup, a .tar.gz
    file: PathBuf,
    /// Make it although some uploaded files are lost
    #[arg(long)]
    allow_missing_files: bool,
}

impl BackUp {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let baton = storage.open().await?;
        // A mistyped --data must not replace a good backup with an empty one.
        ensure!(!baton.is_empty().await?, "this database has no data. Check --data and --database-url");
        let artifacts = storage.artifacts()?.open().await?;
        let (file, key_file) = (std::path::absolute(&self.file)?, storage.key_file_in_use()?);
        let written = async {
            let folder =
                file.parent().filter(|_| !file.is_dir()).context("that is a folder; give a file's name")?.to_owned();
            in_scratch(&folder, |backup| async move {
                backup.write(&file, &baton, &artifacts, key_file.as_deref(), self.allow_missing_files).await
            })
            .await
        };
        report(&written.await.with_context(|| format!("cannot write {}", self.file.display()))?, output)
    }
}

impl Restore {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let baton = storage.open_or_create().await?;
        let restored = async {
            baton.check_unused().await?;
            let (file, storage, baton) = (self.file.clone(), storage.clone(), baton.clone());
            in_scratch(&storage.data_folder()?, |backup| async move {
                backup.unpack(&file)?;
                backup.secret_key().map(|key| storage.adopt_secret_key(&key)).transpose()?;
                backup.restore(&baton, &storage.artifacts()?.open().await?).await
            })
            .await
        };
        let contents = restored.await.with_context(|| format!("cannot restore {}", self.file.display()))?;
        baton.close().await;
        report(&contents, output)
    }
}

/// Works in a private folder, which a signal removes too. It is not in the system's temporary one, which is often small.
async fn in_scratch<F>(parent: &Path, work: impl FnOnce(Backup) -> F) -> Result<Contents>
where
    F: Future<Output = Result<Contents>> + Send + 'static,
{
    let stop = stop_signal()?;
    let scratch = Scratch::within(parent).with_context(|| format!("cannot write in {}", parent.display()))?;
    // Packing blocks its thread, so it needs one of its own for the signal to be heard.
    let working = AbortOnDropHandle::new(tokio::spawn(work(Backup::in_folder(&scratch)?)));
    tokio::select! {
        contents = working => contents?,
        () = stop => bail!("it was interrupted"),
    }
}

fn report(contents: &Contents, output: Output) -> Result<()> {
    let Contents { copied, files } = contents;
    let (workspaces, tickets, events) = (copied.workspaces, copied.tickets, copied.events);
    output
        .print(contents, format_args!("workspaces: {workspaces}\ntickets: {tickets}\nevents: {events}\nfiles: {files}"))
}
