//! `baton serve`.

use std::fmt;

use anyhow::{Result, ensure};
use baton_domain::limits;
use baton_domain::members::Secret;
use baton_domain::sync::Provider;
use clap::builder::{BoolishValueParser, NonEmptyStringValueParser};
use futures::FutureExt;
use ipnet::IpNet;
use serde::Serialize;

use url::Url;

use super::signals::stop_signal;
use super::{Output, Storage};
use crate::agent::{self, Scripted};
use crate::scratch::{Scratch, clear_abandoned};
use crate::{Entry, Registration, Server, Settings, Smtp};

const NEARBY: &str = "127.0.0.0/8,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,::1,fc00::/7";

#[derive(clap::Args)]
pub struct Serve {
    /// Where to listen. Port 0 takes a free one
    #[arg(long, env = "BATON_LISTEN", default_value = "127.0.0.1:3000", value_name = "HOST:PORT")]
    listen: String,
    /// Where people reach the server, if that is through a proxy. With https, cookies are Secure
    #[arg(long, env = "BATON_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    public_url: Option<Url>,
    /// Believe X-Forwarded-For from these addresses or networks, so that wrong passwords slow only whoever sent them.
    /// With no value: from this machine and private networks
    #[arg(long, env = "BATON_TRUSTED_PROXY", value_name = "NETWORK", value_delimiter = ',', value_parser = network)]
    #[arg(num_args = 0..=1, default_missing_value = NEARBY)]
    trusted_proxy: Vec<IpNet>,
    /// Requests a second for each API token. 0 turns the limit off
    #[arg(long, env = "BATON_RATE_LIMIT", default_value_t = limits::REQUESTS_PER_SECOND, value_name = "N")]
    rate_limit: u32,
    /// Let connections and webhooks reach loopback, private and link-local addresses, such as a Gitea on your own network
    #[arg(long, env = "BATON_ALLOW_PRIVATE_URLS", value_parser = BoolishValueParser::new())]
    allow_private_urls: bool,
    /// Serve a throwaway workspace of made-up data, and print a link that signs in. Your data is not touched
    #[arg(long, env = "BATON_DEMO", value_parser = BoolishValueParser::new())]
    demo: bool,
    /// Serve /metrics to whoever sends this as a bearer token
    #[arg(long, env = "BATON_METRICS_TOKEN", value_name = "TOKEN", hide_env_values = true, value_parser = NonEmptyStringValueParser::new())]
    metrics_token: Option<String>,
    #[command(flatten, next_help_heading = "Sign-in through OpenID Connect")]
    oidc: Oidc,
    #[command(flatten, next_help_heading = "Mail")]
    mail: Mail,
}

#[derive(clap::Args)]
struct Mail {
    /// The mail server, like smtp://USER:PASSWORD@HOST for STARTTLS on port 587, or smtps://… for TLS on 465
    #[arg(long, env = "BATON_SMTP_URL", value_name = "URL", hide_env_values = true, requires = "mail_from")]
    smtp_url: Option<String>,
    /// Who mail is from, like "Baton <baton@example.com>"
    #[arg(long, env = "BATON_MAIL_FROM", value_name = "ADDRESS", requires = "smtp_url")]
    mail_from: Option<String>,
}

impl Mail {
    fn smtp(self) -> Result<Option<Smtp>> {
        self.smtp_url.zip(self.mail_from).map(|(url, from)| Smtp::new(&Secret(url), &from)).transpose()
    }
}

#[derive(clap::Args)]
struct Oidc {
    /// The provider's issuer. Register PUBLIC_URL/oidc/callback with it
    #[arg(long, env = "BATON_OIDC_ISSUER", value_name = "URL", requires = "oidc_client_id")]
    oidc_issuer: Option<String>,
    /// Baton's id at the provider
    #[arg(long, env = "BATON_OIDC_CLIENT_ID", value_name = "ID", requires = "oidc_issuer")]
    oidc_client_id: Option<String>,
    /// Baton's secret at the provider, unless it is a public client
    #[arg(long, env = "BATON_OIDC_CLIENT_SECRET", value_name = "SECRET", hide_env_values = true)]
    oidc_client_secret: Option<String>,
    /// What the sign-in button calls the provider
    #[arg(long, env = "BATON_OIDC_NAME", value_name = "NAME", default_value = "single sign-on")]
    oidc_name: String,
    /// Turn passwords off, and send each browser back to the provider once a day
    #[arg(long, env = "BATON_OIDC_ONLY", value_parser = BoolishValueParser::new())]
    oidc_only: bool,
}

