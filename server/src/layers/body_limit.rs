//! Reads a request's body before its route sees it, so that one limit on size and time holds for all of them.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use baton_domain::Code;
use baton_domain::limits::BODY_BYTES;
use futures::{StreamExt, TryStreamExt};
use tokio::time::timeout;

use crate::problem::Problem;

const PATIENCE: Duration = Duration::from_secs(60);
const LINGER: Duration = Duration::from_secs(5);

pub async fn read_whole_body(request: Request, next: Next) -> Result<Response, Problem> {
    let (parts, body) = request.into_parts();
    let too_slow = |_| Problem::new(Code::BadRequest, format!("The body did not arrive within {PATIENCE:?}."));
    let body = timeout(PATIENCE, read(body)).await.map_err(too_slow)??;
    Ok(next.run(Request::from_parts(parts, body.into())).await)
}

async fn read(body: Body) -> Result<Vec<u8>, Problem> {
    let announced = body.size_hint().lower();
    let mut chunks = body.into_data_stream();
    if announced > BODY_BYTES as u64 {
        return Err(refuse(chunks));
    }
    let mut whole = Vec::new();
    let broken = |_| Problem::new(Code::BadRequest, "The body broke off before its end.");
    while let Some(chunk) = chunks.try_next().await.map_err(broken)? {
        if whole.len() + chunk.len() > BODY_BYTES {
            return Err(refuse(chunks));
        }
        whole.extend_from_slice(&chunk);
    }
    Ok(whole)
}

fn refuse(rest: BodyDataStream) -> Problem {
    discard(rest);
    Problem::new(Code::TooLarge, format!("The request's body is over the limit of 1 MB ({BODY_BYTES} bytes)."))
}

/// Discards what still comes, for a while: a client that writes before it reads would otherwise get a connection
/// reset in place of the answer.
pub fn discard(mut rest: BodyDataStream) {
    tokio::spawn(timeout(LINGER, async move { while let Some(Ok(_)) = rest.next().await {} }));
}
