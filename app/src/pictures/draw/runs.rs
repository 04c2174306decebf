//! The report of runs, as tables.

use baton_domain::Refusal;
use baton_domain::delegation::dollars;
use baton_domain::limits::web_address;
use baton_domain::page::Paging;
use baton_domain::pictures::{NamedTotals, RunLine, RunReport, RunTotals, RunsFilter};
use jiff::tz::TimeZone;
use leptos::prelude::*;

use super::parts::{duration, empty, table};
use crate::assignments::run_badge;
use crate::pictures::picture::Picture;
use crate::ui::{Icon, counted, day};

pub fn asked_in(query: &str) -> Result<(RunsFilter, Paging), Refusal> {
    let given =
        |name: &str| form_urlencoded::parse(query.as_bytes()).find(|it| it.0 == name).map(|it| it.1.into_owned());
    let date = |name: &str| {
        let refuse = |_| Refusal::invalid(format!("The filter \"{name}\" cannot be used: give a day as YYYY-MM-DD."));
        given(name).map(|text| text.parse().map_err(refuse)).transpose()
    };
    let (project, agent) = (given("project").map(Into::into), given("agent").map(Into::into));
    Ok((
        RunsFilter { from: date("from")?, to: date("to")?, project, agent },
        Paging { limit: None, cursor: given("cursor") },
    ))
}

pub fn draw(report: &RunReport, query: &str, slug: &str) -> Picture {
    let RunReport { total, time_zone, .. } = report;
    let period = format!("Runs that ended from {} to {}. Days run in {time_zone}.", day(report.from), day(report.to));
    if total.runs == 0 {
        let nothing = empty(Icon::Assignment, "No runs", "Try a longer period, or clear a filter.");
        return Picture { caption: view! { <p class="muted">{period}</p> }.to_html(), ..nothing };
    }
    let unreported =
        (total.unreported_runs > 0).then(|| format!(" {} reported no cost.", counted(total.unreported_runs, "run")));
    let sums = [Some(counted(total.runs, "run")), Some(time(total.seconds)), total.cost_cents.map(dollars)];
    let caption = view! {
        <h2>{sums.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</h2>
        <p class="muted">{period + &unreported.unwrap_or_default()}</p>
    };
    let zone = TimeZone::get(time_zone).unwrap_or(TimeZone::UTC);
    let columns = ["Ended", "Work", "Agent", "Outcome", "Asked by", "Approved by", "PR", "Time", "Cost"];
    let next = report.next_cursor.as_ref().map(|cursor| {
        let filters = query.split('&').filter(|pair| !pair.is_empty() && !pair.starts_with("cursor="));
        let href = filters.fold(format!("/w/{slug}/reports/runs?cursor={cursor}"), |url, pair| format!("{url}&{pair}"));
        view! {
            <div class="pager">
                <a id="more-runs" class="button" href=href>
                    "Next page"
                </a>
            </div>
        }
    });
    let drawing = view! {
        <div class="run-report">
            {card("By agent", totals("Agent", &report.by_agent))}
            {card("By project", totals("Project", &report.by_project))}
            {card("Runs", table(columns, report.items.iter().map(|line| cells(line, &zone, slug))))}
        </div>
        {next}
    };
    Picture { caption: caption.to_html(), drawing: drawing.to_html(), ..Picture::default() }
}

fn card(label: &'static str, table: String) -> AnyView {
    view! { <div class="card" role="group" aria-label=label tabindex="0" inner_html=table></div> }.into_any()
}

fn totals(of: &'static str, groups: &[NamedTotals]) -> String {
    let row = |NamedTotals { name, totals }: &NamedTotals| {
        let RunTotals { runs, completed, seconds, cost_cents, .. } = *totals;
        let name = name.clone().unwrap_or("No project".into());
        [name, runs.to_string(), completed.to_string(), time(seconds), cost(cost_cents)].map(IntoAny::into_any)
    };
    table([of, "Runs", "Completed", "Time", "Cost"], groups.iter().map(row))
}

fn cells(line: &RunLine, zone: &TimeZone, slug: &str) -> [AnyView; 9] {
    let work = view! {
        <a
            id=format!("run-{}", line.assignment_id)
            class="cluster"
            href=format!("/w/{slug}/assignments/{}", line.assignment_id)
        >
            {line.ticket.clone().map(|key| view! { <span class="key">{key}</span> })}
            <span class="truncate">{line.title.clone()}</span>
        </a>
    };
    let pull_request = |url: String| {
        let number = url.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let name = if number.parse::<u64>().is_ok() { format!("#{number}") } else { "Link".into() };
        view! {
            <a class="link" href=url.clone() rel="noreferrer" title=url.clone()>
                {name}
            </a>
            " "
        }
    };
    let links = line.pull_requests.iter().filter_map(|url| web_address("link", url).ok());
    [
        line.finished_at.map(|at| zone.to_datetime(at).strftime("%b %-d, %H:%M").to_string()).into_any(),
        work.into_any(),
        line.agent.clone().into_any(),
        run_badge(line.status, line.rejected),
        line.asked_by.clone().into_any(),
        line.approved_by.clone().into_any(),
        links.map(pull_request).collect_view().into_any(),
        line.seconds.map(time).into_any(),
        cost(line.cost_cents).into_any(),
    ]
}

fn cost(cents: Option<i64>) -> String {
    cents.map_or("No data".into(), dollars)
}

fn time(seconds: i64) -> String {
    if seconds < 60 { format!("{seconds} s") } else { duration(seconds * 1000) }
}