impl Oidc {
    fn registration(self) -> Result<Option<Registration>> {
        ensure!(
            self.oidc_issuer.is_some() || !self.oidc_only,
            "--oidc-only needs --oidc-issuer, or nobody could sign in"
        );
        Ok(self.oidc_issuer.zip(self.oidc_client_id).map(|(issuer, client_id)| Registration {
            name: self.oidc_name,
            issuer,
            client_id,
            client_secret: self.oidc_client_secret.map(Secret),
            is_only_way: self.oidc_only,
        }))
    }
}

impl Serve {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        #[cfg(unix)]
        raise_open_file_limit();
        // The demo's addresses are made up.
        let smtp = self.mail.smtp()?.filter(|_| !self.demo);
        let demo_folder = self.demo.then(Scratch::new).transpose()?;
        let demo_storage = demo_folder.as_ref().map(|folder| Storage::in_folder(&folder.path()));
        let storage = demo_storage.as_ref().unwrap_or(storage);
        clear_abandoned(&storage.data_folder()?);
        let baton = storage.open_or_create().await?;
        let entry = if self.demo { Entry::demo(&baton).await? } else { Entry::of(&baton).await? };
        let scripted = match &entry {
            Entry::Demo { account, workspace, .. } => Some(Scripted::enrol(&baton, *account, workspace).await?),
            _ => None,
        };
        let settings = Settings {
            listen: self.listen,
            public_url: self.public_url,
            trusted_proxies: self.trusted_proxy,
            rate_limit: self.rate_limit,
            artifacts: storage.artifacts()?,
            secret_key: storage.secret_key()?,
            seeds: if self.demo { Vec::new() } else { seeds() },
            allow_private_urls: self.allow_private_urls,
            oidc: self.oidc.registration()?,
            smtp,
            metrics_token: self.metrics_token.map(Secret),
        };
        let server = Server::bind(baton, entry, settings).await?;

        let stop = stop_signal()?;
        let ready = Ready {
            url: server.url().origin().ascii_serialization(),
            public_url: server.public_url().origin().ascii_serialization(),
            entry_link: server.entry_link(),
            demo: self.demo,
        };
        output.print(&ready, &ready)?;
        let Some(token) = scripted else { return server.run(stop).await };

        // The agent stops first, while the server can still hear of it.
        let url = server.url().clone();
        let stop = stop.shared();
        server
            .run(async {
                if let Err(error) = agent::serve(Scripted, &url, token, None, Default::default(), stop.clone()).await {
                    tracing::warn!("the scripted agent has left: {error}");
                    stop.await;
                }
            })
            .await
    }
}

fn seeds() -> Vec<(Provider, Secret)> {
    let token = |name| std::env::var(name).ok().filter(|token| !token.trim().is_empty()).map(Secret);
    let names = [(Provider::GitHub, "GITHUB_TOKEN"), (Provider::Linear, "LINEAR_API_KEY")];
    names.into_iter().filter_map(|(provider, name)| Some((provider, token(name)?))).collect()
}

/// Each connected agent holds a socket, and a process often starts with room for only 1,024.
#[cfg(unix)]
fn raise_open_file_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    let limit = getrlimit(Resource::Nofile);
    if let Err(cause) = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }) {
        tracing::debug!(%cause, limit = limit.current, "the limit on open files stays as it is");
    }
}

#[derive(Serialize)]
struct Ready {
    url: String,
    public_url: String,
    entry_link: Option<String>,
    demo: bool,
}

impl fmt::Display for Ready {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Baton is listening on {}", self.url)?;
        if self.public_url != self.url {
            write!(f, ", for {}", self.public_url)?;
        }
        match &self.entry_link {
            Some(link) if self.demo => write!(f, "\nThe demo lasts until you stop it. This link signs in:\n  {link}"),
            Some(link) => write!(f, "\nMake the first account and workspace at this one-time link:\n  {link}"),
            None => Ok(()),
        }
    }
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let alone = |_| text.trim().parse::<std::net::IpAddr>().map(IpNet::from);
    text.trim().parse().or_else(alone).or(Err("give an address or a network, like 10.0.0.5 or 10.0.0.0/8"))
}

pub fn origin(text: &str) -> Result<Url, &'static str> {
    let is_bare = |url: &Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
    Url::parse(text)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https") && is_bare(url))
        .ok_or("give a scheme and a host with no path, like https://baton.example.com")
}
