//! Every way in, tried as a guest, a member and an agent who are not in a private project.
//!
//! Each is tried on the private things, and again on the open ones that are tied to them. No answer may hold the marker or
//! a hidden key. The statuses are the table `snapshots/outsiders.txt`, in which a new way in gets its rows by itself.

use std::fmt::Write;

use reqwest::{Method, Response};
use serde_json::{Map, Value, json};

use super::pages::{Body, functions, pages};
use super::private::{MARKER, Private};
use super::rest::ROUTES;
use crate::app::{App, on_each_database};
use crate::browser::Browser;
use crate::client::{Reply, send};
use crate::mcp::{result_of, rpc};

const LAST_WORD: &str = "That is all";

#[derive(Default)]
struct Crawl {
    table: String,
    leaks: Vec<String>,
}

impl Crawl {
    fn row(&mut self, private: &Private, way_in: &str, answers: Vec<(String, String)>) {
        let statuses: Vec<_> = answers.iter().map(|(status, _)| status.as_str()).collect();
        writeln!(self.table, "{} {way_in}", statuses.join(" ")).unwrap();
        let leaks = answers.iter().enumerate().filter_map(|(who, (_, text))| Some((who, private.leak_in(text)?)));
        self.leaks.extend(leaks.map(|(who, leak)| format!("{way_in}, to caller {who}: {leak}")));
    }

    async fn rest(&mut self, private: &Private, wanted: impl Fn(&str, &str) -> bool) {
        let searches =
            ["GET /tickets?q=zanzibar", "GET /tickets?label=zanzibar", "GET /similar-tickets?title=zanzibar"];
        let more = [
            "GET /audit?limit=200&order=newest",
            "GET /audit/export?format=csv",
            "GET /export?format=csv",
            "GET /reports/runs?format=csv",
        ];
        let rows = ROUTES
            .iter()
            .map(|&(row, body, _)| (row, body))
            .chain(searches.into_iter().chain(more).map(|row| (row, "")));
        for (row, body) in rows.filter(|&(row, body)| row != "GET /events" && wanted(row, body)) {
            let (ids, mut answers) = (&private.hidden_ids, Vec::new());
            let (method, path) = ids.route(row, "acme");
            for caller in [&private.guest, &private.member, &private.agent] {
                answers.push(said(send(caller.at(method.clone(), &path).body(ids.fill(body))).await));
            }
            self.row(private, row, answers);
        }
    }

    async fn browse(&mut self, app: &App, private: &Private) {
        let browsers = [Browser::signed_in(&app.url, "gus").await, Browser::signed_in(&app.url, "milo").await];
        let mut paths = pages(&private.hidden, &private.hidden_work);
        paths.extend(["/w/acme/export", "/w/acme/audit/export", "/w/acme/reports/runs/export"].map(String::from));
        paths
            .extend(["/w/acme/artifacts/{id}", "/w/acme/tickets/{key}/at/{seq}"].map(|it| private.hidden_ids.fill(it)));
        for path in paths {
            let answers = vec![said(browsers[0].open(&path).await), said(browsers[1].open(&path).await)];
            let is_id = |part: &&str| part.len() == 36 || part.parse::<i64>().is_ok();
            let shape: Vec<_> = path.split('/').map(|part| Some(part).filter(|it| !is_id(it)).unwrap_or("*")).collect();
            self.row(private, &format!("  - {}", shape.join("/")), answers);
        }
        for (name, body, _) in functions(&private.hidden, &private.hidden_work) {
            let mut answers = Vec::new();
            for browser in &browsers {
                let request = browser.at(Method::POST, &format!("/fn/{name}"));
                answers.push(said(match &body {
                    Body::Json(body) => send(request.json(body)).await,
                    Body::Form(body) => send(request.form(body)).await,
                }));
            }
            self.row(private, &format!("  - /fn/{name}"), answers);
        }
    }

    /// Each tool is given whatever it requires, and each argument that can name a private thing.
    async fn mcp(&mut self, private: &Private) {
        let (ticket, assignment) = (&private.hidden.ticket, &private.hidden_work[1]);
        let naming = json!({
            "ticket": ticket, "parent": ticket, "channel_id": ticket, "target": private.hidden.other_ticket,
            "project": private.hidden.project, "task_id": "P-1", "before": private.hidden.other_ticket,
            "template": private.hidden_ids.fill("/templates/{template}").trim_start_matches("/templates/"),
        });
        let usual = json!({
            "agent": "stray", "agent_name": "stray", "assignee": "me", "principal": "me", "role": "reviewer", "type": "blocking",
            "status": "failed", "priority": "low", "deadline": "2h", "accept": true, "file_size": 1, "content_type": "a/b",
            "url": "https://example.com/1", "assignment_id": assignment, "action": "pause", "health": "at_risk",
            "plan_id": private.hidden_ids.fill("/plans/{id}").trim_start_matches("/plans/"),
        });
        let tools = send(rpc(&private.member, "tools/list", json!({}))).await.expect(200)["result"]["tools"].take();
        for tool in tools.as_array().unwrap() {
            let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
            let required = schema["required"].as_array().unwrap().iter().map(|it| it.as_str().unwrap());
            let mut arguments: Map<_, _> =
                required.map(|it| (it.into(), usual.get(it).cloned().unwrap_or("Words".into()))).collect();
            let named = naming.as_object().unwrap().iter().filter(|(it, _)| schema["properties"].get(it).is_some());
            arguments.extend(named.map(|(name, value)| (name.clone(), value.clone())));
            if name.ends_with("_assignment") || name == "report_progress" {
                arguments.insert("assignment_id".into(), json!(assignment));
            }
            // These would refuse their arguments before they look anything up.
            match name {
                "preview_plan" => _ = arguments.remove("ticket"),
                "run_plan" => _ = arguments.remove("project"),
                "manage_handoff" => _ = arguments.insert("cancel_reason".into(), "Words".into()),
                _ => {}
            }
            let mut answers = Vec::new();
            for caller in [&private.guest, &private.member, &private.agent] {
                let result = result_of(caller, name, Value::Object(arguments.clone())).await;
                answers.push((
                    result["structuredContent"]["code"].as_str().unwrap_or("done").to_owned(),
                    result.to_string(),
                ));
            }
            self.row(private, name, answers);
        }
    }

