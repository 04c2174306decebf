//! The viewer's inbox: decisions, and then notices.

mod item;

use baton_domain::inbox::MarkRead;
use baton_domain::page::{Page, Paging};
use item::{Entry, row};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::Failure;
use crate::ui::{Empty, Icon, Pager, live_list, until_hydrated, use_query};
use crate::workspace::{Loaded, PageHeader, use_workspace};

#[server(prefix = "/fn", endpoint = "inbox", input = Json)]
async fn read_inbox(slug: String, paging: Paging) -> Result<Page<Entry>, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    let mut page = baton.inbox(&actor, &paging).await?.map(|item| Entry { item, returned: None, approval: None });
    // Trying a change takes the workspace's lock, so further ones are tried when they are decided.
    let mut trials = 0..10;
    for Entry { item, returned, approval } in &mut page.items {
        if item.kind != baton_domain::inbox::InboxKind::Escalation {
            item.text = crate::markdown::excerpt(&item.text, baton_domain::limits::SUMMARY_CHARS);
        }
        if let (baton_domain::inbox::InboxKind::Returned, Some(id)) = (item.kind, item.assignment_id) {
            *returned = Some(baton.assignment(&actor, id).await?);
        }
        if let (baton_domain::inbox::InboxKind::Approval, Some(id)) = (item.kind, item.approval_id) {
            *approval = Some(match trials.next() {
                Some(_) => baton.approval(&actor, id).await?,
                None => baton.approval_as_asked(&actor, id).await?,
            });
        }
    }
    Ok(page)
}

#[component]
pub fn InboxPage() -> impl IntoView {
    let query = use_query();
    view! {
        <PageHeader title="Inbox" />
        <Loaded key=move || query.paging() read=read_inbox children=content />
    }
}

fn content(page: Signal<Page<Entry>>) -> AnyView {
    let workspace = use_workspace();
    let empty = || {
        let text = "Mentions, outcomes and whatever needs your decision will show here.";
        view! { <Empty icon=Icon::Inbox title="All caught up" text /> }
    };
    let group = move |title: &'static str, decision: bool| {
        let items = Memo::new(move |_| {
            page.read().items.iter().filter(|it| it.item.decision == decision).cloned().collect::<Vec<_>>()
        });
        view! {
            <section aria-label=title hidden=move || items.read().is_empty()>
                <div class="group-heading">
                    <h2>{title}</h2>
                    <button
                        type="button"
                        class="button quiet push"
                        hidden=move || decision || items.read().iter().all(|it| it.item.read)
                        disabled=until_hydrated()
                        on:click=move |_| workspace.send(MarkRead { item: None })
                    >
                        "Mark all read"
                    </button>
                </div>
                <ul>{live_list(items, |entry| entry.item.id, row)}</ul>
            </section>
        }
    };
    view! {
        <Show when=move || !page.read().items.is_empty() fallback=empty>
            {group("Decisions", true)}
            {group("Notices", false)}
        </Show>
        <Pager next=Signal::derive(move || page.read().next_cursor.clone()) />
    }
    .into_any()
}
