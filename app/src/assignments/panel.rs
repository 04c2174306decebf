//! The workspace's assignments: escalations, then active runs, then those that have ended.

use baton_domain::assignments::Assignment;
use baton_domain::page::{Page, Paging};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use serde::{Deserialize, Serialize};

use super::cards;
use crate::Failure;
use crate::handoffs::HandoffButton;
use crate::ui::{Empty, Icon, Pager, use_query};
use crate::workspace::{Loaded, PageHeader, use_workspace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Panel {
    escalated: Page<Assignment>,
    active: Page<Assignment>,
    ended: Page<Assignment>,
}

/// `paging` is for those that have ended.
#[server(prefix = "/fn", endpoint = "assignments", input = Json)]
async fn read_panel(slug: String, paging: Paging) -> Result<Panel, Failure> {
    use baton_domain::assignments::{AssignmentFilter, AssignmentStatus};
    use baton_domain::tickets::AnyOf;

    let (baton, actor) = crate::host::enter(&slug).await?;
    let ends = AssignmentStatus::ALL.iter().copied().filter(|status| !status.is_active()).collect();
    let escalated = AssignmentFilter { escalated: Some(true), ..AssignmentFilter::default() };
    let active = AssignmentFilter { escalated: Some(false), ..AssignmentFilter::active() };
    let ended = AssignmentFilter { status: Some(AnyOf(ends)), ..active.clone() };
    let most = Paging::first(baton_domain::limits::PAGE_SIZE);
    let pages = futures::try_join!(
        baton.assignments(&actor, &escalated, &most),
        baton.assignments(&actor, &active, &most),
        baton.assignments(&actor, &ended, &paging)
    )?;
    let [escalated, active, ended] = <[_; 3]>::from(pages).map(|page: Page<_>| page.map(super::abridged));
    Ok(Panel { escalated, active, ended })
}

#[component]
pub fn AssignmentsPage() -> impl IntoView {
    let query = use_query();
    view! {
        <PageHeader title="Assignments"><HandoffButton button="New handoff" class="button primary push" /></PageHeader>
        <Loaded key=move || query.paging() read=read_panel children=content />
    }
}

fn content(panel: Signal<Panel>) -> AnyView {
    let channels = use_workspace().url("channels");
    let any = move || panel.with(|it| [&it.escalated, &it.active, &it.ended].iter().any(|page| !page.items.is_empty()));
    let empty = move || {
        let (channels, text) =
            (channels.clone(), "Send a handoff, type /assign in a channel, or press Dispatch on a ticket.");
        view! {
            <Empty icon=Icon::Assignment title="No assignments yet" text>
                <a class="button" href=channels>"Go to channels"</a>
            </Empty>
        }
    };
    let group = move |title: &'static str, page: fn(&Panel) -> &Page<Assignment>| {
        let items = Memo::new(move |_| page(&panel.read()).items.clone());
        let more = move || if page(&panel.read()).next_cursor.is_some() { "+" } else { "" };
        view! {
            <section aria-label=title hidden=move || items.read().is_empty()>
                <h2 class="group-heading">
                    {title} <span class="muted">{move || format!("{}{}", items.read().len(), more())}</span>
                </h2>
                {cards(items)}
            </section>
        }
    };
    view! {
        <Show when=any fallback=empty>
            {group("Escalations", |panel| &panel.escalated)}
            {group("Active", |panel| &panel.active)}
            {group("Recent", |panel| &panel.ended)}
            <Pager next=Signal::derive(move || panel.read().ended.next_cursor.clone()) />
        </Show>
    }
    .into_any()
}
