//! Short messages in a corner: why a change was rolled back, or how to undo one.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;

use super::Icon;
use crate::ui::Each;

const LIFETIME: Duration = Duration::from_secs(10);
const MOST_UNDOS: usize = 50;

type Undo = Arc<dyn Fn() + Send + Sync>;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ToastId(u32);

#[derive(Clone)]
struct Toast {
    id: ToastId,
    text: String,
    kind: Kind,
}

#[derive(Clone, PartialEq)]
enum Kind {
    Done,
    Undoable,
    /// Holds the address of what was made.
    Made(String),
    Failed,
}

#[derive(Clone, Copy, Default)]
pub struct Toasts {
    shown: RwSignal<Vec<Toast>>,
    /// Oldest first. An undo outlives its toast, for the undo key.
    undos: StoredValue<Vec<(ToastId, Undo)>>,
    last_id: StoredValue<u32>,
}

pub fn use_toasts() -> Toasts {
    expect_context()
}

impl Toasts {
    pub fn done(self, text: impl ToString) {
        self.show(self.next_id(), text.to_string(), Kind::Done);
    }

    pub fn made(self, text: String, url: String) {
        self.show(self.next_id(), text, Kind::Made(url));
    }

    pub fn failed(self, reason: impl ToString) {
        self.show(self.next_id(), reason.to_string(), Kind::Failed);
    }

    /// Only the undo key reaches it, until it is announced.
    pub fn offer_undo(self, undo: Undo) -> ToastId {
        let id = self.next_id();
        self.undos.try_update_value(|undos| {
            undos.push((id, undo));
            undos.drain(..undos.len().saturating_sub(MOST_UNDOS));
        });
        id
    }

    /// Shows a toast with the button of an undo that is still on offer.
    pub fn announce(self, id: ToastId, text: &str) {
        if self.undos.try_with_value(|undos| undos.iter().any(|undo| undo.0 == id)) == Some(true) {
            self.dismiss(id);
            self.show(id, text.to_owned(), Kind::Undoable);
        }
    }

    /// Takes an offer back, and gives its undo if that is still unused.
    pub fn withdraw(self, id: ToastId) -> Option<Undo> {
        self.dismiss(id);
        self.undos.try_update_value(|undos| Some(undos.remove(undos.iter().position(|undo| undo.0 == id)?).1))?
    }

    /// The undo that the undo key would use.
    pub fn latest_undo(self) -> Option<ToastId> {
        self.undos.with_value(|undos| undos.last().map(|undo| undo.0))
    }

    /// Makes the latest undo take back the change before it as well.
    pub fn join_undos(self, earlier: ToastId) {
        if let Some(earlier) = self.withdraw(earlier)
            && let Some((_, latest)) = self.undos.write_value().last_mut()
        {
            let later = latest.clone();
            *latest = Arc::new(move || [&later, &earlier].into_iter().for_each(|undo| undo()));
        }
    }

    pub fn undo_latest(self) {
        match self.latest_undo() {
            Some(id) => self.undo(id),
            None => self.done("There is nothing to undo."),
        }
    }

    fn undo(self, id: ToastId) {
        if let Some(undo) = self.withdraw(id) {
            undo();
        }
    }

    fn next_id(self) -> ToastId {
        // An answer can come after the viewer has left the workspace.
        self.last_id.try_update_value(|last| *last += 1);
        ToastId(self.last_id.try_get_value().unwrap_or_default())
    }

    /// Good news replaces good news, so that a run of edits does not bury the page. A failure stays its full time.
    fn show(self, id: ToastId, text: String, kind: Kind) {
        self.shown.try_update(|shown| {
            shown.retain(|old| kind == Kind::Failed || old.kind == Kind::Failed);
            shown.push(Toast { id, text, kind });
        });
        set_timeout(move || self.dismiss(id), LIFETIME);
    }

    fn dismiss(self, id: ToastId) {
        self.shown.try_update(|shown| shown.retain(|toast| toast.id != id));
    }
}

#[component]
pub fn ToastStack() -> impl IntoView {
    let toasts = use_toasts();
    let toast = move |Toast { id, text, kind }| {
        let (role, icon) = if kind == Kind::Failed { ("alert", Icon::Alert) } else { ("status", Icon::Check) };
        let action = match kind {
            Kind::Undoable => view! {
                <button type="button" class="button" title="Undo (Z)" on:click=move |_| toasts.undo(id)>
                    "Undo"
                </button>
            }
            .into_any(),
            Kind::Made(url) => view! {
                <a class="button" href=url>
                    "Open"
                </a>
            }
            .into_any(),
            Kind::Done | Kind::Failed => ().into_any(),
        };
        view! {
            <div class="toast" role=role>
                {icon.view()}
                <p>{text}</p>
                {action}
                <button type="button" class="icon-button" aria-label="Dismiss" on:click=move |_| toasts.dismiss(id)>
                    {Icon::Close.view()}
                </button>
            </div>
        }
    };
    view! {
        <div class="toasts" aria-live="polite">
            <Each each=move || toasts.shown.get() key=|toast| (toast.id, toast.text.clone()) children=toast />
        </div>
    }
}
