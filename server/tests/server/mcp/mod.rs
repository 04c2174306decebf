//! The MCP server, spoken to in plain JSON-RPC. The official clients have tests of their own.

mod delegation;
mod protocol;
mod runs;
mod tickets;
mod work;

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::app::App;
use crate::client::{Client, send};

pub fn rpc(client: &Client, method: &str, params: Value) -> RequestBuilder {
    let request = client.at(Method::POST, "/mcp").header("accept", "application/json, text/event-stream");
    request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
}

fn tool_call(client: &Client, tool: &str, arguments: Value) -> RequestBuilder {
    rpc(client, "tools/call", json!({ "name": tool, "arguments": arguments }))
}

pub async fn result_of(client: &Client, tool: &str, arguments: Value) -> Value {
    send(tool_call(client, tool, arguments)).await.expect(200)["result"].take()
}

/// The answer of a call that succeeds, which must be the same as text and as JSON.
async fn call(client: &Client, tool: &str, arguments: Value) -> Value {
    let mut result = result_of(client, tool, arguments).await;
    assert_eq!(result["isError"], false, "{tool}: {result}");
    let text: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(text, result["structuredContent"]);
    result["structuredContent"].take()
}

/// Checks that the call is a tool error with this code, whose reason holds `words`.
async fn refused(client: &Client, tool: &str, arguments: Value, code: &str, words: &str) {
    let result = result_of(client, tool, arguments).await;
    let refusal = &result["structuredContent"];
    assert_eq!((&result["isError"], &refusal["code"]), (&json!(true), &json!(code)), "{tool}: {result}");
    assert_eq!(result["content"][0]["text"], refusal["detail"]);
    assert!(refusal["detail"].as_str().unwrap().contains(words), "no {words:?} in {refusal}");
}

/// One field of each item, as a JSON array.
fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

/// An agent that has claimed the new ticket ACME-1, and the id of its assignment.
async fn at_work(app: &App) -> (Client, String) {
    app.owner.post("/tickets", json!({ "title": "Add export", "description": "As CSV." })).await.expect(201);
    let agent = app.agent("planner").await;
    let claimed = call(&agent, "claim_ticket", json!({ "ticket": "ACME-1" })).await;
    assert!(claimed["description"].as_str().unwrap().contains("As CSV."), "{claimed}");
    (agent, claimed["assignment_id"].as_str().unwrap().to_owned())
}
