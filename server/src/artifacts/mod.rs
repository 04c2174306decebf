//! The bytes of artifacts, streamed to and from an object store. Their records are `baton_workflow`'s.

mod download;
mod upload;

use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use baton_workflow::Error;
use object_store::ObjectStore;
use object_store::local::LocalFileSystem;

pub use download::{download, show};
pub use upload::{STALL, attach, router, upload_url};

pub type Store = Arc<dyn ObjectStore>;

pub fn store_in(folder: &Path) -> anyhow::Result<Store> {
    std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    // The database will say that the file is there, also after a power cut.
    Ok(Arc::new(LocalFileSystem::new_with_prefix(folder)?.with_fsync(true)))
}

fn fault(cause: object_store::Error) -> Error {
    Error::Fault(format!("the artifact store failed: {cause}"))
}
