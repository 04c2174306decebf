//! The pages and tabs that show a picture.

use baton_domain::pictures::Period;
use leptos::prelude::*;

use super::picture::Subject;
use super::show::picture;
use crate::ui::{use_path_part, use_query};
use crate::workspace::{PageHeader, use_workspace};

/// Shows the subject that a part of the path names.
fn named_by(part: &'static str, subject: fn(String) -> Subject) -> AnyView {
    let name = use_path_part(part);
    picture(Signal::derive(move || subject(name.get())))
}

#[component]
pub fn ProjectGraphTab() -> impl IntoView {
    named_by("project", Subject::ProjectGraph)
}

#[component]
pub fn BurnUpTab() -> impl IntoView {
    named_by("project", Subject::BurnUp)
}

#[component]
pub fn TicketGraphPage() -> impl IntoView {
    view! {
        <PageHeader title="Dependencies" />
        {named_by("key", Subject::TicketGraph)}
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
