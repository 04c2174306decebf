//! `baton login`.

use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use baton_domain::members::{Principal, Secret};
use console::Term;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tempfile::NamedTempFile;
use url::Url;

use super::api::{Api, Server, USUAL_URL};
use super::screen;
use crate::cli::{Output, Storage};

const FILE: &str = "login.json";

#[derive(clap::Args)]
pub struct Login {
    #[command(flatten)]
    server: Server,
}

#[derive(Serialize, Deserialize)]
pub struct Saved {
    pub url: Url,
    pub token: Secret,
}

impl Saved {
    pub fn read(storage: &Storage) -> Result<Option<Self>> {
        let path = storage.data_folder()?.join(FILE);
        let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(&path)?)?);
        path.exists()
            .then(read)
            .transpose()
            .with_context(|| format!("cannot read {}. Run `baton login` again", path.display()))
    }
}

impl Login {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let url = self.server.url.unwrap_or(USUAL_URL.parse()?);
        let token = Secret(self.server.token.map_or_else(|| ask_for_token(&url), Ok)?.trim().to_owned());
        let api = Api::open(url.clone(), token.clone()).await?;
        let me: Principal = api.get(&["me"]).await?;

        // It is for its owner's eyes only, and appears whole.
        let folder = storage.data_folder()?;
        let mut file = NamedTempFile::new_in(&folder)?;
        file.write_all(&serde_json::to_vec(&Saved { url: url.clone(), token })?)?;
        file.persist(folder.join(FILE))?;
        let text = format!(
            "Signed in to {} as {}. The token is kept in {}.",
            api.workspace.name,
            me.name,
            folder.join(FILE).display()
        );
        screen::print(output, &json!({ "url": url, "workspace": api.workspace, "me": me }), &text)
    }
}

fn ask_for_token(url: &Url) -> io::Result<String> {
    if !io::stdin().is_terminal() {
        return io::read_to_string(io::stdin());
    }
    eprint!("An API token for {url}, from Settings → Tokens: ");
    Term::stderr().read_secure_line()
}
