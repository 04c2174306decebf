//! Each limit admits what is just under it, and names itself to what is just over.

use baton_domain::members::Role;
use futures::stream;
use reqwest::{Body, Method};
use serde_json::json;

use crate::app::{Builder, on_each_database};
use crate::client::send;

#[tokio::test]
async fn a_ticket_is_refused_just_over_each_limit() {
    on_each_database(async |app| {
        let labels = |count: usize| json!((0..count).map(|n| n.to_string()).collect::<Vec<_>>());
        for (field, under, over, limit) in [
            ("title", json!("語".repeat(500)), json!("語".repeat(501)), "500"),
            ("description", json!(" ".repeat(256 * 1024)), json!(" ".repeat(256 * 1024 + 1)), "256 KB"),
            ("labels", labels(100), labels(101), "100"),
        ] {
            let with = |value| {
                let mut ticket = json!({ "title": "Task" });
                ticket[field] = value;
                app.owner.post("/tickets", ticket)
            };
            with(under).await.expect(201);
            with(over).await.expect_problem(422, "limit_exceeded", limit);
        }
    })
    .await;
}

#[tokio::test]
async fn a_page_holds_at_most_200() {
    on_each_database(async |app| {
        for list in ["/tickets", "/audit", "/members"] {
            app.owner.get(&format!("{list}?limit=200")).await.expect(200);
            app.owner.get(&format!("{list}?limit=201")).await.expect_problem(422, "limit_exceeded", "200");
        }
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
