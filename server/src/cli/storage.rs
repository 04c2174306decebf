//! Where a command finds the data.

use std::fs::DirBuilder;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use baton_domain::members::{Actor, Secret, Via};
use baton_workflow::{Baton, Clock, Location, random_secret};
use directories::{BaseDirs, ProjectDirs};
use tempfile::NamedTempFile;
use url::Url;

use crate::artifacts::Place;
use crate::backup::{ARTIFACTS, DATABASE, SECRET_KEY};

const KEY_VARIABLE: &str = "BATON_SECRET_KEY";
const SHORTEST_KEY: usize = 32;
/// As in `deploy/baton.service`.
const UNIT_DATA: &str = "/var/lib/baton";
const UNIT_SETTINGS: &str = "/etc/baton.env";

#[derive(Clone, clap::Args)]
pub struct Storage {
    /// The data folder [default: the platform's, such as ~/.local/share/baton]
    #[arg(long, env = "BATON_DATA", global = true, value_name = "DIR")]
    data: Option<PathBuf>,
    /// A postgres:// or sqlite: URL, in place of the database in the data folder
    #[arg(long, env = "BATON_DATABASE_URL", global = true, value_name = "URL", hide_env_values = true)]
    database_url: Option<String>,
    /// An s3://BUCKET/PREFIX for uploaded files, in place of the data folder. AWS_* variables say how to reach it
    #[arg(long, env = "BATON_ARTIFACTS_URL", global = true, value_name = "URL")]
    artifacts_url: Option<Url>,
}

impl Storage {
    pub fn in_folder(folder: &Path) -> Self {
        Self { data: Some(folder.to_owned()), database_url: None, artifacts_url: None }
    }

    pub async fn open(&self) -> Result<Baton> {
        if let Some(file) = self.absent_database()? {
            bail!("there is no data: {} does not exist. Check --data and --database-url", file.display());
        }
        self.open_or_create().await
    }

    /// Makes a database if there is none, unless a server here seems to have its own elsewhere.
    pub async fn open_or_begin(&self) -> Result<Baton> {
        if let Some(file) = self.absent_database()? {
            // The unit's user has its data folder for a home.
            let home = BaseDirs::new().filter(|_| self.data.is_none()).map(|it| it.home_dir().join(DATABASE));
            let may_mean_unit = self.data.as_deref().is_none_or(|folder| folder == Path::new(UNIT_DATA));
            let of_the_unit = [UNIT_SETTINGS, UNIT_DATA].map(PathBuf::from).into_iter().filter(|_| may_mean_unit);
            if let Some(sign) = of_the_unit.chain(home).chain([file.with_file_name(ARTIFACTS)]).find(|it| it.exists()) {
                bail!(
                    "there is no database at {}, and {} suggests that a server here has one elsewhere. \
                     Give this command the server's --data and --database-url, or start the server first",
                    file.display(),
                    sign.display()
                );
            }
        }
        self.open_or_create().await
    }

    fn absent_database(&self) -> Result<Option<PathBuf>> {
        let file = match self.database_url.as_deref().map(Location::from_url).transpose()? {
            Some(Location::Postgres(_)) => return Ok(None),
            Some(Location::Sqlite(file)) => file,
            None => self.data_folder()?.join(DATABASE),
        };
        Ok(Some(file).filter(|file| !file.exists()))
    }

    pub async fn open_or_create(&self) -> Result<Baton> {
        let location = match &self.database_url {
            Some(url) => Location::from_url(url)?,
            None => Location::Sqlite(self.data_folder()?.join(DATABASE)),
        };
        Baton::open(&location, Clock::system()).await.context("cannot open the database")
    }

    /// Opens the data as its operator, who may do anything in a workspace.
    pub async fn open_workspace(&self, slug: &str, via: Via) -> Result<(Baton, Actor)> {
        let baton = self.open().await?;
        let actor = baton.system_actor(slug, via).await?;
        Ok((baton, actor))
    }

    pub fn artifacts(&self) -> Result<Place> {
        Ok(match &self.artifacts_url {
            Some(url) => Place::Bucket(url.clone()),
            None => Place::Folder(self.data_folder()?.join(ARTIFACTS)),
        })
    }

    /// From the environment, or else from a file in the data folder, which is made on first use.
    pub fn secret_key(&self) -> Result<Secret> {
        let key = std::env::var(KEY_VARIABLE).or_else(|_| self.key_from_file(&random_secret()))?;
        ensure!(key.trim().len() >= SHORTEST_KEY, "the secret key must have at least {SHORTEST_KEY} characters");
        Ok(Secret(key.trim().to_owned()))
    }

    pub fn key_file_in_use(&self) -> Result<Option<PathBuf>> {
        let path = self.data_folder()?.join(SECRET_KEY);
        Ok((path.exists() && std::env::var_os(KEY_VARIABLE).is_none()).then_some(path))
    }

    /// Takes over a backup's key. Another that was here is kept beside it.
    pub fn adopt_secret_key(&self, key: &str) -> Result<()> {
        let (key, path) = (key.trim(), self.data_folder()?.join(SECRET_KEY));
        if self.key_from_file(key)?.trim() != key {
            std::fs::rename(&path, path.with_added_extension(jiff::Timestamp::now().as_second().to_string()))?;
            self.key_from_file(key)?;
        }
        if std::env::var(KEY_VARIABLE).is_ok_and(|set| set.trim() != key) {
            tracing::warn!("{KEY_VARIABLE} is not the backup's key, which is now in {}", path.display());
        }
        Ok(())
    }

    fn key_from_file(&self, if_absent: &str) -> Result<String> {
        let folder = self.data_folder()?;
        let path = folder.join(SECRET_KEY);
        if !path.exists() {
            // It is for its owner's eyes only, and appears whole. Of two servers that start at once, one wins.
            let mut file = NamedTempFile::new_in(folder)?;
            writeln!(file, "{if_absent}")?;
            file.as_file().sync_all()?;
            _ = file.persist_noclobber(&path);
        }
        std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))
    }

    /// Makes the folder if need be, for its owner's eyes only.
    pub fn data_folder(&self) -> Result<PathBuf> {
        let default = || ProjectDirs::from("", "", "baton").map(|folders| folders.data_dir().to_owned());
        let folder = self.data.clone().or_else(default).context("there is no home folder; give --data")?;
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(folder)
    }
}
