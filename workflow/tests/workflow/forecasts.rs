//! The clock starts on Monday, 2 March 2026.

use baton_domain::pictures::GraphNode;
use baton_domain::schedule::{Finish, Forecast, Health, Pace, Schedule, add_days, days_between};
use jiff::civil::{Date, Weekday, date};
use jiff::{Timestamp, tz::TimeZone};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
use serde_json::json;

use crate::shorthand::*;

async fn forecast(app: &Fixture) -> Forecast {
    app.forecast(&app.owner, &"Launch".into()).await.unwrap()
}

async fn aim_at(app: &Fixture, target: &str) -> Forecast {
    app.ok(&app.owner, EditProject { project: "Launch".into(), patch: from(json!({ "target_date": target })) }).await;
    forecast(app).await
}

async fn add(app: &Fixture, count: usize) -> Vec<TicketRef> {
    let mut made = Vec::new();
    for _ in 0..count {
        made.push(ticket_with(app, json!({ "project": "Launch" })).await);
    }
    made
}

/// Two tickets a day, which each take two days. It ends on 13 March.
async fn work_steadily(app: &Fixture) {
    app.ok(&app.owner, CreateProject::named("Launch")).await;
    let tickets = add(app, 18).await;
    let pair = |day: usize| tickets.chunks(2).nth(day).unwrap_or_default();
    for day in 0..11_usize {
        for (pair, status) in [(pair(day), Status::InProgress), (pair(day.wrapping_sub(2)), Status::Done)] {
            for ticket in pair {
                app.ok(&app.owner, step(ticket, status)).await;
            }
        }
        app.clock.advance(hours(24));
    }
}

#[tokio::test]
async fn the_forecast_follows_the_pace_and_then_the_slowest_chain() {
    Fixture::each(async |app| {
        work_steadily(app).await;
        assert_eq!(forecast(app).await.reason.unwrap(), "There are no unfinished tickets.");
        let left = add(app, 6).await;
        let Forecast { p50, p85, chance_percent, health, at_risk, .. } = aim_at(app, "2026-03-16").await;
        assert_eq!([p50, p85], [Some(date(2026, 3, 16)); 2]);
        assert_eq!((chance_percent, health, at_risk), (Some(100), Some(Health::OnTrack), vec![]));

        for pair in left[..3].windows(2) {
            block(app, &pair[0], &pair[1]).await;
        }
        let Forecast { p85, chance_percent, health, at_risk, .. } = forecast(app).await;
        assert_eq!((p85, chance_percent, health), (Some(date(2026, 3, 19)), Some(0), Some(Health::Late)));
        let said: Vec<_> = at_risk.iter().map(|it| format!("{}: {}", it.key, it.reasons.join(" "))).collect();
        let chain = |key, tickets, late| {
            format!("{key}: It ends a chain of {tickets} tickets, which at the usual pace runs until {late} after the target date.")
        };
        assert_eq!(said, [chain("ACME-20", 2, "1 day"), chain("ACME-21", 3, "3 days")]);

        // A start date holds a chain back, and so does the due date of another project's blocker.
        app.ok(&app.owner, edit(&left[0], json!({ "start_date": "2026-03-23" }))).await;
        assert_eq!(forecast(app).await.p50, Some(date(2026, 3, 28)));
        block(app, &ticket_with(app, json!({ "due_date": "2026-05-01" })).await, &left[5]).await;
        assert_eq!(forecast(app).await.p50, Some(date(2026, 5, 3)));
        app.ok(&app.owner, edit(&left[4], json!({ "start_date": "9999-12-31" }))).await;
        let Forecast { p15, reason, .. } = forecast(app).await;
        assert_eq!((p15, reason.unwrap().as_str()), (None, "At this pace it may take more than five years."));
    })
    .await;
}

#[tokio::test]
async fn with_too_little_history_it_gives_no_dates_and_still_names_what_is_in_the_way() {
    Fixture::each(async |app| {
        app.ok(&app.owner, CreateProject::named("Launch")).await;
        let late = ticket_with(app, json!({ "project": "Launch", "due_date": "2026-03-10" })).await;
        block(app, &late, &add(app, 1).await[0]).await;
        for _ in 0..10 {
            ticket_with(app, json!({ "project": "Launch", "status": "done" })).await;
            app.clock.advance(hours(24));
        }
        let Forecast { p50, p85, chance_percent, health, reason, at_risk, .. } = aim_at(app, "2026-04-01").await;
        assert_eq!((p50, p85, chance_percent, health), (None, None, None, None));
        assert!(reason.unwrap().ends_with("So far there have been 0 days and 0 tickets."));
        let reasons: Vec<_> = at_risk.into_iter().flat_map(|it| it.reasons).collect();
        assert_eq!(reasons, ["It was due 2 days ago.", "Its blocker ACME-1 was due 2 days ago."]);
        assert_eq!(aim_at(app, "2026-03-12").await.health, Some(Health::AtRisk));
        assert_eq!(aim_at(app, "2026-03-11").await.health, Some(Health::Late));
    })
    .await;
}

/// It finishes `speed` tickets on a working day, on average, each independently of the others.
struct SimulatedTeam {
    speed: f64,
    works_weekends: bool,
}

impl SimulatedTeam {
    fn finishes_on(&self, day: Date, rng: &mut Xoshiro256PlusPlus) -> usize {
        let is_off = !self.works_weekends && matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday);
        if is_off { 0 } else { (0..40).filter(|_| rng.random_bool(self.speed / 40.0)).count() }
    }
}

#[test]
fn the_85_percent_date_holds_for_80_to_90_percent_of_simulated_teams() {
    let (mut rng, mut dice) = (Xoshiro256PlusPlus::seed_from_u64(1), Xoshiro256PlusPlus::seed_from_u64(2));
    let (mut projects, mut held) = (0, [0; 2]);
    while projects < 400 {
        let team = SimulatedTeam { speed: rng.random_range(0.5..4.0), works_weekends: rng.random_bool(0.3) };
        let (today, mut finishes) = (add_days(date(2026, 3, 2), rng.random_range(0..7)), Vec::new());
        for day in (0..rng.random_range(14..=84)).map(|age| add_days(today, -age)) {
            let finish = Finish { at: TimeZone::UTC.to_timestamp(day.at(12, 0, 0, 0)).unwrap(), started_at: None };
            finishes.extend(vec![finish; team.finishes_on(day, &mut rng)]);
        }
        let mut left = (team.speed * rng.random_range(10.0..40.0)) as usize;
        let project = Project::blank(uuid::Uuid::nil().into(), Timestamp::UNIX_EPOCH);
        let ticket = |number| GraphNode::new(number, String::new(), String::new(), Status::Open, None);
        let schedule = Schedule { project, tickets: (0..).map(ticket).take(left).collect(), links: Vec::new() };
        let pace = Pace::of(&finishes, today, &TimeZone::UTC);
        let forecast = schedule.forecast(pace, today, &mut |sides| dice.random_range(0..sides));
        let (Some(p50), Some(p85)) = (forecast.p50, forecast.p85) else { continue };

        let mut end = today;
        while left > 0 {
            end = add_days(end, 1);
            left = left.saturating_sub(team.finishes_on(end, &mut rng));
        }
        projects += 1;
        for (held, date) in held.iter_mut().zip([p50, p85]) {
            *held += i32::from(days_between(end, date) >= 0);
        }
    }
    let [half, most] = held.map(|held| f64::from(held) * 100.0 / f64::from(projects));
    println!("The 50% date held for {half}%, and the 85% date for {most}%.");
    assert!((45.0..=62.0).contains(&half) && (80.0..=90.0).contains(&most));
}
