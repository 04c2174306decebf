//! The one source of time. Tests hold it still and move it by hand.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use jiff::{SignedDuration, Timestamp};

#[derive(Clone, Debug)]
pub struct Clock(Option<Arc<AtomicI64>>);

impl Clock {
    pub fn system() -> Self {
        Self(None)
    }

    /// A clock that shows `start` until it is advanced. Its clones move with it.
    pub fn fixed(start: Timestamp) -> Self {
        Self(Some(Arc::new(AtomicI64::new(start.as_microsecond()))))
    }

    pub(crate) fn is_fixed(&self) -> bool {
        self.0.is_some()
    }

    /// In whole microseconds, as times are stored.
    pub fn now(&self) -> Timestamp {
        let micros = self.0.as_ref().map_or_else(|| Timestamp::now().as_microsecond(), |at| at.load(Ordering::SeqCst));
        Timestamp::from_microsecond(micros).unwrap_or(Timestamp::MAX)
    }

    /// Moves a fixed clock. The system's clock takes no notice.
    pub fn advance(&self, by: SignedDuration) {
        if let Some(at) = &self.0 {
            at.fetch_add(by.as_micros() as i64, Ordering::SeqCst);
        }
    }
}
