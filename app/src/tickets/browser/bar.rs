//! The bar over the tickets: filters at its start, and the grouping, order and layout at its end.

use baton_domain::tickets::{AnyOf, Priority, Sort, Status, TicketFilter};
use baton_domain::views::{Grouping, Layout};
use leptos::prelude::*;

use crate::ui::{FilterBar, FilterInput, FilterSelect, Icon, Query, use_query};
use crate::workspace::use_frame;
use crate::{members, projects};

pub const FILTERS: &[&str] = &["q", "status", "priority", "assignee", "label", "project", "parent", "ready", "blocked"];

const GROUPINGS: [(&str, &str); 5] = [
    (Grouping::Status.as_str(), "By status"),
    (Grouping::Priority.as_str(), "By priority"),
    (Grouping::Assignee.as_str(), "By assignee"),
    (Grouping::Project.as_str(), "By project"),
    (Grouping::Label.as_str(), "By label"),
];

const SORTS: [(&str, &str); 6] = [
    (Sort::Newest.as_str(), "Newest"),
    (Sort::Oldest.as_str(), "Oldest"),
    (Sort::Updated.as_str(), "Last updated"),
    (Sort::Priority.as_str(), "Most urgent"),
    (Sort::Due.as_str(), "Due soonest"),
    (Sort::Title.as_str(), "Title"),
];

fn pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<(String, String)> {
    pairs.into_iter().map(|(value, label)| (value.to_owned(), label.to_owned())).collect()
}

pub fn layout_in(query: Query) -> Layout {
    query.parsed("layout").ok().flatten().unwrap_or_default()
}

#[component]
pub fn Bar(in_project: bool) -> impl IntoView {
    let (frame, query) = (use_frame(), use_query());
    let unfinished = AnyOf(Status::ALL.iter().filter(|status| !status.is_terminal()).collect()).to_string();
    let each_status = Status::ALL.iter().map(|status| (status.as_str(), status.label()));
    let statuses = pairs([(unfinished.as_str(), "Unfinished")].into_iter().chain(each_status));
    let priorities = pairs(Priority::ALL.iter().map(|priority| (priority.as_str(), priority.label())));
    let assignees =
        move || members::select_pairs(&[("me", "Me"), (TicketFilter::NONE, "Unassigned")], &frame.read().members);
    let labels = move || frame.read().labels.iter().map(|label| (label.clone(), label.clone())).collect();
    let projects =
        move || [pairs([(TicketFilter::NONE, "No project")]), projects::select_pairs(&frame.read())].concat();
    // These have no field of their own, and must outlast a change to one that does.
    let carried = ["parent", "layout", "view"].map(|name| {
        let value = move || query.text::<String>(name).unwrap_or_default();
        view! { <input type="hidden" name=name value=value /> }
    });
    view! {
        <FilterBar names=FILTERS kept=&["group", "sort", "layout", "view"]>
            <FilterInput name="q" label="Search tickets" class="filter search">
                {Icon::Search.view()}
            </FilterInput>
            <label class="button filters-toggle">
                <input type="checkbox" class="visually-hidden" on:input=|event| event.stop_propagation() />
                "Filters"
            </label>
            <FilterSelect name="status" label="Status" among=statuses />
            <FilterSelect name="priority" label="Priority" among=priorities />
            <FilterSelect name="assignee" label="Assignee" among=Signal::derive(assignees) />
            <FilterSelect name="label" label="Label" among=Signal::derive(labels) />
            {(!in_project)
                .then(|| view! { <FilterSelect name="project" label="Project" among=Signal::derive(projects) /> })}
            <FilterSelect name="ready" label="Readiness" among=pairs([("true", "Ready"), ("false", "Not ready")]) />
            <FilterSelect
                name="blocked"
                label="Blockers"
                among=pairs([("true", "Has blockers"), ("false", "No blockers")])
            />
            {carried}
            <div class="arrangement">
                <span hidden=move || layout_in(query) == Layout::Board>
                    <FilterSelect name="group" label="Group" among=pairs(GROUPINGS) />
                </span>
                <FilterSelect name="sort" label="Sort" among=pairs(SORTS) />
                {layouts(query)}
            </div>
        </FilterBar>
    }
    .into_any()
}

fn layouts(query: Query) -> AnyView {
    let link = move |(layout, icon, name): (Layout, Icon, &'static str)| {
        let value = (layout != Layout::default()).then_some(layout.as_str());
        let current = move || (layout_in(query) == layout).then_some("true");
        view! {
            <a href=move || query.with(&[("layout", value)]) aria-label=name title=name aria-current=current>
                {icon.view()}
            </a>
        }
    };
    let all = [
        (Layout::Tree, Icon::Tickets, "Tree"),
        (Layout::List, Icon::List, "List"),
        (Layout::Board, Icon::Board, "Board"),
    ];
    view! {
        <div class="layouts" role="group" aria-label="Layout">
            {all.map(link)}
        </div>
    }
    .into_any()
}
