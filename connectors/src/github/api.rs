//! GitHub's REST API for issues, and the places where Gitea's differs.

use std::time::Duration;

use async_trait::async_trait;
use baton_domain::audit::Field;
use baton_domain::labels::is_same_label;
use baton_domain::sync::{Fate, Mirror, Provider, RemoteComment, RemoteName, RemoteTicket};
use baton_domain::tickets::{Priority, Status};
use jiff::Timestamp;
use jiff::civil::{Date, time};
use jiff::tz::TimeZone;
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;
use url::Url;
use uuid::Uuid;

use super::item::{Item, Named, key_in};
use crate::remote::{Answer, Batch, Found, Http, PullRequests, RemoteError, Result, Tracker, Wait};

const MOST_LABEL_PAGES: i64 = 40;

/// These APIs take no idempotency key, so what Baton creates ends in this, a token, and `-->`.
const MARK: &str = "<!-- baton:";
/// GitHub asks for this between writes.
const WRITE_PAUSE: Duration = Duration::from_secs(1);

/// Gitea takes no order for issues, and lists the newest first.
pub(super) const LATEST_CHANGE_FIRST: [(&str, &str); 2] = [("sort", "updated"), ("direction", "desc")];
/// Gitea's one order for comments.
const OLDEST_FIRST: [(&str, &str); 2] = [("sort", "created"), ("direction", "asc")];

pub struct Forge {
    http: Http,
    repository: String,
    /// The logins of those who can write to a Gitea repository, once they have been asked for.
    pub(super) writers: OnceCell<Vec<String>>,
}

impl Forge {
    pub fn new(http: Http, repository: &str) -> Self {
        Self { http, repository: repository.to_owned(), writers: OnceCell::new() }
    }

    pub(super) fn is_gitea(&self) -> bool {
        self.http.provider == Provider::Gitea
    }

    pub(super) fn url(&self, path: &str) -> Url {
        self.http.url(if self.is_gitea() { "/api/v1" } else { "" }, &format!("/repos/{}{path}", self.repository))
    }

    pub(super) async fn get(&self, url: Url) -> Result<Answer> {
        succeeded(self.http.send(Method::GET, url, None).await?)
    }

    pub(super) async fn write(&self, method: Method, path: &str, body: Value) -> Result<Answer> {
        if self.http.base.host_str() == Some("api.github.com") {
            tokio::time::sleep(WRITE_PAUSE).await;
        }
        succeeded(self.http.send(method, self.url(path), Some(&body)).await?)
    }

