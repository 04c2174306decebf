//! Where days lie along a timeline. The server draws by it, and the client moves bars by it.

use baton_domain::schedule::{Dates, days_between};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calendar {
    pub first: Date,
    pub days: i64,
    /// In pixels.
    pub day_width: i64,
    pub today: Date,
}

impl Calendar {
    /// Where the day begins. One that is off the calendar lies at its edge.
    pub fn x(&self, date: Date) -> i64 {
        days_between(self.first, date).clamp(0, self.days - 1) * self.day_width
    }

    /// The left and the right end of a bar. One without dates waits at today.
    pub fn ends(&self, dates: Dates) -> (i64, i64) {
        let (first, last) = dates.span().unwrap_or((self.today, self.today));
        (self.x(first), self.x(last) + self.day_width)
    }
}
