//! The frame of a chart by day.

use baton_domain::schedule::{add_days, days_between};
use jiff::civil::Date;
use leptos::prelude::*;

use super::parts::{percent, short_day};

/// The days along the chart, and the tickets up it. Each day is a band, so a project's first day already shows.
pub struct Axes {
    first: Date,
    days: i64,
    /// Tickets from one grid line to the next.
    step: i64,
    top: i64,
}

impl Axes {
    /// `most` is the largest amount to show.
    pub fn new(first: Date, days: i64, most: i64) -> Self {
        let mut round_steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
        let step = round_steps.find(|step| most / step < 6).unwrap_or(most);
        Self { first, days, step, top: (most / step + 1) * step }
    }

    /// Where a day's band starts (0), has its middle (0.5) or ends (1).
    pub fn x(&self, date: Date, within: f64) -> f64 {
        (days_between(self.first, date) as f64 + within) * 100.0 / self.days as f64
    }

    pub fn y(&self, tickets: i64) -> f64 {
        100.0 - tickets as f64 * 100.0 / self.top as f64
    }

    pub fn grid(&self) -> AnyView {
        let level = |tickets: i64| {
            let y = percent(self.y(tickets));
            view! {
                <line class="grid" x2="100%" y1=y.clone() y2=y.clone() />
                <text x="-8" y=y dy="4" text-anchor="end">
                    {tickets}
                </text>
            }
        };
        let date = |offset: i64| {
            let date = add_days(self.first, offset);
            let text = if self.days > 365 { date.strftime("%b %Y").to_string() } else { short_day(date) };
            view! {
                <text x=percent(self.x(date, 0.5)) y="100%" dy="18" text-anchor="middle">
                    {text}
                </text>
            }
        };
        let levels = (0..=self.top).step_by(self.step as usize).map(level).collect_view();
        let dates = (0..self.days).step_by((self.days as usize - 1) / 4 + 1).map(date).collect_view();
        (levels, dates).into_any()
    }
}
