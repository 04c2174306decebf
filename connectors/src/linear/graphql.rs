//! One request to Linear. Its errors come with any status, 200 included.

use jiff::Timestamp;
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::remote::{Answer, Http, RemoteError, Result, Wait};

#[derive(Default, Deserialize)]
struct Problems {
    errors: Vec<Problem>,
}

#[derive(Deserialize)]
struct Problem {
    message: String,
    #[serde(default)]
    extensions: Value,
}

/// The operation must call its one field `answer`.
pub async fn query<T: DeserializeOwned>(http: &Http, text: &str, variables: Value) -> Result<T> {
    #[derive(Deserialize)]
    struct Reply<T> {
        data: Data<T>,
    }
    #[derive(Deserialize)]
    struct Data<T> {
        answer: T,
    }
    let request = json!({ "query": text, "variables": variables });
    let answer = http.send(Method::POST, http.url("/graphql", ""), Some(&request)).await?;
    let Problems { errors } = answer.json().unwrap_or_default();
    let is =
        |code: &str, kind: &str| errors.iter().any(|it| it.extensions["code"] == code || it.extensions["type"] == kind);
    match errors.first() {
        _ if answer.status == 429 || is("RATELIMITED", "ratelimited") => Err(RemoteError::RateLimited(wait(&answer))),
        _ if is("AUTHENTICATION_ERROR", "authentication error") => {
            Err(RemoteError::Stopped("The token was refused. Replace it in Settings.".into()))
        }
        Some(problem) => Err(answer.failure(&problem.message)),
        None if answer.status != 200 => Err(answer.failure("")),
        None => answer.json().map(|reply: Reply<T>| reply.data.answer),
    }
}

/// The mutation must also call what it gives back `made`.
pub async fn mutate<T: DeserializeOwned>(http: &Http, text: &str, variables: Value) -> Result<T> {
    #[derive(Deserialize)]
    struct Payload<T> {
        made: Option<T>,
    }
    let payload: Payload<T> = query(http, text, variables).await?;
    payload.made.ok_or_else(|| RemoteError::Refused("Linear did not make the change, and gave no reason.".into()))
}

/// Until the reset of whichever budget is used up. These times are in milliseconds.
fn wait(answer: &Answer) -> Wait {
    let reset = |budget: &str| {
        let at = answer.number(&format!("x-ratelimit-{budget}-reset"))?;
        Timestamp::from_millisecond(at)
            .ok()
            .filter(|_| answer.number(&format!("x-ratelimit-{budget}-remaining")) == Some(0))
    };
    let latest = ["requests", "complexity", "endpoint-requests"].into_iter().filter_map(reset).max();
    answer.retry_after().or(latest.map(Wait::Until)).unwrap_or(Wait::Unknown)
}
