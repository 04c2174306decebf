//! Whether the server can be reached, the edits that wait for it, and the notice that says so.

use std::time::Duration;

use baton_domain::Code;
use leptos::ev;
use leptos::prelude::*;

use super::sleep;
use crate::Failure;
use crate::ui::{Icon, effect};

const RESEND: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Default)]
pub struct Connection(RwSignal<State>);

#[derive(Clone, Copy, Default)]
struct State {
    /// Why the event stream is down, if it is.
    outage: Option<Outage>,
    /// Whether an edit has failed to get through, and is being sent again.
    stalled: bool,
    /// The edits that have no answer yet.
    waiting: u32,
}

#[derive(Clone, Copy)]
enum Outage {
    Offline,
    NoAnswer,
}

impl Connection {
    pub(super) fn stream_opened(self) {
        self.0.update(|state| state.outage = None);
    }

    /// The browser's word only chooses the wording: with no network, a server on the same machine still answers.
    pub(super) fn stream_refused(self) {
        let outage = if window().navigator().on_line() { Outage::NoAnswer } else { Outage::Offline };
        self.0.update(|state| state.outage = Some(outage));
    }

    pub(super) fn is_down(self) -> bool {
        self.state().outage.is_some()
    }

    /// Whether a write would have to wait its turn until the server is back.
    pub(super) fn is_stalled(self) -> bool {
        self.state().stalled
    }

    /// Counts an edit as waiting until it has its answer.
    pub(super) async fn awaiting<T>(self, answer: impl Future<Output = T>) -> T {
        self.0.try_update(|state| state.waiting += 1);
        let answer = answer.await;
        self.0.try_update(|state| state.waiting -= 1);
        answer
    }

    /// Sends until the server answers. Only for what may arrive twice, because it may be the answer that was lost.
    pub(super) async fn insist<T, Sent>(self, send: impl Fn() -> Sent) -> Result<T, Failure>
    where
        Sent: Future<Output = Result<T, Failure>>,
    {
        loop {
            let outcome = send().await;
            // A proxy answers for a server that is down, which the stream then tells from a passing fault.
            let lost = outcome.as_ref().is_err_and(|failure| {
                *failure == Failure::unreachable() || failure.code() == Code::Unavailable && self.is_down()
            });
            if self.0.try_update(|state| state.stalled = lost).is_none() || !lost {
                return outcome;
            }
            sleep(RESEND).await;
        }
    }

    fn state(self) -> State {
        self.0.try_get_untracked().unwrap_or_default()
    }

    pub(super) fn notice(self) -> AnyView {
        effect(move || {
            let warning = window_event_listener(ev::beforeunload, move |event| {
                if self.is_stalled() {
                    event.prevent_default();
                }
            });
            on_cleanup(move || warning.remove());
        });
        let words = Memo::new(move |_| self.0.get().in_words());
        let notice = move |(cause, effect): (&'static str, String)| {
            view! {
                <p class="notice warning">
                    {Icon::Offline.view()} <span>
                        <b>{cause}</b>
                        " "
                        {effect}
                    </span>
                </p>
            }
        };
        view! {
            <div class="connection" aria-live="polite">
                {move || words.get().map(notice)}
            </div>
        }
        .into_any()
    }
}

impl State {
    /// What is wrong, and what it means for the viewer.
    fn in_words(self) -> Option<(&'static str, String)> {
        let cause = match self.outage.or(self.stalled.then_some(Outage::NoAnswer))? {
            Outage::Offline => "You are offline.",
            Outage::NoAnswer => "Reconnecting to the server…",
        };
        let effect = match self.waiting {
            0 => "This page may be out of date.".to_owned(),
            1 => "1 change is waiting to be saved, so keep this tab open.".to_owned(),
            many => format!("{many} changes are waiting to be saved, so keep this tab open."),
        };
        Some((cause, effect))
    }
}
