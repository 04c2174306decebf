//! `baton backup` and `baton restore`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Output, Storage};
use crate::backup::{Backup, Contents};

#[derive(clap::Args)]
pub struct Archive {
    /// The backup, a .tar.gz
    file: PathBuf,
}

impl Archive {
    pub async fn back_up(self, storage: &Storage, output: Output) -> Result<()> {
        let baton = storage.open().await?;
        // A mistyped --data must not replace a good backup with an empty one.
        ensure!(!baton.is_empty().await?, "this database has no data. Check --data and --database-url");
        let artifacts = storage.artifacts()?.open().await?;
        let written = Backup::write(&self.file, &baton, &artifacts, storage.key_file_in_use()?.as_deref()).await;
        report(&written.with_context(|| format!("cannot write {}", self.file.display()))?, output)
    }

    pub async fn restore(self, storage: &Storage, output: Output) -> Result<()> {
        let baton = storage.open().await?;
        let restored = async {
            baton.check_unused().await?;
            let backup = Backup::unpack(&self.file, &storage.data_folder()?)?;
            backup.secret_key().map(|key| storage.adopt_secret_key(&key)).transpose()?;
            backup.restore(&baton, &storage.artifacts()?.open().await?).await
        };
        let contents = restored.await.with_context(|| format!("cannot restore {}", self.file.display()))?;
        baton.close().await;
        report(&contents, output)
    }
}

fn report(contents: &Contents, output: Output) -> Result<()> {
    let Contents { copied, files } = contents;
    let (workspaces, tickets, events) = (copied.workspaces, copied.tickets, copied.events);
    output
        .print(contents, format_args!("workspaces: {workspaces}\ntickets: {tickets}\nevents: {events}\nfiles: {files}"))
}
