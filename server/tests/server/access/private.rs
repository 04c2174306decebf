//! A private project with a marker in every text, tied to an open one in every way, and three who are not in it.

use baton_domain::members::{Role, Via};
use baton_workflow::testing::report_coding;
use serde_json::{Value, json};

use super::rest::Placeholders;
use super::{Automation, Contents};
use crate::app::App;
use crate::client::{Client, http, send};

/// One word, so that a search for it finds it.
pub const MARKER: &str = "zanzibar";

pub struct Private {
    /// With the private ticket, project and run in the place of the open ones.
    pub hidden: Contents,
    pub hidden_ids: Placeholders,
    /// The private ticket's channel, and an assignment in it.
    pub hidden_work: [String; 2],
    pub hidden_keys: Vec<String>,
    /// The open project, and its ticket. That is under the private one, blocked by it, and has a private sub-ticket.
    pub open: [String; 2],
    /// Gus, in the open project alone.
    pub guest: Client,
    /// Milo.
    pub member: Client,
    pub agent: Client,
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

impl Private {
    pub async fn of(app: &App) -> Self {
        let acme = Contents::of(app).await;
        let mut hidden_ids = Placeholders::of(app, &acme).await;
        let (guest, member) = (app.person("Gus", Role::Guest).await, app.person("Milo", Role::Member).await);
        let (agent, insider) = (app.agent("stray").await, app.agent("insider").await);
        let post = async |route: &str, body, status| app.owner.post(route, body).await.expect(status);
        let make = async |route: &str, body| text(&post(route, body, 201).await["id"]);

        let open_project = make("/projects", json!({ "name": "Open" })).await;
        let project =
            make("/projects", json!({ "name": MARKER, "description": MARKER, "visibility": "private" })).await;
        make(&format!("/projects/{open_project}/members"), json!({ "principal": "gus@example.com" })).await;
        make(&format!("/projects/{project}/members"), json!({ "principal": "insider" })).await;
        let steps = json!([{ "type": "message", "content": "{{ ticket.title }}" }]);
        let pipeline =
            json!({ "name": MARKER, "trigger": "TicketAssigned", "filter": { "project": project }, "steps": steps });
        let pipeline = make("/pipelines", pipeline).await;

        let marked = |parent: Option<&str>| json!({ "title": MARKER, "description": MARKER, "labels": [MARKER], "project": project, "parent": parent, "iteration": "current" });
        let ticket = make("/tickets", marked(None)).await;
        let open_ticket =
            make("/tickets", json!({ "title": "In sight", "project": open_project, "parent": ticket })).await;
        let (child, trashed) =
            (make("/tickets", marked(Some(&open_ticket))).await, make("/tickets", marked(None)).await);
        let moved =
            make("/tickets", json!({ "title": MARKER, "project": open_project, "assignee": "gus@example.com" })).await;
        make(&format!("/tickets/{moved}/comments"), json!({ "content": format!("@Gus @Milo @stray {MARKER}") })).await;
        app.owner.patch(&format!("/tickets/{moved}"), json!({ "project": project })).await.expect(200);
        // Not before the move: until then the ticket is open, and a pipeline may tell of it.
        let telling =
            json!([{ "type": "message", "content": "{{ ticket.title }}", "channel": hidden_ids.fill("{channel}") }]);
        member
            .post("/pipelines", json!({ "name": "Nosy", "trigger": "TicketAssigned", "steps": telling }))
            .await
            .expect(201);
        app.owner.delete(&format!("/tickets/{trashed}")).await.expect(200);
        post(&format!("/tickets/{moved}/links"), json!({ "type": "blocks", "target": open_ticket }), 201).await;
        post(&format!("/tickets/{child}/links"), json!({ "type": "relatesTo", "target": open_ticket }), 201).await;
        let on_ticket = |route| format!("/tickets/{ticket}{route}");
        post(&on_ticket("/pull-requests"), json!({ "url": format!("https://example.com/{MARKER}") }), 201).await;
        app.owner
            .patch(&on_ticket(""), json!({ "assignee": "me", "description": format!("{MARKER}!") }))
            .await
            .expect(200);
        let message = make(&on_ticket("/comments"), json!({ "content": format!("@Gus @Milo @stray {MARKER}") })).await;
        let view =
            make("/views", json!({ "name": MARKER, "shared": true, "query": format!("project={project}") })).await;

        let template = make("/templates", json!({ "name": MARKER, "project": project, "sub_tickets": [MARKER] })).await;
        let update = make(&format!("/projects/{project}/updates"), json!({ "health": "late", "text": MARKER })).await;
        app.owner.patch(&format!("/labels/{MARKER}"), json!({ "color": "red" })).await.expect(200);

        let file =
            json!({ "channel_id": ticket, "filename": MARKER, "content_type": "a/b", "size_bytes": MARKER.len() });
        let artifact = post("/artifacts", file, 201).await;
        send(http().put(text(&artifact["upload_url"])).body(MARKER)).await.expect(200);
        let artifact = text(&artifact["id"]);
        post(&format!("/artifacts/{artifact}/complete"), json!({}), 200).await;
        let contract = json!({
            "agent": "insider", "task_id": "P-1", "task": MARKER, "acceptance_criteria": MARKER, "deadline": "2h",
            "priority": "low", "parent": ticket,
        });
        post("/handoffs", contract, 201).await;
        let assignment =
            make("/assignments", json!({ "agent": "insider", "ticket": ticket, "description": MARKER })).await;
        for (report, body) in
            [("ack", json!({})), ("status", json!({ "message": MARKER })), ("escalate", json!({ "reason": MARKER }))]
        {
            insider.post(&format!("/assignments/{assignment}/{report}"), body).await.expect(200);
        }
        let runner = app.baton.actor_for_token(insider.token.as_ref().unwrap(), Via::Bridge).await.unwrap();
        report_coding(&app.baton, &runner, assignment.parse().unwrap(), MARKER).await;
        make("/assignments", json!({ "agent": "insider", "ticket": ticket, "description": format!("More {MARKER}") }))
            .await;
        let mut step = marked(Some(&ticket));
        step["assignee"] = "insider".into();
        make("/tickets", step).await;
        make("/assignments", json!({ "agent": "insider", "ticket": open_ticket, "when": "ready" })).await;
        let plan = make("/plans", json!({ "project": project })).await;
        app.owner.patch("/agents/insider", json!({ "autonomy": "act_with_approval" })).await.expect(200);
        let approval = text(&insider.post("/tickets", marked(Some(&ticket))).await.expect(202)["approval_id"]);
        app.baton.follow_logs().await.unwrap();
        app.baton.fire_due_timers().await.unwrap();
        let run = text(&app.owner.list(&format!("/pipeline-runs?pipeline={pipeline}"), "id").await[0]);

        let mut ids = vec![
            ("{key}", ticket.clone()),
            ("{target}", child.clone()),
            ("{project}", project.clone()),
            ("{channel}", ticket.clone()),
            ("{template}", template.clone()),
            ("{task_id}", "P-1".to_owned()),
            ("{seq}", app.owner.get("/audit/head").await.expect(200)["seq"].to_string()),
        ];
        let by_route = [
            ("/pipelines/{id}", &pipeline),
            ("/pipeline-runs/{id}", &run),
            ("/approvals/{id}", &approval),
            ("/plans/{id}", &plan),
            ("/updates/{id}", &update),
            ("/views/{id}", &view),
            ("/messages/{id}", &message),
            ("/assignments/{id}", &assignment),
            ("/artifacts/{id}", &artifact),
        ];
        ids.extend(by_route.map(|(route, id)| (route, route.replace("{id}", id))));
        hidden_ids.ids.splice(..0, ids);
        let mut hidden_keys = Vec::new();
        for list in [format!("/tickets?project={project}"), "/trash".to_owned()] {
            hidden_keys.extend(app.owner.list(&list, "key").await.as_array().unwrap().iter().map(text));
        }
        Self {
            hidden_work: [ticket.clone(), assignment],
            hidden: Contents {
                ticket,
                other_ticket: child,
                template,
                project,
                automation: Automation { pipeline, run, ..acme.automation },
                ..acme
            },
            hidden_ids,
            hidden_keys,
            open: [open_project, open_ticket],
            guest,
            member,
            agent,
        }
    }

    /// What the text gives away, with the words around it.
    pub fn leak_in(&self, text: &str) -> Option<String> {
        let is_whole =
            |&(at, word): &(usize, &str)| !text[at + word.len()..].starts_with(|next: char| next.is_ascii_digit());
        let words = self.hidden_keys.iter().map(String::as_str).chain([MARKER]);
        let (at, _) = words.flat_map(|word| text.match_indices(word)).find(is_whole)?;
        Some(text[text.floor_char_boundary(at.saturating_sub(200))..text.ceil_char_boundary(at + 50)].to_owned())
    }
}
