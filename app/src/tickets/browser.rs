//! The ticket tree under its filters: the workspace's, or one project's.

use baton_domain::Refusal;
use baton_domain::ids::ProjectRef;
use baton_domain::page::Paging;
use baton_domain::tickets::{AnyOf, Priority, Status, TicketFilter, TreePage};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use super::NewTicketButton;
use super::tree::Tree;
use crate::ui::{Empty, FilterBar, FilterInput, FilterSelect, Icon, Pager, Query, use_query};
use crate::workspace::{Framed, Loaded, PageHeader, may_contribute, use_frame, use_workspace};
use crate::{Failure, members, projects};

#[server(prefix = "/fn", endpoint = "ticket_tree", input = Json)]
async fn read_tree(slug: String, filter: TicketFilter, paging: Paging) -> Result<TreePage, Failure> {
    let (baton, actor) = crate::host::enter(&slug).await?;
    Ok(baton.ticket_tree(&actor, &filter, &paging).await?)
}

#[component]
pub fn TicketsPage() -> impl IntoView {
    view! {
        <PageHeader title="Tickets"><span class="push"><NewTicketButton /></span></PageHeader>
        <TicketBrowser />
    }
}

#[component]
pub fn TicketBrowser(#[prop(optional, into)] project: Signal<Option<ProjectRef>>) -> impl IntoView {
    let query = use_query();
    let key = move || {
        let filter = filter_in(query)?;
        Ok::<_, Refusal>((TicketFilter { project: project.get().or(filter.project), ..filter }, query.paging()))
    };
    let read = |slug, key: Result<_, Refusal>| async move {
        let (filter, paging) = key?;
        read_tree(slug, filter, paging).await
    };
    let in_project = project.read_untracked().is_some();
    let content = move |page: Signal<TreePage>| {
        let filtered =
            untrack(|| !filter_in(query).is_ok_and(|filter| filter.is_empty()) || query.paging().cursor.is_some());
        view! {
            <Show when=move || !page.read().matches.items.is_empty() fallback=move || nothing(filtered, in_project)>
                <Tree page />
            </Show>
            <Pager next=Signal::derive(move || page.read().matches.next_cursor.clone()) />
        }
    };
    view! {
        <Framed><Filters in_project /></Framed>
        <Loaded key read children=content />
    }
}

fn filter_in(query: Query) -> Result<TicketFilter, Refusal> {
    Ok(TicketFilter {
        q: query.text("q"),
        status: query.parsed("status")?,
        priority: query.parsed("priority")?,
        assignee: query.text("assignee"),
        label: query.text("label"),
        project: query.text("project"),
        parent: None,
        ready: query.parsed("ready")?,
    })
}

#[component]
fn Filters(in_project: bool) -> impl IntoView {
    let frame = use_frame();
    let pair = |value: &str, label: &str| (value.to_owned(), label.to_owned());
    let unfinished = AnyOf(Status::ALL.iter().filter(|status| !status.is_terminal()).collect()).to_string();
    let each_status = Status::ALL.iter().map(|status| pair(status.as_str(), status.label()));
    let statuses: Vec<_> = [pair(&unfinished, "Unfinished")].into_iter().chain(each_status).collect();
    let priorities: Vec<_> = Priority::ALL.iter().map(|priority| pair(priority.as_str(), priority.label())).collect();
    let assignees =
        move || members::select_pairs(&[("me", "Me"), (TicketFilter::NONE, "Unassigned")], &frame.read().members);
    let labels = move || frame.read().labels.iter().map(|label| pair(label, label)).collect();
    let projects =
        move || [vec![pair(TicketFilter::NONE, "No project")], projects::select_pairs(&frame.read())].concat();
    view! {
        <FilterBar names=&["q", "status", "priority", "assignee", "label", "project", "ready"]>
            <FilterInput name="q" label="Search tickets" class="filter search">{Icon::Search.view()}</FilterInput>
            <FilterSelect name="status" label="Status" among=statuses />
            <FilterSelect name="priority" label="Priority" among=priorities />
            <FilterSelect name="assignee" label="Assignee" among=Signal::derive(assignees) />
            <FilterSelect name="label" label="Label" among=Signal::derive(labels) />
            {(!in_project).then(|| view! {
                <FilterSelect name="project" label="Project" among=Signal::derive(projects) />
            })}
            <FilterSelect
                name="ready"
                label="Readiness"
                among=vec![pair("true", "Ready"), pair("false", "Not ready")]
            />
        </FilterBar>
    }
}

fn nothing(filtered: bool, in_project: bool) -> AnyView {
    let (icon, title, text) = if filtered {
        (Icon::Search, "No tickets match", "Try other words, or clear a filter.".to_owned())
    } else if !may_contribute() {
        (Icon::Tickets, "No tickets yet", "They will show here as the team adds them.".to_owned())
    } else if in_project {
        (Icon::Tickets, "No tickets yet", "Create one here, or set this project on a ticket that exists.".to_owned())
    } else {
        let import = format!("baton import FILE --workspace {}", use_workspace().slug());
        (Icon::Tickets, "No tickets yet", format!("Create the first one, or bring another tracker's with “{import}”."))
    };
    view! { <Empty icon title text /> }.into_any()
}
