//! Every server function, and the pages of a workspace.

use super::Automation;
use std::collections::BTreeSet;

use leptos::server_fn::axum::server_fn_paths;
use reqwest::Method;
use serde_json::{Value, json};

use super::{CONFIDENTIAL, Contents, events_from, status_of};
use crate::app::{App, on_each_database};
use crate::browser::Browser;
use crate::client::send;

/// The statuses for nobody, a viewer and an outsider.
type Statuses = [u16; 3];

const READ: Statuses = [401, 200, 404];
const WRITE: Statuses = [401, 403, 404];

pub(super) enum Body {
    Json(Value),
    Form(Value),
}

/// The ids of a channel, and of an assignment in it.
async fn work_in(app: &App, acme: &Contents) -> [String; 2] {
    let channel = app.owner.post("/channels", json!({ "name": CONFIDENTIAL })).await.expect(201);
    let assign = json!({ "agent": acme.agent, "channel_id": channel["id"], "description": CONFIDENTIAL });
    let assignment = app.owner.post("/assignments", assign).await.expect(201);
    [channel, assignment].map(|made| made["id"].as_str().unwrap().to_owned())
}

pub(super) fn functions(acme: &Contents, [channel, assignment]: &[String; 2]) -> Vec<(&'static str, Body, Statuses)> {
    use Body::{Form, Json};

    let (slug, ticket, project) = ("acme", &acme.ticket, &acme.project);
    let listing = json!({ "slug": slug, "filter": {}, "paging": {} });
    let status = json!({ "slug": slug, "ticket": ticket, "status": "done", "force": true, "expected_version": 1 });
    let guess =
        json!({ "token": "guess", "workspace": "New", "name": "N", "email": "n@example.com", "password": "12345678" });
    vec![
        ("frame", Json(json!({ "slug": slug })), READ),
        ("tickets", Json(json!({ "slug": slug, "sought": { "Matching": "" }, "paging": {} })), READ),
        ("tickets", Json(json!({ "slug": slug, "sought": { "Below": ticket }, "paging": {} })), READ),
        ("all_matches", Json(json!({ "slug": slug, "settings": "" })), READ),
        ("new_ticket", Json(json!({ "slug": slug, "query": format!("template={}", acme.template) })), READ),
        ("iteration", Json(json!({ "slug": slug, "iteration": acme.iteration })), READ),
        ("picture", Json(json!({ "slug": slug, "subject": { "Iterations": {} } })), READ),
        ("project_updates", Json(json!({ "slug": slug, "project": project, "paging": {} })), READ),
        ("project_update_draft", Json(json!({ "slug": slug, "project": project })), READ),
        ("labels", Json(json!({ "slug": slug })), READ),
        ("templates", Json(json!({ "slug": slug })), READ),
        ("listing", Json(json!({ "slug": slug, "settings": "layout=board", "reach": { "rows": 5 } })), READ),
        ("ticket_counts", Json(json!({ "slug": slug, "settings": "group=label", "measure": "points" })), READ),
        ("ticket", Json(json!({ "slug": slug, "ticket": ticket })), READ),
        ("timeline", Json(json!({ "slug": slug, "source": { "Ticket": ticket } })), READ),
        ("timeline", Json(json!({ "slug": slug, "source": { "Channel": channel } })), READ),
        ("timeline", Json(json!({ "slug": slug, "source": { "Run": assignment } })), READ),
        ("channels", Json(json!({ "slug": slug })), READ),
        ("channel", Json(json!({ "slug": slug, "channel": channel })), READ),
        ("assignments", Json(json!({ "slug": slug, "paging": {} })), READ),
        ("door", Json(json!({ "slug": slug, "ticket": ticket })), READ),
        ("plan", Json(json!({ "slug": slug, "subject": { "ticket": ticket } })), READ),
        ("plan", Json(json!({ "slug": slug, "subject": { "project": project } })), READ),
        ("mail", Json(json!({ "slug": slug })), READ),
        ("run_log", Json(json!({ "slug": slug, "assignment": assignment })), READ),
        ("transcript", Json(json!({ "slug": slug, "assignment": assignment })), READ),
        ("changes", Json(json!({ "slug": slug, "assignment": assignment })), READ),
        ("changed_files", Json(json!({ "slug": slug, "assignment": assignment })), READ),
        ("changed_lines", Json(json!({ "slug": slug, "assignment": assignment, "position": 1 })), READ),
        ("agents", Json(json!({ "slug": slug })), READ),
        ("policy", Json(json!({ "slug": slug })), READ),
        ("protocol", Json(json!({ "slug": slug })), READ),
        ("picture", Json(json!({ "slug": slug, "subject": { "TicketGraph": ticket } })), READ),
        ("picture", Json(json!({ "slug": slug, "subject": { "ProjectGraph": project } })), READ),
        ("picture", Json(json!({ "slug": slug, "subject": { "BurnUp": project } })), READ),
        ("picture", Json(json!({ "slug": slug, "subject": { "Agents": {} } })), READ),
        ("picture", Json(json!({ "slug": slug, "subject": "Roadmap" })), READ),
        ("picture", Json(json!({ "slug": slug, "subject": { "Runs": "" } })), READ),
        ("project_timeline", Json(json!({ "slug": slug, "project": project })), READ),
        ("project_health", Json(json!({ "slug": slug })), READ),
        ("inbox", Json(json!({ "slug": slug, "paging": {} })), READ),
        ("trash", Json(json!({ "slug": slug, "paging": {} })), READ),
        ("projects", Json(json!({ "slug": slug })), READ),
        ("project", Json(json!({ "slug": slug, "project": project })), READ),
        ("project_members", Json(json!({ "slug": slug, "project": project })), READ),
        ("audit", Json(listing), READ),
        ("chain_head", Json(json!({ "slug": slug })), READ),
        ("verify_chain", Json(json!({ "slug": slug })), READ),
        ("past_ticket", Json(json!({ "slug": slug, "ticket": ticket, "seq": "5" })), READ),
        // The first event is no edit, which only a member is told.
        ("diff", Json(json!({ "slug": slug, "seq": 1 })), [401, 422, 404]),
        ("preview_redaction", Json(json!({ "slug": slug, "redaction": { "text": CONFIDENTIAL } })), WRITE),
        ("connections", Json(json!({ "slug": slug })), READ),
        ("test_connection", Json(json!({ "slug": slug, "connection": acme.connection })), WRITE),
        ("sync_now", Json(json!({ "slug": slug, "connection": acme.connection })), WRITE),
        ("automation", Json(json!({ "slug": slug })), READ),
        ("pipeline_runs", Json(json!({ "slug": slug, "paging": {} })), READ),
        ("pipeline_run", Json(json!({ "slug": slug, "run": acme.automation.run })), READ),
        ("deliveries", Json(json!({ "slug": slug, "webhook": acme.automation.webhook, "paging": {} })), WRITE),
        ("preview_undo", Json(json!({ "slug": slug, "undo": { "assignment": assignment } })), WRITE),
        ("tokens", Json(json!({ "slug": slug })), READ),
        ("invitations", Json(json!({ "slug": slug })), READ),
        ("run", Json(json!({ "slug": slug, "command": { "DeleteTicket": { "ticket": ticket } } })), WRITE),
        ("arrived", Json(json!({ "slug": slug, "key": "a-key" })), READ),
        ("create_ticket", Form(json!({ "slug": slug, "title": "New" })), WRITE),
        ("set_status", Form(status), WRITE),
        ("comment", Form(json!({ "slug": slug, "ticket": ticket, "content": "Hello" })), WRITE),
        ("comment", Form(json!({ "slug": slug, "channel": channel, "content": "Hello" })), WRITE),
        ("preview", Json(json!({ "slug": slug, "text": "Hello" })), READ),
        ("similar", Json(json!({ "slug": slug, "title": CONFIDENTIAL })), READ),
        ("source", Json(json!({ "slug": slug, "subject": { "Description": ticket } })), READ),
        ("tick", Json(json!({ "slug": slug, "subject": { "Description": ticket }, "task": "a", "done": true })), WRITE),
        // These concern an account, in no workspace.
        ("account_email", Form(json!({})), [401, 200, 200]),
        ("change_password", Json(json!({ "current": "a wrong guess", "new": "12345678" })), [401, 403, 403]),
        ("change_address", Json(json!({ "email": "n@example.com", "password": "a wrong guess" })), [401, 403, 403]),
        ("confirm_address", Form(json!({ "token": "guess" })), [401, 404, 404]),
        ("create_workspace", Form(json!({ "workspace": "Acme" })), [401, 409, 409]),
        // These are for people who have yet to sign in, and being signed in adds nothing.
        ("ways_in", Form(json!({})), [200; 3]),
        ("check_set_up_link", Form(json!({ "token": "guess" })), [403; 3]),
        ("set_up", Form(guess.clone()), [403; 3]),
        ("invitation", Form(json!({ "token": "guess" })), [404; 3]),
        ("accept_invitation", Form(guess), [404; 3]),
        ("sign_in", Form(json!({ "email": "ada@example.com", "password": "a wrong guess" })), [401; 3]),
        // This server sends no mail.
        ("forgot_password", Form(json!({ "email": "ada@example.com" })), [422; 3]),
        ("link_address", Form(json!({ "kind": "password_reset", "token": "guess" })), [404; 3]),
        ("reset_password", Form(json!({ "token": "guess", "password": "12345678" })), [404; 3]),
        ("set_theme", Form(json!({ "theme": "dark" })), [200; 3]),
        ("sign_out", Form(json!({})), [200; 3]),
    ]
}

