//! Idempotency keys. A command keeps its key until it has an answer, so sending it again after a lost one, from any
//! form or button and after a reload too, does nothing twice.

use super::Order;
use crate::ui::browser::{Storage, session_storage};

const PREFIX: &str = "baton.request.";

pub fn fresh() -> String {
    let part = || (js_sys::Math::random() * f64::from(u32::MAX)) as u32;
    format!("{:08x}{:08x}{:08x}", part(), part(), part())
}

fn place_of(order: &Order) -> String {
    let digest = std::hash::BuildHasher::hash_one(
        &std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default(),
        order.json(),
    );
    format!("{PREFIX}{}.{digest:x}", order.name())
}

pub fn of(order: &Order) -> String {
    let (storage, place) = (session_storage(), place_of(order));
    let key = storage.as_ref().and_then(|storage| storage.get_item(&place)).unwrap_or_else(fresh);
    storage.map(|storage| storage.set_item(&place, &key));
    key
}

pub fn answered(order: &Order) {
    session_storage().inspect(|storage| storage.remove_item(&place_of(order)));
}

/// A switch that has been set again: its earlier setting is a new wish from now on.
pub fn overtaken_by(order: &Order) {
    if order.name().starts_with("Set") || order.name().starts_with("Edit") {
        session_storage().inspect(|storage: &Storage| storage.remove_all(&format!("{PREFIX}{}.", order.name())));
    }
}

/// The request under this key has turned out to be done.
pub fn forget(key: &str) {
    let Some(storage) = session_storage() else { return };
    for place in storage.keys(PREFIX).iter().filter(|place| storage.get_item(place).as_deref() == Some(key)) {
        storage.remove_item(place);
    }
}
