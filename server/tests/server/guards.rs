//! Each guard on delegation, through each way in which an agent can create work.

use reqwest::Method;
use serde_json::{Value, json};

use crate::app::{App, on_each_database};
use crate::client::{Client, send};
use crate::peer::Peer;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Guard {
    Depth,
    Cycle,
    Autonomy,
    Budget,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Tool(&'static str),
    Delegation { dispatch: bool },
    Handoff,
    Assignment,
    SlashCommand,
    Bridge,
    Fallback,
}

const WAYS: [Way; 11] = [
    Way::Tool("delegate_task"),
    Way::Tool("delegate_ticket"),
    Way::Tool("send_handoff"),
    Way::Tool("assign_task"),
    Way::Delegation { dispatch: true },
    Way::Delegation { dispatch: false },
    Way::Handoff,
    Way::Assignment,
    Way::SlashCommand,
    Way::Bridge,
    Way::Fallback,
];

/// Each guard, its code, and words of its refusal that give the numbers or the chain.
const GUARDS: [(Guard, &str, &str); 4] = [
    (Guard::Depth, "delegation_depth", "4 hops deep, and the limit is 3"),
    (Guard::Cycle, "delegation_cycle", "is in this chain already: Ada → "),
    (Guard::Autonomy, "delegation_autonomy", "is `act_freely` here, above"),
    (Guard::Budget, "delegation_budget", "has 0 of 10 cents left"),
];

#[tokio::test]
async fn every_guard_holds_on_every_way_in() {
    on_each_database(async |app| {
        let mut number = 0..;
        for way in WAYS {
            let control = Scene::set(&app, number.next().unwrap(), way, None).await;
            let before = control.targets_work().await;
            assert_eq!(control.attempt().await, None, "{way:?}");
            assert_ne!(control.targets_work().await, before, "{way:?} gave no work");

            for (guard, code, words) in GUARDS {
                let case = format!("{guard:?} by {way:?}");
                let scene = Scene::set(&app, number.next().unwrap(), way, Some(guard)).await;
                let before = scene.targets_work().await;
                let (refused_with, detail) = scene.attempt().await.expect(&case);
                assert_eq!(refused_with, code, "{case}: {detail}");
                assert!(detail.starts_with("Delegation refused: ") && detail.contains(words), "{case}: {detail}");
                assert_eq!(scene.audited_refusal().await, Some((refused_with, detail)), "{case}");
                assert_eq!(scene.targets_work().await, before, "{case} left something half made");
            }
        }
    })
    .await;
}

/// An agent, with an assignment that it has acknowledged.
struct Worker {
    name: String,
    client: Client,
    assignment: String,
}

/// A channel and agents of its own, in which `caller` is about to give `target` work.
struct Scene<'a> {
    app: &'a App,
    way: Way,
    channel: String,
    caller: Worker,
    target: String,
    /// For a fallback: the agent that has the caller's work, and whose fallback is the target.
    first_choice: Option<Worker>,
    /// The log's head before the attempt.
    since: i64,
}

impl<'a> Scene<'a> {
    async fn set(app: &'a App, number: u32, mut way: Way, guard: Option<Guard>) -> Self {
        let (channel, name) = (format!("scene-{number}"), |role: &str| format!("{role}-{number}"));
        app.owner.post("/channels", json!({ "name": channel })).await.expect(201);
        let hire = async |by: &Client, role| Worker::hired(app, by, &channel, name(role)).await;

        let top = hire(&app.owner, "top").await;
        let mut caller = hire(&top.client, "second").await;
        let target = if guard == Some(Guard::Cycle) { top.name } else { name("target") };
        if guard != Some(Guard::Cycle) {
            app.agent(&target).await;
        }
        if guard == Some(Guard::Depth) {
            caller = hire(&hire(&caller.client, "third").await.client, "fourth").await;
        }
        // A fallback takes the place of another and adds no hop, so it meets the depth guard when it delegates on.
        if (way, guard) == (Way::Fallback, Some(Guard::Depth)) {
            let client = app.agent(&name("stand-in")).await;
            caller.configure(app, json!({ "fallback_agent": name("stand-in") })).await;
            caller.fail().await;
            let assignment = text(&client.list("/assignments?agent=me", "id").await[0]);
            (caller, way) = (Worker { name: name("stand-in"), client, assignment }, Way::Assignment);
        }
        let mut first_choice = None;
        if way == Way::Fallback {
            let first = first_choice.insert(hire(&caller.client, "first-choice").await);
            first.configure(app, json!({ "fallback_agent": target })).await;
        }
        if guard == Some(Guard::Autonomy) {
            caller.configure(app, json!({ "autonomy": "act_with_approval" })).await;
        }
        if guard == Some(Guard::Budget) {
            caller.configure(app, json!({ "budget_cents": 10 })).await;
            caller.report("usage", json!({ "cost_cents": 10 })).await;
        }
        let since = app.owner.list("/audit?order=newest&limit=1", "seq").await[0].as_i64().unwrap();
        Self { app, way, channel, caller, target, first_choice, since }
    }

