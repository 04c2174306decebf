//! Which page each address shows.

use jiff::Timestamp;
use leptos::prelude::*;
use leptos_meta::{Title, provide_meta_context};
use leptos_router::components::{ParentRoute, Route, Router, Routes};
use leptos_router::path;

use crate::failure::NotFoundPage;
use crate::parts::Page;
use crate::theme::provide_theme;
use crate::ui::{escaped, provide_clock, provide_hydration};
use crate::workspace::{Framed, Unread, WorkspaceLayout};

#[component]
pub fn App() -> impl IntoView {
    provide_meta_context();
    provide_hydration();
    provide_theme();
    provide_clock(SharedValue::new(server_time).into_inner());

    let unread = Unread::default();
    provide_context(unread.clone());

    let not_found = || {
        view! {
            <main>
                <NotFoundPage />
            </main>
        }
    };
    view! {
        <Title formatter=move |page| window_title(page, unread.0.get()) />
        <Router>
            <Routes fallback=not_found>
                <Route path=path!("/login") view=Page::SignIn />
                <Route path=path!("/setup") view=Page::SetUp />
                <Route path=path!("/invite") view=Page::Invitation />
                <Route path=path!("/forgot-password") view=Page::ForgotPassword />
                <Route path=path!("/reset-password") view=Page::ResetPassword />
                <Route path=path!("/confirm-address") view=Page::ConfirmAddress />
                <Route path=path!("/workspaces/new") view=Page::NewWorkspace />
                <ParentRoute path=path!("/w/:slug") view=WorkspaceLayout>
                    <Route path=path!("/inbox") view=Page::Inbox />
                    <Route path=path!("/tickets") view=Page::Tickets />
                    <Route path=path!("/tickets/new") view=Page::NewTicket />
                    <Route path=path!("/tickets/:key") view=Page::Ticket />
                    <Route path=path!("/tickets/:key/dependencies") view=Page::TicketGraph />
                    <Route path=path!("/tickets/:key/plan") view=Page::Plan />
                    <Route path=path!("/projects/:project/plan") view=Page::Plan />
                    <Route path=path!("/plans/:plan") view=Page::Plan />
                    <Route path=path!("/trash") view=Page::Trash />
                    <Route path=path!("/projects") view=Page::Projects />
                    <Route path=path!("/timeline") view=Page::Roadmap />
                    <Route path=path!("/iterations") view=Page::Iterations />
                    <Route path=path!("/iterations/:iteration") view=Page::Iteration />
                    <ParentRoute path=path!("/projects/:project") view=Page::Project>
                        <Route path=path!("") view=Page::TicketsTab />
                        <Route path=path!("/timeline") view=Page::TimelineTab />
                        <Route path=path!("/dependencies") view=Page::ProjectGraphTab />
                        <Route path=path!("/burn-up") view=Page::BurnUpTab />
                        <Route path=path!("/updates") view=Page::UpdatesTab />
                        <Route path=path!("/members") view=Page::MembersTab />
                    </ParentRoute>
                    <Route path=path!("/channels") view=Page::Channels />
                    <Route path=path!("/channels/:channel") view=Page::Channel />
                    <Route path=path!("/assignments") view=Page::Assignments />
                    <Route path=path!("/assignments/:assignment") view=Page::RunLog />
                    <Route path=path!("/assignments/:assignment/diff") view=Page::Changes />
                    <Route path=path!("/agents") view=Page::Agents />
                    <Route path=path!("/agents/policy") view=Page::Policy />
                    <Route path=path!("/agents/protocol") view=Page::Protocol />
                    <Route path=path!("/agents/figures") view=Page::AgentFigures />
                    <Route path=path!("/reports/runs") view=Page::RunReport />
                    <Route path=path!("/automation") view=Page::Pipelines />
                    <Route path=path!("/automation/pipelines/new") view=Page::NewPipeline />
                    <Route path=path!("/automation/pipelines/:pipeline") view=Page::Pipeline />
                    <Route path=path!("/automation/runs") view=Page::Runs />
                    <Route path=path!("/automation/runs/:run") view=Page::Run />
                    <Route path=path!("/automation/teams") view=Page::Teams />
                    <Route path=path!("/automation/webhooks") view=Page::Webhooks />
                    <Route path=path!("/automation/webhooks/:webhook") view=Page::Deliveries />
                    <Route path=path!("/automation/undo") view=Page::Undo />
                    <Route path=path!("/audit") view=Page::Audit />
                    <Route path=path!("/audit/redact") view=Page::Redaction />
                    <Route path=path!("/tickets/:key/at/:seq") view=Page::PastTicket />
                    <Route path=path!("/settings") view=Page::General />
                    <Route path=path!("/settings/members") view=Page::Members />
                    <Route path=path!("/settings/mail") view=Page::Mail />
                    <Route path=path!("/settings/tokens") view=Page::Tokens />
                    <Route path=path!("/settings/labels") view=Page::Labels />
                    <Route path=path!("/settings/templates") view=Page::Templates />
                    <Route path=path!("/settings/import") view=Page::Import />
                    <Route path=path!("/settings/connections") view=Page::Connections />
                    // Last, because it matches every address.
                    <Route
                        path=path!("/*unknown")
                        view=|| {
                            view! {
                                <Framed>
                                    <NotFoundPage />
                                </Framed>
                            }
                        }
                    />
                </ParentRoute>
            </Routes>
        </Router>
    }
}

/// On the server, Leptos writes the title into the page as it is.
fn window_title(page: String, unread: i64) -> String {
    let count = if unread > 0 { format!("({unread}) ") } else { String::new() };
    format!("{count}{} · Baton", if cfg!(feature = "ssr") { escaped(&page) } else { page })
}

/// The browser is handed the server's value, and never calls this.
fn server_time() -> Timestamp {
    #[cfg(feature = "ssr")]
    if let Ok(host) = crate::host::Host::current() {
        return host.baton.now();
    }
    Timestamp::UNIX_EPOCH
}
