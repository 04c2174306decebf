//! The pages and tabs that show a picture.

use baton_domain::members::PrincipalKind;
use baton_domain::pictures::Period;
use leptos::prelude::*;

use super::graph_view::graph_view;
use super::picture::Subject;
use super::show::picture;
use crate::ui::{FilterBar, FilterInput, FilterSelect, Icon, use_path_part, use_query};
use crate::workspace::{Framed, PageHeader, use_frame, use_workspace};
use crate::{members, projects};

const RUN_FILTERS: &[&str] = &["from", "to", "project", "agent"];

/// Shows the subject that a part of the path names.
fn named_by(part: &'static str, subject: fn(String) -> Subject) -> AnyView {
    let name = use_path_part(part);
    picture(Signal::derive(move || subject(name.get())))
}

#[component]
pub fn ProjectGraphTab() -> impl IntoView {
    graph_view(named_by("project", Subject::ProjectGraph))
}

#[component]
pub fn BurnUpTab() -> impl IntoView {
    named_by("project", Subject::BurnUp)
}

#[component]
pub fn TicketGraphPage() -> impl IntoView {
    view! {
        <PageHeader title="Dependencies" />
        {graph_view(named_by("key", Subject::TicketGraph))}
    }
    .into_any()
}

#[component]
pub fn AgentFiguresPage() -> impl IntoView {
    let (workspace, query) = (use_workspace(), use_query());
    let tab = move |days: u32| {
        let chosen = move || query.parsed("days").is_ok_and(|asked| asked.unwrap_or(Period::USUAL_DAYS) == days);
        let href = workspace.url(&format!("agents/figures?days={days}"));
        view! {
            <a class="nav-item" href=href aria-current=move || chosen().then_some("true")>
                {format!("{days} days")}
            </a>
        }
    };
    view! {
        <PageHeader title="Agent figures">
            <nav class="tabs" aria-label="Period">
                {Vec::from([7, Period::USUAL_DAYS, Period::MOST_DAYS].map(tab))}
            </nav>
        </PageHeader>
        {picture(
            Signal::derive(move || Subject::Agents {
                days: query.text("days"),
                cursor: query.text("cursor"),
            }),
        )}
    }
    .into_any()
}

#[component]
pub fn RoadmapPage() -> impl IntoView {
    view! {
        <PageHeader title="Timeline of projects" />
        {picture(Signal::stored(Subject::Roadmap))}
    }
    .into_any()
}

#[component]
pub fn RunReportPage() -> impl IntoView {
    let (workspace, query) = (use_workspace(), use_query());
    let file = move || workspace.url(&format!("reports/runs/export?{}", query.only(RUN_FILTERS)));
    let subject = move || Subject::Runs(format!("{}&{}", query.only(RUN_FILTERS), query.only(&["cursor"])));
    view! {
        <PageHeader title="Report of runs">
            <a class="button quiet push" href=file rel="external" download="" aria-label="Export as CSV">
                {Icon::Download.view()}
                "CSV"
            </a>
        </PageHeader>
        <Framed>{run_filters()}</Framed>
        {picture(Signal::derive(subject))}
    }
    .into_any()
}

fn run_filters() -> AnyView {
    let frame = use_frame();
    let agents = move || {
        let frame = frame.read();
        let agents: Vec<_> = frame.members.iter().filter(|it| it.kind == PrincipalKind::Agent).cloned().collect();
        let former = frame.former.iter().filter(|it| it.kind == PrincipalKind::Agent);
        members::select_pairs(&[], &agents).into_iter().chain(members::former_pairs(former)).collect()
    };
    view! {
        <FilterBar names=RUN_FILTERS>
            <FilterInput name="from" label="From" kind="date">
                "From"
            </FilterInput>
            <FilterInput name="to" label="To" kind="date">
                "To"
            </FilterInput>
            <FilterSelect
                name="project"
                label="Project"
                among=Signal::derive(move || projects::select_pairs(&frame.read()))
            />
            <FilterSelect name="agent" label="Agent" among=Signal::derive(agents) />
        </FilterBar>
    }
    .into_any()
}
