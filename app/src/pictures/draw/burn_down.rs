//! An iteration's figures, and the chart of what is left of it.

use baton_domain::iterations::{BurnDownPoint, IterationReport, IterationStatus, Size};
use baton_domain::tickets::TicketTag;
use leptos::prelude::*;

use super::axes::Axes;
use super::iterations::{days_of, in_words, progress_of, status_badge};
use super::parts::{legend, percent, table};
use crate::pictures::picture::Picture;
use crate::projects::fact;
use crate::tickets::ticket_link;
use crate::ui::{Icon, day};

pub fn draw(report: &IterationReport, slug: &str) -> Picture {
    let IterationReport { scope, done, added, velocity, burn_down, status, .. } = report;
    let left =
        (*status == IterationStatus::Completed).then(|| fact("Not finished", in_words(scope.less(*done)).into_any()));
    // Points say more than tickets, if there are any.
    let (unit, amount): (_, fn(Size) -> i64) = match burn_down.iter().any(|it| it.scope.points > 0) {
        true => ("Points left", |size| size.points),
        false => ("Tickets left", |size| size.tickets),
    };
    let has_chart = burn_down.iter().any(|it| it.scope.tickets > 0);
    let caption = view! {
        <p class="cluster wrapping">
            <b>{report.iteration.name.clone()}</b>
            {status_badge(*status)}
            {days_of(report)}
        </p>
        <dl class="facts">
            {fact("Progress", progress_of(report))} {fact("Scope", in_words(*scope).into_any())}
            {fact("Done", in_words(*done).into_any())} {left}
            {fact("Added after the first day", in_words(*added).into_any())}
            {velocity.map(|size| fact("Past velocity", in_words(size).into_any()))}
        </dl>
        {has_chart.then(|| legend([("done", unit), ("scope", "Scope"), ("steady", "At a steady pace")]))}
    };
    let row = |it: &BurnDownPoint| [day(it.date), in_words(it.scope), in_words(it.remaining)].map(IntoAny::into_any);
    let mut picture = Picture {
        caption: caption.to_html(),
        findings: additions(report, slug).unwrap_or_default(),
        ..Picture::default()
    };
    if has_chart {
        picture.drawing = chart(report, unit, amount).to_html();
        picture.table = table(["Day", "Scope", "Left"], burn_down.iter().rev().map(row));
    }
    picture
}

fn chart(
    IterationReport { iteration, burn_down, .. }: &IterationReport,
    unit: &str,
    amount: fn(Size) -> i64,
) -> AnyView {
    let most = burn_down.iter().map(|it| amount(it.scope)).max().unwrap_or(0);
    let axes = Axes::new(iteration.start_date, iteration.days(), most);
    let planned = burn_down.iter().map(|it| amount(it.scope)).find(|&scope| scope > 0).unwrap_or(0);
    let series = |class: &'static str, of: fn(&BurnDownPoint) -> Size| {
        let step = |it: &BurnDownPoint| {
            format!("{:.2} {:.2}H{:.2}", axes.x(it.date, 0.0), axes.y(amount(of(it))), axes.x(it.date, 1.0))
        };
        let line = format!("M{}", burn_down.iter().map(step).collect::<Vec<_>>().join("L"));
        view! {
            <g class=class>
                <path class="area" d=format!("{line}V100H0z") />
                <path class="line" d=line />
            </g>
        }
    };
    let tip = |it: &BurnDownPoint| {
        let (start, text) = (axes.x(it.date, 0.0), format!("{}: {} left", day(it.date), in_words(it.remaining)));
        view! {
            <rect class="tip" x=percent(start) width=percent(axes.x(it.date, 1.0) - start) height="100%">
                <title>{text}</title>
            </rect>
        }
    };
    view! {
        <div class="burn-up">
            <svg role="img" aria-label=format!("Burn-down: {unit}, by day")>
                {axes.grid()}
                <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                    {series("scope", |it| it.scope)}
                    {series("done", |it| it.remaining)}
                    <path class="line steady" d=format!("M0 {:.2}L100 100", axes.y(planned)) />
                </svg>
                {burn_down.iter().map(tip).collect_view()}
            </svg>
        </div>
    }
    .into_any()
}

fn additions(IterationReport { added, added_tickets, .. }: &IterationReport, slug: &str) -> Option<String> {
    let item = |TicketTag { key, title, status, .. }: &TicketTag| {
        view! { <li>{ticket_link(format!("/w/{slug}/tickets/{key}"), key, title, *status)}</li> }
    };
    let more = added.tickets - added_tickets.len() as i64;
    let list = view! {
        <details class="risks">
            <summary class="button quiet">{Icon::ChevronRight.view()} "What was added after the first day"</summary>
            <ul>
                {added_tickets.iter().map(item).collect_view()}
                {(more > 0).then(|| view! { <li class="muted">{format!("and {more} more")}</li> })}
            </ul>
        </details>
    };
    (added.tickets > 0).then(|| list.to_html())
}
