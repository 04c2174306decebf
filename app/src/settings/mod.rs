//! Settings: the account and the workspace, members and invitations, and tokens.

mod general;
mod invitations;
mod members;
mod tokens;

pub use general::GeneralPage;
use leptos::prelude::*;
use leptos_router::components::A;
pub use members::MembersPage;
pub use tokens::TokensPage;

use crate::workspace::{PageHeader, use_workspace};

#[component]
pub fn SettingsPage(children: Children) -> impl IntoView {
    let workspace = use_workspace();
    let tab = move |(page, label): (&str, &'static str)| {
        view! { <A href=workspace.url(page) exact=true attr:class="nav-item">{label}</A> }
    };
    let tabs = [
        ("settings", "General"),
        ("settings/members", "Members"),
        ("settings/tokens", "Tokens"),
        ("settings/import", "Import"),
        ("settings/connections", "Connections"),
    ];
    view! {
        <PageHeader title="Settings">
            <nav class="tabs" aria-label="Settings">{tabs.map(tab).collect_view()}</nav>
        </PageHeader>
        <div class="page-column">{children()}</div>
    }
}
