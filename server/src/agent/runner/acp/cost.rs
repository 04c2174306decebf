//! An agent reports its session's running total, and Baton takes what a run adds.

#[derive(Default)]
pub struct Meter {
    total: f64,
    spent: f64,
    reported_cents: i64,
}

impl Meter {
    /// For a session that has cost this much already.
    pub fn at(total: f64) -> Self {
        Self { total, ..Self::default() }
    }

    /// The cents to add, rounded up. An agent that knows no prices reports 0, which leaves the cost unknown.
    pub fn read(&mut self, total: f64) -> Option<i64> {
        if total <= 0.0 {
            return None;
        }
        // One that has been started again may count from nothing.
        self.spent += if total < self.total { total } else { total - self.total };
        self.total = total;
        let cents = (self.spent * 100.0 - 1e-6).ceil() as i64;
        Some(cents - std::mem::replace(&mut self.reported_cents, cents)).filter(|&more| more > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_pays_for_what_it_adds_to_the_total() {
        let mut meter = Meter::at(1.0);
        let added = [0.0, 1.0, 1.004, 1.009, 1.07, 0.1].map(|total| meter.read(total));
        assert_eq!(added, [None, None, Some(1), None, Some(6), Some(10)]);
    }
}
