//! The text of a ticket that has yet to be created: its drafts, and the tickets that it may repeat.

use std::time::Duration;

use baton_domain::tickets::{CreateTicket, TicketTag};
use leptos::html;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos::task::spawn_local;

use super::status_icon;
use crate::Failure;
use crate::ui::effect;
use crate::workspace::{OpenWorkspace, sleep, use_workspace};
use crate::writing::{Draft, Purpose, Writing, rest_of};

const TYPING_PAUSE: Duration = Duration::from_millis(150);

#[server(prefix = "/fn", endpoint = "similar", input = Json)]
async fn read_similar(slug: String, title: String) -> Result<Vec<TicketTag>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.similar_tickets(&actor, &title).await?)
}

#[derive(Clone, Copy)]
pub struct Outline {
    pub title: NodeRef<html::Input>,
    pub description: Writing,
    title_draft: Draft,
    similar: RwSignal<Vec<TicketTag>>,
    workspace: OpenWorkspace,
}

/// `given` is a title that the form starts with, and that gives way to a draft.
pub fn use_outline(place: &str, given: Option<String>) -> Outline {
    let outline = Outline {
        title: NodeRef::new(),
        description: Writing::new(Purpose::Description, Draft::at(&format!("{place}.description"))),
        title_draft: Draft::at(&format!("{place}.title")),
        similar: RwSignal::default(),
        workspace: use_workspace(),
    };
    effect(move || {
        let Some(input) = outline.title.get() else { return };
        if input.value() == given.as_deref().unwrap_or_default() {
            outline.title_draft.resume().inspect(|draft| input.set_value(draft));
            outline.title_draft.settle(outline.workspace, move |sent| outline.take_out(sent));
        }
        outline.follow_title();
    });
    outline
}

impl Outline {
    /// Call it when the title has changed. A search that fails suggests nothing.
    pub fn follow_title(self) {
        let typed = move || self.title.try_get_untracked().flatten().map(|input| input.value());
        let Some(title) = typed() else { return };
        if title.trim().is_empty() {
            self.title_draft.discard();
            return self.similar.set(Vec::new());
        }
        self.title_draft.keep(&title);
        let slug = self.workspace.slug();
        spawn_local(async move {
            let is_current = || typed().as_ref() == Some(&title);
            sleep(TYPING_PAUSE).await;
            if is_current() {
                let similar = read_similar(slug, title.clone()).await.unwrap_or_default();
                if is_current() {
                    self.similar.set(similar);
                }
            }
        });
    }

    /// Creates the ticket, takes its texts out of the form and the drafts, and gives its key.
    pub fn send(self, ticket: CreateTicket) -> impl Future<Output = Result<String, Failure>> {
        let (title, order) = (ticket.title.clone(), ticket.into());
        let (gone, answer) = (self.title_draft.goes_in(&order, title.clone()), self.description.send_in(order));
        async move {
            let created: TicketTag = answer.await?.read()?;
            gone();
            self.take_out(&title);
            Ok(created.key)
        }
    }

    fn take_out(self, sent: &str) {
        if let Some(input) = self.title.try_get_untracked().flatten() {
            input.set_value(&rest_of(&input.value(), sent));
            self.follow_title();
        }
    }

    /// It belongs below the form's buttons, where its coming moves nothing that is about to be clicked.
    pub fn similar_tickets(self) -> AnyView {
        let item = move |TicketTag { key, title, status, .. }| {
            view! {
                <li>
                    <a class="menu-item" href=self.workspace.ticket_url(&key) target="_blank">
                        {status_icon(status)}
                        <span class="muted">{key.clone()}</span>
                        <span class="truncate">{title}</span>
                        <span class="meta push">{status.label()}</span>
                    </a>
                </li>
            }
        };
        let list = move || {
            let items: Vec<_> = self.similar.get().into_iter().map(item).collect();
            (!items.is_empty()).then(|| {
                view! {
                    <section class="similar" aria-label="Similar tickets">
                        <h2 class="meta">"Similar tickets"</h2>
                        <ul>{items}</ul>
                    </section>
                }
            })
        };
        list.into_any()
    }
}
