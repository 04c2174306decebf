//! A browser with no script: it keeps the session cookie, and sends forms.

use baton_workflow::testing::PASSWORD;
use reqwest::{Method, RequestBuilder};

use crate::client::{Client, Reply, send};

#[derive(Clone)]
pub struct Browser {
    client: Client,
    /// As `name=value`.
    pub cookie: Option<String>,
}

impl Browser {
    pub fn new(url: &str) -> Self {
        Self { client: Client::new(url, None), cookie: None }
    }

    pub async fn signed_in(url: &str, name: &str) -> Self {
        let mut browser = Self::new(url);
        browser.sign_in(name, PASSWORD).await.expect(200);
        browser
    }

    pub async fn sign_in(&mut self, name: &str, password: &str) -> Reply {
        let form = [("email", &*format!("{name}@example.com")), ("password", password)];
        let reply = send(self.at(Method::POST, "/fn/sign_in").form(&form)).await;
        if let Some((cookie, _)) = reply.header("set-cookie").split_once(';') {
            self.cookie = Some(cookie.to_owned());
        }
        reply
    }

    pub fn at(&self, method: Method, path: &str) -> RequestBuilder {
        self.cookie.iter().fold(self.client.at(method, path), |request, cookie| request.header("cookie", cookie))
    }

    pub async fn open(&self, path: &str) -> Reply {
        send(self.at(Method::GET, path)).await
    }
}
