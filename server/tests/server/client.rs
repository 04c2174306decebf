//! A caller of the REST API, and what it gets back.

use std::time::Duration;

use reqwest::header::HeaderMap;
use reqwest::{Method, RequestBuilder, redirect};
use serde_json::{Value, json};

/// An HTTP client that hides nothing: it keeps no cookies and follows no redirects.
pub fn http() -> reqwest::Client {
    baton::install_tls_provider();
    let builder = reqwest::Client::builder().no_proxy().redirect(redirect::Policy::none());
    builder.timeout(Duration::from_secs(60)).build().unwrap()
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    url: String,
    workspace: &'static str,
    pub token: Option<String>,
}

impl Client {
    pub fn new(url: &str, token: Option<&str>) -> Self {
        Self { http: http(), url: url.to_owned(), workspace: "acme", token: token.map(str::to_owned) }
    }

    pub fn in_workspace(self, workspace: &'static str) -> Self {
        Self { workspace, ..self }
    }

    /// A request for any path of the server.
    pub fn at(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    /// A request for a route of its workspace, which is `acme` unless changed.
    pub fn request(&self, method: Method, route: &str) -> RequestBuilder {
        self.at(method, &format!("/api/v1/workspaces/{}{route}", self.workspace))
    }

    pub async fn get(&self, route: &str) -> Reply {
        send(self.request(Method::GET, route)).await
    }

    pub async fn post(&self, route: &str, body: Value) -> Reply {
        send(self.request(Method::POST, route).json(&body)).await
    }

    pub async fn patch(&self, route: &str, body: Value) -> Reply {
        send(self.request(Method::PATCH, route).json(&body)).await
    }

    pub async fn put(&self, route: &str, body: Value) -> Reply {
        send(self.request(Method::PUT, route).json(&body)).await
    }

    pub async fn delete(&self, route: &str) -> Reply {
        send(self.request(Method::DELETE, route)).await
    }

    pub async fn create_tickets(&self, titles: &[&str]) {
        for title in titles {
            self.post("/tickets", json!({ "title": title })).await.expect(201);
        }
    }

    /// One field of each item of a list, as a JSON array.
    pub async fn list(&self, route: &str, field: &str) -> Value {
        let page = self.get(route).await.expect(200);
        page["items"].as_array().unwrap().iter().map(|item| item[field].clone()).collect()
    }
}

pub async fn send(request: RequestBuilder) -> Reply {
    let response = request.send().await.unwrap();
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    Reply { status, headers, text: response.text().await.unwrap() }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    /// The JSON of a reply with this status, or null if it has no body.
    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{:.500}", self.text);
        if self.text.is_empty() { Value::Null } else { serde_json::from_str(&self.text).unwrap() }
    }

    /// Checks that this is a problem document with this status and code, whose detail holds `words`.
    #[track_caller]
    pub fn expect_problem(&self, status: u16, code: &str, words: &str) -> Value {
        let problem = self.expect(status);
        assert_eq!(self.header("content-type"), "application/problem+json");
        assert_eq!((&problem["status"], &problem["code"]), (&json!(status), &json!(code)), "{problem}");
        assert!(problem["detail"].as_str().unwrap().contains(words), "no {words:?} in {problem}");
        problem
    }

    /// Empty if the header is absent.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Asks again and again, until the answer is as wanted.
pub async fn until(client: &Client, route: &str, holds: impl Fn(&Value) -> bool) -> Value {
    let mut latest = Value::Null;
    for _ in 0..1000 {
        latest = client.get(route).await.expect(200);
        if holds(&latest) {
            return latest;
        }
        tokio::time::sleep(std::time::Duration::from_millis(30)).await;
    }
    panic!("{route} stayed {:.2000}", latest.to_string());
}
