//! Tells a field that was left out of an edit from one that was set to null.

use serde::{Deserialize, Deserializer};

/// With `#[serde(default)]`: absent is `None`, and anything else is `Some`, so null is `Some(None)` where it is allowed.
pub(crate) fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}