/// The path of each page that shows these things.
pub(super) fn pages(acme: &Contents, [channel, assignment]: &[String; 2]) -> Vec<String> {
    let Contents { ticket, project, iteration, automation: Automation { run, .. }, .. } = acme;
    let pages = format!(
        "tickets tickets?layout=board tickets?layout=list&group=label tickets?group=project tickets/new tickets/{ticket}
         tickets/{ticket}/dependencies trash projects projects/{project} projects/{project}/dependencies
         projects/{project}/burn-up projects/{project}/members inbox channels channels/{channel} assignments
         assignments/{assignment}
         assignments/{assignment}/diff agents agents/figures automation automation/runs automation/runs/{run} automation/teams
         automation/webhooks automation/undo audit settings settings/members settings/tokens settings/import
         settings/connections settings/mail tickets/{ticket}/plan projects/{project}/plan
         projects/{project}/timeline timeline reports/runs iterations iterations/{iteration}
         projects/{project}/updates settings/labels settings/templates agents/policy agents/protocol"
    );
    pages.split_whitespace().map(|page| format!("/w/acme/{page}")).collect()
}

async fn browsers(url: &str) -> [Browser; 3] {
    [Browser::new(url), Browser::signed_in(url, "vera").await, Browser::signed_in(url, "olga").await]
}

