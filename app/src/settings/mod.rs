//! Settings: the account and the workspace, members and invitations, agents, and tokens.

mod agents;
mod general;
mod invitations;
mod members;
mod secret;
mod tokens;

pub use agents::AgentsPage;
pub use general::GeneralPage;
use leptos::prelude::*;
use leptos_router::components::A;
pub use members::MembersPage;
pub use tokens::TokensPage;

use crate::workspace::{PageHeader, use_workspace};

#[component]
fn SettingsPage(children: Children) -> impl IntoView {
    let workspace = use_workspace();
    let tab = move |(page, label): (&str, &'static str)| {
        view! { <A href=workspace.url(page) exact=true attr:class="nav-item">{label}</A> }
    };
    let tabs = [
        ("settings", "General"),
        ("settings/members", "Members"),
        ("settings/agents", "Agents"),
        ("settings/tokens", "Tokens"),
    ];
    view! {
        <PageHeader title="Settings">
            <nav class="tabs" aria-label="Settings">{tabs.map(tab).collect_view()}</nav>
        </PageHeader>
        <div class="page-column">{children()}</div>
    }
}

#[component]
fn Section(title: &'static str, #[prop(into)] text: String, children: Children) -> impl IntoView {
    view! {
        <section class="settings-section" aria-label=title>
            <header><h2>{title}</h2> <p class="muted">{text}</p></header>
            {children()}
        </section>
    }
}

/// A table whose last column holds each row's action, or a remark when there are no rows.
#[component]
fn Table<T, K>(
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
            <Show when=move || !items.read().is_empty() fallback=move || view! { <p>{empty}</p> }>
                <table class="table">
                    <thead>
                        <tr>
                            {columns.iter().map(|&column| view! { <th>{column}</th> }).collect_view()}
                            <th><span class="visually-hidden">"Actions"</span></th>
                        </tr>
                    </thead>
                    <tbody><For each=move || items.get() key children=row /></tbody>
                </table>
            </Show>
        </div>
    }
}
