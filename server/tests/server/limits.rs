//! Each limit admits what is at it, and names itself to what is over.

use baton_domain::agents::RequestToJoin;
use baton_domain::members::{Role, Via};
use baton_workflow::Error;
use futures::stream;
use reqwest::{Body, Method};
use serde_json::{Value, json};

use crate::app::{Builder, on_each_database};
use crate::client::send;
use crate::peer::Peer;

/// A route, its status on success, a limit, the words that name it, and a request of any size.
type Limit = (&'static str, u16, usize, &'static str, fn(usize) -> Value);

const LIMITS: &[Limit] = &[
    ("/tickets", 201, 500, "limit is 500", |n| json!({ "title": "語".repeat(n) })),
    ("/tickets", 201, 256 * 1024, "256 KB", |n| json!({ "title": "Task", "description": " ".repeat(n) })),
    ("/tickets", 201, 100, "100 labels", |n| json!({ "title": "Task", "labels": numbered("", n) })),
    ("/tickets", 201, 100, "limit is 100", |n| json!({ "title": "Task", "labels": ["語".repeat(n)] })),
    ("/tickets", 201, 100, "100 pull", |n| json!({ "title": "Task", "linked_prs": numbered("https://a.test/", n) })),
    ("/tickets/ACME-1/comments", 201, 256 * 1024, "256 KB", |n| json!({ "content": "a".repeat(n) })),
    ("/projects", 201, 100, "limit is 100", |n| json!({ "name": "語".repeat(n) })),
    ("/agents", 201, 64, "limit is 64", |n| json!({ "name": "a".repeat(n) })),
    ("/views", 201, 2_000, "limit is 2000", view),
    ("/teams", 201, 50, "50 members", |n| json!({ "name": "All", "leader": "bot50", "members": numbered("bot", n) })),
    ("/pipelines", 201, 20, "limit is 20", |n| pipeline(n, "Failed")),
    ("/pipelines", 201, 8_000, "limit is 8000", |n| pipeline(1, &"a".repeat(n))),
    ("/handoffs", 201, 4_000, "limit is 4000", |n| handoff(&"a".repeat(n), 1)),
    ("/handoffs", 201, 366, "over a year", |n| handoff("It works", n)),
    ("/audit/redactions/preview", 200, 20_000, "8 to 20000", |n| json!({ "text": "z".repeat(n) })),
];

fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|n| format!("{prefix}{n}")).collect()
}

fn view(chars: usize) -> Value {
    json!({ "name": "Long", "query": format!("label={}", "a".repeat(chars - "label=".len())) })
}

fn pipeline(steps: usize, text: &str) -> Value {
    let (name, steps) = (format!("Of {steps}"), vec![json!({ "type": "message", "content": text }); steps]);
    json!({ "name": name, "trigger": "TicketFailed", "steps": steps })
}

fn handoff(criteria: &str, days: usize) -> Value {
    let deadline = format!("{days}d");
    json!({ "agent": "bot0", "task": "Go", "acceptance_criteria": criteria, "deadline": deadline, "priority": "low" })
}

#[tokio::test]
async fn a_request_is_admitted_at_each_limit_and_refused_just_and_far_over_it() {
    on_each_database(async |app| {
        for name in numbered("bot", 51) {
            app.owner.post("/agents", json!({ "name": name })).await.expect(201);
        }
        for &(route, status, limit, words, of_size) in LIMITS {
            app.owner.post(route, of_size(limit)).await.expect(status);
            // The larger one still fits in a body.
            for size in [limit + 1, (limit * 100).min(900_000)] {
                app.owner.post(route, of_size(size)).await.expect_problem(422, "limit_exceeded", words);
            }
        }
    })
    .await;
}

#[tokio::test]
async fn a_page_holds_at_most_200_items_and_a_period_90_days() {
    on_each_database(async |app| {
        for (query, limit) in
            [("/tickets?limit", 200), ("/audit?limit", 200), ("/members?limit", 200), ("/agent-figures?days", 90)]
        {
            app.owner.get(&format!("{query}={limit}")).await.expect(200);
            for size in [limit + 1, 1_000_000] {
                let reply = app.owner.get(&format!("{query}={size}")).await;
                reply.expect_problem(422, "limit_exceeded", &format!("1 to {limit}"));
            }
        }
    })
    .await;
}

#[tokio::test]
async fn an_artifact_holds_at_most_100_megabytes() {
    on_each_database(async |app| {
        let file = |bytes: u64| json!({ "filename": "a.txt", "content_type": "text/plain", "size_bytes": bytes });
        app.owner.post("/artifacts", file(100 << 20)).await.expect(201);
        for bytes in [(100 << 20) + 1, u64::MAX] {
            app.owner.post("/artifacts", file(bytes)).await.expect_problem(413, "too_large", "100 MB");
        }
    })
    .await;
}

#[tokio::test]
async fn a_frame_holds_at_most_one_megabyte() {
    on_each_database(async |app| {
        let mut peer = Peer::of(&app.url, &app.agent("bot").await).await;
        let frame = r#"{"type": "heartbeat", "id": "padded"}"#;
        let padded = |bytes: usize| format!("{frame}{}", " ".repeat(bytes - frame.len()));
        peer.send_raw(padded(1 << 20)).await;
        peer.expect("ack").await;
        for bytes in [(1 << 20) + 1, 3 << 20] {
            peer.send_raw(padded(bytes)).await;
            assert_eq!(peer.expect("bridge_error").await["code"], "too_large");
        }
    })
    .await;
}

#[tokio::test]
async fn at_most_100_agents_wait_to_join() {
    on_each_database(async |app| {
        let doorkeeper = app.baton.system_actor("acme", Via::Bridge).await.unwrap();
        let request = |name: String| RequestToJoin {
            name,
            description: String::new(),
            capabilities: Vec::new(),
            runtime: String::new(),
        };
        for name in numbered("bot", 100) {
            app.baton.execute(&doorkeeper, request(name)).await.unwrap();
        }
        let late = app.baton.execute(&doorkeeper, request("late".to_owned())).await;
        assert!(matches!(late, Err(Error::Refused(refusal)) if refusal.detail.contains("100 agents")));
    })
    .await;
}

#[tokio::test]
async fn a_body_holds_at_most_one_megabyte_whether_or_not_its_length_is_announced() {
    on_each_database(async |app| {
        let padded = |bytes: usize| format!(r#"{{"title":"a"}}{}"#, " ".repeat(bytes - 13));
        let chunked = |text: String| Body::wrap_stream(stream::iter([Ok::<_, std::io::Error>(text)]));
        for as_body in [Body::from, chunked] {
            let post = |bytes| send(app.owner.request(Method::POST, "/tickets").body(as_body(padded(bytes))));
            post(1 << 20).await.expect(201);
            post((1 << 20) + 1).await.expect_problem(413, "too_large", "1 MB");
            post(16 << 20).await.expect_problem(413, "too_large", "1 MB");
        }
    })
    .await;
}

#[tokio::test]
async fn a_token_that_calls_too_fast_is_slowed_and_no_other() {
    Builder { rate_limit: 2, ..Builder::default() }
        .on_each_database(async |app| {
            let other = app.person("Max", Role::Member).await;
            let replies = futures::future::join_all((0..20).map(|_| app.owner.get("/me"))).await;
            assert!(replies.iter().filter(|reply| reply.status == 200).count() >= 2);

            let refused = replies.iter().find(|reply| reply.status != 200).unwrap();
            refused.expect_problem(429, "rate_limited", "2 requests a second");
            assert_eq!(refused.header("retry-after"), "1");
            other.get("/me").await.expect(200);
        })
        .await;
}
