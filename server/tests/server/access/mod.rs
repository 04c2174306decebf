//! Every way in, tried with no credential, as a viewer, and as a member of another workspace.
//!
//! The tables are checked against what the server registers, so a new route or server function needs a row.

mod outsiders;
mod pages;
mod private;
mod rest;

use baton_domain::members::Role;
use serde_json::{Value, json};

use crate::app::App;
use crate::client::Client;

/// In every title, name and text of `acme`, so that a leak is easy to see.
const CONFIDENTIAL: &str = "Confidential";

/// One of everything in `acme`, by id: an id means the same in any workspace, where a key does not.
struct Contents {
    ticket: String,
    other_ticket: String,
    project: String,
    agent: String,
    invitation: String,
    token: String,
    connection: String,
    iteration: String,
    template: String,
    update: String,
    automation: Automation,
    /// Vera.
    viewer: Client,
    /// Olga.
    outsider: Client,
}

impl Contents {
    async fn of(app: &App) -> Self {
        let make =
            async |route, body: Value| app.owner.post(route, body).await.expect(201)["id"].as_str().unwrap().to_owned();
        Self {
            ticket: make("/tickets", json!({ "title": CONFIDENTIAL, "labels": [CONFIDENTIAL] })).await,
            other_ticket: make("/tickets", json!({ "title": CONFIDENTIAL })).await,
            project: make("/projects", json!({ "name": CONFIDENTIAL })).await,
            update: make("/projects/Confidential/updates", json!({ "health": "late", "text": CONFIDENTIAL })).await,
            iteration: make("/iterations", json!({ "name": CONFIDENTIAL })).await,
            template: make("/templates", json!({ "name": CONFIDENTIAL })).await,
            agent: make("/agents", json!({ "name": CONFIDENTIAL })).await,
            invitation: make("/invitations", json!({ "role": "member" })).await,
            token: make("/tokens", json!({ "name": CONFIDENTIAL })).await,
            connection: make(
                "/connections",
                json!({ "provider": "gitea", "base_url": "http://127.0.0.1:1", "target": "our/repo", "token": CONFIDENTIAL }),
            )
            .await,
            automation: Automation::of(app).await,
            viewer: app.person("Vera", Role::Viewer).await,
            outsider: app.outsider().await,
        }
    }
}

struct Automation {
    team: String,
    pipeline: String,
    run: String,
    webhook: String,
    delivery: String,
}

impl Automation {
    async fn of(app: &App) -> Self {
        let id = |thing: &Value| thing["id"].as_str().unwrap().to_owned();
        let post = async |route: &str, body, status| id(&app.owner.post(route, body).await.expect(status));
        let steps = json!([{ "type": "message", "content": CONFIDENTIAL }]);
        let pipeline =
            post("/pipelines", json!({ "name": CONFIDENTIAL, "trigger": "TicketAssigned", "steps": steps }), 201).await;
        post("/tickets", json!({ "title": CONFIDENTIAL, "assignee": "me" }), 201).await;
        app.baton.follow_logs().await.unwrap();
        app.baton.fire_due_timers().await.unwrap();
        app.owner.patch(&format!("/pipelines/{pipeline}"), json!({ "enabled": false })).await.expect(200);
        let webhook =
            post("/webhooks", json!({ "name": CONFIDENTIAL, "url": "http://127.0.0.1:1", "kinds": [] }), 201).await;
        Self {
            team: post("/teams", json!({ "name": CONFIDENTIAL, "leader": CONFIDENTIAL }), 201).await,
            run: id(&app.owner.get("/pipeline-runs").await.expect(200)["items"][0]),
            delivery: post(&format!("/webhooks/{webhook}/ping"), json!({}), 200).await,
            pipeline,
            webhook,
        }
    }
}

/// The kinds of the events that `attempts` cause in `acme`.
async fn events_from(app: &App, attempts: impl Future<Output = ()>) -> Vec<Value> {
    let kinds = async || app.owner.list("/audit?limit=200", "kind").await.as_array().unwrap().clone();
    let before = kinds().await.len();
    attempts.await;
    kinds().await.split_off(before)
}

/// The status of a response. It is not read to its end, because a stream has none.
async fn status_of(request: reqwest::RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}
