//! Each agent's four figures, as numbers over small charts.

use baton_domain::delegation::dollars;
use baton_domain::page::Page;
use baton_domain::pictures::{AgentFigures, Figures, MOST_RUNS, Period};
use leptos::prelude::*;

use super::bars::{Stack, bars};
use super::parts::{duration, empty, legend, table};
use crate::members::name_tag;
use crate::pictures::picture::Picture;
use crate::ui::{Icon, counted, day};

const NO_DATA: &str = "No data";

struct Measure {
    name: &'static str,
    /// None if there is no data.
    value: fn(&Figures) -> Option<String>,
    /// What the value rests on.
    basis: fn(&Figures) -> String,
    stack: fn(&Figures) -> Stack,
}

const MEASURES: [Measure; 4] = [
    Measure {
        name: "Outcomes",
        value: |it| (it.ended() > 0).then(|| format!("{} of {} completed", it.completed, it.ended())),
        basis: other_outcomes,
        stack: |it| {
            let ends = [("good", it.completed), ("bad", it.failed), ("late", it.timed_out), ("void", it.cancelled)];
            ends.into_iter().filter(|&(_, count)| count > 0).collect()
        },
    },
    Measure {
        name: "Time to acknowledge",
        value: |it| it.median_acknowledge_ms.map(duration),
        basis: |it| it.median_acknowledge_ms.map(|_| "Median".into()).unwrap_or_default(),
        stack: |it| Vec::from_iter(it.median_acknowledge_ms.map(|wait| ("amount", wait))),
    },
    Measure {
        name: "On time",
        value: |it| it.on_time_percent.map(|percent| format!("{percent}%")),
        basis: |it| {
            it.on_time_percent.map(|_| format!("{} of {}", it.on_time, it.on_time + it.late)).unwrap_or_default()
        },
        stack: |it| [("good", it.on_time), ("late", it.late)].into_iter().filter(|&(_, count)| count > 0).collect(),
    },
    Measure {
        name: "Spend",
        value: |it| it.spent_cents.map(dollars),
        basis: |it| match it.unreported_runs {
            0 => String::new(),
            runs => format!("{} reported no cost", counted(runs, "run")),
        },
        stack: |it| Vec::from_iter(it.spent_cents.map(|cents| ("amount", cents))),
    },
];

pub fn draw(page: &Page<AgentFigures>, period: Period, slug: &str) -> Picture {
    let Some(first) = page.items.first() else {
        return empty(Icon::Agent, "No agents yet", "Connect an agent and give it work, and its figures show here.");
    };
    let caption = view! {
        <p class="muted">{format!("Assignments that ended from {} to {}.", day(first.from), day(first.until))}</p>
        {legend([("good", "Completed"), ("bad", "Failed"), ("late", "Timed out or late"), ("void", "Cancelled")])}
    };
    let days = period.days.unwrap_or(Period::USUAL_DAYS);
    let next = page.next_cursor.as_ref().map(|cursor| {
        let href = format!("/w/{slug}/agents/figures?days={days}&cursor={cursor}");
        view! {
            <div class="pager">
                <a id="more-agents" class="button" href=href>
                    "Next page"
                </a>
            </div>
        }
    });
    let has_days = page.items.iter().any(|agent| !agent.days.is_empty());
    Picture {
        caption: caption.to_html(),
        drawing: (page.items.iter().map(card).collect_view(), next).to_html(),
        table: if has_days { by_day(&page.items) } else { String::new() },
        ..Picture::default()
    }
}

fn card(agent: &AgentFigures) -> AnyView {
    let tile = |&Measure { name, value, basis, stack }: &Measure| {
        let shown = value(&agent.total);
        let chart = shown.is_some().then(|| bars(agent, name, stack, value));
        let class = if shown.is_some() { "figure-value" } else { "figure-value muted" };
        view! {
            <div role="group" aria-label=name>
                <h3 class="meta">{name}</h3>
                <p class=class>{shown.unwrap_or(NO_DATA.into())}</p>
                <p class="meta">{basis(&agent.total)}</p>
                {chart}
            </div>
        }
    };
    let cap = agent.truncated.then(|| format!("Only its latest {MOST_RUNS} assignments are counted."));
    view! {
        <section class="figures card" aria-label=agent.agent.name.clone()>
            <header>
                <h2>{name_tag(&agent.agent)}</h2>
                {cap.map(|cap| view! { <p class="meta">{cap}</p> })}
            </header>
            {MEASURES.iter().map(tile).collect_view()}
        </section>
    }
    .into_any()
}

fn by_day(agents: &[AgentFigures]) -> String {
    let days = agents.iter().flat_map(|agent| agent.days.iter().rev().map(move |day| (&agent.agent.name, day)));
    let rows = days.map(|(name, on)| {
        let [_, wait, on_time, spend] = MEASURES.map(|measure| (measure.value)(&on.figures).unwrap_or(NO_DATA.into()));
        let Figures { completed, failed, timed_out, cancelled, .. } = on.figures;
        let [completed, failed, timed_out, cancelled] =
            [completed, failed, timed_out, cancelled].map(|it| it.to_string());
        [name.clone(), day(on.date), completed, failed, timed_out, cancelled, wait, on_time, spend]
            .map(IntoAny::into_any)
    });
    table(
        ["Agent", "Day", "Completed", "Failed", "Timed out", "Cancelled", "Time to acknowledge", "On time", "Spend"],
        rows,
    )
}

fn other_outcomes(figures: &Figures) -> String {
    let others = [(figures.failed, "failed"), (figures.timed_out, "timed out"), (figures.cancelled, "cancelled")];
    let others = others.iter().filter(|(count, _)| *count > 0).map(|(count, how)| format!("{count} {how}"));
    others.collect::<Vec<_>>().join(", ")
}
