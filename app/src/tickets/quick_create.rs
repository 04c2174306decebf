//! The dialog that creates a ticket from any page, starting from that page's project or ticket.

use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::create::TicketForm;
use super::selection::use_selection;
use crate::ui::{Dialog, Icon, on_change, use_query};
use crate::views::Within;
use crate::workspace::{may_edit, use_workspace};

#[derive(Clone, Copy, Default)]
pub struct QuickCreate {
    open: RwSignal<bool>,
    /// Whether to go to the ticket once it is made.
    follow: StoredValue<bool>,
    /// The page's project or iteration, by id. The inner value belongs to that page, and is gone when the page is.
    within: StoredValue<Option<StoredValue<Within>>>,
    /// The key of the last ticket made.
    latest: StoredValue<Option<String>>,
}

impl QuickCreate {
    pub fn open(self) {
        self.follow.set_value(false);
        self.open.set(true);
    }

    pub fn latest(self) -> Option<String> {
        self.latest.get_value()
    }
}

/// A link to the form's own page, until the client is there to open the dialog.
#[component]
pub fn NewTicketButton(
    /// What the form starts with.
    #[prop(optional_no_strip)]
    within: Within,
) -> impl IntoView {
    let create: QuickCreate = expect_context();
    let page = within.as_ref().map_or("tickets/new".to_owned(), |(name, id)| format!("tickets/new?{name}={id}"));
    create.within.set_value(Some(StoredValue::new(within)));
    let open_here = move |event: MouseEvent| {
        event.prevent_default();
        create.open();
        create.follow.set_value(true);
    };
    may_edit().then(|| {
        view! {
            <a class="button primary" href=use_workspace().url(&page) title="New ticket (C)" on:click=open_here>
                {Icon::Plus.view()}
                "New ticket"
            </a>
        }
    })
}

#[component]
pub fn QuickCreateDialog() -> impl IntoView {
    let QuickCreate { open, follow, within, latest } = expect_context();
    let (workspace, selection, query) = (use_workspace(), use_selection(), use_query());
    // A form that was typed in is kept when it closes, but only on its page: it has that page's project and parent.
    // Any other starts afresh, and its texts come back as drafts.
    let typed_in = RwSignal::new(false);
    let wanted = Memo::new(move |_| open.get() || typed_in.get());

    let location = leptos_router::hooks::use_location();
    on_change(move || (location.pathname.get(), query.text::<String>("project")), move || typed_in.set(false));
    let created = Callback::new(move |key: String| {
        open.set(false);
        typed_in.set(false);

        match follow.get_value() {
            true => workspace.go_to(&format!("tickets/{key}")),
            false => workspace.toasts.made(format!("Created {key}."), workspace.ticket_url(&key)),
        }
        latest.set_value(Some(key));
    });
    let form = move || {
        let ticket = selection.open_ticket();
        let of_ticket = ticket.as_ref().and_then(|ticket| Some(("project", ticket.project.as_ref()?.id.to_string())));
        let of_page = || within.get_value()?.try_get_value()?;
        let given = of_ticket.or_else(of_page).or_else(|| Some(("project", query.text("project")?)));
        let given = Vec::from_iter(given.map(|(name, id)| (name.to_owned(), id)));
        let parent = ticket.map(|ticket| ticket.key);
        view! {
            <div on:input=move |_| typed_in.set(true)>
                <TicketForm given parent created />
            </div>
        }
    };
    move || {
        wanted.get().then(|| {
            view! {
                <Dialog title="New ticket" open>
                    {form()}
                </Dialog>
            }
        })
    }
}
