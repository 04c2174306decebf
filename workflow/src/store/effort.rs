//! How much the database has been asked to do. Unlike time, it is the same from one run to the next.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    pub statements: u64,
    /// Of SQLite's virtual machine, which takes about ten for a row. PostgreSQL does not tell.
    pub steps: u64,
}

impl std::ops::Sub for Effort {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self { statements: self.statements - earlier.statements, steps: self.steps - earlier.steps }
    }
}

#[derive(Default)]
pub(super) struct Odometer {
    statements: AtomicU64,
    steps: AtomicU64,
}

impl Odometer {
    pub fn count_statement(&self) {
        self.statements.fetch_add(1, Relaxed);
    }

    pub fn count_steps(&self, steps: u64) {
        self.steps.fetch_add(steps, Relaxed);
    }

    pub fn read(&self) -> Effort {
        Effort { statements: self.statements.load(Relaxed), steps: self.steps.load(Relaxed) }
    }
}
