//! Unsent text, kept in the browser. Where storage is off or full, text lasts as long as its page.
//!
//! A tab has its own drafts, which no other tab touches. The latest of each is also kept for tabs that have none.

use leptos::prelude::*;

use crate::ui::dom::listen;
use crate::ui::effect;
use crate::ui::storage::{local_storage, session_storage};
use crate::workspace::use_frame;

/// It is also a key by itself, there for as long as nobody has signed out.
const PREFIX: &str = "baton.draft.";

/// Set for a moment to the place and the text of a draft that has been sent.
const SENT: &str = "baton.sent";

/// One draft's place in storage. Unlike a [`Draft`], it can be used after its page is gone.
#[derive(Clone)]
pub struct Slot(String);

impl Slot {
    pub fn get(&self) -> Option<String> {
        session_storage().and_then(|own| own.get_item(&self.0)).or_else(|| local_storage()?.get_item(&self.0))
    }

    pub fn set(&self, value: &str) {
        for storage in [session_storage(), local_storage()].into_iter().flatten() {
            storage.set_item(PREFIX, "");
            storage.set_item(&self.0, value);
        }
    }

    pub fn clear(&self) {
        let held = self.get();
        for storage in
            [session_storage(), local_storage()].into_iter().flatten().filter(|it| it.get_item(&self.0) == held)
        {
            storage.remove_item(&self.0);
        }
    }

    /// Changes the text that is kept, if any is.
    pub fn rewrite(&self, change: impl FnOnce(&str) -> String) {
        let Some(kept) = self.get() else { return };
        match kept.split_once(' ').map(|(base, text)| (base, change(text))) {
            Some((base, text)) if !text.is_empty() => self.set(&format!("{base} {text}")),
            _ => self.clear(),
        }
    }

    /// This draft has been sent, so a tab that holds a copy of it can let that go.
    pub fn tell_other_tabs(&self) {
        if let Some((shared, sent)) = local_storage().zip(self.get()) {
            shared.set_item(SENT, &format!("{}\n{sent}", self.0));
            shared.remove_item(SENT);
        }
    }

    /// A place for a note on this draft.
    pub fn beside(&self, name: &str) -> Self {
        Self(format!("{}.{name}", self.0))
    }
}

/// What one person is writing at one place of one workspace.
#[derive(Clone, Copy)]
pub struct Draft {
    slot: StoredValue<Slot>,
    /// The version of the text that it rewrites, or 0 for a new text.
    base: StoredValue<i64>,
}

impl Draft {
    pub fn at(place: &str) -> Self {
        let frame = use_frame().read_untracked();
        let person = frame.me.as_ref().map(|me| me.id.to_string()).unwrap_or_default();
        let slot = Slot(format!("{PREFIX}{}.{person}.{place}", frame.workspace.id));
        Self { slot: StoredValue::new(slot), base: StoredValue::new(0) }
    }

    pub fn slot(self) -> Slot {
        self.slot.get_value()
    }

    pub fn base(self) -> i64 {
        self.base.get_value()
    }

    pub fn begin_from(self, version: i64) {
        self.base.set_value(version);
    }

    /// The text that was kept. The draft goes on from the version that was kept with it.
    pub fn resume(self) -> Option<String> {
        let kept = self.slot().get()?;
        let (base, text) = kept.split_once(' ')?;
        self.begin_from(base.parse().ok()?);
        Some(text.to_owned())
    }

    pub fn keep(self, text: &str) {
        self.slot().set(&format!("{} {text}", self.base()));
    }

    pub fn discard(self) {
        self.slot.try_with_value(Slot::clear);
    }
}

/// A tab that closes leaves its drafts for the next, even if another tab has written at the same place since. Signing
/// out in another tab ends them.
pub fn hand_on_drafts() {
    effect(|| {
        listen("storage", |change: web_sys::StorageEvent| {
            let Some((own, shared)) = session_storage().zip(local_storage()) else { return };
            let sent = change.new_value().filter(|_| change.key().as_deref() == Some(SENT)).unwrap_or_default();
            match sent.split_once('\n') {
                Some((place, text)) if own.get_item(place).as_deref() == Some(text) => own.remove_item(place),
                _ if shared.get_item(PREFIX).is_none() => own.remove_all(PREFIX),
                _ => {}
            }
        });
        listen("pagehide", |_: web_sys::Event| {
            let shared = local_storage().filter(|shared| shared.get_item(PREFIX).is_some());
            let Some((own, shared)) = session_storage().zip(shared) else { return };
            for key in own.keys(PREFIX) {
                own.get_item(&key).inspect(|value| shared.set_item(&key, value));
            }
        });
    });
}

/// Leaves nothing of one person's for the next at this browser.
pub fn discard_all_drafts() {
    [session_storage(), local_storage()].iter().flatten().for_each(|storage| storage.remove_all(PREFIX));
}
