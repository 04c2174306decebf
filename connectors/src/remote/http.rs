//! Requests to one tracker. None leaves its origin, so its token goes nowhere else.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use baton_domain::ids::ConnectionId;
use baton_domain::sync::Provider;
use jiff::SignedDuration;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::header::{AUTHORIZATION, ETAG, HeaderMap, HeaderValue, IF_NONE_MATCH, RETRY_AFTER};
use reqwest::{Client, Method, Response, redirect};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::answers::{Answers, Kept};
use super::guard::PublicOnly;
use super::{Credential, RemoteError, Result, Wait};

const PATIENCE: Duration = Duration::from_secs(30);
const MOST_REDIRECTS: usize = 5;
const MOST_BYTES: usize = 64 * 1024 * 1024;

pub(super) fn client(allow_private: bool) -> Result<Client> {
    // A proxy would resolve names itself, past the guard.
    let builder = Client::builder().no_proxy().redirect(redirect::Policy::none()).timeout(PATIENCE);
    let builder = builder.user_agent(concat!("Baton/", env!("CARGO_PKG_VERSION")));
    if allow_private { builder } else { builder.dns_resolver(Arc::new(PublicOnly)) }.build().map_err(unreachable)
}

pub(crate) struct Http {
    pub client: Client,
    pub base: Url,
    pub provider: Provider,
    pub credential: Arc<dyn Credential>,
    pub(super) connection: ConnectionId,
    pub(super) answers: Arc<Answers>,
}

pub(crate) struct Answer {
    pub status: u16,
    headers: HeaderMap,
    body: Arc<str>,
    token: String,
}

impl Http {
    /// `path` below the base address, which may end in `prefix` already.
    pub fn url(&self, prefix: &str, path: &str) -> Url {
        let mut url = self.base.clone();
        let root = self.base.path().trim_end_matches('/');
        url.set_path(&format!("{}{prefix}{path}", root.strip_suffix(prefix).unwrap_or(root)));
        url
    }

    /// A link that the tracker gave, at our address for it. Behind a proxy it often names itself wrongly.
    pub fn own(&self, link: &str) -> Result<Url> {
        let link =
            self.base.join(link).map_err(|why| RemoteError::Stopped(format!("The tracker gave a bad link: {why}.")))?;
        let mut url = self.base.clone();
        url.set_path(link.path());
        url.set_query(link.query());
        Ok(url)
    }

    pub async fn send(&self, method: Method, mut url: Url, body: Option<&Value>) -> Result<Answer> {
        for _ in 0..=MOST_REDIRECTS {
            let answer = self.send_once(method.clone(), url.clone(), body).await?;
            let Some(location) = answer.header("location").filter(|_| matches!(answer.status, 301 | 302 | 307 | 308))
            else {
                return Ok(answer);
            };
            url = url.join(location).ok().filter(|next| next.origin() == self.base.origin()).ok_or_else(|| {
                RemoteError::Stopped(
                    "The tracker redirects to another host. Give that as its address, if it is right.".into(),
                )
            })?;
        }
        Err(RemoteError::Stopped("The tracker redirects in a circle.".into()))
    }

    async fn send_once(&self, method: Method, url: Url, body: Option<&Value>) -> Result<Answer> {
        let token = self.credential.token().await?.0;
        // Linear takes an API key bare, and only an OAuth token as a bearer.
        let is_bare = self.provider == Provider::Linear && !token.starts_with("lin_oauth_");
        let authorization = HeaderValue::try_from(if is_bare { token.clone() } else { format!("Bearer {token}") });
        let mut authorization = authorization.map_err(|_| RemoteError::Stopped("The token cannot be sent.".into()))?;
        authorization.set_sensitive(true);

        let key = (method == Method::GET).then(|| (self.connection, url.clone()));
        let kept = key.as_ref().and_then(|key| self.answers.get(key));
        let mut request = self.client.request(method, url).header(AUTHORIZATION, authorization);
        if let Some(etag) = kept.as_ref().and_then(|kept| kept.headers.get(ETAG)) {
            request = request.header(IF_NONE_MATCH, etag);
        }
        if self.provider == Provider::GitHub {
            request =
                request.header("accept", "application/vnd.github+json").header("x-github-api-version", "2022-11-28");
        }
        let response =
            body.iter().fold(request, |request, body| request.json(body)).send().await.map_err(unreachable)?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        if let Some(Kept { headers, body }) = kept.filter(|_| status == 304) {
            return Ok(Answer { status: 200, headers, body, token });
        }
        let body = read(response).await?;
        if let Some(key) = key.filter(|_| status == 200 && headers.contains_key(ETAG)) {
            self.answers.insert(key, Kept { headers: headers.clone(), body: body.clone() });
        }
        Ok(Answer { status, headers, body, token })
    }
}

async fn read(mut response: Response) -> Result<Arc<str>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(unreachable)? {
        if bytes.len() + chunk.len() > MOST_BYTES {
            return Err(RemoteError::Stopped("The tracker's answer is over 64 MB.".into()));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}

fn unreachable(error: reqwest::Error) -> RemoteError {
    unanswered("tracker", error)
}

pub(super) fn unanswered(who: &str, error: reqwest::Error) -> RemoteError {
    let error = error.without_url();
    let cause = std::iter::successors(Some(&error as &(dyn Error + 'static)), |&error| error.source()).last();
    match cause.and_then(|cause| cause.downcast_ref::<RemoteError>()) {
        Some(guarded) => guarded.clone(),
        None => RemoteError::Stopped(format!("The {who} cannot be reached: {}.", cause.unwrap_or(&error))),
    }
}

/// The header holds seconds or a date.
pub(super) fn retry_after(headers: &HeaderMap) -> Option<Wait> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    match text.parse() {
        Ok(seconds) => Some(Wait::For(SignedDuration::from_secs(seconds))),
        Err(_) => DateTimeParser::new().parse_timestamp(text).ok().map(Wait::Until),
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn number(&self, header: &str) -> Option<i64> {
        self.header(header)?.trim().parse().ok()
    }

    pub fn retry_after(&self) -> Option<Wait> {
        retry_after(&self.headers)
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.body).map_err(|why| {
            RemoteError::Stopped(format!(
                "The answer is not this tracker's JSON: {}. Check its address.",
                self.quote(&why.to_string())
            ))
        })
    }

    /// Words of the tracker's, made fit to store and show.
    pub fn quote(&self, text: &str) -> String {
        format!("{:.300}", text.replace(&self.token, "[token]").trim_end_matches('.'))
    }

    /// What a status means that is neither success nor a rate limit.
    pub fn failure(&self, message: &str) -> RemoteError {
        let said = format!("{} {}", self.status, self.quote(message)).trim_end().to_owned();
        match self.status {
            401 => RemoteError::Stopped(format!("The token was refused ({said}). Replace it in Settings.")),
            400..500 | 200 => RemoteError::Refused(format!("The tracker refused ({said}).")),
            _ => RemoteError::Stopped(format!("The tracker failed ({said}).")),
        }
    }
}
