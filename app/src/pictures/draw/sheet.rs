//! What both timelines are drawn on: names down the side, days along the top, and arrows between rows.

use baton_domain::schedule::{add_days, days_between};
use jiff::civil::{Date, Weekday};
use leptos::prelude::*;

use super::parts::short_day;
use crate::pictures::calendar::Calendar;
use crate::ui::day;

/// Where rows are higher, as for touch, the stylesheet stretches the drawing to match.
pub const ROW: i64 = 36;
const AXIS: i64 = 40;

impl Calendar {
    /// In pixels, so that it fills a wide screen.
    const LEAST_WIDTH: i64 = 1_600;
    const MOST_DAYS_AHEAD: i64 = 730;
    /// Further from today, a day is named with its year.
    const DAYS_NEAR: i64 = 180;

    /// In whole weeks, and with room to move a bar beyond the others.
    pub fn around(dates: impl Iterator<Item = Date>, today: Date, most_days_back: i64) -> Self {
        let offsets = dates.map(|date| days_between(today, date).clamp(-most_days_back, Self::MOST_DAYS_AHEAD));
        let (from, to) = offsets.fold((0, 0), |(from, to), offset| (offset.min(from), offset.max(to)));
        let first = add_days(today, from - 2);
        let first = add_days(first, -i64::from(first.weekday().to_monday_zero_offset()));
        let needed = days_between(first, today) + to + 14;
        let day_width = match needed {
            ..=70 => 16,
            71..=126 => 12,
            _ => 8,
        };
        let days = needed.max(Self::LEAST_WIDTH / day_width) / 7 * 7;
        Self { first, days, day_width, today }
    }

    /// The middle of a day.
    pub fn middle(&self, date: Date) -> i64 {
        self.x(date) + self.day_width / 2
    }

    fn dates(&self) -> impl Iterator<Item = Date> + use<> {
        let first = self.first;
        (0..self.days).map(move |offset| add_days(first, offset))
    }

    /// `names` has an item for each row, and `marks` is all that is drawn on the rows.
    pub fn sheet(&self, label: &'static str, target: Option<Date>, names: Vec<AnyView>, marks: AnyView) -> String {
        let (width, height) = (self.days * self.day_width, names.len() as i64 * ROW);
        let week = |monday: Date| {
            let is_named = self.day_width >= 12 || days_between(self.first, monday) % 14 == 0;
            let is_far = days_between(self.today, monday).abs() > Self::DAYS_NEAR;
            is_named.then(|| {
                view! {
                    <text x=self.x(monday) + 3 y="33">
                        {if is_far { day(monday) } else { short_day(monday) }}
                    </text>
                }
            })
        };
        let weekend =
            |saturday| view! { <rect class="weekend" x=self.x(saturday) width=2 * self.day_width height="100%" /> };
        let on = |weekday| self.dates().filter(move |date| date.weekday() == weekday);
        let lines = [("today", "Today", Some(self.today)), ("target", "Target", target)];
        let lines: Vec<_> = lines.into_iter().filter_map(|(class, name, date)| Some((class, name, date?))).collect();
        let flag = |&(class, name, date): &(&'static str, &str, Date)| {
            // Each is on the side that faces away from the other.
            let is_left = target.is_some_and(|target| (class == "today") == (self.today <= target));
            let (text, is_left) = match days_between(self.first, date) {
                ..0 => (format!("← {name}"), false),
                days if days >= self.days => (format!("{name} →"), true),
                _ => (name.to_owned(), is_left && self.x(date) >= 48),
            };
            let (dx, anchor) = if is_left { (-4, "end") } else { (4, "start") };
            view! {
                <g class=class>
                    <line x1=self.middle(date) x2=self.middle(date) y1="4" y2="18" />
                    <text x=self.middle(date) + dx y="15" text-anchor=anchor>
                        {text}
                    </text>
                </g>
            }
        };
        let line = |&(class, _, date): &(&'static str, &str, Date)| {
            view! { <line class=class x1=self.middle(date) x2=self.middle(date) y2="100%" /> }
        };
        let head = |class: &'static str| {
            view! {
                <marker
                    id=format!("head-{class}")
                    class=class
                    markerWidth="6"
                    markerHeight="6"
                    refX="6"
                    refY="3"
                    markerUnits="userSpaceOnUse"
                    orient="auto"
                >
                    <path d="M0 0l6 3-6 3z" />
                </marker>
            }
        };
        view! {
            <div class="schedule">
                <div class="schedule-corner"></div>
                <svg class="schedule-axis" width=width height=AXIS aria-hidden="true">
                    {on(Weekday::Monday).map(week).collect_view()}
                    {lines.iter().map(flag).collect_view()}
                </svg>
                <ol class="schedule-names">{names.into_iter().map(|name| view! { <li>{name}</li> }).collect_view()}</ol>
                <svg
                    class="schedule-rows"
                    width=width
                    height=height
                    viewBox=format!("0 0 {width} {height}")
                    preserveAspectRatio="none"
                    role="group"
                    aria-label=label
                >
                    <defs>{["blocking", "conflict"].map(head)}</defs>
                    {on(Weekday::Saturday).map(weekend).collect_view()}
                    {lines.iter().map(line).collect_view()}
                    {marks}
                </svg>
            </div>
        }
        .to_html()
    }
}

pub fn arrow(path: String, is_conflict: bool) -> AnyView {
    let class = if is_conflict { "conflict" } else { "blocking" };
    view! { <path class=format!("arrow {class}") d=path marker-end=format!("url(#head-{class})") /> }.into_any()
}
