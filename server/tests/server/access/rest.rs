//! Every route of the OpenAPI document.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::json;

use super::{CONFIDENTIAL, Contents, events_from, status_of};
use crate::app::on_each_database;
use crate::browser::Browser;
use crate::client::{Client, send};

/// The method and route, a valid body, and the status that a viewer gets.
const ROUTES: &[(&str, &str, u16)] = &[
    ("GET ", "", 200),
    ("PATCH ", r#"{"name": "Mine"}"#, 403),
    ("GET /me", "", 200),
    ("GET /tickets", "", 200),
    ("POST /tickets", r#"{"title": "New"}"#, 403),
    ("GET /tickets/{key}", "", 200),
    ("PATCH /tickets/{key}", r#"{"title": "Mine"}"#, 403),
    ("DELETE /tickets/{key}", "", 403),
    ("POST /tickets/{key}/restore", "", 403),
    ("POST /tickets/{key}/status", r#"{"status": "done", "force": true}"#, 403),
    ("POST /tickets/{key}/pull-requests", r#"{"url": "https://example.com/1"}"#, 403),
    ("DELETE /tickets/{key}/pull-requests?url=https://example.com/1", "", 403),
    ("POST /tickets/{key}/links", r#"{"type": "blocks", "target": "ACME-2"}"#, 403),
    ("DELETE /tickets/{key}/links/{type}/{target}", "", 403),
    ("GET /tickets/{key}/relations", "", 200),
    ("GET /tickets/{key}/readiness", "", 200),
    ("GET /tickets/{key}/collaborators", "", 200),
    ("POST /tickets/{key}/collaborators", r#"{"principal_id": "me", "role": "reviewer"}"#, 403),
    ("DELETE /tickets/{key}/collaborators/{principal}", "", 403),
    ("GET /tickets/{key}/comments", "", 200),
    ("POST /tickets/{key}/comments", r#"{"content": "Hello"}"#, 403),
    ("GET /trash", "", 200),
    ("GET /labels", "", 200),
    ("GET /ticket-counts", "", 200),
    ("GET /projects", "", 200),
    ("POST /projects", r#"{"name": "New"}"#, 403),
    ("GET /projects/{project}", "", 200),
    ("PATCH /projects/{project}", r#"{"name": "Mine"}"#, 403),
    ("DELETE /projects/{project}", "", 403),
    ("GET /members", "", 200),
    ("PATCH /members/{principal}", r#"{"role": "admin"}"#, 403),
    ("DELETE /members/{principal}", "", 403),
    ("GET /agents", "", 200),
    ("POST /agents", r#"{"name": "new"}"#, 403),
    ("GET /invitations", "", 403),
    ("POST /invitations", r#"{"role": "viewer"}"#, 403),
    ("DELETE /invitations/{id}", "", 403),
    ("GET /tokens", "", 200),
    ("POST /tokens", r#"{"name": "My own"}"#, 201),
    ("DELETE /tokens/{id}", "", 403),
    ("GET /audit", "", 200),
    ("GET /audit/head", "", 200),
    ("GET /audit/verify", "", 200),
    ("GET /events", "", 200),
];

impl Contents {
    /// The method and path of a row, naming the things of `acme` under the workspace `slug`.
    fn fill(&self, row: &str, slug: &str) -> (Method, String) {
        let (method, route) = row.split_once(' ').unwrap();
        let route = route
            .replace("{key}", &self.ticket)
            .replace("{type}", "blocks")
            .replace("{target}", &self.other_ticket)
            .replace("{project}", &self.project)
            .replace("{principal}", &self.agent)
            .replace("{id}", if route.starts_with("/tokens") { &self.token } else { &self.invitation });
        (method.parse().unwrap(), format!("/api/v1/workspaces/{slug}{route}"))
    }
}

#[tokio::test]
async fn the_table_has_every_route() {
    on_each_database(async |app| {
        let document = send(app.anonymous().at(Method::GET, "/api/v1/openapi.json")).await.expect(200);
        let documented = document["paths"].as_object().unwrap().iter().flat_map(|(path, methods)| {
            let route = path.trim_start_matches("/api/v1/workspaces/{slug}");
            methods.as_object().unwrap().keys().map(move |method| format!("{} {route}", method.to_uppercase()))
        });
        let listed = ROUTES.iter().map(|(row, ..)| row.split('?').next().unwrap().to_owned());
        assert_eq!(listed.collect::<BTreeSet<_>>(), documented.collect());
    })
    .await;
}

#[tokio::test]
async fn each_route_refuses_strangers_and_lets_a_viewer_only_read() {
    on_each_database(async |app| {
        let acme = Contents::of(&app).await;
        let (nobody, owner_by_cookie) = (app.anonymous(), Browser::signed_in(&app.url, "ada").await);
        let attempts = async {
            for &(row, body, for_viewer) in ROUTES {
                let (method, path) = acme.fill(row, "acme");
                let attempt = |client: &Client| status_of(client.at(method.clone(), &path).body(body));
                let statuses = [attempt(&nobody).await, attempt(&acme.viewer).await, attempt(&acme.outsider).await];
                assert_eq!(statuses, [401, for_viewer, 404], "{row}");
                assert_eq!(status_of(owner_by_cookie.at(method, &path).body(body)).await, 401, "{row}");
            }
        };
        assert_eq!(events_from(&app, attempts).await, [json!("TokenCreated")]);
    })
    .await;
}

#[tokio::test]
async fn no_route_of_one_workspace_reaches_into_another() {
    on_each_database(async |app| {
        let acme = Contents::of(&app).await;
        let attempts = async {
            for &(row, body, _) in ROUTES.iter().filter(|(row, ..)| *row != "GET /events") {
                let (method, path) = acme.fill(row, "other");
                let reply = send(acme.outsider.at(method, &path).body(body)).await;
                assert_eq!(reply.status == 404, row.contains('{'), "{row}: {reply:?}");
                assert!(!reply.text.contains(CONFIDENTIAL), "{row}: {reply:?}");
            }
        };
        assert!(events_from(&app, attempts).await.is_empty());
    })
    .await;
}
