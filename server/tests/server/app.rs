//! A running server with a database and a clock of its own.

use std::path::PathBuf;

use baton::{Entry, Place, Server, Settings};
use baton_domain::members::{NewAccount, NewUser, Role, Secret};
use baton_workflow::testing::{Backend, PASSWORD, TestDatabase};
use baton_workflow::{Baton, Clock};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::client::Client;

pub struct App {
    /// With no trailing slash.
    pub url: String,
    pub clock: Clock,
    /// Ada, who owns the workspace `acme`.
    pub owner: Client,
    pub baton: Baton,
    stop: CancellationToken,
    serving: JoinHandle<anyhow::Result<()>>,
    /// Stops the other nodes, when this is dropped.
    dropped: CancellationToken,
    database: TestDatabase,
}

#[derive(Default)]
pub struct Builder {
    pub rate_limit: u32,
    pub trusted_proxy: Option<&'static str>,
    pub public_url: Option<&'static str>,
}

pub async fn on_each_database(test: impl AsyncFn(App)) {
    Builder::default().on_each_database(test).await;
}

impl Builder {
    pub async fn on_each_database(self, test: impl AsyncFn(App)) {
        for backend in Backend::all() {
            test(self.start(TestDatabase::migrated(backend).await).await).await;
        }
    }

    async fn bind(&self, database: &TestDatabase, clock: &Clock) -> (Baton, Server) {
        let baton = Baton::open(&database.location, clock.clone()).await.unwrap();
        let settings = Settings {
            listen: "127.0.0.1:0".to_owned(),
            public_url: self.public_url.map(|url| url.parse().unwrap()),
            trusted_proxies: self.trusted_proxy.iter().map(|network| network.parse().unwrap()).collect(),
            rate_limit: self.rate_limit,
            artifacts: Place::Folder(artifacts_of(database)),
            secret_key: Secret("a test key".to_owned()),
            seeds: Vec::new(),
            allow_private_urls: false,
            oidc: None,
            smtp: None,
            metrics_token: None,
        };
        (baton.clone(), Server::bind(baton, Entry::Normal, settings).await.unwrap())
    }

    async fn start(&self, database: TestDatabase) -> App {
        // Near the real time, by which clients expire cookies.
        let clock = Clock::fixed(jiff::Timestamp::now());
        let (baton, server) = self.bind(&database, &clock).await;
        let url = server.url().origin().ascii_serialization();
        let stop = CancellationToken::new();
        let serving = tokio::spawn(server.run(stop.clone().cancelled_owned()));
        let owner = add_person(&baton, &url, "Ada", Role::Owner, "acme").await;
        App { url, clock, owner, baton, stop, serving, dropped: CancellationToken::new(), database }
    }
}

impl App {
    /// Adds someone to `acme`. They sign in as `NAME@example.com`.
    pub async fn person(&self, name: &str, role: Role) -> Client {
        add_person(&self.baton, &self.url, name, role, "acme").await
    }

    /// Adds Olga, who owns the workspace `other` and is not in `acme`.
    pub async fn outsider(&self) -> Client {
        add_person(&self.baton, &self.url, "Olga", Role::Owner, "other").await
    }

    pub async fn agent(&self, name: &str) -> Client {
        let agent = self.owner.post("/agents", serde_json::json!({ "name": name })).await.expect(201);
        Client::new(&self.url, agent["token"].as_str())
    }

    pub fn anonymous(&self) -> Client {
        Client::new(&self.url, None)
    }

    pub fn artifacts(&self) -> PathBuf {
        artifacts_of(&self.database)
    }

    /// Starts another server on the same database, and returns its URL.
    pub async fn second_node(&self) -> String {
        let (_, server) = Builder::default().bind(&self.database, &self.clock).await;
        let url = server.url().origin().ascii_serialization();
        tokio::spawn(server.run(self.dropped.clone().cancelled_owned()));
        url
    }

    /// From now on every query of the server fails.
    pub async fn close_database(&self) {
        self.baton.close().await;
    }

    /// Stops the server as a signal would, and waits until it has.
    pub async fn stop(&mut self) {
        self.stop.cancel();
        (&mut self.serving).await.unwrap().unwrap();
    }
}

impl Drop for App {
    fn drop(&mut self) {
        self.stop.cancel();
        self.dropped.cancel();
    }
}

fn artifacts_of(database: &TestDatabase) -> PathBuf {
    database.folder.path().join("artifacts")
}

async fn add_person(baton: &Baton, url: &str, name: &str, role: Role, workspace: &str) -> Client {
    let email = format!("{}@example.com", name.to_lowercase());
    let account = NewAccount { email, name: name.to_owned(), password: PASSWORD.to_owned() };
    let user = baton.create_user(NewUser { account, workspace: workspace.to_owned(), role }).await.unwrap();
    Client::new(url, Some(&user.token))
}
