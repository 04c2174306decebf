//! A forecast in words.

use baton_domain::schedule::{Forecast, Risk};
use leptos::prelude::*;

use crate::projects::{fact, health_badge};
use crate::tickets::ticket_link;
use crate::ui::{counted, day};

pub fn summary(forecast: &Forecast) -> Option<AnyView> {
    if forecast.remaining == 0 {
        return None;
    }
    let facts = [
        ("Outlook", forecast.health.map(health_badge)),
        ("50% likely by", forecast.p50.map(|date| day(date).into_any())),
        ("85% likely by", forecast.p85.map(|date| day(date).into_any())),
        ("Chance of the target", forecast.chance_percent.map(|percent| chance(percent).into_any())),
    ];
    let facts: Vec<_> = facts.into_iter().filter_map(|(name, value)| Some(fact(name, value?))).collect();
    let basis = (forecast.history_days > 0).then(|| {
        let (left, done) = (counted(forecast.remaining, "ticket"), forecast.history_tickets);
        format!("For the {left} left today, at the pace of {done} in the last {} days.", forecast.history_days)
    });
    let words: Vec<_> = basis.into_iter().chain(forecast.reason.clone()).collect();
    let summary = view! {
        <section class="forecast" aria-label="Forecast">
            {(!facts.is_empty()).then(|| view! { <dl class="facts">{facts}</dl> })}
            <p class="meta">{words.join(" ")}</p>
        </section>
    };
    Some(summary.into_any())
}

/// A thousand futures prove neither of the extremes.
pub fn chance(percent: i64) -> String {
    match percent {
        ..1 => "Under 1%".into(),
        100.. => "Over 99%".into(),
        _ => format!("{percent}%"),
    }
}

pub fn risks(forecast: &Forecast, slug: &str) -> Option<AnyView> {
    let item = |Risk { key, title, status, reasons }: &Risk| {
        let link = ticket_link(format!("/w/{slug}/tickets/{key}"), key, title, *status);
        view! { <li>{link.add_any_attr(leptos::attr::id(format!("risk-{key}")))} <p class="muted">{reasons.join(" ")}</p></li> }
    };
    let more = (forecast.omitted_at_risk > 0).then(|| format!("And {} more.", forecast.omitted_at_risk));
    let list = view! {
        <section class="risks" aria-label="At risk">
            <h2>"At risk"</h2>
            <ul>{forecast.at_risk.iter().map(item).collect_view()}</ul>
            {more.map(|more| view! { <p class="meta">{more}</p> })}
        </section>
    };
    (!forecast.at_risk.is_empty()).then(|| list.into_any())
}
