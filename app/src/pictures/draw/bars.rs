//! A small chart of one of an agent's figures, with a bar for each day.

use baton_domain::pictures::{AgentFigures, DayFigures, Figures};
use leptos::prelude::*;

use super::parts::{percent, short_day};
use baton_domain::schedule::days_between;

/// A bar from the bottom up: the class and the amount of each of its pieces.
pub type Stack = Vec<(&'static str, i64)>;

/// The least height of a piece, so that a day with a small amount differs from a day with no data.
const SLIVER: f64 = 4.0;

pub fn bars(
    agent: &AgentFigures,
    name: &str,
    stack: fn(&Figures) -> Stack,
    words: fn(&Figures) -> Option<String>,
) -> AnyView {
    let total = |day: &DayFigures| stack(&day.figures).iter().map(|&(_, amount)| amount as f64).sum::<f64>();
    let tallest = agent.days.iter().map(total).fold(1.0, f64::max);
    let band = 100.0 / (days_between(agent.from, agent.until) + 1) as f64;

    let bar = |day: &DayFigures| {
        let (left, mut top) = (days_between(agent.from, day.date) as f64 * band, 100.0);
        let piece = |(class, amount): (&'static str, i64)| {
            let height = (amount as f64 * 100.0 / tallest).max(SLIVER);
            top -= height;
            let [x, y, width, height] = [left + band * 0.1, top, band * 0.8, height].map(percent);
            view! { <rect class=class x=x y=y width=width height=height /> }
        };
        let pieces = stack(&day.figures).into_iter().map(piece).collect_view();
        let text = format!("{}: {}", short_day(day.date), words(&day.figures)?);
        Some(view! {
            {pieces}
            <rect class="tip" x=percent(left) width=percent(band) height="100%">
                <title>{text}</title>
            </rect>
        })
    };
    view! {
        <svg class="bars" role="img" aria-label=format!("{name} by day")>
            {agent.days.iter().filter_map(bar).collect_view()}
            <line class="grid" x2="100%" y1="100%" y2="100%" />
            <text y="100%" dy="15">
                {short_day(agent.from)}
            </text>
            <text x="100%" y="100%" dy="15" text-anchor="end">
                {short_day(agent.until)}
            </text>
        </svg>
    }
    .into_any()
}
