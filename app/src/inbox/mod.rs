//! The viewer's inbox: decisions, and then notices.

mod item;

use baton_domain::inbox::{InboxFilter, MarkRead};
use baton_domain::live::Topic;
use baton_domain::page::{Page, Paging};
use item::{Entry, row};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::Failure;
use crate::ui::{Empty, Icon, Pager, When, live_list, until_hydrated, use_query};
use crate::workspace::{Loaded, PageHeader, use_workspace};

#[server(prefix = "/fn", endpoint = "inbox", input = Json)]
async fn read_inbox(
    slug: String,
    #[server(default)] filter: InboxFilter,
    paging: Paging,
) -> Result<Page<Entry>, Failure> {
    use baton_domain::inbox::InboxKind;

    let (baton, actor) = crate::host::enter(&slug).await?;
    let mut page = baton.inbox_by(&actor, filter, &paging).await?.map(|item| Entry {
        item,
        html: Default::default(),
        continues: false,
        returned: None,
        approval: None,
        permission: None,
        change: None,
    });
    // A review shows the same result as its run's outcome.
    let reviews = page.items.iter().filter(|it| it.item.kind == InboxKind::Review);
    let in_review: Vec<_> = reviews.map(|it| it.item.assignment_id).collect();
    page.items.retain(|it| it.item.kind != InboxKind::Outcome || !in_review.contains(&it.item.assignment_id));
    // Trying a change takes the workspace's lock, so further ones are tried when they are decided.
    let mut trials = 0..10;
    for Entry { item, returned, approval, permission, change, .. } in &mut page.items {
        match (item.kind, item.assignment_id) {
            (InboxKind::Returned, Some(id)) => *returned = Some(baton.assignment(&actor, id).await?),
            (InboxKind::Permission, Some(id)) => {
                *permission = crate::coding::Asked::of(&baton.assignment(&actor, id).await?)
            }
            (InboxKind::Review | InboxKind::Receipt, Some(id)) => {
                let mut run = baton.assignment(&actor, id).await?;
                // The item's own text says what is in the way.
                run.change.iter_mut().for_each(|change| change.obstacle = None);
                *change = crate::coding::summary::of_run(&run, Some(&actor.workspace));
            }
            _ => {}
        }
        if let (InboxKind::Approval, Some(id)) = (item.kind, item.approval_id) {
            let asked = match trials.next() {
                Some(_) => baton.approval(&actor, id).await?,
                None => baton.approval_as_asked(&actor, id).await?,
            };
            *approval = Some(crate::delegation::Preview::of(&baton, &actor, asked).await);
        }
    }
    let texts: Vec<_> = page.items.iter().map(|entry| entry.item.text.as_str()).collect();
    let glossary = baton.glossary(&actor, None, &texts).await?;
    crate::host::aside(move || {
        for Entry { item, html, .. } in &mut page.items {
            *html = crate::markdown::Html::with_glossary(&item.text, &actor.workspace, &glossary);
        }
        Page { items: grouped(page.items), ..page }
    })
    .await
}

/// Moves each entry up to the newest about its ticket or channel.
#[cfg(feature = "ssr")]
fn grouped(entries: Vec<Entry>) -> Vec<Entry> {
    let group =
        |it: &Entry| it.item.channel.as_ref().map(|channel| (it.item.decision, channel.id, it.item.title().to_owned()));
    let mut sorted = Vec::<Entry>::new();
    for entry in entries {
        match sorted.iter().rposition(|other| group(other).is_some() && group(other) == group(&entry)) {
            Some(last) => sorted.insert(last + 1, Entry { continues: true, ..entry }),
            None => sorted.push(entry),
        }
    }
    sorted
}

#[component]
pub fn InboxPage() -> impl IntoView {
    let (query, workspace) = (use_query(), use_workspace());
    let filter = move || InboxFilter { snoozed: query.text::<String>("snoozed").is_some() };
    let tab = move |snoozed: bool, page: &str, name: &'static str| {
        let current = move || (filter().snoozed == snoozed).then_some("true");
        view! {
            <a class="nav-item" href=workspace.url(page) aria-current=current>
                {name}
            </a>
        }
    };
    view! {
        <PageHeader title="Inbox">
            <nav class="tabs" aria-label="Inbox">
                {tab(false, "inbox", "Now")}
                {tab(true, "inbox?snoozed=true", "Snoozed")}
            </nav>
        </PageHeader>
        <Loaded
            follows=|_| vec![Topic::Frame, Topic::Rows]
            key=move || (filter(), query.paging())
            read=|slug, (filter, paging)| read_inbox(slug, filter, paging)
            children=move |page| content(page, untrack(filter).snoozed)
        />
    }
}

fn content(page: Signal<Page<Entry>>, snoozed: bool) -> AnyView {
    let workspace = use_workspace();
    let empty = move || {
        let (title, text) = match snoozed {
            true => ("Nothing is snoozed", "What you snooze waits here until its time."),
            false => ("All caught up", "News of what you follow, and whatever needs your decision, will show here."),
        };
        view! { <Empty icon=Icon::Inbox title text /> }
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
                        hidden=move || decision || snoozed || items.read().iter().all(|it| it.item.read)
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
        <When is=move || !page.read().items.is_empty() otherwise=empty>
            {group("Decisions", true)}
            {group("Notices", false)}
        </When>
        <Pager next=Signal::derive(move || page.read().next_cursor.clone()) />
    }
    .into_any()
}
