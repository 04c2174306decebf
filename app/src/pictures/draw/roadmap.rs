//! The active projects on one timeline: what is planned, what is forecast, and the target.

use std::collections::HashMap;

use baton_domain::schedule::{Dates, Outlook, days_between};
use jiff::civil::Date;
use leptos::prelude::*;

use super::forecast::chance;
use super::parts::{empty, legend, table};
use super::sheet::{ROW, arrow};
use crate::pictures::calendar::Calendar;
use crate::pictures::picture::Picture;
use crate::projects::{health_badge, project_icon};
use crate::tickets::sign;
use crate::ui::{Icon, counted, day, days};

const DAYS_BACK: i64 = 14;

pub fn draw(outlooks: &[Outlook], today: Date, slug: &str) -> Picture {
    if outlooks.is_empty() {
        return empty(Icon::Project, "No active projects", "Each gets a row here, with its dates and its forecast.");
    }
    let dates = outlooks.iter().flat_map(|it| [it.dates.start, it.dates.due, it.project.target_date, it.forecast.p85]);
    let calendar = Calendar::around(dates.flatten(), today, DAYS_BACK);
    let link = |place: &str, Outlook { project, .. }: &Outlook| {
        let href = format!("/w/{slug}/projects/{}/timeline", project.id);
        view! {
            <a id=format!("{place}-{}", project.id) class="cluster" href=href>
                {project_icon(project.color)}
                <span class="truncate">{project.name.clone()}</span>
            </a>
        }
        .into_any()
    };
    let name = |it: &Outlook| {
        let conflicts = (it.conflicts > 0).then(|| sign("sign conflict", Icon::Alert, conflicts_of(it)));
        (link("name", it), conflicts, view! { <span class="push">{it.forecast.health.map(health_badge)}</span> })
            .into_any()
    };
    let names: HashMap<_, _> = outlooks.iter().map(|it| (it.project.id, it.project.name.as_str())).collect();
    let row = |it: &Outlook| {
        let awaited: Vec<_> = it.waits_for.keys().filter_map(|id| names.get(id).copied()).collect();
        [
            link("row", it),
            it.forecast.health.map(health_badge).into_any(),
            days(it.dates).into_any(),
            it.project.target_date.map(day).into_any(),
            it.forecast.p50.map(day).into_any(),
            it.forecast.p85.map(day).into_any(),
            it.forecast.chance_percent.map(chance).into_any(),
            it.conflicts.into_any(),
            awaited.join(", ").into_any(),
        ]
    };
    let columns = ["Project", "Outlook", "Planned", "Target", "50% by", "85% by", "Chance", "Conflicts", "Waits for"];
    let marks =
        [("bar", "Its tickets’ dates"), ("cone", "Forecast, 15% to 85%"), ("goal", "Target"), ("blocking", "Blocks")];
    let rows = outlooks.iter().enumerate().map(|(row, it)| marks_of(it, row, &calendar)).collect_view();
    let drawn = (arrows(outlooks, &calendar), rows).into_any();
    Picture {
        caption: legend(marks).to_html(),
        drawing: calendar.sheet("Timeline of projects", None, outlooks.iter().map(name).collect(), drawn),
        table: table(columns, outlooks.iter().map(row)),
        ..Picture::default()
    }
}

fn conflicts_of(outlook: &Outlook) -> String {
    counted(outlook.conflicts as i64, "date conflict")
}

fn marks_of(outlook: &Outlook, row: usize, calendar: &Calendar) -> AnyView {
    let (Outlook { project, forecast, dates, .. }, top) = (outlook, row as i64 * ROW);
    let band = |class: &'static str, dates: Dates, y: i64, height: i64| {
        let (left, right) = calendar.ends(dates);
        dates.span().map(|_| view! { <rect class=class x=left y=top + y width=right - left height=height rx="3" /> })
    };
    let target = project.target_date.map(|date| {
        // Off the calendar, it is the half that points to it.
        let (x, shape) = match days_between(calendar.first, date) {
            ..0 => (8, "l-7 7 7 7z"),
            days if days >= calendar.days => (calendar.x(date), "l7 7-7 7z"),
            _ => (calendar.middle(date), "l7 7-7 7-7-7z"),
        };
        view! { <path class="goal" d=format!("M{x} {}{shape}", top + ROW / 2 - 7) /> }
    });
    let facts =
        [("planned", days(*dates)), ("target", project.target_date.map(day)), ("85% likely by", forecast.p85.map(day))];
    let facts = facts.into_iter().filter_map(|(name, value)| Some(format!(", {name} {}", value?)));
    view! {
        <g role="img" aria-label=facts.fold(project.name.clone(), |label, fact| label + &fact)>
            {band("span", *dates, 11, 14)}
            {band(
                "likely",
                Dates {
                    start: forecast.p15,
                    due: forecast.p85,
                },
                27,
                6,
            )}
            {target}
        </g>
    }
    .into_any()
}

/// Straight from one project's row to another's, on the day when its last blocker there is due, or else today.
fn arrows(outlooks: &[Outlook], calendar: &Calendar) -> Vec<AnyView> {
    let middles = (0..).map(|row| row * ROW + ROW / 2);
    let rows: HashMap<_, _> = outlooks.iter().map(|it| it.project.id).zip(middles).collect();
    let waits =
        outlooks.iter().flat_map(|it| it.waits_for.iter().map(|(awaited, due)| (awaited, &it.project.id, *due)));
    let draw = |(awaited, waiting, due): (_, _, Option<Date>)| {
        let (x, from, to) = (calendar.middle(due.unwrap_or(calendar.today)), *rows.get(awaited)?, *rows.get(waiting)?);
        Some(arrow(format!("M{x} {from}V{}", to - 8 * (to - from).signum()), false))
    };
    waits.filter_map(draw).collect()
}
