//! Unsent text, kept in the browser. Where storage is off or full, text lasts as long as its page.

use leptos::prelude::*;

use crate::ui::browser::local_storage;
use crate::workspace::use_frame;

const PREFIX: &str = "baton.draft.";

/// What one person is writing at one place of one workspace.
#[derive(Clone, Copy)]
pub struct Draft {
    key: StoredValue<String>,
    /// The version of the text that it rewrites, or 0 for a new text.
    base: StoredValue<i64>,
}

impl Draft {
    pub fn at(place: &str) -> Self {
        let frame = use_frame().read_untracked();
        let person = frame.me.as_ref().map(|me| me.id.to_string()).unwrap_or_default();
        Self {
            key: StoredValue::new(format!("{PREFIX}{}.{person}.{place}", frame.workspace.id)),
            base: StoredValue::new(0),
        }
    }

    pub fn base(self) -> i64 {
        self.base.get_value()
    }

    pub fn begin_from(self, version: i64) {
        self.base.set_value(version);
    }

    /// The text that was kept. The draft goes on from the version that was kept with it.
    pub fn resume(self) -> Option<String> {
        let kept = local_storage()?.get_item(&self.key.read_value())?;
        let (base, text) = kept.split_once(' ')?;
        self.begin_from(base.parse().ok()?);
        Some(text.to_owned())
    }

    pub fn keep(self, text: &str) {
        if let Some(storage) = local_storage() {
            _ = storage.set_item(&self.key.read_value(), &format!("{} {text}", self.base()));
        }
    }

    pub fn discard(self) {
        if let Some((storage, key)) = local_storage().zip(self.key.try_get_value()) {
            storage.remove_item(&key);
        }
    }
}

/// Leaves nothing of one person's for the next at this browser.
pub fn discard_all_drafts() {
    let Some(storage) = local_storage() else { return };
    for key in js_sys::Object::keys(&storage).iter().filter_map(|key| key.as_string()) {
        if key.starts_with(PREFIX) {
            storage.remove_item(&key);
        }
    }
}