    pub(super) async fn list<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, &str)],
        order: [(&str, &str); 2],
        since: Option<Timestamp>,
        page: Option<String>,
    ) -> Result<Batch<T>> {
        let mut url = self.url(path);
        let since = since.map(|since| ("since", format!("{since:.0}")));
        url.query_pairs_mut().extend_pairs(query).extend_pairs(since);
        if self.is_gitea() {
            return self.numbered_page(url, page.and_then(|page| page.parse().ok()).unwrap_or(1)).await;
        }
        url.query_pairs_mut().append_pair("per_page", "100").extend_pairs(order);
        let answer = self.get(page.map_or(Ok(url), |link| self.http.own(&link))?).await?;
        let next = answer.header("link").and_then(|links| links.split('<').find(|link| link.contains("rel=\"next\"")));
        let next = next.and_then(|link| Some(link.split_once('>')?.0.to_owned()));
        Ok(Batch { items: answer.json()?, next, reached: None })
    }

    /// Some of Gitea's lists have no `Link`, and its operator may allow fewer to a page than are asked for.
    async fn numbered_page<T: DeserializeOwned>(&self, mut url: Url, page: i64) -> Result<Batch<T>> {
        url.query_pairs_mut().extend_pairs([("limit", "50"), ("page", &page.to_string())]);
        let answer = self.get(url).await?;
        let items: Vec<T> = answer.json()?;
        let is_last =
            items.is_empty() || answer.number("x-total-count").is_some_and(|total| items.len() as i64 * page >= total);
        Ok(Batch { items, next: (!is_last).then(|| (page + 1).to_string()), reached: None })
    }

    fn remote(&self, item: Item) -> Result<RemoteTicket> {
        let whole = || {
            let (number, (status, raw_status), (description, token)) =
                (item.number?, item.status()?, unmarked(item.text()));
            let key = item.page().and_then(key_in).unwrap_or_else(|| format!("{}#{number}", self.repository));
            let mirror = Mirror {
                title: item.title.clone()?,
                description,
                status,
                priority: Priority::None,
                labels: item.labels(),
                due_date: item.due_date.as_deref().and_then(due_day),
                url: item.page().map(str::to_owned),
                raw_status: Some(raw_status),
            };
            Some(RemoteTicket {
                name: RemoteName { id: item.id.as_u64()?.to_string(), handle: number.to_string(), key },
                mirror,
                token,
                creator: item.user.as_ref().and_then(Named::name),
                created_at: item.created_at?,
                updated_at: item.updated_at?,
                fate: None,
            })
        };
        whole().ok_or_else(|| RemoteError::Stopped("The tracker answered with something other than an issue.".into()))
    }

    /// Gitea passes over a label that the repository lacks or has in another case, where GitHub makes or finds it.
    async fn set_gitea_labels(&self, issue: &str, labels: &[String]) -> Result<()> {
        let path = format!("{issue}/labels");
        let set: Vec<Named> = self.write(Method::PUT, &path, json!({ "labels": labels })).await?.json()?;
        let (mut spelled, missing): (Vec<_>, Vec<_>) =
            labels.iter().cloned().partition(|label| set.iter().any(|it| it.name().as_ref() == Some(label)));
        if missing.is_empty() {
            return Ok(());
        }
        let known = self.label_names().await?;
        for name in missing {
            let twin = known.iter().find(|it| is_same_label(it, &name));
            if twin.is_none() {
                self.write(Method::POST, "/labels", json!({ "name": name, "color": "#ededed" })).await?;
            }
            spelled.push(twin.cloned().unwrap_or(name));
        }
        self.write(Method::PUT, &path, json!({ "labels": spelled })).await.map(drop)
    }

    /// Of the whole repository.
    async fn label_names(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for page in 1..=MOST_LABEL_PAGES {
            let batch = self.numbered_page::<Named>(self.url("/labels"), page).await?;
            names.extend(batch.items.iter().filter_map(Named::name));
            if batch.next.is_none() {
                break;
            }
        }
        Ok(names)
    }
}

#[async_trait]
impl Tracker for Forge {
    fn pull_requests(&self) -> Option<&dyn PullRequests> {
        Some(self)
    }

    async fn check(&self) -> Result<()> {
        self.tickets(Some(Timestamp::from_second(2_000_000_000).unwrap_or_default()), None).await.map(drop)
    }

    async fn tickets(&self, since: Option<Timestamp>, page: Option<String>) -> Result<Batch<RemoteTicket>> {
        let Batch { items, next, .. } =
            self.list::<Item>("/issues", &[("state", "all")], LATEST_CHANGE_FIRST, since, page).await?;
        // Pull requests count, or they and their comments would be listed again in every run.
        let reached = items.iter().filter_map(|item| item.updated_at).max();
        let issues = items.into_iter().filter(|item| !item.is_pull_request());
        Ok(Batch { items: issues.map(|item| self.remote(item)).collect::<Result<_>>()?, next, reached })
    }

    async fn comments(&self, since: Option<Timestamp>, page: Option<String>) -> Result<Batch<RemoteComment>> {
        let Batch { items, next, .. } = self.list::<Item>("/issues/comments", &[], OLDEST_FIRST, since, page).await?;
        let reached = items.last().and_then(|item| item.created_at);
        let comment = |item: Item| {
            let (content, token) = unmarked(item.text());
            Some(RemoteComment {
                ticket: item.issue_url.as_deref()?.rsplit('/').next()?.to_owned(),
                token,
                comment: item.comment(content),
            })
        };
        Ok(Batch { items: items.into_iter().filter_map(comment).collect(), next, reached })
    }

    async fn ticket(&self, id: &str, handle: &str) -> Result<Found> {
        let answer = self.http.send(Method::GET, self.url(&format!("/issues/{handle}")), None).await?;
        if matches!(answer.status, 404 | 410) {
            // A token that has lost the whole repository gets the same answer.
            return self.check().await.map(|()| Found::Gone(Fate::Deleted));
        }
        // A renamed repository redirects too, to the same issue under the same number.
        let found = self.remote(succeeded(answer)?.json()?)?;
        Ok(if found.name.id == id && found.name.handle == handle {
            Found::Here(Box::new(found))
        } else {
            Found::Gone(Fate::Moved)
        })
    }

