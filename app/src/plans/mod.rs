//! A plan's page: what it would run, and then how it goes.

mod page;
mod preview;
mod running;

use leptos::prelude::*;
pub use page::PlanPage;

use crate::workspace::{may_contribute, use_workspace};

/// `subject` is the page of the parent or the project.
pub fn plan_link(class: &'static str, subject: String, has_plan: bool) -> Option<AnyView> {
    let (url, text) =
        (use_workspace().url(&format!("{subject}/plan")), if has_plan { "See the plan" } else { "Run plan" });
    (has_plan || may_contribute()).then(|| {
        view! {
            <a class=class href=url>
                {text}
            </a>
        }
        .into_any()
    })
}
