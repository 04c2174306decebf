//! Tells each read of a page when what it shows may be out of date.
//!
//! Events are only a cue to read again, and so is every opening of the stream. That one rule covers whatever happened
//! between the server's render and the first connection, while the connection was down, or while the tab was hidden.

use baton_domain::live::Topic;
use futures::FutureExt;
use futures::channel::mpsc;
use futures::future::abortable;
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::connection::Connection;
use super::stream::{News, share};
use super::watcher::{Cue, Watcher};
use crate::ui::{IN_BROWSER, effect};

#[derive(Clone, Copy, Default)]
pub struct Live {
    pub(super) connection: Connection,
    watchers: StoredValue<Vec<mpsc::UnboundedSender<Cue>>>,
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

/// Has one read done again.
#[derive(Clone)]
pub struct Watch(mpsc::UnboundedSender<Cue>);

impl Watch {
    /// At once, in place of any that is under way.
    pub fn start_over(&self) {
        _ = self.0.unbounded_send(Cue::Moved);
    }
}

impl Live {
    pub fn follow(url: String) -> Self {
        let live = Self::default();
        let wake = Trigger::new();
        effect(move || {
            let listeners = [
                window_event_listener(ev::visibilitychange, move |_| wake.notify()),
                window_event_listener(ev::online, move |_| wake.notify()),
                window_event_listener(ev::offline, move |_| wake.notify()),
            ];
            on_cleanup(move || listeners.into_iter().for_each(|listener| listener.remove()));
        });
        effect(move || {
            wake.track();
            if !document().hidden() {
                spawn_scoped(share(url.clone(), move |news| live.hear(news)));
            }
        });
        live
    }

    fn hear(self, news: &News) {
        match news {
            News::Touched(topics) => return self.cue(Cue::Touched(topics.clone())),
            News::Opened => self.connection.stream_opened(),
            // The session or the membership may have ended, which a read will show.
            News::Refused => self.connection.stream_refused(),
        }
        self.refresh();
    }

    pub fn refresh(self) {
        self.cue(Cue::Wanted);
    }

    fn cue(self, cue: Cue) {
        self.cues.try_update_value(|cues| *cues += 1);
        self.watchers.try_update_value(|all| all.retain(|watcher| watcher.unbounded_send(cue.clone()).is_ok()));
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

    /// Calls `read` whenever a topic that it `follows` is touched, and `show` with its answer. If that gives false,
    /// there was none to be had, and it is asked for again after a while.
    pub fn watch<T, Read: Future<Output = T> + 'static>(
        self,
        follows: impl Fn() -> Vec<Topic> + 'static,
        read: impl Fn() -> Read + 'static,
        show: impl Fn(T) -> bool + Copy + 'static,
    ) -> Watch {
        let read = move || {
            let finished = self.writes.get_value().finished;
            // A read that overlaps a write could take back an edit that the page already shows.
            let is_alone = move || self.writes.try_get_value().is_some_and(|writes| writes.started == finished);
            read().map(move |answer| !is_alone() || show(answer)).boxed_local()
        };
        let (watch, cues) = mpsc::unbounded();
        if IN_BROWSER {
            self.start(watch.clone(), Watcher { cues, follows: Box::new(follows), read: Box::new(read) });
        }
        Watch(watch)
    }

    fn start(self, cues: mpsc::UnboundedSender<Cue>, watcher: Watcher) {
        let mut unstarted = Some((cues, watcher));
        effect(move || {
            if let Some((cues, watcher)) = unstarted.take() {
                self.watchers.write_value().push(cues);
                spawn_scoped(watcher.run());
            }
        });
    }
}

/// Runs a task for as long as the current reactive owner lives.
fn spawn_scoped(task: impl Future<Output = ()> + 'static) {
    let (task, handle) = abortable(task);
    spawn_local(async move { _ = task.await });
    on_cleanup(move || handle.abort());
}
