//! The bytes of artifacts, streamed to and from an object store. Their records are `baton_workflow`'s.

mod download;
mod sweep;
mod upload;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use baton_workflow::Error;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ClientConfigKey, ObjectStore};
use url::Url;

pub use download::{download, show};
pub use sweep::keep_sweeping;
pub use upload::{STALL, attach, router, upload_url};

pub type Store = Arc<dyn ObjectStore>;

pub enum Place {
    Folder(PathBuf),
    /// `s3://BUCKET/PREFIX`. The endpoint and the credentials come from AWS's environment variables.
    Bucket(Url),
}

impl Place {
    pub async fn open(&self) -> anyhow::Result<Store> {
        match self {
            Self::Folder(folder) => {
                std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
                // The database will say that the file is there, also after a power cut.
                Ok(Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true)))
            }
            Self::Bucket(url) => {
                ensure!(url.scheme() == "s3", "--artifacts-url must be like s3://BUCKET/PREFIX");
                crate::install_tls_provider();
                // The usual limit on a whole request would cut off a slow download.
                let bucket = AmazonS3Builder::from_env()
                    .with_url(url.as_str())
                    .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "1day")
                    .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::ReadTimeout), "60s")
                    .build()?;
                let store = PrefixStore::new(bucket, Path::from_url_path(url.path())?);
                // A wrong bucket or key should stop the start, and not the first upload.
                store.list_with_delimiter(None).await.context("cannot read the bucket of --artifacts-url")?;
                Ok(Arc::new(store))
            }
        }
    }
}

fn fault(cause: object_store::Error) -> Error {
    Error::Fault(format!("the artifact store failed: {cause}"))
}
