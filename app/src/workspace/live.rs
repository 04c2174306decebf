//! Tells the page when what it shows may be out of date.
//!
//! Events are only a cue to read again, and so is every opening of the stream. That one rule covers whatever happened
//! between the server's render and the first connection, while the connection was down, or while the tab was hidden.

use std::time::Duration;

use futures::channel::oneshot;
use futures::future::{abortable, ready};
use futures::{StreamExt, stream};
use gloo_net::eventsource::futures::EventSource;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::connection::Connection;

/// A burst of events, such as an import, causes one read in each such interval.
const QUIET: Duration = Duration::from_millis(150);
const RECONNECT: Duration = Duration::from_millis(500);
const RETRY: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Default)]
pub struct Live {
    pub(super) connection: Connection,
    changed: Trigger,
    /// Rises with each redaction, after which nothing that was drawn before may stay.
    pub(super) redactions: StoredValue<u32>,
    writes: StoredValue<Writes>,
    /// How often the page has been told to read again.
    pub(super) cues: StoredValue<u32>,
}

#[derive(Clone, Copy, Default)]
struct Writes {
    started: u32,
    finished: u32,
}

impl Live {
    pub fn follow(url: String) -> Self {
        let live = Self::default();
        let wake = Trigger::new();
        Effect::new(move || {
            let listeners = [
                window_event_listener(ev::visibilitychange, move |_| wake.notify()),
                window_event_listener(ev::online, move |_| wake.notify()),
                window_event_listener(ev::offline, move |_| wake.notify()),
            ];
            on_cleanup(move || listeners.into_iter().for_each(|listener| listener.remove()));
        });
        Effect::new(move || {
            wake.track();
            // Over HTTP/1.1 a browser has six connections to a host, so hidden tabs must not keep theirs.
            if !document().hidden() {
                let (task, handle) = abortable(live.stay_connected(url.clone()));
                spawn_local(async move { _ = task.await });
                on_cleanup(move || handle.abort());
            }
        });
        live
    }

    /// The browser would reconnect by itself, but not after an error status, and it would not say how that went.
    async fn stay_connected(self, url: String) {
        loop {
            // Proxies cut long streams, so one that ends is no outage unless the next fails to open.
            if self.listen(&url).await.is_some() {
                sleep(RECONNECT).await;
                continue;
            }
            self.connection.stream_refused();
            // A refusal may mean that the session or the membership has ended, which a read will show.
            self.refresh();
            sleep(RETRY).await;
        }
    }

    /// Follows the stream to its end. Gives nothing if it never opened.
    async fn listen(self, url: &str) -> Option<()> {
        let mut source = EventSource::new(url).ok()?;
        let [open, message, error] = ["open", "message", "error"].map(|kind| source.subscribe(kind).ok());
        let mut cues = stream::select(stream::select(open?, message?), error?)
            .take_while(|cue| ready(cue.as_ref().is_ok_and(|(kind, _)| kind != "error")))
            .ready_chunks(4096);
        cues.next().await?;
        self.connection.stream_opened();
        loop {
            self.refresh();
            sleep(QUIET).await;
            if cues.next().await.is_none() {
                return Some(());
            }
        }
    }

    pub fn refresh(self) {
        self.cues.try_update_value(|cues| *cues += 1);
        self.changed.notify();
    }

    /// Runs a write from this page, and has everything read again afterwards.
    pub async fn writing<T>(self, write: impl Future<Output = T>) -> T {
        self.writes.try_update_value(|writes| writes.started += 1);
        let outcome = write.await;
        if self.writes.try_update_value(|writes| writes.finished += 1).is_some() {
            self.refresh();
        }
        outcome
    }

    /// Calls `read` after every change, and `show` with its answer, unless the answer is already out of date.
    pub fn watch<T: 'static, Read>(self, read: impl Fn() -> Read + 'static, show: impl Fn(T) + Clone + 'static)
    where
        Read: Future<Output = T> + 'static,
    {
        let shown = StoredValue::new(0);
        Effect::new(move |previous: Option<u32>| {
            self.changed.track();
            let (answer, show) = (read(), show.clone());
            // The first run only subscribes: the caller has just read.
            let Some(number) = previous.map(|previous| previous + 1) else { return 0 };
            let finished = self.writes.get_value().finished;
            spawn_local(async move {
                let answer = answer.await;
                // A read that overlaps a write could take back an edit that the page already shows.
                let alone = self.writes.try_get_value().is_some_and(|writes| writes.started == finished);
                if alone && shown.try_get_value().is_some_and(|shown| shown < number) {
                    shown.set_value(number);
                    show(answer);
                }
            });
            number
        });
    }
}

pub async fn sleep(duration: Duration) {
    let (wake, woken) = oneshot::channel();
    set_timeout(move || _ = wake.send(()), duration);
    _ = woken.await;
}
