//! The one way in which a page reads: with loading, failure and live updates taken care of.

use baton_domain::Code;
use baton_domain::live::Topic;
use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::first_read::first_read;
use super::frame::{FrameSource, with_frame};
use super::use_workspace;
use crate::failure::{Failure, FailurePage, caught};
use crate::ui::{Each, Notice, effect, loading};

/// Reads what `key` names, and renders the children once for it. Later reads only change the signal that the children
/// are given, so focus, open pickers and typed text stay. When the key changes, the old content shows until the new is
/// there.
#[component]
pub fn Loaded<K, T, Read, Content>(
    key: impl Fn() -> K + Send + Sync + 'static,
    /// Takes the workspace's slug and the key.
    read: impl Fn(String, K) -> Read + Copy + Send + Sync + 'static,
    /// What must be touched for it to be read again. By default that is any event.
    #[prop(optional)]
    follows: Option<fn(&T) -> Vec<Topic>>,
    children: impl Fn(Signal<T>) -> Content + Clone + Send + Sync + 'static,
) -> impl IntoView
where
    K: Clone + PartialEq + Send + Sync + 'static,
    T: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static,
    Read: Future<Output = Result<T, Failure>> + Send + 'static,
    Content: IntoView + 'static,
{
    let (workspace, frame) = (use_workspace(), expect_context::<FrameSource>());
    let key = Memo::new(move |_| key());
    let (first_key, cues) = (key.get_untracked(), workspace.live.cues.get_value());
    let first = first_read(caught(read(workspace.slug(), first_key.clone())));

    let content = Suspend::new(async move {
        let (frame, first) = (frame.ready().await.ok()?, first.await);
        Some(with_frame(
            frame,
            Box::new(move || {
                let shown = RwSignal::new(Shown {
                    serial: 0,
                    key: first_key,
                    data: first.map(ArcRwSignal::new),
                    stale: None,
                    redactions: workspace.live.redactions.get_value(),
                });
                let read_again = move || {
                    let (key, redactions) = (key.get(), workspace.live.redactions.get_value());
                    let answer = read(workspace.slug(), key.clone());
                    async move { (key, redactions, answer.await) }
                };
                let follows = move || match (&shown.read().data, follows) {
                    (Ok(data), Some(follows)) => follows(&data.read()),
                    _ => vec![Topic::Log],
                };
                let show = move |(key, redactions, answer)| {
                    let is_answered = Failure::is_answer(&answer);
                    shown.write().update(key, redactions, answer, workspace.live.connection.is_down());
                    is_answered
                };
                let watch = workspace.live.watch(follows, read_again, show);
                let mut has_run = false;
                effect(move || {
                    // The key, or what it names, can also change while the first read is under way.
                    let has_moved = key.get() != shown.read_untracked().key;
                    if std::mem::replace(&mut has_run, true) || has_moved || workspace.live.cues.get_value() != cues {
                        watch.start_over();
                    }
                });

                let stale = stale_notice(Box::new(move || shown.read().stale.clone()));
                let render = move |_| match shown.read_untracked().data.clone() {
                    Ok(data) => untrack(|| children(data.into()).into_any()),
                    Err(failure) => view! { <FailurePage failure /> }.into_any(),
                };
                view! {
                    {stale}
                    <Each each=move || [shown.read().serial] key=|serial| *serial children=render />
                }
                .into_any()
            }),
        ))
    });
    view! { <Suspense fallback=loading>{content}</Suspense> }.into_any()
}

fn stale_notice(why: Box<dyn Fn() -> Option<String> + Send>) -> AnyView {
    let notice = |why| {
        view! {
            <div class="stale">
                <Notice>{why}</Notice>
            </div>
        }
    };
    (move || why().map(notice)).into_any()
}

struct Shown<K, T> {
    /// Rises when the content must be rendered afresh.
    serial: u32,
    key: K,
    data: Result<ArcRwSignal<T>, Failure>,
    /// Why the data could not be read again.
    stale: Option<String>,
    /// How many redactions the page had heard of when the content was rendered.
    redactions: u32,
}

impl<K: PartialEq, T: PartialEq + 'static> Shown<K, T> {
    fn update(&mut self, key: K, redactions: u32, answer: Result<T, Failure>, is_down: bool) {
        self.stale = None;
        match (&self.data, answer) {
            (Ok(data), Ok(fresh)) if key == self.key && redactions == self.redactions => {
                if *data.read_untracked() != fresh {
                    data.set(fresh);
                }
            }
            // What is gone, or may no longer be seen, does not stay on the page.
            // A lost connection has a notice of its own.
            (Ok(_), Err(failure)) if key == self.key && failure.code() != Code::NotFound => {
                self.stale = (!is_down && failure != Failure::unreachable()).then(|| failure.to_string());
            }
            (_, answer) => {
                *self =
                    Self { serial: self.serial + 1, key, data: answer.map(ArcRwSignal::new), stale: None, redactions }
            }
        }
    }
}
