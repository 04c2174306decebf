//! The browser's storage. Where it is forbidden or full, nothing is kept.

use leptos::prelude::window;

pub struct Storage(web_sys::Storage);

pub fn local_storage() -> Option<Storage> {
    window().local_storage().ok()?.map(Storage)
}

/// This tab's own.
pub fn session_storage() -> Option<Storage> {
    window().session_storage().ok()?.map(Storage)
}

impl Storage {
    pub fn get_item(&self, key: &str) -> Option<String> {
        self.0.get_item(key).ok()?
    }

    pub fn set_item(&self, key: &str, value: &str) {
        _ = self.0.set_item(key, value);
    }

    pub fn remove_item(&self, key: &str) {
        _ = self.0.remove_item(key);
    }

    pub fn keys(&self, prefix: &str) -> Vec<String> {
        (0..).map_while(|index| self.0.key(index).ok()?).filter(|key| key.starts_with(prefix)).collect()
    }

    pub fn remove_all(&self, prefix: &str) {
        self.keys(prefix).iter().for_each(|key| self.remove_item(key));
    }
}
