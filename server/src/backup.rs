//! A backup is a data folder in a `.tar.gz`: a SQLite database, the uploaded files and the secret key.
//!
//! So one made by an older release is brought up to date by the same migrations as its data folder would be.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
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
    ) -> Result<Contents> {
        let (copy, has_files) = (self.database().await?, baton.has_files().await?);
        let copied = baton.copy_into(&copy).await;
        copy.close().await;
        // A file is stored before the database names it, and never changes. So copying them second misses none.
        let contents = Contents { copied: copied?, files: copy_files(artifacts, &self.artifacts().await?).await? };
        ensure!(
            contents.files > 0 || !has_files,
            "none of the uploaded files is here. Check --data and --artifacts-url"
        );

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
        let files = copy_files(&self.artifacts().await?, artifacts).await?;
        let copied = source.copy_into(baton).await;
        source.close().await;
        Ok(Contents { copied: copied?, files })
    }
}

async fn copy_files(from: &Store, to: &Store) -> Result<usize> {
    let (mut listed, mut files) = (from.list(None), 0);
    while let Some(file) = listed.try_next().await? {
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
        files += 1;
    }
    Ok(files)
}
