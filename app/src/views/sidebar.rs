//! The sidebar's links to tickets. They share a path, so the `view` parameter tells which of them is open.

use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::NamedView;
use crate::ui::{Icon, use_query};
use crate::workspace::{use_frame, use_workspace};

/// The id of the open view, which is empty for all tickets. Nothing on any other page.
fn use_open() -> Memo<Option<String>> {
    let (frame, query, path) = (use_frame(), use_query(), use_location().pathname);
    let tickets = use_workspace().url("tickets");
    Memo::new(move |_| {
        let view = || NamedView::open(&frame.read(), query).map(|view| view.id).unwrap_or_default();
        path.read().starts_with(&tickets).then(view)
    })
}

fn link(open: Memo<Option<String>>, id: String, page: &str, icon: Icon, name: String) -> AnyView {
    let current = move || (open.read().as_ref() == Some(&id)).then_some("page");
    view! {
        <a class="nav-item" href=use_workspace().url(page) aria-current=current>
            {icon.view()}
            <span class="truncate">{name}</span>
        </a>
    }
    .into_any()
}

fn view_link(open: Memo<Option<String>>, view: NamedView) -> AnyView {
    link(open, view.id.clone(), &view.page(), view.icon(), view.name)
}

#[component]
pub fn TicketLinks() -> impl IntoView {
    let open = use_open();
    let [mine, ready] = NamedView::built_in().map(|view| view_link(open, view));
    vec![mine, ready, link(open, String::new(), "tickets", Icon::Tickets, "Tickets".to_owned())]
}

#[component]
pub fn SavedViewLinks() -> impl IntoView {
    let (frame, open) = (use_frame(), use_open());
    let views = Memo::new(move |_| frame.read().views.iter().map(NamedView::saved).collect::<Vec<_>>());
    view! {
        <div class="saved-views" role="group" aria-label="Saved views" hidden=move || views.read().is_empty()>
            {move || views.get().into_iter().map(|view| view_link(open, view)).collect_view()}
        </div>
    }
}
