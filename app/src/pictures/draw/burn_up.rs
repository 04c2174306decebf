//! The chart of a project's burn-up, with its forecast as a cone.

use baton_domain::pictures::{BurnUp, BurnUpPoint};
use baton_domain::schedule::{Forecast, days_between};
use jiff::civil::Date;
use leptos::prelude::*;

use super::axes::Axes;
use super::forecast;
use super::parts::{empty, legend, percent, table};
use crate::pictures::picture::Picture;
use crate::ui::{Icon, counted, day};

impl Axes {
    const FEWEST_DAYS: i64 = 7;
    /// The chart stretches to a target or a forecast this far off, or to one that leaves history a fifth of the width.
    const NEAR_DAYS: i64 = 120;

    fn of_burn_up(burn_up: &BurnUp, forecast: &Forecast, first: Date, today: Date) -> Self {
        let past = days_between(first, today) + 1;
        let reach = Self::NEAR_DAYS.max(past * 5);
        let days_to = |date: Option<Date>| date.map(|date| days_between(first, date) + 1);
        let to_target = days_to(burn_up.target_date).filter(|&days| days <= reach).unwrap_or(0);
        let ahead = to_target.max(days_to(forecast.p85.or(forecast.p15)).map_or(0, |days| days.min(reach)));
        let most = burn_up.points.iter().map(|point| point.scope).max().unwrap_or(0);
        Self::new(first, past.max(ahead).max(Self::FEWEST_DAYS), most)
    }

    /// From today's done tickets to the whole scope, between the 15% and the 85% date. The chart's edge cuts it off.
    fn cone(&self, today: &BurnUpPoint, forecast: &Forecast) -> Option<AnyView> {
        let [early, middle, late] = [forecast.p15?, forecast.p50?, forecast.p85?].map(|date| self.x(date, 0.5));
        let (x, y, top) = (self.x(today.date, 1.0), self.y(today.done), self.y(today.scope));
        let cone = view! {
            <svg class="cone" viewBox="0 0 100 100" preserveAspectRatio="none">
                <path class="area" d=format!("M{x:.2} {y:.2}L{early:.2} {top:.2}H{late:.2}z") />
                <path class="line" d=format!("M{x:.2} {y:.2}L{middle:.2} {top:.2}") />
                <path class="line scope" d=format!("M{x:.2} {top:.2}H100") />
            </svg>
        };
        Some(cone.into_any())
    }

    /// A line on the target's day or, if that is off the chart, a label that points to it.
    fn target(&self, target: Date) -> AnyView {
        let (x, name) = (self.x(target, 0.5), format!("Target {}", day(target)));
        let (text, line) = match x {
            ..0.0 => (format!("← {name}"), None),
            100.0.. => (format!("{name} →"), None),
            _ => (name, Some(view! { <line class="target" x1=percent(x) x2=percent(x) y1="-4" y2="100%" /> })),
        };
        let anchor = if x < 50.0 { "start" } else { "end" };
        view! {
            {line}
            <text class="target" x=percent(x.clamp(0.0, 100.0)) y="-10" text-anchor=anchor>
                {text}
            </text>
        }
        .into_any()
    }
}

pub fn draw(burn_up: &BurnUp, forecast: &Forecast, slug: &str) -> Picture {
    let points = &burn_up.points;
    let Some((first, last)) = points.first().zip(points.last()).filter(|_| points.iter().any(|it| it.scope > 0)) else {
        return empty(Icon::Chart, "Nothing to chart yet", "The burn-up starts with the project’s first ticket.");
    };
    let headline = format!("{} of {} done", last.done, counted(last.scope, "ticket"));
    let target = burn_up.target_date.map(|target| match days_between(last.date, target) {
        0 => "The target date is today. ".to_owned(),
        days @ 1.. => format!("The target date is in {}. ", counted(days, "day")),
        days => format!("The target date was {} ago. ", counted(-days, "day")),
    });
    let caption = view! {
        <h2>{headline.clone()}</h2>
        <p class="muted">{format!("{}Days run in {}.", target.unwrap_or_default(), burn_up.time_zone)}</p>
        {forecast::summary(forecast)}
        {legend(
            [("scope", "Scope"), ("done", "Done")]
                .into_iter()
                .chain(forecast.p85.map(|_| ("cone", "Forecast, 15% to 85%"))),
        )}
    };
    let row = |point: &BurnUpPoint| [day(point.date).into_any(), point.scope.into_any(), point.done.into_any()];
    let axes = Axes::of_burn_up(burn_up, forecast, first.date, last.date);
    let chart = chart(burn_up, &axes, axes.cone(last, forecast), format!("Burn-up: {headline}"));
    Picture {
        caption: caption.to_html(),
        drawing: chart.to_html(),
        findings: forecast::risks(forecast, slug).map(RenderHtml::to_html).unwrap_or_default(),
        table: table(["Day", "Scope", "Done"], points.iter().rev().map(row)),
    }
}

fn chart(burn_up: &BurnUp, axes: &Axes, cone: Option<AnyView>, label: String) -> AnyView {
    // Each point holds until the next, and today's until the day ends.
    let ends = burn_up.points.iter().skip(1).map(|next| axes.x(next.date, 0.0));
    let ends = ends.chain(burn_up.points.last().map(|today| axes.x(today.date, 1.0)));
    let spans: Vec<_> =
        burn_up.points.iter().zip(ends).map(|(point, end)| (point, axes.x(point.date, 0.0), end)).collect();

    let series = |class: &'static str, count: fn(&BurnUpPoint) -> i64| {
        let steps = spans.iter().map(|&(point, start, end)| format!("{start:.2} {:.2}H{end:.2}", axes.y(count(point))));
        let line = format!("M{}", steps.collect::<Vec<_>>().join("L"));
        view! {
            <g class=class>
                <path class="area" d=format!("{line}V100H0z") />
                <path class="line" d=line />
            </g>
        }
    };
    let tip = |&(point, start, end): &(&BurnUpPoint, f64, f64)| {
        let text = format!("{}: {} of {} done", day(point.date), point.done, point.scope);
        view! {
            <rect class="tip" x=percent(start) width=percent(end - start) height="100%">
                <title>{text}</title>
            </rect>
        }
    };
    view! {
        <div class="burn-up">
            <svg role="img" aria-label=label>
                {axes.grid()}
                <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                    {series("scope", |point| point.scope)}
                    {series("done", |point| point.done)}
                </svg>
                {cone}
                {burn_up.target_date.map(|target| axes.target(target))}
                {spans.iter().map(tip).collect_view()}
            </svg>
        </div>
    }
    .into_any()
}
