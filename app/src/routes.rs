//! Which page each address shows.

use jiff::Timestamp;
use leptos::prelude::*;
use leptos_meta::{Title, provide_meta_context};
use leptos_router::components::{ParentRoute, Route, Router, Routes};
use leptos_router::path;

use crate::failure::NotFoundPage;
use crate::theme::provide_theme;
use crate::ui::{provide_clock, provide_hydration};
use crate::workspace::{Framed, WorkspaceLayout};
use crate::{agents, assignments, audit, channels, entry, inbox, pictures, projects, settings, tickets};

#[component]
pub fn App() -> impl IntoView {
    provide_meta_context();
    provide_hydration();
    provide_theme();
    provide_clock(SharedValue::new(server_time).into_inner());

    let not_found = || view! { <main><NotFoundPage /></main> };
    view! {
        <Title formatter=|page: String| format!("{page} · Baton") />
        <Router>
            <Routes fallback=not_found>
                <Route path=path!("/login") view=entry::SignInPage />
                <Route path=path!("/setup") view=entry::SetUpPage />
                <Route path=path!("/invite") view=entry::InvitationPage />
                <Route path=path!("/workspaces/new") view=entry::NewWorkspacePage />
                <ParentRoute path=path!("/w/:slug") view=WorkspaceLayout>
                    <Route path=path!("/inbox") view=inbox::InboxPage />
                    <Route path=path!("/tickets") view=tickets::TicketsPage />
                    <Route path=path!("/tickets/new") view=tickets::NewTicketPage />
                    <Route path=path!("/tickets/:key") view=tickets::TicketPage />
                    <Route path=path!("/tickets/:key/dependencies") view=pictures::TicketGraphPage />
                    <Route path=path!("/trash") view=tickets::TrashPage />
                    <Route path=path!("/projects") view=projects::ProjectsPage />
                    <ParentRoute path=path!("/projects/:project") view=projects::ProjectPage>
                        <Route path=path!("") view=projects::TicketsTab />
                        <Route path=path!("/dependencies") view=pictures::ProjectGraphTab />
                        <Route path=path!("/burn-up") view=pictures::BurnUpTab />
                    </ParentRoute>
                    <Route path=path!("/channels") view=channels::ChannelsPage />
                    <Route path=path!("/channels/:channel") view=channels::ChannelPage />
                    <Route path=path!("/assignments") view=assignments::AssignmentsPage />
                    <Route path=path!("/assignments/:assignment") view=assignments::RunLogPage />
                    <Route path=path!("/agents") view=agents::AgentsPage />
                    <Route path=path!("/agents/figures") view=pictures::AgentFiguresPage />
                    <Route path=path!("/audit") view=audit::AuditPage />
                    <Route path=path!("/audit/redact") view=audit::RedactionPage />
                    <Route path=path!("/tickets/:key/at/:seq") view=audit::PastTicketPage />
                    <Route path=path!("/settings") view=settings::GeneralPage />
                    <Route path=path!("/settings/members") view=settings::MembersPage />
                    <Route path=path!("/settings/tokens") view=settings::TokensPage />
                    // Last, because it matches every address.
                    <Route path=path!("/*unknown") view=|| view! { <Framed><NotFoundPage /></Framed> } />
                </ParentRoute>
            </Routes>
        </Router>
    }
}

/// The browser is handed the server's value, and never calls this.
fn server_time() -> Timestamp {
    #[cfg(feature = "ssr")]
    if let Ok(host) = crate::host::Host::current() {
        return host.baton.now();
    }
    Timestamp::UNIX_EPOCH
}
