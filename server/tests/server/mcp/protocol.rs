//! Who is let in, what is listed, and how a bad call is answered.

use baton_domain::members::Role;
use reqwest::Method;
use serde_json::json;

use super::{at_work, call, refused, rpc, tool_call};
use crate::app::{Builder, on_each_database};
use crate::client::{Client, send};

/// By `readOnlyHint`, `destructiveHint` and `idempotentHint`.
const TOOLS: [([bool; 3], &str); 5] = [
    (
        [true, false, true],
        "list_tickets get_ticket list_projects list_agents list_assignments get_inbox list_messages get_handoff \
         preview_plan get_plan get_forecast list_iterations list_templates draft_project_update get_run_report \
         list_labels get_timeline",
    ),
    ([false, false, true], "link_ticket_to_pr acknowledge_assignment"),
    (
        [false, false, false],
        "create_ticket claim_ticket report_progress escalate_assignment comment_on_ticket post_message \
         upload_artifact delegate_task delegate_ticket dispatch_ticket assign_task send_handoff run_plan \
         use_template post_project_update",
    ),
    (
        [false, true, true],
        "update_ticket assign_ticket set_ticket_status close_ticket fail_ticket link_tickets unlink_tickets \
         add_ticket_collaborator cancel_assignment follow_ticket steer_plan rank_ticket",
    ),
    (
        [false, true, false],
        "complete_assignment decline_handoff submit_receipt verify_receipt manage_handoff review_ticket",
    ),
];

#[tokio::test]
async fn every_tool_is_listed_with_its_effects_and_a_plain_schema() {
    on_each_database(async |app| {
        let listed = send(rpc(&app.owner, "tools/list", json!({}))).await.expect(200);
        let tools = listed["result"]["tools"].as_array().unwrap();
        let expected = TOOLS.iter().flat_map(|(hints, names)| names.split(' ').map(move |name| (name, hints)));
        assert_eq!(tools.len(), expected.clone().count());

        for (name, &[read_only, destructive, idempotent]) in expected {
            let tool = tools.iter().find(|tool| tool["name"] == name).expect(name);
            let hints = json!({
                "readOnlyHint": read_only, "destructiveHint": destructive, "idempotentHint": idempotent,
                "openWorldHint": false,
            });
            assert_eq!(tool["annotations"], hints, "{name}");
            let arguments = tool["inputSchema"]["properties"].as_object().unwrap();
            assert_eq!(arguments.contains_key("idempotency_key"), !idempotent, "{name}");
            assert!(!arguments.contains_key("force"), "{name}");
            assert!(!tool.to_string().contains("$ref"), "{tool}");
            let is_typed = |schema: &serde_json::Value| schema.get("type").or(schema.get("oneOf")).is_some();
            assert!(arguments.values().all(is_typed), "{tool}");
        }
    })
    .await;
}

#[tokio::test]
async fn a_client_needs_no_session_and_any_node_answers_it() {
    on_each_database(async |app| {
        let client = json!({ "name": "test", "version": "1" });
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        let opened = send(rpc(&app.owner, "initialize", hello)).await;
        assert_eq!(opened.expect(200)["result"]["protocolVersion"], "2025-06-18");
        assert_eq!((opened.header("mcp-session-id"), opened.header("content-type")), ("", "application/json"));

        let elsewhere = Client::new(&app.second_node().await, app.owner.token.as_deref());
        assert_eq!(call(&elsewhere, "create_ticket", json!({ "title": "One" })).await["key"], "ACME-1");
        assert_eq!(send(app.owner.at(Method::GET, "/mcp")).await.status, 405);
    })
    .await;
}

#[tokio::test]
async fn a_request_needs_a_valid_token_within_its_rate_limit() {
    Builder { rate_limit: 1, ..Builder::default() }
        .on_each_database(async |app| {
            let list = |client: &Client| send(rpc(client, "tools/list", json!({})));
            let anonymous = list(&app.anonymous()).await;
            anonymous.expect_problem(401, "unauthenticated", "Bearer");
            assert_eq!(anonymous.header("www-authenticate"), "Bearer");
            list(&Client::new(&app.url, Some("made-up"))).await.expect(401);

            let burst = futures::future::join_all((0..20).map(|_| list(&app.owner))).await;
            assert!(burst.iter().any(|reply| reply.status == 200));
            burst.iter().find(|reply| reply.status != 200).unwrap().expect_problem(429, "rate_limited", "a second");
        })
        .await;
}

