//! The sidebar, and the place of the page beside it.

use leptos::html;
use leptos::prelude::*;
use leptos_router::components::{A, Outlet};
use leptos_router::hooks::{use_location, use_params_map};

use super::frame::FrameSource;
use super::{Framed, OpenWorkspace, sees_beyond_projects, use_frame, use_workspace};
use crate::entry::SignOutButton;
use crate::failure::FailurePage;
use crate::keyboard::{Keyboard, PaletteButton, provide_keyboard};
use crate::members::name_tag;
use crate::theme::theme_switch;
use crate::tickets::{Edits, OpenBranches, OpenRowPicker, RowPicker, Scrolled};
use crate::ui::{Icon, OnceHydrated, ToastStack, Toasts, effect, on_change};
use crate::views::{SavedViewLinks, TicketLinks};

/// How much calls for attention in the inbox, for the window's title.
#[derive(Clone, Default)]
pub struct Unread(pub ArcRwSignal<i64>);

#[component]
pub fn WorkspaceLayout() -> impl IntoView {
    let parameters = use_params_map();
    let slug = Memo::new(move |_| parameters.read().get("slug"));
    // All that follows belongs to one workspace, so a link into another starts over.
    on_change(move || slug.get(), move || _ = slug.get().map(|_| location().reload()));

    provide_context(Toasts::default());
    provide_context(OpenBranches::default());
    provide_context(Scrolled::default());
    provide_context(Edits::default());
    provide_context(RowPicker::default());
    provide_keyboard();
    crate::writing::hand_on_drafts();
    let workspace = OpenWorkspace::new(slug.get_untracked().unwrap_or_default());
    provide_context(workspace);
    let frame = FrameSource::new(workspace);
    provide_context(frame);

    let denied = async move {
        let failure = frame.ready().await.err()?;
        Some(
            view! {
                <div class="denied">
                    <FailurePage failure />
                    <SignOutButton in_words=true />
                </div>
            }
            .into_any(),
        )
    };
    view! {
        <a class="button skip-link" href="#page" rel="external">
            "Skip to the page"
        </a>
        <div class="frame">
            <aside class="sidebar">
                <Framed>
                    <Sidebar />
                </Framed>
            </aside>
            <main id="page" tabindex="-1">
                <Suspense>{Suspend::new(denied)}</Suspense>
                <Outlet />
            </main>
        </div>
        <Framed>
            <OnceHydrated>
                <OpenRowPicker />
                <Keyboard />
            </OnceHydrated>
            {workspace.live.connection.notice()}
        </Framed>
        <ToastStack />
        {workspace.shield.view()}
    }
}

#[component]
fn Sidebar() -> impl IntoView {
    let (workspace, frame, path) = (use_workspace(), use_frame(), use_location().pathname);
    let unfolded = NodeRef::<html::Input>::new();
    let search = use_location().search;
    on_change(move || (path.get(), search.get()), move || unfolded.get().iter().for_each(|it| it.set_checked(false)));

    let Unread(in_title) = expect_context();
    effect(move || in_title.set(frame.read().unread));

    let entry = move |page, icon: Icon, label: &'static str| {
        view! {
            <A href=workspace.url(page) attr:class="nav-item">
                {icon.view()}
                {label}
            </A>
        }
    };
    let unread = move || {
        let unread = frame.read().unread;
        (unread > 0).then(|| {
            view! {
                <span class="badge accent push" title="Unread">
                    {unread}
                </span>
            }
        })
    };
    view! {
        <div class="sidebar-top">
            <Switcher />
            <a
                class="button quiet sidebar-inbox"
                href=workspace.url("inbox")
                aria-label=move || format!("Unread: {}", frame.read().unread)
                hidden=move || frame.read().unread == 0
            >
                {Icon::Inbox.view()}
                {unread}
            </a>
            <PaletteButton />
            <label class="button quiet sidebar-toggle">
                <input type="checkbox" class="visually-hidden" aria-label="Show the menu" node_ref=unfolded />
                {Icon::Menu.view()}
            </label>
        </div>
        <nav aria-label="Workspace">
            <A href=workspace.url("inbox") attr:class="nav-item">
                {Icon::Inbox.view()}
                "Inbox"
                {unread}
            </A>
            <TicketLinks />
            {entry("projects", Icon::Project, "Projects")}
            {sees_beyond_projects().then(|| entry("iterations", Icon::Iteration, "Iterations"))}
            <SavedViewLinks />
            {sees_beyond_projects()
                .then(|| {
                    view! {
                        {entry("channels", Icon::Channel, "Channels")}
                        {entry("assignments", Icon::Assignment, "Assignments")}
                        {entry("agents", Icon::Agent, "Agents")}
                        {entry("automation", Icon::Automation, "Automation")}
                    }
                })}
            {entry("audit", Icon::Audit, "Audit")}
            <div class="sidebar-bottom">
                {entry("trash", Icon::Trash, "Trash")} {entry("settings", Icon::Settings, "Settings")}
                <div class="sidebar-theme">
                    <span aria-hidden="true">"Theme"</span>
                    {theme_switch()}
                </div>
                <div class="sidebar-account">{move || frame.read().me.as_ref().map(name_tag)} <SignOutButton /></div>
            </div>
        </nav>
    }
}

#[component]
fn Switcher() -> impl IntoView {
    let frame = use_frame();
    let menu = NodeRef::<html::Details>::new();
    let close_on_escape = move |event: leptos::ev::KeyboardEvent| {
        if let Some(menu) = menu.get().filter(|_| event.key() == "Escape") {
            menu.set_open(false);
        }
    };
    let workspaces = move || {
        let frame = frame.read();
        let links = frame.workspaces.iter().map(|workspace| {
            let here = workspace.id == frame.workspace.id;
            view! {
                <a class="menu-item" href=format!("/w/{}/tickets", workspace.slug) rel="external">
                    <span class="truncate">{workspace.name.clone()}</span>
                    {here.then(|| view! { <span class="cluster push muted">{Icon::Check.view()}</span> })}
                </a>
            }
        });
        links.collect_view()
    };
    view! {
        <details class="menu" node_ref=menu on:keydown=close_on_escape>
            <summary class="nav-item" title="Switch workspace">
                <span class="logo">{Icon::Logo.view()}</span>
                <span class="truncate">{move || frame.read().workspace.name.clone()}</span>
                {Icon::ChevronDown.view()}
            </summary>
            <div class="menu-list">
                {workspaces} <hr /> <a class="menu-item" href="/workspaces/new" rel="external">
                    {Icon::Plus.view()}
                    "New workspace"
                </a>
            </div>
        </details>
    }
}