    /// The code and the words with which it is refused, if it is.
    async fn attempt(&self) -> Option<(String, String)> {
        let (agent, channel) = (&self.target, &self.channel);
        let command = format!("/assign @{agent} Help");
        let contract = json!({
            "agent": agent, "task": "Help", "acceptance_criteria": "Helped", "deadline": "2h", "priority": "low",
        });
        match self.way {
            Way::Tool(tool @ "send_handoff") => self.call(tool, contract).await,
            Way::Tool(tool @ "assign_task") => {
                self.call(tool, json!({ "agent_name": agent, "description": "Help", "channel_id": channel })).await
            }
            Way::Tool(tool) => self.call(tool, json!({ "agent": agent, "title": "Help" })).await,
            Way::Delegation { dispatch } => {
                self.post("/delegations", json!({ "agent": agent, "title": "Help", "dispatch": dispatch })).await
            }
            Way::Handoff => self.post("/handoffs", contract).await,
            Way::Assignment => {
                self.post("/assignments", json!({ "agent": agent, "description": "Help", "channel_id": channel })).await
            }
            Way::SlashCommand => {
                self.post(&format!("/channels/{channel}/messages"), json!({ "content": command })).await
            }
            Way::Bridge => self.send_frame(&command).await,
            Way::Fallback => {
                self.first_choice.as_ref().unwrap().fail().await;
                self.audited_refusal().await
            }
        }
    }

    async fn post(&self, route: &str, body: Value) -> Option<(String, String)> {
        let reply = self.caller.client.post(route, body).await;
        let problem = (reply.status != 201).then(|| reply.expect(422))?;
        Some((text(&problem["code"]), text(&problem["detail"])))
    }

    async fn call(&self, tool: &str, arguments: Value) -> Option<(String, String)> {
        let params = json!({ "name": tool, "arguments": arguments });
        let request = self.caller.client.at(Method::POST, "/mcp");
        let request = request
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", "2025-06-18")
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }));
        let result = &send(request).await.expect(200)["result"];
        (result["isError"] == true)
            .then(|| (text(&result["structuredContent"]["code"]), text(&result["content"][0]["text"])))
    }

    async fn send_frame(&self, content: &str) -> Option<(String, String)> {
        let mut peer = Peer::of(&self.app.url, &self.caller.client).await;
        peer.send_with_id("1", "message", json!({ "channel_id": self.channel, "content": content })).await;
        let answer = peer.next().await.unwrap();
        let error = (answer["type"] != "ack").then_some(&answer["payload"])?;
        let for_the_model = peer.expect("channel_event").await;
        assert_eq!((&for_the_model["content"], &for_the_model["is_mentioned"]), (&error["message"], &json!(false)));
        Some((text(&error["code"]), text(&error["message"])))
    }

    async fn audited_refusal(&self) -> Option<(String, String)> {
        let page = self.app.owner.get("/audit?kind=DelegationRefused&order=newest&limit=1").await.expect(200);
        let event = page["items"].get(0).filter(|event| event["seq"].as_i64().unwrap() > self.since)?;
        let code = event["changes"].as_array().unwrap().iter().find(|change| change["field"] == "code").unwrap();
        Some((text(&code["after"]), text(&event["note"])))
    }

    /// All that an attempt could leave behind.
    async fn targets_work(&self) -> [Value; 5] {
        let (owner, target) = (&self.app.owner, &self.target);
        [
            owner.list(&format!("/tickets?assignee={target}"), "key").await,
            owner.list(&format!("/assignments?agent={target}"), "id").await,
            owner.list("/handoffs?limit=1", "task_id").await,
            owner.list("/audit?kind=TicketCreated&order=newest&limit=1", "seq").await,
            owner.list("/inbox?limit=200", "approval_id").await.as_array().unwrap().iter().any(Value::is_string).into(),
        ]
    }
}

impl Worker {
    async fn hired(app: &App, by: &Client, channel: &str, name: String) -> Self {
        let client = app.agent(&name).await;
        let work = json!({ "agent": name, "channel_id": channel, "description": "Work" });
        let worker = Self { assignment: text(&by.post("/assignments", work).await.expect(201)["id"]), name, client };
        worker.report("ack", json!({})).await;
        worker
    }

    async fn configure(&self, app: &App, settings: Value) {
        app.owner.patch(&format!("/agents/{}", self.name), settings).await.expect(200);
    }

    async fn report(&self, what: &str, body: Value) {
        self.client.post(&format!("/assignments/{}/{what}", self.assignment), body).await.expect(200);
    }

    async fn fail(&self) {
        self.report("complete", json!({ "status": "failed", "summary": "No" })).await;
    }
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}
