//! Where a command finds the data.

use std::fs::DirBuilder;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use baton_domain::members::{Actor, Secret, Via};
use baton_workflow::{Baton, Clock, Location, random_secret};
use directories::ProjectDirs;
use tempfile::NamedTempFile;

const SHORTEST_KEY: usize = 32;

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

    /// From `BATON_SECRET_KEY`, or else from a file in the data folder, which is made on first use.
    pub fn secret_key(&self) -> Result<Secret> {
        let key = std::env::var("BATON_SECRET_KEY").or_else(|_| {
            let folder = self.data_folder()?;
            let path = folder.join("secret.key");
            if !path.exists() {
                // It is for its owner's eyes only, and appears whole. Of two servers that start at once, one wins.
                let mut file = NamedTempFile::new_in(folder)?;
                writeln!(file, "{}", random_secret())?;
                file.as_file().sync_all()?;
                _ = file.persist_noclobber(&path);
            }
            std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
        })?;
        ensure!(key.trim().len() >= SHORTEST_KEY, "the secret key must have at least {SHORTEST_KEY} characters");
        Ok(Secret(key.trim().to_owned()))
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
