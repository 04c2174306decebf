//! When the tickets that a project has today will be done.

use jiff::civil::Date;
use serde::Serialize;

use super::chains::{Chains, whole_days};
use super::{Pace, Risk, Schedule, add_days, days_between};

const FUTURES: usize = 1_000;
const MOST_RISKS: usize = 100;

vocabulary! {
    pub enum Health("health") {
        /// The chance of the target is at least 85%, and no ticket is planned for after it.
        OnTrack = "on_track",
        AtRisk = "at_risk",
        /// The chance of the target is under 50%, or it has passed.
        Late = "late" | "off track",
    }
}

impl Health {
    pub const fn label(self) -> &'static str {
        match self {
            Self::OnTrack => "On track",
            Self::AtRisk => "At risk",
            Self::Late => "Late",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Forecast {
    /// The day by which all is done in 15% of the simulated futures.
    pub p15: Option<Date>,
    /// The same for half of them.
    pub p50: Option<Date>,
    /// The same for 85% of them.
    pub p85: Option<Date>,
    /// Why any of those is null.
    pub reason: Option<String>,
    pub target_date: Option<Date>,
    /// The share of the futures in which all is done by the target date, rounded down. Futures start
    /// tomorrow, so on that day itself it is null.
    pub chance_percent: Option<i64>,
    /// Null without a target date, or while nothing can be said.
    pub health: Option<Health>,
    /// The tickets that are neither done nor cancelled.
    pub remaining: i64,
    /// The days of history that it rests on.
    pub history_days: i64,
    /// The tickets that were finished in them.
    pub history_tickets: i64,
    /// The oldest 100.
    pub at_risk: Vec<Risk>,
    pub omitted_at_risk: usize,
}

impl Schedule {
    /// `dice` gives a number below its argument. A future ends when both the pace and the slowest chain allow.
    pub fn forecast(&self, pace: Result<Pace, String>, today: Date, dice: &mut impl FnMut(usize) -> usize) -> Forecast {
        let (remaining, target_date) = (self.tickets.len() as i64, self.project.target_date);
        let mut forecast = Forecast { remaining, target_date, ..Forecast::default() };
        if remaining == 0 {
            return Forecast { reason: Some("There are no unfinished tickets.".into()), ..forecast };
        }
        let chains = match pace {
            Ok(pace) => {
                let chains = Chains::of(self, today, pace.usual_hours());
                let slowest = chains.slowest();
                let future = |_| {
                    let hours = slowest.iter().fold(0, |free, step| step.end_after(free, pace.draw_hours(dice)));
                    pace.draw_days(remaining, today, dice).max(whole_days(hours))
                };
                forecast.read_off((0..FUTURES).map(future).collect(), today);
                (forecast.history_days, forecast.history_tickets) = pace.basis();
                Some(chains)
            }
            Err(reason) => {
                forecast.reason = Some(reason);
                None
            }
        };
        forecast.health = target_date.and_then(|target| self.health(target, forecast.chance_percent, today));
        forecast.at_risk = self.risks(today, chains.as_ref());
        forecast.omitted_at_risk = forecast.at_risk.len().saturating_sub(MOST_RISKS);
        forecast.at_risk.truncate(MOST_RISKS);
        forecast
    }

    fn health(&self, target: Date, chance_percent: Option<i64>, today: Date) -> Option<Health> {
        let runs_over = self.tickets.iter().filter_map(|ticket| ticket.dates().span()).any(|(_, last)| last > target);
        match chance_percent {
            _ if target < today => Some(Health::Late),
            Some(..50) => Some(Health::Late),
            Some(..85) => Some(Health::AtRisk),
            _ if runs_over || target == today => Some(Health::AtRisk),
            chance => chance.map(|_| Health::OnTrack),
        }
    }
}

impl Forecast {
    /// `futures` holds the days that each takes.
    fn read_off(&mut self, mut futures: Vec<i64>, today: Date) {
        futures.sort_unstable();
        let date = |percent: usize| {
            let days = futures[futures.len() * percent / 100 - 1];
            (days <= Pace::HORIZON).then(|| add_days(today, days))
        };
        [self.p15, self.p50, self.p85] = [15, 50, 85].map(date);
        self.reason = self.p85.is_none().then(|| "At this pace it may take more than five years.".into());
        self.chance_percent = self.target_date.filter(|&target| target != today).map(|target| {
            let left = days_between(today, target).min(Pace::HORIZON);
            (futures.partition_point(|&days| days <= left) * 100 / futures.len()) as i64
        });
    }
}
