//! A workspace's events as a server-sent stream, for programs and for browsers.

use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use baton_domain::audit::Event;
use baton_domain::members::{Actor, Via};
use baton_workflow::Error;
use futures::{StreamExt, stream};

use crate::state::AppState;

/// Replays the events that follow seq `after`, then stays live until `end`, or until the actor loses access or the
/// server stops.
pub async fn event_stream(
    state: &AppState,
    actor: Actor,
    after: Option<i64>,
    end: impl Future<Output = ()> + Send + 'static,
) -> Result<Response, Error> {
    let events = state.baton.follow(&actor, after).await?;
    // A page takes an event only as a cue to read again, and has no use for a long text before and after.
    let is_page = actor.via == Via::Page;
    let events = events.map(move |event| {
        let frame = sse::Event::default().id(event.seq.to_string());
        if is_page { frame.json_data(Event::clone(&event).abridged()) } else { frame.json_data(&*event) }
    });
    // Some clients and proxies report no open stream until its first bytes.
    let greeting = stream::iter([Ok(sse::Event::default().comment("connected"))]);
    let frames = greeting.chain(events).take_until(end).take_until(state.shutdown.clone().cancelled_owned());
    // The header stops nginx from holding events back in its buffer.
    Ok(([("x-accel-buffering", "no")], Sse::new(frames).keep_alive(KeepAlive::default())).into_response())
}