    async fn create(&self, token: Uuid, mirror: &Mirror) -> Result<RemoteTicket> {
        let issue = json!({ "title": mirror.title, "body": marked(&mirror.description, token) });
        self.remote(self.write(Method::POST, "/issues", issue).await?.json()?)
    }

    async fn update(&self, ticket: &RemoteName, mirror: &Mirror, fields: &[Field]) -> Result<RemoteTicket> {
        let (issue, mut patch) = (format!("/issues/{}", ticket.handle), Map::new());
        for field in fields {
            let mut set = |name: &str, value: Value| _ = patch.insert(name.to_owned(), value);
            match (field, self.http.provider.state_of(mirror.status), mirror.due_date) {
                (Field::Title, ..) => set("title", json!(mirror.title)),
                (Field::Description, ..) => set("body", json!(mirror.description)),
                (Field::Labels, ..) if self.is_gitea() => self.set_gitea_labels(&issue, &mirror.labels).await?,
                (Field::Labels, ..) => set("labels", json!(mirror.labels)),
                (Field::Status, Status::Open, _) => set("state", json!("open")),
                (Field::Status, state, _) => {
                    set("state", json!("closed"));
                    set("state_reason", json!(if state == Status::Done { "completed" } else { "not_planned" }));
                }
                (Field::DueDate, _, Some(day)) => set("due_date", json!(format!("{day}T12:00:00Z"))),
                (Field::DueDate, _, None) => set("unset_due_date", json!(true)),
                _ => {}
            }
        }
        let answer = match patch.is_empty() {
            true => self.get(self.url(&issue)).await?,
            false => self.write(Method::PATCH, &issue, patch.into()).await?,
        };
        self.remote(answer.json()?)
    }

    async fn comment(&self, ticket: &RemoteName, token: Uuid, content: &str) -> Result<()> {
        let path = format!("/issues/{}/comments", ticket.handle);
        self.write(Method::POST, &path, json!({ "body": marked(content, token) })).await.map(drop)
    }
}

/// Gitea keeps the last second of the day in its sender's zone, which for Baton is UTC, and answers in its own.
fn due_day(at: &str) -> Option<Date> {
    let in_utc = at.parse::<Timestamp>().ok().map(|at| TimeZone::UTC.to_datetime(at));
    in_utc.filter(|at| at.time() == time(23, 59, 59, 0)).map(|at| at.date()).or_else(|| at.get(..10)?.parse().ok())
}

fn marked(text: &str, token: Uuid) -> String {
    format!("{text}\n\n{MARK}{token} -->")
}

fn unmarked(text: String) -> (String, Option<Uuid>) {
    let split = || {
        let (before, token) = text.trim_end().strip_suffix(" -->")?.rsplit_once(MARK)?;
        Some((before.strip_suffix("\n\n").unwrap_or(before).to_owned(), Some(token.parse().ok()?)))
    };
    split().unwrap_or((text, None))
}

fn succeeded(answer: Answer) -> Result<Answer> {
    #[derive(Default, Deserialize)]
    struct Problem {
        message: String,
        /// GitHub's reasons for a 422: texts, or objects.
        errors: Option<Vec<Value>>,
    }
    if (200..300).contains(&answer.status) {
        return Ok(answer);
    }
    let Problem { message, errors } = answer.json().unwrap_or_default();
    let reason = |error: &Value| match error.as_str().or(error["message"].as_str()) {
        Some(text) => text.to_owned(),
        None => {
            ["resource", "field", "code"].iter().filter_map(|part| error[part].as_str()).collect::<Vec<_>>().join(" ")
        }
    };
    let message = [message].into_iter().chain(errors.iter().flatten().map(reason)).collect::<Vec<_>>().join(": ");
    let reset = answer.number("x-ratelimit-reset").filter(|_| answer.number("x-ratelimit-remaining") == Some(0));
    let wait = answer.retry_after().or_else(|| Timestamp::from_second(reset?).ok().map(Wait::Until));
    Err(match answer.status {
        // 403 is also the answer to a token that lacks a permission.
        403 if wait.is_none() && !message.contains("rate limit") => answer.failure(&message),
        403 | 429 => RemoteError::RateLimited(wait.unwrap_or(Wait::Unknown)),
        404 => answer.failure("Not found, or hidden from this token"),
        _ => answer.failure(&message),
    })
}
