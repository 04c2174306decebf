//! Where a command finds the data.

use std::fs::DirBuilder;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use baton_domain::members::{Actor, Via};
use baton_workflow::{Baton, Clock, Location};
use directories::ProjectDirs;

#[derive(clap::Args)]
pub struct Storage {
    /// The data folder [default: the platform's, such as ~/.local/share/baton]
    #[arg(long, env = "BATON_DATA", global = true, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A postgres:// or sqlite: URL, in place of the database in the data folder
    #[arg(long, env = "BATON_DATABASE_URL", global = true, value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
}

impl Storage {
    pub fn in_folder(folder: &Path) -> Self {
        Self { data: Some(folder.to_owned()), database_url: None }
    }

    pub async fn open(&self) -> Result<Baton> {
        let location = match &self.database_url {
            Some(url) => Location::from_url(url)?,
            None => Location::Sqlite(self.data_folder()?.join("baton.db")),
        };
        Baton::open(&location, Clock::system()).await.context("cannot open the database")
    }

    /// Opens the data as its operator, who may do anything in a workspace.
    pub async fn open_workspace(&self, slug: &str, via: Via) -> Result<(Baton, Actor)> {
        let baton = self.open().await?;
        let actor = baton.system_actor(slug, via).await?;
        Ok((baton, actor))
    }

    /// Uploaded files stay in the data folder, wherever the database is.
    pub fn artifacts_folder(&self) -> Result<PathBuf> {
        Ok(self.data_folder()?.join("artifacts"))
    }

    /// Makes the folder if need be, for its owner's eyes only.
    fn data_folder(&self) -> Result<PathBuf> {
        let default = || ProjectDirs::from("", "", "baton").map(|folders| folders.data_dir().to_owned());
        let folder = self.data.clone().or_else(default).context("there is no home folder; give --data")?;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(folder)
    }
}
