//! Iterations: their list, and each one's page.

mod form;
mod page;

use leptos::prelude::*;
pub use page::IterationPage;

use crate::pictures::{Subject, picture};
use crate::ui::use_query;
use crate::workspace::{PageHeader, may_contribute};

#[component]
pub fn IterationsPage() -> impl IntoView {
    let query = use_query();
    view! {
        <PageHeader title="Iterations">{may_contribute().then(|| form::button(None))}</PageHeader>
        {picture(
            Signal::derive(move || Subject::Iterations {
                cursor: query.text("cursor"),
            }),
        )}
    }
}
