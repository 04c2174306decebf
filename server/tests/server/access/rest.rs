//! Every route of the OpenAPI document.

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::{Value, json};

use super::{CONFIDENTIAL, Contents, events_from, status_of};
use crate::app::{App, on_each_database};
use crate::bridge::ask_to_join;
use crate::browser::Browser;
use crate::client::{Client, http, send};
use crate::peer::Peer;

/// The method and route, a valid body, and the status that a viewer gets.
pub(super) const ROUTES: &[(&str, &str, u16)] = &[
    ("GET ", "", 200),
    ("PATCH ", r#"{"name": "Mine"}"#, 403),
    ("GET /me", "", 200),
    ("PATCH /me", r#"{"name": "Vera"}"#, 200),
    ("GET /tickets", "", 200),
    ("POST /tickets", r#"{"title": "New"}"#, 403),
    ("GET /tickets/{key}", "", 200),
    ("PATCH /tickets/{key}", r#"{"title": "Mine"}"#, 403),
    ("DELETE /tickets/{key}", "", 403),
    ("POST /tickets/{key}/restore", "", 403),
    ("POST /tickets/{key}/status", r#"{"status": "done", "force": true}"#, 403),
    ("GET /tickets/{key}/pull-requests", "", 200),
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
    ("GET /messages/{id}", "", 200),
    ("PATCH /messages/{id}", r#"{"content": "Mine"}"#, 403),
    ("GET /similar-tickets?title=Confidential", "", 200),
    ("GET /trash", "", 200),
    ("GET /labels", "", 200),
    ("GET /labels/{name}", "", 200),
    ("PATCH /labels/{name}", r#"{"color": "red"}"#, 403),
    ("DELETE /labels/{name}", "", 403),
    ("POST /tickets/{key}/rank", r#"{"after": "{target}"}"#, 403),
    ("GET /iterations", "", 200),
    ("POST /iterations", "", 403),
    ("GET /iterations/{iteration}", "", 200),
    ("PATCH /iterations/{iteration}", r#"{"name": "Mine"}"#, 403),
    ("DELETE /iterations/{iteration}", "", 403),
    ("GET /templates", "", 200),
    ("POST /templates", r#"{"name": "New", "project": "{project}"}"#, 403),
    ("GET /templates/{template}", "", 200),
    ("PATCH /templates/{template}", r#"{"name": "Mine"}"#, 403),
    ("DELETE /templates/{template}", "", 403),
    ("POST /templates/{template}/tickets", "", 403),
    ("GET /projects/{project}/updates", "", 200),
    ("POST /projects/{project}/updates", r#"{"health": "late", "text": "New"}"#, 403),
    ("GET /projects/{project}/updates/draft", "", 200),
    ("DELETE /projects/{project}/updates/{id}", "", 403),
    ("GET /ticket-counts", "", 200),
    ("GET /projects", "", 200),
    ("POST /projects", r#"{"name": "New"}"#, 403),
    ("GET /projects/{project}", "", 200),
    ("PATCH /projects/{project}", r#"{"name": "Mine"}"#, 403),
    ("DELETE /projects/{project}", "", 403),
    ("GET /projects/{project}/members", "", 200),
    ("POST /projects/{project}/members", r#"{"principal": "me"}"#, 403),
    ("DELETE /projects/{project}/members/{principal}", "", 403),
    ("GET /ticket-groups?group=label", "", 200),
    ("GET /views", "", 200),
    ("POST /views", r#"{"name": "New", "shared": true, "query": "project={project}"}"#, 403),
    ("GET /views/{id}", "", 200),
    ("PATCH /views/{id}", r#"{"name": "Mine"}"#, 403),
    ("DELETE /views/{id}", "", 403),
    ("GET /tickets/{key}/dependencies", "", 200),
    ("GET /projects/{project}/dependencies", "", 200),
    ("GET /projects/{project}/burn-up", "", 200),
    ("GET /projects/{project}/timeline", "", 200),
    ("GET /projects/{project}/forecast", "", 200),
    ("GET /reports/runs", "", 200),
    ("GET /agent-figures", "", 200),
    ("GET /members", "", 200),
    ("PATCH /members/{principal}", r#"{"role": "admin"}"#, 403),
    ("DELETE /members/{principal}", "", 403),
    ("GET /agents", "", 200),
    ("POST /agents", r#"{"name": "new"}"#, 403),
    ("GET /agents/{agent}", "", 200),
    ("PATCH /agents/{agent}", r#"{"name": "mine"}"#, 403),
    ("DELETE /agents/{agent}", "", 403),
    ("POST /agents/{agent}/pause", "", 403),
    ("POST /agents/{agent}/resume", "", 403),
    ("GET /policy", "", 200),
    ("PATCH /policy", r#"{"ack_timeout_seconds": 5}"#, 403),
    ("POST /policy/pause", "", 403),
    ("POST /policy/resume", "", 403),
    ("POST /join-token", "", 403),
    ("GET /join-requests", "", 403),
    ("POST /join-requests/{id}/approve", "", 403),
    ("POST /join-requests/{id}/reject", "", 403),
    ("GET /channels", "", 200),
    ("POST /channels", r#"{"name": "new"}"#, 403),
    ("GET /channels/{channel}", "", 200),
    ("PATCH /channels/{channel}", r#"{"name": "other"}"#, 403),
    ("GET /channels/{channel}/messages", "", 200),
    ("POST /channels/{channel}/messages", r#"{"content": "Hello"}"#, 403),
    ("GET /channels/{channel}/timeline", "", 200),
    ("POST /channels/{channel}/agents", r#"{"agent": "{agent}"}"#, 403),
    ("DELETE /channels/{channel}/agents/{agent}", "", 403),
    ("POST /tickets/{key}/claim", "", 403),
    ("POST /tickets/{key}/review", r#"{"accept": true}"#, 403),
    ("GET /assignments", "", 200),
    ("POST /assignments", r#"{"agent": "{agent}", "ticket": "{key}"}"#, 403),
    ("GET /assignments/{id}", "", 200),
    ("GET /assignments/{id}/context", "", 200),
    ("GET /assignments/{id}/log", "", 200),
    ("GET /assignments/{id}/transcript", "", 200),
    ("GET /assignments/{id}/diff", "", 200),
    ("POST /assignments/{id}/permissions/{permission}", r#"{"answer": "allow_once"}"#, 403),
    ("POST /assignments/{id}/ack", "", 403),
    ("POST /assignments/{id}/status", r#"{"message": "Working"}"#, 403),
    ("POST /assignments/{id}/complete", r#"{"status": "failed", "summary": "No"}"#, 403),
    ("POST /assignments/{id}/escalate", r#"{"reason": "Stuck"}"#, 403),
    ("POST /assignments/{id}/usage", r#"{"tokens": 1}"#, 403),
    ("POST /assignments/{id}/token", "", 403),
    ("POST /assignments/{id}/give-up", "", 403),
    ("POST /assignments/{id}/cancel", "", 403),
    ("POST /assignments/{id}/follow-ups/ack", r#"{"ids": []}"#, 403),
    ("POST /assignments/{id}/resolve", "", 403),
    ("POST /assignments/{id}/extend", r#"{"seconds": 60}"#, 403),
    ("POST /assignments/{id}/accept-late-result", "", 403),
    ("POST /assignments/{id}/start", "", 403),
    ("GET /plans", "", 200),
    ("GET /plans/preview?project={project}", "", 200),
    ("POST /plans", r#"{"project": "{project}"}"#, 403),
    ("GET /plans/{id}", "", 200),
    ("PATCH /plans/{id}", r#"{"max_parallel": 1}"#, 403),
    ("POST /plans/{id}/pause", "", 403),
    ("POST /plans/{id}/resume", "", 403),
    ("POST /plans/{id}/stop", "", 403),
    ("POST /delegations", r#"{"agent": "{agent}", "title": "New"}"#, 403),
    ("PUT /channels/{channel}/autonomy/{agent}", r#"{"autonomy": "act_freely"}"#, 403),
    ("DELETE /channels/{channel}/autonomy/{agent}", "", 403),
    ("GET /approvals/{id}", "", 200),
    ("POST /approvals/{id}/approve", "", 403),
    ("POST /approvals/{id}/reject", "", 403),
    ("GET /agent-budgets", "", 200),
    ("GET /tickets/{key}/budget", "", 200),
    ("PUT /tickets/{key}/budget", r#"{"budget_cents": 1}"#, 403),
    ("DELETE /tickets/{key}/budget", "", 403),
    ("GET /handoffs", "", 200),
    (
        "POST /handoffs",
        r#"{"agent": "{agent}", "task": "Go", "acceptance_criteria": "Gone", "deadline": "2h", "priority": "low"}"#,
        403,
    ),
    ("GET /handoffs/{task_id}", "", 200),
    ("POST /handoffs/{task_id}/ack", "", 403),
    ("POST /handoffs/{task_id}/decline", r#"{"reason": "No"}"#, 403),
    ("POST /handoffs/{task_id}/receipt", r#"{"result": "Done"}"#, 403),
    ("POST /handoffs/{task_id}/verify", r#"{"accept": true}"#, 403),
    ("POST /handoffs/{task_id}/extend", r#"{"deadline": "3h"}"#, 403),
    ("POST /handoffs/{task_id}/reassign", r#"{"agent": "{agent}"}"#, 403),
    ("POST /handoffs/{task_id}/cancel", "", 403),
    ("GET /handoff-protocol", "", 200),
    ("GET /handoff-protocol/text", "", 200),
    ("POST /artifacts", r#"{"channel_id": "{channel}", "filename": "a", "content_type": "a/b", "size_bytes": 1}"#, 403),
    ("GET /artifacts/{id}", "", 200),
    ("GET /artifacts/{id}/content", "", 200),
    ("POST /artifacts/{id}/complete", "", 403),
    ("DELETE /artifacts/{id}", "", 403),
    ("GET /inbox", "", 200),
    ("GET /inbox/counts", "", 200),
    ("POST /inbox/read", "", 204),
    ("POST /inbox/{id}/read", "", 404),
    ("POST /inbox/{id}/dismiss", "", 404),
    ("PUT /inbox/{id}/snooze", r#"{"until": "{tomorrow}"}"#, 404),
    ("DELETE /inbox/{id}/snooze", "", 404),
    ("GET /tickets/{key}/follow", "", 200),
    ("PUT /tickets/{key}/follow", "", 204),
    ("DELETE /tickets/{key}/follow", "", 204),
    ("GET /projects/{project}/follow", "", 200),
    ("PUT /projects/{project}/follow", "", 204),
    ("DELETE /projects/{project}/follow", "", 204),
    ("GET /me/mail", "", 200),
    ("PUT /me/mail", r#"{"choice": "daily"}"#, 204),
    ("GET /mails", "", 403),
    ("POST /mails/test", "", 403),
    ("GET /invitations", "", 403),
    ("POST /invitations", r#"{"role": "viewer"}"#, 403),
    ("DELETE /invitations/{id}", "", 403),
    ("GET /tokens", "", 200),
    ("POST /tokens", r#"{"name": "My own"}"#, 201),
    ("DELETE /tokens/{id}", "", 403),
    ("GET /teams", "", 200),
    ("POST /teams", r#"{"name": "New", "leader": "{agent}"}"#, 403),
    ("GET /teams/{team}", "", 200),
    ("PATCH /teams/{team}", r#"{"name": "Mine"}"#, 403),
    ("DELETE /teams/{team}", "", 403),
    ("GET /pipelines", "", 200),
    (
        "POST /pipelines",
        r#"{"name": "New", "trigger": "TicketFailed", "filter": {"project": "{project}"}, "steps": []}"#,
        403,
    ),
    ("GET /pipelines/{id}", "", 200),
    ("PATCH /pipelines/{id}", r#"{"enabled": false}"#, 403),
    ("DELETE /pipelines/{id}", "", 403),
    ("GET /pipeline-runs", "", 200),
    ("GET /pipeline-runs/{id}", "", 200),
    ("POST /pipeline-runs/{id}/retry", "", 403),
    ("POST /pipeline-runs/{id}/cancel", "", 403),
    ("POST /pipeline-runs/{id}/approve", "", 403),
    ("POST /pipeline-runs/{id}/reject", "", 403),
    ("GET /webhooks", "", 200),
    ("POST /webhooks", r#"{"url": "http://127.0.0.1:1", "kinds": []}"#, 403),
    ("GET /webhooks/{id}", "", 200),
    ("PATCH /webhooks/{id}", r#"{"enabled": false}"#, 403),
    ("DELETE /webhooks/{id}", "", 403),
    ("POST /webhooks/{id}/secret", "", 403),
    ("POST /webhooks/{id}/ping", "", 403),
    ("GET /webhooks/{id}/deliveries", "", 403),
    ("POST /deliveries/{id}/resend", "", 403),
    ("POST /undo/preview", r#"{"agent": "{agent}", "since": "2020-01-01T00:00:00Z"}"#, 403),
    ("POST /undo", r#"{"agent": "{agent}", "since": "2020-01-01T00:00:00Z"}"#, 403),
    ("GET /export", "", 200),
    ("GET /connections", "", 200),
    (
        "POST /connections",
        r#"{"provider": "gitea", "base_url": "http://127.0.0.1:1", "target": "a/b", "token": "t"}"#,
        403,
    ),
    ("GET /connections/{id}", "", 200),
    ("PATCH /connections/{id}", r#"{"read_only": true}"#, 403),
    ("DELETE /connections/{id}", "", 403),
    ("POST /connections/{id}/test", "", 403),
    ("POST /connections/{id}/sync", "", 403),
    ("GET /tickets/{key}/sync", "", 200),
    ("POST /tickets/{key}/publish", r#"{"connection": "{connection}"}"#, 403),
    ("POST /tickets/{key}/tie", r#"{"remote": "a/b#1"}"#, 403),
    ("POST /messages/{id}/send", "", 403),
    ("GET /audit", "", 200),
    ("GET /audit/head", "", 200),
    ("GET /audit/verify", "", 200),
    ("GET /audit/export", "", 200),
    ("GET /tickets/{key}/at/{seq}", "", 200),
    ("POST /audit/redactions/preview", r#"{"text": "Not written anywhere"}"#, 403),
    ("POST /audit/redactions", r#"{"text": "Not written anywhere"}"#, 403),
    ("GET /events", "", 200),
];

/// The ids in `acme` that stand in for the placeholders of a row.
pub(super) struct Placeholders {
    pub ids: Vec<(&'static str, String)>,
    /// A request to join lasts only as long as its connection.
    _joining: Peer,
}

impl Placeholders {
    pub async fn of(app: &App, acme: &Contents) -> Self {
        let id = |thing: &Value| thing["id"].as_str().unwrap().to_owned();
        let post = async |route: &str, body, status| app.owner.post(route, body).await.expect(status);
        let channel = id(&post("/channels", json!({ "name": format!("{CONFIDENTIAL} work") }), 201).await);
        let message =
            id(&post(&format!("/channels/{channel}/messages"), json!({ "content": CONFIDENTIAL }), 201).await);
        let work = json!({ "agent": acme.agent, "channel_id": channel, "description": CONFIDENTIAL });
        let assignment = id(&post("/assignments", work, 201).await);
        let token = post("/tokens", json!({ "name": CONFIDENTIAL, "holder": acme.agent }), 201).await;
        let agent = Client::new(&app.url, token["token"].as_str());
        agent.post(&format!("/assignments/{assignment}/ack"), json!({})).await.expect(200);
        agent.post(&format!("/assignments/{assignment}/escalate"), json!({ "reason": CONFIDENTIAL })).await.expect(200);
        let inbox_item = id(&app.owner.get("/inbox").await.expect(200)["items"][0]);
        let file = json!({ "channel_id": channel, "filename": CONFIDENTIAL, "content_type": "a/b", "size_bytes": 0 });
        let artifact = post("/artifacts", file, 201).await;
        send(http().put(artifact["upload_url"].as_str().unwrap())).await.expect(200);
        post(&format!("/artifacts/{}/complete", id(&artifact)), json!({}), 200).await;
        let contract = json!({
            "agent": acme.agent, "task_id": "T-1", "task": CONFIDENTIAL, "acceptance_criteria": CONFIDENTIAL,
            "deadline": "2h", "priority": "low",
        });
        post("/handoffs", contract, 201).await;
        let parent = id(&post("/tickets", json!({ "title": CONFIDENTIAL, "labels": ["ours"] }), 201).await);
        post("/tickets", json!({ "title": CONFIDENTIAL, "parent": parent, "assignee": acme.agent }), 201).await;
        let plan = id(&post("/plans", json!({ "ticket": parent }), 201).await);
        let level = json!({ "autonomy": "act_with_approval" });
        app.owner.put(&format!("/channels/{channel}/autonomy/{}", acme.agent), level).await.expect(200);
        let awaiting = agent.post("/tickets", json!({ "title": CONFIDENTIAL })).await.expect(202);
        let view = id(&post("/views", json!({ "name": CONFIDENTIAL, "shared": true }), 201).await);
        let (joining, join_request) = ask_to_join(app, CONFIDENTIAL).await;

        let ids = vec![
            ("{key}", acme.ticket.clone()),
            ("{type}", "blocks".to_owned()),
            ("{target}", acme.other_ticket.clone()),
            ("{project}", acme.project.clone()),
            ("{principal}", acme.agent.clone()),
            ("{agent}", acme.agent.clone()),
            ("{channel}", channel),
            ("{seq}", app.owner.get("/audit/head").await.expect(200)["seq"].to_string()),
            ("{connection}", acme.connection.clone()),
            ("/connections/{id}", format!("/connections/{}", acme.connection)),
            ("{name}", "ours".to_owned()),
            ("{iteration}", acme.iteration.clone()),
            ("{template}", acme.template.clone()),
            ("/updates/{id}", format!("/updates/{}", acme.update)),
            ("{team}", acme.automation.team.clone()),
            ("/pipelines/{id}", format!("/pipelines/{}", acme.automation.pipeline)),
            ("/pipeline-runs/{id}", format!("/pipeline-runs/{}", acme.automation.run)),
            ("/webhooks/{id}", format!("/webhooks/{}", acme.automation.webhook)),
            ("/deliveries/{id}", format!("/deliveries/{}", acme.automation.delivery)),
            ("{permission}", assignment.clone()),
            ("{task_id}", "T-1".to_owned()),
            ("/approvals/{id}", format!("/approvals/{}", awaiting["approval_id"].as_str().unwrap())),
            ("/plans/{id}", format!("/plans/{plan}")),
            ("{tomorrow}", (app.baton.now() + jiff::SignedDuration::from_hours(24)).to_string()),
            ("/views/{id}", format!("/views/{view}")),
            ("/messages/{id}", format!("/messages/{message}")),
            ("/tokens/{id}", format!("/tokens/{}", acme.token)),
            ("/invitations/{id}", format!("/invitations/{}", acme.invitation)),
            ("/join-requests/{id}", format!("/join-requests/{join_request}")),
            ("/assignments/{id}", format!("/assignments/{assignment}")),
            ("/artifacts/{id}", format!("/artifacts/{}", id(&artifact))),
            ("/inbox/{id}", format!("/inbox/{inbox_item}")),
        ];
        Self { ids, _joining: joining }
    }

    pub fn fill(&self, text: &str) -> String {
        self.ids.iter().fold(text.to_owned(), |text, (placeholder, id)| text.replace(placeholder, id))
    }

    /// The method and path of a row, naming the things of `acme` under the workspace `slug`.
    pub fn route(&self, row: &str, slug: &str) -> (Method, String) {
        let (method, route) = row.split_once(' ').unwrap();
        (method.parse().unwrap(), format!("/api/v1/workspaces/{slug}{}", self.fill(route)))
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
        // The terminal client's tests have the one route that is in no workspace.
        let listed = ROUTES.iter().map(|(row, ..)| *row).chain(["GET /api/v1/workspace"]);
        let listed = listed.map(|row| row.split('?').next().unwrap().to_owned());
        assert_eq!(listed.collect::<BTreeSet<_>>(), documented.collect());
    })
    .await;
}

#[tokio::test]
async fn each_route_refuses_strangers_and_lets_a_viewer_only_read() {
    on_each_database(async |app| {
        let acme = Contents::of(&app).await;
        let ids = Placeholders::of(&app, &acme).await;
        let (nobody, owner_by_cookie) = (app.anonymous(), Browser::signed_in(&app.url, "ada").await);
        let attempts = async {
            for &(row, body, for_viewer) in ROUTES {
                let (method, path) = ids.route(row, "acme");
                let attempt = |client: &Client| status_of(client.at(method.clone(), &path).body(ids.fill(body)));
                let statuses = [attempt(&nobody).await, attempt(&acme.viewer).await, attempt(&acme.outsider).await];
                assert_eq!(statuses, [401, for_viewer, 404], "{row}");
                assert_eq!(status_of(owner_by_cookie.at(method, &path).body(ids.fill(body))).await, 401, "{row}");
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
        let ids = Placeholders::of(&app, &acme).await;
        let attempts = async {
            for &(row, body, _) in ROUTES.iter().filter(|(row, ..)| *row != "GET /events") {
                let (method, path) = ids.route(row, "other");
                let reply = send(acme.outsider.at(method, &path).body(ids.fill(body))).await;
                assert_eq!(reply.status == 404, row.contains('{') || ids.fill(body) != body, "{row}: {reply:?}");
                assert!(!reply.text.contains(CONFIDENTIAL), "{row}: {reply:?}");
            }
        };
        assert!(events_from(&app, attempts).await.is_empty());
    })
    .await;
}
