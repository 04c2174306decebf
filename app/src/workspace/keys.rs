//! Idempotency keys. A command keeps its key until it has an answer, so sending it again after a lost one, from any
//! form or button and after a reload too, does nothing twice. Once another command is answered, it is a new wish.

use super::Order;
use crate::ui::storage::session_storage;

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

/// The key of an earlier try that had no answer.
pub fn unanswered(order: &Order) -> Option<String> {
    session_storage()?.get_item(&place_of(order))
}

pub fn keep(order: &Order, key: &str) {
    session_storage().inspect(|storage| storage.set_item(&place_of(order), key));
}

pub fn of(order: &Order) -> String {
    let key = unanswered(order).unwrap_or_else(fresh);
    keep(order, &key);
    key
}

pub fn refused(order: &Order) {
    session_storage().inspect(|storage| storage.remove_item(&place_of(order)));
}

/// A command has been carried out, and its sender has moved on from any before it.
pub fn forget_all() {
    session_storage().inspect(|storage| storage.remove_all(PREFIX));
}

/// The request under this key has turned out to be done.
pub fn forget(key: &str) {
    let Some(storage) = session_storage() else { return };
    for place in storage.keys(PREFIX).iter().filter(|place| storage.get_item(place).as_deref() == Some(key)) {
        storage.remove_item(place);
    }
}
