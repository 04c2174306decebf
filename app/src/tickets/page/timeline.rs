//! A ticket's comments and history in one list, and the form that adds a comment.

use baton_domain::audit::Event;
use baton_domain::ids::{MessageId, TicketId};
use baton_domain::members::PrincipalKind;
use baton_domain::page::Page;
use jiff::Timestamp;
use leptos::html;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::audit::{Sentence, actor_avatar};
use crate::markdown::{Html, Prose};
use crate::members::named_avatar;
use crate::ui::{ActionError, Time, submit_on_ctrl_enter, until_hydrated};
use crate::workspace::{Loaded, may_contribute, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entry {
    Comment { id: MessageId, author: String, kind: PrincipalKind, html: Html, at: Timestamp },
    Change(Box<Event>),
}

impl Entry {
    #[cfg(feature = "ssr")]
    pub fn new(entry: baton_domain::channels::TimelineEntry, workspace: &baton_domain::members::Workspace) -> Self {
        use baton_domain::channels::TimelineEntry;

        match entry {
            TimelineEntry::Event(event) => Self::Change(Box::new(event)),
            TimelineEntry::Message(message) => Self::Comment {
                id: message.id,
                author: message.author_name,
                kind: message.author.map_or(PrincipalKind::Human, |author| author.kind),
                html: Html::from_markdown(&message.content, workspace),
                at: message.created_at,
            },
        }
    }

    fn key(&self) -> Result<MessageId, i64> {
        match self {
            Self::Comment { id, .. } => Ok(*id),
            Self::Change(event) => Err(event.seq),
        }
    }
}

#[server(prefix = "/fn", endpoint = "timeline", input = Json)]
async fn read_timeline(slug: String, ticket: TicketId, cursor: Option<String>) -> Result<Page<Entry>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let page = baton.timeline(&actor, &ticket.into(), &baton_domain::page::Paging { limit: None, cursor }).await?;
    Ok(page.map(|entry| Entry::new(entry, &actor.workspace)))
}

#[server(prefix = "/fn", endpoint = "comment")]
async fn submit_comment(slug: String, ticket: String, content: String) -> Result<(), Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    baton.execute(&actor, baton_domain::channels::PostComment { ticket: ticket.as_str().into(), content }).await?;
    crate::host::proceed_to(format!("/w/{}/tickets/{ticket}#activity-end", actor.workspace.slug));
    Ok(())
}

#[component]
pub fn Timeline(id: TicketId, key: String, latest: Memo<Page<Entry>>) -> impl IntoView {
    view! {
        <section class="activity" aria-label="Activity">
            <h2>"Activity"</h2>
            <ol class="timeline">{entries(id, latest.into())}</ol>
            <div id="activity-end">{may_contribute().then(|| view! { <Composer key /> })}</div>
        </section>
    }
}

/// List items for one page of entries, after a way to those that came before.
fn entries(ticket: TicketId, page: Signal<Page<Entry>>) -> AnyView {
    let cursor = Memo::new(move |_| page.read().next_cursor.clone());
    let (has_earlier, wanted) = (Memo::new(move |_| cursor.read().is_some()), RwSignal::new(false));
    let earlier = move || match (has_earlier.get(), wanted.get()) {
        (false, _) => ().into_any(),
        (true, true) => {
            let read = move |slug, cursor| read_timeline(slug, ticket, cursor);
            view! { <Loaded key=move || cursor.get() read children=move |page| entries(ticket, page) /> }.into_any()
        }
        (true, false) => view! {
            <li>
                <button type="button" class="button quiet" disabled=until_hydrated() on:click=move |_| wanted.set(true)>
                    "Show earlier activity"
                </button>
            </li>
        }
        .into_any(),
    };
    view! { {earlier} <For each=move || page.get().items key=Entry::key children=entry /> }.into_any()
}

fn entry(entry: Entry) -> AnyView {
    match entry {
        Entry::Comment { author, kind, html, at, .. } => view! {
            <li class="comment">
                <div class="cluster">
                    {named_avatar(&author, kind)}
                    <b class="truncate">{author}</b>
                    {(kind == PrincipalKind::Agent).then(|| view! { <span class="badge">"Agent"</span> })}
                    <span class="meta"><Time at /></span>
                </div>
                <Prose html />
            </li>
        }
        .into_any(),
        Entry::Change(event) => {
            let (at, phrases) = (event.at, event.sentence_in_place());
            view! {
                <li class="change">
                    {actor_avatar(&event.actor)} <Sentence event=*event phrases>" · " <Time at /></Sentence>
                </li>
            }
            .into_any()
        }
    }
}

#[component]
fn Composer(key: String) -> impl IntoView {
    let (workspace, action) = (use_workspace(), ServerAction::<SubmitComment>::new());
    let area = NodeRef::<html::Textarea>::new();
    Effect::new(move || {
        if let (Some(Ok(())), Some(area)) = (action.value().get(), area.get_untracked()) {
            area.set_value("");
            workspace.live.refresh();
        }
    });
    view! {
        <ActionForm action attr:class="composer">
            <input type="hidden" name="slug" value=workspace.slug() />
            <input type="hidden" name="ticket" value=key />
            <textarea
                name="content"
                aria-label="Comment"
                placeholder="Leave a comment…"
                required
                readonly=action.pending()
                node_ref=area
                on:keydown=submit_on_ctrl_enter
            ></textarea>
            <ActionError action />
            <div class="form-actions"><button class="button" disabled=action.pending()>"Comment"</button></div>
        </ActionForm>
    }
}
