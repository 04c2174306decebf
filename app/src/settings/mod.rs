//! Settings: the account and the workspace, members and invitations, labels, templates and tokens.

mod general;
mod invitations;
mod labels;
mod mail;
mod members;
mod roles;
mod templates;
mod tokens;

use crate::workspace::sees_beyond_projects;
pub use general::GeneralPage;
pub use labels::LabelsPage;
use leptos::prelude::*;
pub use mail::MailPage;
pub use members::MembersPage;
pub use roles::role_label;
pub use templates::TemplatesPage;
pub use tokens::TokensPage;

use crate::workspace::{PageHeader, tabs};

#[component]
pub fn SettingsPage(children: Children) -> impl IntoView {
    let pages = &[
        ("", "General"),
        ("/members", "Members"),
        ("/mail", "Mail"),
        ("/tokens", "Tokens"),
        ("/import", "Import"),
        ("/connections", "Connections"),
        ("/labels", "Labels"),
        ("/templates", "Templates"),
    ];
    // The last three are not for guests.
    let offered = || &pages[..pages.len() - 3 * usize::from(!sees_beyond_projects())];
    view! {
        <PageHeader title="Settings">{tabs("tabs", "Settings", "settings", offered())}</PageHeader>
        <div class="page-column">{children()}</div>
    }
}
