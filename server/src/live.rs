//! A workspace's events as a server-sent stream, for programs and for browsers.

use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use baton_domain::audit::Event;
use baton_domain::live::Topic;
use baton_domain::members::{Actor, Via};
use baton_workflow::Cue;
use baton_workflow::Error;
use futures::{StreamExt, stream};
use serde::Serialize;

use crate::state::AppState;

#[derive(Serialize)]
struct ForPage {
    topics: Vec<Topic>,
    #[serde(flatten)]
    event: Option<Event>,
}

/// Replays the events that follow seq `after`, then stays live until `end`, or until the actor loses access or the
/// server stops.
pub async fn event_stream(
    state: &AppState,
    actor: Actor,
    after: Option<i64>,
    end: impl Future<Output = ()> + Send + 'static,
) -> Result<Response, Error> {
    let frame = |event: &Event| sse::Event::default().id(event.seq.to_string()).json_data(event);
    let events = if actor.via == Via::Page {
        let cue = |cue| {
            sse::Event::default().json_data(match cue {
                // A page has no use for a long text before and after.
                Cue::Event(event) => ForPage { topics: event.topics(), event: Some(Event::clone(&event).abridged()) },
                Cue::Narrowed => ForPage { topics: vec![Topic::Everything], event: None },
            })
        };
        state.baton.cues(&actor, after).await?.map(cue).left_stream()
    } else {
        state.baton.follow(&actor, after).await?.map(move |event| frame(&event)).right_stream()
    };
    // Some clients and proxies report no open stream until its first bytes.
    let greeting = stream::iter([Ok(sse::Event::default().comment("connected"))]);
    let frames = greeting.chain(events).take_until(end).take_until(state.shutdown.clone().cancelled_owned());
    // The header stops nginx from holding events back in its buffer.
    Ok(([("x-accel-buffering", "no")], Sse::new(frames).keep_alive(KeepAlive::default())).into_response())
}