#[tokio::test]
async fn host_and_origin_must_be_the_servers_own() {
    let status = async |client: &Client, host: &str, origin: Option<&str>| {
        let request = rpc(client, "tools/list", json!({})).header("host", host);
        send(origin.into_iter().fold(request, |request, origin| request.header("origin", origin))).await.status
    };
    Builder { public_url: Some("https://baton.example"), ..Builder::default() }
        .on_each_database(async |app| {
            for (host, origin, expected) in [
                ("baton.example", None, 200),
                ("baton.example", Some("https://baton.example"), 200),
                ("127.0.0.1:3000", Some("https://baton.example"), 200),
                ("baton.example", Some("https://other.example"), 403),
                ("baton.example:8443", Some("https://baton.example:8443"), 403),
                ("other.example", None, 403),
                ("other.example", Some("http://other.example"), 403),
            ] {
                assert_eq!(status(&app.owner, host, origin).await, expected, "{host} from {origin:?}");
            }
        })
        .await;
    on_each_database(async |app| {
        let origin = app.url.replace("127.0.0.1", "localhost");
        assert_eq!(status(&app.owner, origin.trim_start_matches("http://"), Some(&origin)).await, 200);
        assert_eq!(status(&app.owner, "localhost:1", Some("http://localhost:1")).await, 403);
        assert_eq!(status(&app.owner, "other.example", None).await, 403);
    })
    .await;
}

#[tokio::test]
async fn a_bad_argument_is_a_tool_error_that_names_it() {
    on_each_database(async |app| {
        for (tool, arguments, words) in [
            ("create_ticket", json!({}), "missing field `title`"),
            ("create_ticket", json!({ "titel": "One" }), "no argument `titel`"),
            ("create_ticket", json!({ "title": "One", "priority": "soon" }), "Use one of: none, urgent"),
            ("create_ticket", json!({ "title": "One", "idempotency_key": 1 }), "idempotency_key: invalid type"),
            ("update_ticket", json!({ "ticket": "ACME-1", "labels": "bug" }), "labels: invalid type"),
            ("assign_ticket", json!({ "ticket": "ACME-1" }), "missing field `assignee`"),
            ("send_handoff", json!({ "task": "Go" }), "agent, acceptance_criteria, deadline, priority"),
            ("manage_handoff", json!({ "task_id": "t" }), "exactly one"),
        ] {
            refused(&app.owner, tool, arguments, "invalid", words).await;
        }
        let unknown = send(tool_call(&app.owner, "delete_ticket", json!({}))).await;
        assert!(unknown.text.contains("-32602") && unknown.text.contains("delete_ticket"), "{unknown:?}");
    })
    .await;
}

#[tokio::test]
async fn a_viewer_only_reads_and_another_workspace_sees_nothing() {
    on_each_database(async |app| {
        let (_, assignment) = at_work(&app).await;
        let viewer = app.person("Vera", Role::Viewer).await;
        let id = call(&viewer, "get_ticket", json!({ "ticket": "ACME-1" })).await["ticket"]["id"].take();
        refused(&viewer, "create_ticket", json!({ "title": "Mine" }), "forbidden", "").await;

        let outsider = app.outsider().await;
        assert_eq!(call(&outsider, "list_tickets", json!({})).await["items"], json!([]));
        for (tool, arguments) in [
            ("get_ticket", json!({ "ticket": id })),
            ("close_ticket", json!({ "ticket": id })),
            ("list_messages", json!({ "channel_id": id })),
            ("acknowledge_assignment", json!({ "assignment_id": assignment })),
            ("post_message", json!({ "assignment_id": assignment, "text": "Hello" })),
        ] {
            refused(&outsider, tool, arguments, "not_found", "There is no").await;
        }
    })
    .await;
}
