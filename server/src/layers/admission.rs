//! Bounds the requests under way, and with them the memory. Past that, a request is turned away at once.

use std::sync::Arc;

use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use baton_domain::Code;
use baton_domain::limits::BODY_BYTES;
use tokio::sync::Semaphore;

use super::discard;
use crate::problem::Problem;

const PLACES: usize = 1024;
/// A request takes one place, and one more for each of these that its body may bring.
const PLACE_BYTES: u64 = 64 * 1024;
/// Left to small requests, so that slow uploads cannot fill the node.
const RESERVED: usize = 64;
/// A busy node is not a dead one, and its figures are then wanted most.
const ALWAYS: [&str; 2] = ["/healthz", "/metrics"];

#[derive(Clone)]
pub struct Room(Arc<Semaphore>);

impl Default for Room {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(PLACES)))
    }
}

/// A stream or a socket gives its place back once its answer has begun.
pub async fn admit(State(Room(room)): State<Room>, request: Request, next: Next) -> Result<Response, Problem> {
    let held_bytes = request.body().size_hint().upper().unwrap_or(u64::MAX).min(BODY_BYTES as u64);
    let wanted = 1 + (held_bytes / PLACE_BYTES) as u32;
    let places = room.try_acquire_many(wanted).ok().filter(|_| wanted == 1 || room.available_permits() >= RESERVED);
    if places.is_none() && !ALWAYS.contains(&request.uri().path()) {
        discard(request.into_body().into_data_stream());
        return Err(Problem::new(Code::Unavailable, "Baton has too many requests under way. Try again shortly."));
    }
    Ok(next.run(request).await)
}
