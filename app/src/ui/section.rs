//! The parts of a page of settings.

use leptos::prelude::*;

use super::When;
use crate::ui::Each;

#[component]
pub fn Section(title: &'static str, #[prop(into)] text: String, children: Children) -> impl IntoView {
    view! {
        <section class="settings-section" aria-label=title>
            <header>
                <h2>{title}</h2>
                <p class="muted">{text}</p>
            </header>
            {children()}
        </section>
    }
}

/// A table whose last column holds each row's action, or a remark when there are no rows.
#[component]
pub fn Table<T, K>(
    columns: &'static [&'static str],
    empty: &'static str,
    #[prop(into)] items: Signal<Vec<T>>,
    /// A row is rendered afresh when its key changes.
    key: fn(&T) -> K,
    row: impl Fn(T) -> AnyView + Copy + Send + Sync + 'static,
) -> impl IntoView
where
    T: Clone + Send + Sync + 'static,
    K: Eq + std::hash::Hash + 'static,
{
    view! {
        <div class="card">
            <When is=move || !items.read().is_empty() otherwise=move || view! { <p>{empty}</p> }>
                <table class="table">
                    <thead>
                        <tr>
                            {columns.iter().map(|&column| view! { <th>{column}</th> }).collect_view()} <th>
                                <span class="visually-hidden">"Actions"</span>
                            </th>
                        </tr>
                    </thead>
                    <tbody>
                        <Each each=move || items.get() key children=row />
                    </tbody>
                </table>
            </When>
        </div>
    }
}
