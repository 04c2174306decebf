//! Settings: the account and the workspace, members and invitations, and tokens.

mod general;
mod invitations;
mod members;
mod tokens;

pub use general::GeneralPage;
use leptos::prelude::*;
pub use members::MembersPage;
pub use tokens::TokensPage;

use crate::workspace::{PageHeader, tabs};

#[component]
pub fn SettingsPage(children: Children) -> impl IntoView {
    let pages = &[
        ("", "General"),
        ("/members", "Members"),
        ("/tokens", "Tokens"),
        ("/import", "Import"),
        ("/connections", "Connections"),
    ];
    view! {
        <PageHeader title="Settings">{tabs("tabs", "Settings", "settings", pages)}</PageHeader>
        <div class="page-column">{children()}</div>
    }
}
