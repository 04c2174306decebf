//! Finds the server, the token and its workspace, and makes requests there.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use baton_domain::Refusal;
use baton_domain::coding::visible;
use baton_domain::limits::PAGE_SIZE;
use baton_domain::members::{Secret, Workspace};
use baton_domain::page::Page;
use reqwest::{Method, RequestBuilder, StatusCode, redirect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::login::Saved;
use crate::cli::Storage;
use crate::cli::serve::origin;

pub const USUAL_URL: &str = "http://127.0.0.1:3000";
const PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Server {
    /// The server's address [default: the one from `baton login`, or else http://127.0.0.1:3000]
    #[arg(long, env = "BATON_URL", global = true, value_parser = origin)]
    pub(super) url: Option<Url>,
    /// An API token [default: the one from `baton login`]
    #[arg(long, env = "BATON_TOKEN", global = true, hide_env_values = true)]
    pub(super) token: Option<String>,
}

pub struct Api {
    http: reqwest::Client,
    server: Url,
    token: Secret,
    pub workspace: Workspace,
}

impl Server {
    /// A token that was saved goes to its own server and no other.
    pub(super) async fn connect(self, storage: &Storage) -> Result<Api> {
        let saved = if self.url.is_some() && self.token.is_some() { None } else { Saved::read(storage)? };
        let server = self.url.or(saved.as_ref().map(|saved| saved.url.clone())).unwrap_or(USUAL_URL.parse()?);
        let token = self.token.map(Secret).or(saved.filter(|saved| saved.url == server).map(|saved| saved.token));
        let token =
            token.with_context(|| format!("there is no token for {server}. Run `baton login`, or give --token"))?;
        Api::open(server, token).await
    }
}

impl Api {
    pub async fn open(server: Url, token: Secret) -> Result<Self> {
        crate::install_tls_provider();
        let mut http = reqwest::Client::builder().no_proxy().redirect(redirect::Policy::none()).timeout(PATIENCE);
        if server.scheme() == "http" {
            // A machine without root certificates can still speak plain HTTP.
            http = http.tls_certs_only([]);
        }
        let http = http.build()?;
        let workspace = answer(http.get(server.join("/api/v1/workspace")?).bearer_auth(&token.0)).await?;
        Ok(Self { http, server, token, workspace })
    }

    /// Each of `route` is one segment below the workspace, whatever it holds.
    fn request(&self, method: Method, route: &[&str]) -> RequestBuilder {
        let mut url = self.server.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.clear().extend(["api", "v1", "workspaces", &self.workspace.slug]).extend(route);
        }
        self.http.request(method, url).bearer_auth(&self.token.0)
    }

    pub async fn get<T: DeserializeOwned>(&self, route: &[&str]) -> Result<T> {
        answer(self.request(Method::GET, route)).await
    }

    pub async fn page<T: DeserializeOwned>(
        &self,
        route: &[&str],
        query: &impl Serialize,
        limit: usize,
        cursor: Option<String>,
    ) -> Result<Page<T>> {
        let limit = limit.min(PAGE_SIZE as usize).to_string();
        answer(self.request(Method::GET, route).query(query).query(&[("limit", Some(limit)), ("cursor", cursor)])).await
    }

    /// Up to `most` items, from as many pages as that takes.
    pub async fn list<T: DeserializeOwned>(
        &self,
        route: &[&str],
        query: &impl Serialize,
        most: usize,
    ) -> Result<Page<T>> {
        let mut all = self.page(route, query, most, None).await?;
        while all.items.len() < most && all.next_cursor.is_some() {
            let more = self.page(route, query, most - all.items.len(), all.next_cursor).await?;
            all.items.extend(more.items);
            all.next_cursor = more.next_cursor;
        }
        Ok(all)
    }

    pub async fn send<T: DeserializeOwned>(&self, method: Method, route: &[&str], body: &impl Serialize) -> Result<T> {
        answer(self.request(method, route).json(body)).await
    }
}

/// A change that awaits approval has not been made, so that is an error too.
async fn answer<T: DeserializeOwned>(request: RequestBuilder) -> Result<T> {
    let response = request.send().await.context("the server cannot be reached")?;
    let (status, body) = (response.status(), response.bytes().await.context("the server's answer broke off")?);
    if status.is_success() && status != StatusCode::ACCEPTED {
        return serde_json::from_slice(&body)
            .map_err(|_| anyhow!("the answer is not this version of Baton's. Check --url"));
    }
    match serde_json::from_slice::<Refusal>(&body) {
        Ok(refusal) => bail!(Refusal { detail: visible(&refusal.detail), ..refusal }),
        Err(_) => bail!("the server answered {status}. Check --url"),
    }
}
