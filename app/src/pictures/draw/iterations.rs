//! The table of iterations.

use baton_domain::iterations::{IterationReport, IterationStatus, Size};
use baton_domain::page::Page;
use baton_domain::tickets::Progress;
use leptos::prelude::*;

use super::parts::{empty, short_day};
use crate::pictures::picture::Picture;
use crate::projects::progress_bar;
use crate::ui::{Icon, counted, day};

pub fn draw(Page { items, next_cursor }: &Page<IterationReport>, slug: &str) -> Picture {
    if items.is_empty() {
        let text = "An iteration is a week or two of planned work. It can repeat, and what is unfinished rolls over to the next.";
        return empty(Icon::Iteration, "No iterations yet", text);
    }
    let row = |report: &IterationReport| {
        view! {
            <tr>
                <td class="grow">
                    <a class="cluster cell-link" href=format!("/w/{slug}/iterations/{}", report.iteration.id)>
                        <b class="truncate">{report.iteration.name.clone()}</b>
                        {status_badge(report.status)}
                    </a>
                </td>
                <td class="wide-only muted">{days_of(report)}</td>
                <td>{progress_of(report)}</td>
                <td class="wide-only">{in_words(report.scope)}</td>
                <td class="wide-only">{in_words(report.done)}</td>
                <td class="wide-only">{in_words(report.added)}</td>
            </tr>
        }
    };
    let earlier = next_cursor.as_ref().map(|cursor| {
        view! {
            <div class="pager">
                <a class="button" href=format!("/w/{slug}/iterations?cursor={cursor}")>
                    "Earlier iterations"
                </a>
            </div>
        }
    });
    let table = view! {
        <div class="card">
            <table class="table">
                <thead>
                    <tr>
                        <th>"Iteration"</th>
                        <th class="wide-only">"Days"</th>
                        <th>"Progress"</th>
                        {["Scope", "Done", "Added"].map(|name| view! { <th class="wide-only">{name}</th> })}
                    </tr>
                </thead>
                <tbody>{items.iter().map(row).collect_view()}</tbody>
            </table>
        </div>
        {earlier}
    };
    let velocity = items.first().filter(|it| it.status != IterationStatus::Completed).and_then(|it| it.velocity);
    let velocity = velocity.map(|size| {
        view! {
            <p>
                "Velocity: " <b>{in_words(size)}</b>
                <span class="muted">", the average of the latest, up to three."</span>
            </p>
        }
    });
    Picture {
        caption: velocity.map(RenderHtml::to_html).unwrap_or_default(),
        drawing: table.to_html(),
        ..Picture::default()
    }
}

pub fn in_words(Size { tickets, points }: Size) -> String {
    match points {
        0 => counted(tickets, "ticket"),
        _ => format!("{}, {}", counted(tickets, "ticket"), counted(points, "point")),
    }
}

pub fn days_of(IterationReport { iteration, .. }: &IterationReport) -> String {
    let (first, last) = (iteration.start_date, iteration.end_date);
    format!("{} – {}", if first.year() == last.year() { short_day(first) } else { day(first) }, day(last))
}

pub fn progress_of(report: &IterationReport) -> AnyView {
    progress_bar(Progress { done: report.done.tickets, total: report.scope.tickets, cancelled: 0 }).into_any()
}

pub fn status_badge(status: IterationStatus) -> AnyView {
    let (class, label) = match status {
        IterationStatus::Upcoming => ("badge", "Upcoming"),
        IterationStatus::Active => ("badge accent", "Current"),
        IterationStatus::Completed => ("badge success", "Ended"),
    };
    view! { <span class=class>{label}</span> }.into_any()
}