#[tokio::test]
async fn each_server_function_refuses_strangers_and_lets_a_viewer_only_read() {
    on_each_database(async |app| {
        let acme = Contents::of(&app).await;
        let functions = functions(&acme, &work_in(&app, &acme).await);
        let listed: BTreeSet<_> = functions.iter().map(|(name, ..)| format!("/fn/{name}")).collect();
        assert_eq!(listed, server_fn_paths().map(|(path, _)| path.to_owned()).collect());

        let browsers = browsers(&app.url).await;
        let attempts = async {
            for (name, body, statuses) in &functions {
                let path = format!("/fn/{name}");
                for (browser, status) in browsers.iter().zip(*statuses) {
                    assert_eq!(browser.open(&path).await.status, 405, "GET {path}");
                    let request = browser.at(Method::POST, &path);
                    let reply = match body {
                        Body::Json(body) => send(request.json(body)).await,
                        Body::Form(body) => send(request.form(body)).await,
                    };
                    assert_eq!(reply.status, status, "{path}: {}", reply.text);
                    assert!(status == 200 || !reply.text.contains(CONFIDENTIAL), "{path}: {}", reply.text);
                }
            }
        };
        assert!(events_from(&app, attempts).await.is_empty());
    })
    .await;
}

#[tokio::test]
async fn a_viewer_is_not_shown_the_invitations_or_the_tokens_of_others() {
    on_each_database(async |app| {
        let acme = Contents::of(&app).await;
        let viewer = Browser::signed_in(&app.url, "vera").await;
        for (path, hidden) in [("/fn/invitations", &acme.invitation), ("/fn/tokens", &acme.token)] {
            let reply = send(viewer.at(Method::POST, path).json(&json!({ "slug": "acme" }))).await;
            assert!(reply.status == 200 && !reply.text.contains(hidden), "{reply:?}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_page_sends_nobody_to_sign_in_and_is_not_found_for_an_outsider() {
    on_each_database(async |app| {
        let acme = Contents::of(&app).await;
        let [nobody, viewer, outsider] = browsers(&app.url).await;
        for path in pages(&acme, &work_in(&app, &acme).await) {
            let (unknown, foreign) = (nobody.open(&path).await, outsider.open(&path).await);
            assert_eq!([unknown.status, viewer.open(&path).await.status, foreign.status], [303, 200, 404], "{path}");
            assert!(unknown.header("location").starts_with("/login"));
            assert!(!unknown.text.contains(CONFIDENTIAL) && !foreign.text.contains(CONFIDENTIAL), "{path}");
        }
        for (browser, status) in [nobody, viewer, outsider].iter().zip(READ) {
            assert_eq!(status_of(browser.at(Method::GET, "/w/acme/events")).await, status);
            assert_eq!(status_of(browser.at(Method::GET, "/w/acme/audit/export")).await, status);
            assert_eq!(status_of(browser.at(Method::GET, "/w/acme/export")).await, status);
        }
        for (browser, status) in browsers(&app.url).await.iter().zip(WRITE) {
            assert_eq!(status_of(browser.at(Method::POST, "/w/acme/import").body("Title\nNew")).await, status);
        }
    })
    .await;
}
