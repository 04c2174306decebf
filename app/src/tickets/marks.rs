//! The small signs of a ticket's properties. Each status has a shape of its own as well as a colour.

use baton_domain::tickets::{Priority, Progress, Readiness, Status, TicketRow};
use leptos::prelude::*;

use crate::ui::{Icon, counted, hue, svg};
use crate::workspace::color_of_label;

pub fn status_icon(status: Status) -> AnyView {
    macro_rules! ring {
        ($inside:literal) => {
            concat!(r#"<circle cx="8" cy="8" r="6"/>"#, $inside)
        };
    }
    macro_rules! disc {
        ($cutout:literal) => {
            concat!(r#"<circle class="solid" cx="8" cy="8" r="6.75"/><path class="cutout" d=""#, $cutout, r#""/>"#)
        };
    }
    match status {
        Status::Backlog => svg("icon status-backlog", ring!("")),
        Status::Open => svg("icon status-open", ring!("")),
        Status::InProgress => svg("icon status-in-progress", ring!(r#"<path class="solid" d="M8 4a4 4 0 0 1 0 8z"/>"#)),
        Status::Blocked => svg("icon status-blocked", ring!(r#"<path d="M5.5 8h5"/>"#)),
        Status::InReview => svg("icon status-in-review", ring!(r#"<path class="solid" d="M8 4a4 4 0 1 1-4 4h4z"/>"#)),
        Status::Done => svg("icon status-done", disc!("m5.25 8.25 2 2 3.5-4")),
        Status::Failed => svg("icon status-failed", disc!("M8 4.75v3.75M8 11.25v.01")),
        Status::Cancelled => svg("icon status-cancelled", disc!("m5.75 5.75 4.5 4.5m0-4.5-4.5 4.5")),
    }
}

pub fn priority_icon(priority: Priority) -> AnyView {
    match priority {
        Priority::None => svg("icon priority", r#"<path d="M2.5 8H4m3.25 0h1.5M12 8h1.5"/>"#),
        Priority::Urgent => svg(
            "icon priority priority-urgent",
            r#"<rect class="solid" x="1.5" y="1.5" width="13" height="13" rx="3"/><path class="cutout" d="M8 4.75v3.75M8 11.25v.01"/>"#,
        ),
        Priority::High => svg("icon priority", r#"<path class="solid" d="M2 9h3v5H2zM6.5 6h3v8h-3zM11 2h3v12h-3z"/>"#),
        Priority::Medium => svg(
            "icon priority",
            r#"<path class="solid" d="M2 9h3v5H2zM6.5 6h3v8h-3z"/><path class="faint" d="M11 2h3v12h-3z"/>"#,
        ),
        Priority::Low => svg(
            "icon priority",
            r#"<path class="solid" d="M2 9h3v5H2z"/><path class="faint" d="M6.5 6h3v8h-3zM11 2h3v12h-3z"/>"#,
        ),
    }
}

/// A link that shows a ticket's status, key and title.
pub fn ticket_link(url: String, key: &str, title: &str, status: Status) -> AnyView {
    view! {
        <a class="cluster" href=url title=format!("{title} ({})", status.label())>
            {status_icon(status)}
            <span class="key">{key.to_owned()}</span>
            <span class="truncate">{title.to_owned()}</span>
        </a>
    }
    .into_any()
}

/// Stands for a blocker that the viewer may not see.
pub fn hidden_ticket(status: Status) -> AnyView {
    view! {
        <span class="cluster muted" title=status.label()>
            {status_icon(status)}
            "A hidden ticket"
        </span>
    }
    .into_any()
}

/// These classes, and the one that colours a label.
fn with_hue(classes: &'static str, label: &str) -> impl Fn() -> String + use<> {
    let (chosen, by_name) = (color_of_label(label.to_owned()), hue(label));
    move || chosen().map_or_else(|| format!("{classes} {by_name}"), |color| format!("{classes} hue-{color}"))
}

pub fn label_dot(label: &str) -> AnyView {
    view! { <span class=with_hue("dot", label)></span> }.into_any()
}

pub fn label_chip(label: &str) -> AnyView {
    view! {
        <span class=with_hue("chip label", label)>
            <span class="truncate">{label.to_owned()}</span>
        </span>
    }
    .into_any()
}

pub fn points(estimate: u32) -> String {
    counted(estimate.into(), "point")
}

/// A sign without words, which is named for those who point at it or hear it.
pub fn sign(class: &'static str, icon: Icon, meaning: String) -> AnyView {
    view! {
        <span class=class role="img" title=meaning>
            {icon.view()}
        </span>
    }
    .into_any()
}

pub fn blocked_sign(ticket: &TicketRow) -> Option<AnyView> {
    (ticket.blocked && !Readiness::CLEARED.contains(&ticket.status))
        .then(|| sign("sign blocked", Icon::Blocker, "Has open blockers".into()))
}

/// How many of a ticket's sub-tickets are done, if it has any that are not cancelled.
pub fn progress_chip(progress: Progress) -> Option<AnyView> {
    let chip = || {
        view! {
            <span class="chip" title="Sub-tickets done">
                <svg class="ring" viewBox="0 0 12 12" aria-hidden="true">
                    <circle cx="6" cy="6" r="4.5" />
                    <circle
                        class="share"
                        cx="6"
                        cy="6"
                        r="4.5"
                        pathLength="100"
                        stroke-dasharray=format!("{} 100", progress.percent())
                    />
                </svg>
                {format!("{}/{}", progress.done, progress.total)}
            </span>
        }
    };
    (progress.total > 0).then(|| chip().into_any())
}
