//! Reading issues saved from GitHub's REST API or from `gh`.
#![cfg(test)]

use baton_domain::import::Import;
use baton_domain::tickets::Status;
use serde_json::{Value, json};

fn read(text: &str) -> Import {
    baton_connectors::read(text.as_bytes(), &Default::default()).unwrap()
}

fn rest() -> Value {
    json!({
        "number": 7, "html_url": "https://github.com/acme/shop/issues/7", "title": "Oil the hinge", "body": null,
        "state": "closed", "state_reason": "not_planned", "labels": [{ "name": "door" }],
        "created_at": "2025-03-13T16:05:00Z",
    })
}

#[test]
fn rest_and_gh_give_the_same_ticket() {
    let gh = json!([{
        "number": 7, "url": "https://github.com/acme/shop/issues/7", "title": "Oil the hinge", "body": "",
        "state": "CLOSED", "stateReason": "NOT_PLANNED", "labels": [{ "name": "door" }],
        "createdAt": "2025-03-13T16:05:00Z",
    }]);
    for text in [json!([rest()]).to_string(), format!("{gh:#}"), rest().to_string()] {
        let ticket = read(&text).tickets.remove(0);
        assert_eq!((&*ticket.external_key, ticket.status), ("acme/shop#7", Status::Cancelled));
        assert_eq!(ticket.labels, ["door"]);
        assert_eq!(ticket.created_at.unwrap().to_string(), "2025-03-13T16:05:00Z");
    }
}

#[test]
fn pages_may_follow_one_another_and_pull_requests_are_skipped() {
    let pull = json!([{ "number": 8, "title": "Oil it", "state": "open", "pull_request": {} }]);
    let import = read(&format!("{}{pull}", json!([rest()])));
    assert_eq!((import.tickets.len(), &*import.skipped[0].reason), (1, "It is a pull request."));
}

#[test]
fn comments_among_the_issues_find_theirs() {
    let comment = json!({
        "id": 1, "issue_url": "https://api.github.com/repos/acme/shop/issues/7", "body": "One\r\ntwo", "user": null,
    });
    let import = read(&json!([comment, rest()]).to_string());
    assert_eq!(import.tickets[0].comments[0].content, "One\ntwo");
}

#[test]
fn a_file_with_no_state_says_so() {
    let import = read(r#"[{ "number": 7, "title": "Oil the hinge" }]"#);
    assert_eq!(import.tickets[0].status, Status::Open);
    assert!(import.warnings[0].reason.contains("no `state`"));
}
