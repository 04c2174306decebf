//! The live event stream: it resumes without a gap, and ends with the right to read it.

use baton_domain::members::Role;
use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use crate::app::on_each_database;
use crate::client::{Client, send};

struct Stream {
    response: Response,
    unread: String,
}

impl Stream {
    async fn open(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Self { response, unread: String::new() }
    }

    /// The next event, or `None` once the server has ended the stream.
    async fn next(&mut self) -> Option<Value> {
        loop {
            let Some(end) = self.unread.find("\n\n") else {
                self.unread += str::from_utf8(&self.response.chunk().await.unwrap()?).unwrap();
                continue;
            };
            let frame: String = self.unread.drain(..end + 2).collect();
            let field = |name| frame.lines().find_map(|line| line.strip_prefix(name));
            if let Some(data) = field("data: ") {
                let event: Value = serde_json::from_str(data).unwrap();
                assert_eq!(field("id: "), Some(&*event["seq"].to_string()));
                return Some(event);
            }
        }
    }

    async fn subjects_to_the_end(mut self) -> Vec<Value> {
        let mut subjects = Vec::new();
        while let Some(event) = self.next().await {
            subjects.push(event["subject"].clone());
        }
        subjects
    }
}

fn events(client: &Client) -> RequestBuilder {
    client.request(Method::GET, "/events")
}

#[tokio::test]
async fn a_stream_resumes_after_the_last_event_seen_and_goes_on_live() {
    on_each_database(async |app| {
        let mut first = Stream::open(events(&app.owner)).await;
        app.owner.create_tickets(&["Seen"]).await;
        let seen = first.next().await.unwrap();
        assert_eq!([&seen["kind"], &seen["subject"]], ["TicketCreated", "Seen"]);
        drop(first);

        app.owner.create_tickets(&["Missed"]).await;
        let resume = events(&app.owner).query(&[("after", 0)]).header("Last-Event-ID", seen["seq"].to_string());
        let mut second = Stream::open(resume).await;
        app.owner.create_tickets(&["Live"]).await;
        assert_eq!(second.next().await.unwrap()["subject"], "Missed");
        assert_eq!(second.next().await.unwrap()["subject"], "Live");
    })
    .await;
}

#[tokio::test]
async fn a_position_that_is_no_number_is_refused() {
    on_each_database(async |app| {
        let reply = send(events(&app.owner).header("Last-Event-ID", "latest")).await;
        reply.expect_problem(422, "invalid", "Last-Event-ID");
    })
    .await;
}

#[tokio::test]
async fn revoking_a_token_or_removing_a_member_ends_their_streams() {
    on_each_database(async |app| {
        let token = app.owner.post("/tokens", json!({ "name": "CI" })).await.expect(201);
        let revoked = Stream::open(events(&Client::new(&app.url, token["token"].as_str()))).await;
        let removed = Stream::open(events(&app.person("Max", Role::Viewer).await)).await;

        app.owner.delete(&format!("/tokens/{}", token["id"].as_str().unwrap())).await.expect(204);
        app.owner.delete("/members/max@example.com").await.expect(204);
        app.owner.create_tickets(&["Too late"]).await;
        for stream in [revoked, removed] {
            assert!(!stream.subjects_to_the_end().await.contains(&json!("Too late")));
        }
    })
    .await;
}

#[tokio::test]
async fn stopping_the_server_ends_its_streams() {
    on_each_database(async |mut app| {
        let mut stream = Stream::open(events(&app.owner)).await;
        app.stop().await;
        assert_eq!(stream.next().await, None);
    })
    .await;
}