    async fn streams(&mut self, app: &App, private: &Private) {
        let mut streams = Vec::new();
        for caller in [&private.guest, &private.member, &private.agent] {
            streams.push(caller.request(Method::GET, "/events?after=0").send().await.unwrap());
        }
        for name in ["gus", "milo"] {
            streams
                .push(Browser::signed_in(&app.url, name).await.at(Method::GET, "/w/acme/events").send().await.unwrap());
        }
        for (ticket, content) in [(&private.hidden.ticket, MARKER), (&private.open[1], LAST_WORD)] {
            app.owner.post(&format!("/tickets/{ticket}/comments"), json!({ "content": content })).await.expect(201);
        }
        let heard = futures::future::join_all(streams.into_iter().map(heard_on)).await;
        self.row(private, "the event streams", heard);
    }
}

fn said(reply: Reply) -> (String, String) {
    (reply.status.to_string(), reply.text)
}

async fn heard_on(mut stream: Response) -> (String, String) {
    let mut heard = String::new();
    while !heard.contains(LAST_WORD) {
        heard += &String::from_utf8_lossy(&stream.chunk().await.unwrap().unwrap());
    }
    (stream.status().as_u16().to_string(), heard)
}

#[tokio::test]
async fn no_way_in_shows_a_private_project_to_a_guest_an_outside_member_or_an_outside_agent() {
    on_each_database(async |app| {
        let (mut private, mut crawl) = (Private::of(&app).await, Crawl::default());
        crawl.table += "# As a guest, a member and an agent, naming the private things\n";
        crawl.streams(&app, &private).await;
        crawl.browse(&app, &private).await;
        crawl.mcp(&private).await;
        crawl.rest(&private, |_, _| true).await;

        crawl.table += "\n# Naming the open project and its ticket\n";
        let [project, ticket] = private.open.clone();
        let open = [("{key}", ticket.clone()), ("{channel}", ticket.clone()), ("{project}", project.clone())];
        private.hidden_ids.ids.splice(..0, open);
        (private.hidden.project, private.hidden.ticket, private.hidden_work[0]) = (project, ticket.clone(), ticket);
        let is_about_them = |text: &str| ["{key}", "{channel}", "{project}"].iter().any(|it| text.contains(it));
        crawl.rest(&private, |row, _| row.starts_with("GET") && is_about_them(row)).await;
        crawl.browse(&app, &private).await;
        crawl.mcp(&private).await;
        crawl.rest(&private, |row, body| !row.starts_with("GET") && (is_about_them(row) || is_about_them(body))).await;

        assert_eq!(crawl.leaks, [""; 0]);
        expect_test::expect_file!["../../snapshots/outsiders.txt"].assert_eq(&crawl.table);
    })
    .await;
}

#[tokio::test]
async fn the_crawl_finds_the_marker_once_nothing_hides_it() {
    on_each_database(async |app| {
        let (private, mut crawl) = (Private::of(&app).await, Crawl::default());
        let project = format!("/projects/{}", private.hidden.project);
        app.owner.patch(&project, json!({ "visibility": "workspace" })).await.expect(200);
        crawl.streams(&app, &private).await;
        crawl.rest(&private, |row, _| row.starts_with("GET")).await;
        let ways = "the event streams,GET /tickets,GET /labels,GET /trash,GET /projects,GET /views,GET /pipelines,GET /plans,\
            GET /pipeline-runs,GET /assignments,GET /handoffs,GET /approvals/{id},GET /artifacts/{id}/content,GET /export,\
            GET /assignments/{id}/transcript,GET /assignments/{id}/diff,GET /audit/export,GET /inbox,GET /tickets?q=zanzibar";
        for way_in in ways.split(',') {
            assert!(crawl.leaks.iter().any(|leak| leak.starts_with(&format!("{way_in}, to caller 1"))), "{way_in}");
        }
    })
    .await;
}
