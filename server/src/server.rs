//! Puts the routes together, listens, and stops gracefully.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use baton_connectors::remote::Gateway;
use baton_domain::members::Secret;
use baton_domain::sync::Provider;
use baton_workflow::Baton;
use ipnet::IpNet;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use url::Url;

use crate::mail::{Mailer, Smtp, unsubscribe};
use crate::rate_limit::RateLimit;
use crate::signing::Signer;
use crate::state::{AppState, Entry};
use crate::webhooks::Courier;
use crate::{artifacts, bridge, health, layers, mcp, metrics, oidc, pages, rest, shared_settings, sync};

/// How long requests in flight get to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(10);

pub struct Settings {
    /// A host and a port. Port 0 takes a free one.
    pub listen: String,
    /// The address that it listens on, unless given.
    pub public_url: Option<Url>,
    /// The proxies whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<IpNet>,
    /// Requests a second for each token, or 0 for no limit.
    pub rate_limit: u32,
    /// Nodes that share a database must share this too.
    pub artifacts: artifacts::Place,
    /// Encrypts other trackers' credentials, and signs Baton's own. Nodes that share a database must share this too.
    pub secret_key: Secret,
    /// Tokens for an empty credential store.
    pub seeds: Vec<(Provider, Secret)>,
    /// Lets addresses that users configure be on this machine or its network.
    pub allow_private_urls: bool,
    pub oidc: Option<oidc::Registration>,
    pub smtp: Option<Smtp>,
    /// What a scraper must send to read `/metrics`.
    pub metrics_token: Option<Secret>,
}

/// A server that holds its port and has yet to answer.
pub struct Server {
    listener: TcpListener,
    router: Router,
    state: AppState,
    courier: Arc<Courier>,
    mailer: Option<Mailer>,
    url: Url,
}

impl Server {
    pub async fn bind(baton: Baton, entry: Entry, settings: Settings) -> Result<Self> {
        // For the clients of sync, webhooks and OpenID Connect, which cannot be made without it.
        crate::install_tls_provider();
        let listener = TcpListener::bind(&settings.listen)
            .await
            .with_context(|| format!("cannot listen on {} (choose another address with --listen)", settings.listen))?;
        let url = local_url(listener.local_addr()?)?;
        let public_url = settings.public_url.as_ref().unwrap_or(&url).clone();
        let artifacts = settings.artifacts.open().await?;
        shared_settings::check(&baton, &settings.secret_key, &artifacts).await?;
        baton.unlock(&settings.secret_key);
        let state = AppState {
            syncer: sync::Syncer::new(baton.clone(), settings.allow_private_urls, settings.seeds).await?,
            signer: Signer::of(&settings.secret_key),
            baton,
            artifacts,
            public_url_is_given: settings.public_url.is_some(),
            provider: settings.oidc.map(|registration| oidc::Provider::new(registration, &public_url)).transpose()?,
            public_url,
            entry,
            rate_limit: RateLimit::per_second(settings.rate_limit),
            metrics: Default::default(),
            shutdown: CancellationToken::new(),
            tasks: TaskTracker::new(),
        };
        let (pages, attachments) = pages::routers(&state);
        let pages = pages
            .layer(middleware::map_request_with_state(settings.trusted_proxies.into(), layers::note_client_address));
        let routes = pages
            .merge(rest::router(&state)?)
            .merge(mcp::router(&state))
            .merge(bridge::router(&state))
            .merge(sync::router(&state))
            .merge(unsubscribe::router(&state))
            .merge(health::router(&state))
            .merge(metrics::router(&state, settings.metrics_token));
        let streaming = artifacts::router(&state).merge(attachments);
        let router = layers::apply(routes, streaming, &state.public_url, state.metrics.clone())?;
        let (gateway, origin) =
            (Gateway::new(settings.allow_private_urls), state.public_url.origin().ascii_serialization());
        let courier = Arc::new(Courier { baton: state.baton.clone(), gateway, origin });
        let mailer = settings.smtp.map(|smtp| {
            state.baton.turn_mail_on();
            Mailer {
                baton: state.baton.clone(),
                smtp,
                signer: state.signer.clone(),
                public_url: state.public_url.clone(),
            }
        });
        Ok(Self { listener, router, state, courier, mailer, url })
    }

    /// Where this machine reaches it.
    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn public_url(&self) -> &Url {
        &self.state.public_url
    }

    /// The set-up link of an empty server, or the sign-in link of a demo.
    pub fn entry_link(&self) -> Option<String> {
        pages::entry_link(&self.state)
    }

    /// Serves, fires timers, syncs and delivers until `stop` completes. Then it ends streams and sockets, and lets requests finish.
    pub async fn run(self, stop: impl Future<Output = ()>) -> Result<()> {
        // With Nagle's algorithm, each streamed page would wait 40 ms for a delayed acknowledgement.
        let listener = self.listener.tap_io(|socket| _ = socket.set_nodelay(true));
        let serving = axum::serve(listener, self.router.into_make_service_with_connect_info::<SocketAddr>())
            .with_graceful_shutdown(self.state.shutdown.clone().cancelled_owned());
        let baton = self.state.baton.clone();
        let finished = async {
            let timers = AbortOnDropHandle::new(tokio::spawn(async move { baton.run_timers().await }));
            let syncing = AbortOnDropHandle::new(tokio::spawn(self.state.syncer.clone().keep_syncing()));
            let delivering = AbortOnDropHandle::new(tokio::spawn(self.courier.keep_delivering()));
            let sweeping = AbortOnDropHandle::new(tokio::spawn(artifacts::keep_sweeping(self.state.clone())));
            let mailing = self.mailer.map(|mailer| AbortOnDropHandle::new(tokio::spawn(mailer.keep_sending())));
            serving.await?;
            drop((timers, syncing, delivering, sweeping, mailing));
            self.state.tasks.close();
            self.state.tasks.wait().await;
            self.state.baton.close().await;
            anyhow::Ok(())
        };
        let overdue = async {
            stop.await;
            self.state.shutdown.cancel();
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            result = finished => result?,
            () = overdue => tracing::warn!("stopping with requests unfinished after {GRACE:?}"),
        }
        Ok(())
    }
}

fn local_url(mut address: SocketAddr) -> Result<Url> {
    if address.ip().is_unspecified() {
        address.set_ip(IpAddr::V4(Ipv4Addr::LOCALHOST));
    }
    Ok(format!("http://{address}").parse()?)
}
