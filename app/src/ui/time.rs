//! Times in the viewer's zone. The server does not know that zone, so it and the hydrating client both render UTC,
//! and the client corrects the text once the page is its own.

use std::time::Duration;

use baton_domain::schedule::Dates;
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::effect;

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

#[derive(Clone, Copy)]
pub struct Clock {
    /// The server's time when it rendered the page.
    rendered_at: Timestamp,
    /// The browser's time, once the client runs.
    ticking: RwSignal<Option<Timestamp>>,
}

pub fn provide_clock(rendered_at: Timestamp) {
    let ticking = RwSignal::new(None);
    provide_context(Clock { rendered_at, ticking });
    follow_time(ticking, Duration::from_secs(30));
}

fn follow_time(now: RwSignal<Option<Timestamp>>, period: Duration) {
    let tick = move || now.set(Timestamp::from_millisecond(js_sys::Date::now() as i64).ok());
    effect(tick);
    every(period, tick);
}

/// Calls `tick` in the browser, for as long as the calling component shows.
pub fn every(period: Duration, tick: impl Fn() + Copy + 'static) {
    effect(move || {
        if let Ok(interval) = set_interval_with_handle(tick, period) {
            on_cleanup(move || interval.clear());
        }
    });
}

/// The name of the browser's time zone, like `Europe/Paris`. Only an event handler may ask.
pub fn time_zone() -> Option<String> {
    let options = js_sys::Intl::DateTimeFormat::default().resolved_options();
    js_sys::Reflect::get(&options, &"timeZone".into()).ok()?.as_string()
}

pub fn use_clock() -> Clock {
    expect_context()
}

impl Clock {
    pub fn today(self) -> Date {
        self.local(self.now()).date()
    }

    /// The viewer's distance from UTC at an instant.
    pub fn offset(self, at: Timestamp) -> Offset {
        if self.ticking.read().is_none() {
            return Offset::UTC;
        }
        let minutes_behind = js_sys::Date::new(&JsValue::from_f64(at.as_millisecond() as f64)).get_timezone_offset();
        Offset::from_seconds((minutes_behind * -60.0) as i32).unwrap_or(Offset::UTC)
    }

    pub fn now(self) -> Timestamp {
        self.ticking.get().unwrap_or(self.rendered_at)
    }

    /// "3h", for a narrow column. It is right for now: the caller's view must follow the clock.
    pub fn age(self, at: Timestamp) -> impl IntoView {
        view! {
            <time datetime=at.to_string() title=self.exact(at)>
                {self.relative(at, ["now", ""])}
            </time>
        }
    }

    fn local(self, at: Timestamp) -> DateTime {
        self.offset(at).to_datetime(at)
    }

    fn exact(self, at: Timestamp) -> String {
        let local = self.local(at);
        let zone = if self.ticking.read().is_none() { " UTC" } else { "" };
        format!("{}, {:02}:{:02}{zone}", day(local.date()), local.hour(), local.minute())
    }

    /// Minutes, hours or days for the past month, and a date for anything else.
    fn relative(self, at: Timestamp, [just_now, suffix]: [&str; 2]) -> String {
        match (self.now().as_second() - at.as_second()) / 60 {
            -5..1 => just_now.to_owned(),
            minutes @ 1..60 => format!("{minutes}m{suffix}"),
            minutes @ 60..1440 => format!("{}h{suffix}", minutes / 60),
            minutes @ 1440..43200 => format!("{}d{suffix}", minutes / 1440),
            _ => match self.local(at).date() {
                date if !suffix.is_empty() => day(date),
                date if date.year() == self.today().year() => format!("{} {}", month(date), date.day()),
                date => format!("{} {}", month(date), date.year()),
            },
        }
    }
}

/// A calendar day, which is the same in every zone.
pub fn day(date: Date) -> String {
    format!("{} {}, {}", month(date), date.day(), date.year())
}

/// "Mar 2, 2027 – Mar 9, 2027", or the one day.
pub fn days(dates: Dates) -> Option<String> {
    dates.span().map(|(first, last)| if first == last { day(first) } else { format!("{} – {}", day(first), day(last)) })
}

fn month(date: Date) -> &'static str {
    MONTHS[date.month() as usize - 1]
}

fn time(at: Timestamp, text: fn(Clock, Timestamp) -> String) -> impl IntoView {
    let clock = use_clock();
    view! {
        <time datetime=at.to_string() title=move || clock.exact(at)>
            {move || text(clock, at)}
        </time>
    }
}

/// "3h ago", for a sentence.
#[component]
pub fn Time(at: Timestamp) -> impl IntoView {
    time(at, |clock, at| clock.relative(at, ["just now", " ago"]))
}

/// The date and the time of day.
#[component]
pub fn Moment(at: Timestamp) -> impl IntoView {
    time(at, Clock::exact)
}

/// "12:05 left", by the second.
#[component]
pub fn Countdown(until: Timestamp) -> impl IntoView {
    let (clock, now) = (use_clock(), RwSignal::new(None));
    follow_time(now, Duration::from_secs(1));
    let left = move || (until.as_second() - now.get().unwrap_or_else(|| clock.now()).as_second()).max(0);
    let text = move || match left() {
        left @ ..3600 => format!("{}:{:02} left", left / 60, left % 60),
        left => format!("{}h {:02}m left", left / 3600, left / 60 % 60),
    };
    view! {
        <time role="timer" datetime=until.to_string() title=move || clock.exact(until)>
            {text}
        </time>
    }
}
