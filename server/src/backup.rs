//! A backup is a data folder in a `.tar.gz`: a SQLite database, the uploaded files and the secret key.
//!
//! So one made by an older release is brought up to date by the same migrations as its data folder would be.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use baton_domain::channels::Artifact;
use baton_workflow::{Baton, Clock, Copied, Location};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use futures::TryStreamExt;
use object_store::{ObjectStoreExt, buffered};
use serde::Serialize;
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;

use crate::artifacts::{Place, Store};
use crate::scratch::Scratch;
use crate::shared_settings::{self, STORE_MARK};

pub const DATABASE: &str = "baton.db";
pub const ARTIFACTS: &str = "artifacts";
pub const SECRET_KEY: &str = "secret.key";

#[derive(Serialize)]
pub struct Contents {
    #[serde(flatten)]
    pub copied: Copied,
    pub files: usize,
}

/// A backup's files, unpacked or yet to be packed.
pub struct Backup(PathBuf);

impl Backup {
    pub fn in_folder(scratch: &Scratch) -> Result<Self> {
        let folder = scratch.path().join("backup");
        std::fs::create_dir(&folder)?;
        Ok(Self(folder))
    }

    async fn database(&self) -> Result<Baton> {
        Ok(Baton::open(&Location::Sqlite(self.0.join(DATABASE)), Clock::system()).await?)
    }

    async fn artifacts(&self) -> Result<Store> {
        Place::Folder(self.0.join(ARTIFACTS)).open().await
    }

    /// `file` appears whole or not at all, and is for its owner's eyes only.
    pub async fn write(
        &self,
        file: &Path,
        baton: &Baton,
        artifacts: &Store,
        key_file: Option<&Path>,
        allow_missing: bool,
    ) -> Result<Contents> {
        let copy = self.database().await?;
        let copied = async {
            let copied = baton.copy_into(&copy).await?;
            // It will be restored into another.
            shared_settings::forget_store(&copy).await?;
            anyhow::Ok((copied, copy.all_files().await?))
        };
        let copied = copied.await;
        copy.close().await;
        // A file is stored before the database names it, and never changes. So copying them second misses none.
        let ((copied, mut wanted), files) = (copied?, copy_files(artifacts, &self.artifacts().await?).await?);
        let not_deleted = HashSet::<_>::from_iter(baton.all_files().await?);
        wanted.retain(|file| not_deleted.contains(file));
        let mut missing: Vec<_> =
            wanted.into_iter().map(|(workspace, id)| Artifact::storage_key(workspace, id)).collect();
        missing.retain(|key| !files.contains(key));
        if let Some(first) = missing.first().filter(|_| !allow_missing) {
            bail!(
                "uploaded files are missing: {}, such as {first}. Check --data and --artifacts-url. \
                 If they are lost, back up the rest with --allow-missing-files",
                missing.len()
            );
        }
        let contents = Contents { copied, files: files.len() };

        let packed = NamedTempFile::new_in(self.0.parent().unwrap_or(&self.0))?;
        let mut archive = tar::Builder::new(GzEncoder::new(BufWriter::new(packed.as_file()), Compression::fast()));
        archive.append_dir_all(".", &self.0)?;
        key_file.map(|key_file| archive.append_path_with_name(key_file, SECRET_KEY)).transpose()?;
        archive.into_inner()?.finish()?.into_inner().map_err(|cause| cause.into_error())?.sync_all()?;
        packed.persist(file)?;
        Ok(contents)
    }

    pub fn unpack(&self, file: &Path) -> Result<()> {
        let mut archive = tar::Archive::new(GzDecoder::new(File::open(file)?));
        let unpack = || -> io::Result<()> {
            for entry in archive.entries()? {
                let mut entry = entry?;
                let kind = entry.header().entry_type();
                // A link could make any file of this machine an artifact. A file with holes is packed as sparse.
                if kind.is_file() || kind.is_gnu_sparse() {
                    entry.unpack_in(&self.0)?;
                }
            }
            // The checksum is at the very end.
            io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop)
        };
        unpack().context("it is not a whole backup, or there is no room to unpack it")?;
        ensure!(self.0.join(DATABASE).exists(), "it is not a backup of Baton: it holds no {DATABASE}");
        Ok(())
    }

    pub fn secret_key(&self) -> Option<String> {
        std::fs::read_to_string(self.0.join(SECRET_KEY)).ok()
    }

    /// The database comes last and in one transaction, so a restore that fails can be run again.
    pub async fn restore(&self, baton: &Baton, artifacts: &Store) -> Result<Contents> {
        let source = self.database().await?;
        let files = copy_files(&self.artifacts().await?, artifacts).await?.len();
        let copied = source.copy_into(baton).await;
        source.close().await;
        Ok(Contents { copied: copied?, files })
    }
}

/// Gives their keys.
async fn copy_files(from: &Store, to: &Store) -> Result<HashSet<String>> {
    let (mut listed, mut files) = (from.list(None), HashSet::new());
    while let Some(file) = listed.try_next().await? {
        let key = file.location.to_string();
        if key.starts_with(STORE_MARK) {
            continue;
        }
        let mut chunks = match from.get(&file.location).await {
            // An upload that failed has been cleared away meanwhile.
            Err(object_store::Error::NotFound { .. }) => continue,
            found => found?.into_stream(),
        };
        let mut copy = buffered::BufWriter::new(to.clone(), file.location);
        while let Some(chunk) = chunks.try_next().await? {
            copy.put(chunk).await?;
        }
        copy.shutdown().await?;
        files.insert(key);
    }
    Ok(files)
}
