//! The workspace's assignments: escalations, then active runs, then those that have ended.

use baton_domain::live::Topic;
use baton_domain::page::{Page, Paging};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::{Card, cards};
use crate::Failure;
use crate::handoffs::HandoffButton;
use crate::ui::{Empty, Icon, When, use_query};
use crate::workspace::{Loaded, PageHeader, use_workspace};

/// The word for each group in the URL, and its heading.
const GROUPS: [(&str, &str); 3] = [("escalated", "Escalations"), ("active", "Active"), ("ended", "Recent")];

/// A page of each of the [`GROUPS`].
type Panel = Vec<Page<Card>>;

/// The start of every group, or any page of one.
#[server(prefix = "/fn", endpoint = "assignments", input = Json)]
async fn read_panel(slug: String, group: Option<String>, paging: Paging) -> Result<Panel, Failure> {
    use baton_domain::assignments::{AssignmentFilter, AssignmentStatus};
    use baton_domain::tickets::AnyOf;

    let (baton, actor) = crate::host::enter_beyond_projects(&slug).await?;
    if group.as_ref().is_some_and(|group| GROUPS.iter().all(|(word, _)| word != group)) {
        return Err(baton_domain::Refusal::invalid("The group is one of escalated, active and ended.").into());
    }
    let ends = AssignmentStatus::ALL.iter().copied().filter(|status| !status.is_active()).collect();
    let escalated = AssignmentFilter { escalated: Some(true), ..AssignmentFilter::default() };
    let active = AssignmentFilter { escalated: Some(false), ..AssignmentFilter::active() };
    let ended = AssignmentFilter { status: Some(AnyOf(ends)), ..active.clone() };
    let mut panel = Panel::new();
    for ((word, _), filter) in GROUPS.into_iter().zip([escalated, active, ended]) {
        let runs = match &group {
            Some(group) if group != word => Page::default(),
            _ => baton.assignments(&actor, &filter, &paging).await?,
        };
        let asking_others = baton.asking_others(&actor, &runs.items).await?;
        panel.push(runs.map(|it| Card::of(&it, &asking_others)));
    }
    Ok(panel)
}

#[component]
pub fn AssignmentsPage() -> impl IntoView {
    let query = use_query();
    let read = |slug, (group, paging)| read_panel(slug, group, paging);
    view! {
        <PageHeader title="Assignments">
            <HandoffButton />
        </PageHeader>
        <Loaded
            follows=|_| vec![Topic::Work]
            key=move || (query.text::<String>("group"), query.paging())
            read
            children=content
        />
    }
}

fn content(panel: Signal<Panel>) -> AnyView {
    let workspace = use_workspace();
    let narrowed = untrack(|| use_query().text::<String>("group").is_some());
    let any = move || narrowed || panel.read().iter().any(|page| !page.items.is_empty());
    let empty = move || {
        let text = "Send a handoff, type /assign in a channel, or press Dispatch on a ticket.";
        view! {
            <Empty icon=Icon::Assignment title="No assignments yet" text>
                <a class="button" href=workspace.url("channels")>
                    "Go to channels"
                </a>
            </Empty>
        }
    };
    let back = move || {
        view! {
            <div class="pager">
                <a class="button" href=workspace.url("assignments")>
                    "All assignments"
                </a>
            </div>
        }
    };
    view! {
        <When is=any otherwise=empty>
            {(0..GROUPS.len()).map(|index| group(panel, index)).collect_view()}
            {narrowed.then(back)}
        </When>
    }
    .into_any()
}

fn group(panel: Signal<Panel>, index: usize) -> AnyView {
    let (workspace, (word, title)) = (use_workspace(), GROUPS[index]);
    let items = Memo::new(move |_| panel.read().get(index).map(|page| page.items.clone()).unwrap_or_default());
    let cursor = move || panel.read().get(index)?.next_cursor.clone();
    let count = move || format!("{}{}", items.read().len(), if cursor().is_some() { "+" } else { "" });
    let older = move |cursor| {
        let url = workspace.url(&format!("assignments?group={word}&cursor={cursor}"));
        view! {
            <div class="pager">
                <a class="button" href=url>
                    "Show older"
                </a>
            </div>
        }
    };
    view! {
        <section aria-label=title hidden=move || items.read().is_empty()>
            <h2 class="group-heading">{title} <span class="muted">{count}</span></h2>
            {cards(items)}
            {move || cursor().map(older)}
        </section>
    }
    .into_any()
}
