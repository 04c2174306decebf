//! The client comes in parts, so that a visit downloads only the code of the pages that it shows.
//!
//! `server/build/main.rs` moves whatever only some parts use out of the main module. Pages that are visited together,
//! or that share much code, belong in one part, because what two parts share comes with each.

use baton_domain::{Code, Refusal};
use futures::TryFutureExt;
use leptos::prelude::*;
use leptos_router::ChooseView;
use wasm_split_helpers::{SplitLoaderError, wasm_split};

use crate::failure::FailurePage;
use crate::ui::{Notice, action_button, loading};

macro_rules! parts {
    ($($part:ident { $($page:ident => $view:path,)+ })+) => {
        #[derive(Clone, Copy)]
        pub enum Page {
            $($($page,)+)+
        }

        $(mod $part {
            use super::*;
            use crate::*;

            #[wasm_split($part, fallible, preload(load))]
            pub fn draw(page: Page) -> Result<AnyView, SplitLoaderError> {
                Ok(match page {
                    $(Page::$page => $view().into_any(),)+
                    _ => ().into_any(),
                })
            }
        })+

        impl Page {
            async fn draw(self) -> Result<AnyView, SplitLoaderError> {
                match self {
                    $($(Self::$page)|+ => Ok(named(stringify!($part), $part::draw(self).await?)),)+
                }
            }

            async fn load(self) -> Result<(), SplitLoaderError> {
                match self {
                    $($(Self::$page)|+ => $part::load().await,)+
                }
            }
        }

        /// Fetches the part of the page that the server rendered. Hydration cannot wait for it halfway.
        pub async fn load_first_part() -> Result<(), SplitLoaderError> {
            match document().body().and_then(|body| body.get_attribute("data-part")).as_deref() {
                $(Some(stringify!($part)) => $part::load().await,)+
                _ => Ok(()),
            }
        }
    };
}

parts! {
    lists {
        Tickets => tickets::TicketsPage,
        NewTicket => tickets::NewTicketPage,
        Projects => projects::ProjectsPage,
        Project => projects::ProjectPage,
        TicketsTab => projects::TicketsTab,
        MembersTab => projects::MembersTab,
        ProjectGraphTab => pictures::ProjectGraphTab,
        BurnUpTab => pictures::BurnUpTab,
        TimelineTab => pictures::TimelineTab,
        UpdatesTab => projects::UpdatesTab,
        Iterations => iterations::IterationsPage,
        Iteration => iterations::IterationPage,
        Roadmap => pictures::RoadmapPage,
        TicketGraph => pictures::TicketGraphPage,
        AgentFigures => pictures::AgentFiguresPage,
        RunReport => pictures::RunReportPage,
    }
    ticket {
        Ticket => tickets::TicketPage,
    }
    work {
        Inbox => inbox::InboxPage,
        Assignments => assignments::AssignmentsPage,
        Agents => agents::AgentsPage,
        Policy => agents::PolicyPage,
        Protocol => agents::ProtocolPage,
        Plan => plans::PlanPage,
    }
    talk {
        Channels => channels::ChannelsPage,
        Channel => channels::ChannelPage,
        RunLog => assignments::RunLogPage,
        Changes => coding::ChangesPage,
    }
    records {
        SignIn => entry::SignInPage,
        SetUp => entry::SetUpPage,
        Invitation => entry::InvitationPage,
        ForgotPassword => entry::ForgotPasswordPage,
        ResetPassword => entry::ResetPasswordPage,
        ConfirmAddress => entry::ConfirmAddressPage,
        NewWorkspace => entry::NewWorkspacePage,
        Trash => tickets::TrashPage,
        Audit => audit::AuditPage,
        Redaction => audit::RedactionPage,
        PastTicket => audit::PastTicketPage,
    }
    setting_up {
        General => settings::GeneralPage,
        Members => settings::MembersPage,
        Mail => settings::MailPage,
        Tokens => settings::TokensPage,
        Labels => settings::LabelsPage,
        Templates => settings::TemplatesPage,
        Import => import::ImportPage,
        Connections => sync::ConnectionsPage,
        Pipelines => automation::PipelinesPage,
        NewPipeline => automation::NewPipelinePage,
        Pipeline => automation::PipelinePage,
        Runs => automation::RunsPage,
        Run => automation::RunPage,
        Teams => automation::TeamsPage,
        Webhooks => automation::WebhooksPage,
        Deliveries => automation::DeliveriesPage,
        Undo => automation::UndoPage,
    }
}

impl ChooseView for Page {
    async fn choose(self) -> AnyView {
        self.draw().await.unwrap_or_else(|_| {
            // The connection is down, or the server has been upgraded and has the file no more.
            let why = "This page could not be downloaded. Check your connection, then reload.";
            view! { <FailurePage failure=Refusal::new(Code::Unavailable, why).into() /> }.into_any()
        })
    }

    /// The router keeps the last page in sight meanwhile. A failure comes again when the page is drawn.
    async fn preload(&self) {
        _ = self.load().await;
    }
}

/// A dialog's content that is a part of its own.
pub fn downloaded<Content>(draw: impl Fn() -> Content + Send + 'static) -> AnyView
where
    Content: Future<Output = Result<AnyView, SplitLoaderError>> + Send + 'static,
{
    let again = Trigger::new();
    let failed = move |_| {
        view! {
            <div class="form">
                <Notice>
                    "This could not be downloaded. Check your connection and try again, or reload the page."
                </Notice>
                <div class="form-actions">{action_button("button", "Try again".into(), move || again.notify())}</div>
            </div>
        }
        .into_any()
    };
    let content = move || {
        again.track();
        Suspend::new(draw().unwrap_or_else(failed))
    };
    view! { <Suspense fallback=loading>{content}</Suspense> }.into_any()
}

/// Has the server tell [`load_first_part`] what to fetch.
fn named(part: &'static str, page: AnyView) -> AnyView {
    if cfg!(feature = "ssr") {
        view! {
            <leptos_meta::Body {..} data-part=part />
            {page}
        }
        .into_any()
    } else {
        page
    }
}
