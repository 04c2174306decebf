//! The bar over the tickets: filters at its start, and the grouping, order and layout at its end.

use baton_domain::tickets::Sort;
use baton_domain::views::{Grouping, Layout, ViewSettings};
use leptos::prelude::*;

use super::criteria::{CRITERIA, Criterion, more_filters};
use crate::ui::{FilterBar, FilterInput, FilterSelect, Icon, Query, pairs, use_query};
use crate::workspace::use_frame;

const GROUPINGS: [(&str, &str); 5] = [
    (Grouping::Status.as_str(), "By status"),
    (Grouping::Priority.as_str(), "By priority"),
    (Grouping::Assignee.as_str(), "By assignee"),
    (Grouping::Project.as_str(), "By project"),
    (Grouping::Label.as_str(), "By label"),
];

const SORTS: [(&str, &str); 7] = [
    (Sort::Rank.as_str(), "Manual order"),
    (Sort::Newest.as_str(), "Newest"),
    (Sort::Oldest.as_str(), "Oldest"),
    (Sort::Updated.as_str(), "Last updated"),
    (Sort::Priority.as_str(), "Most urgent"),
    (Sort::Due.as_str(), "Due soonest"),
    (Sort::Title.as_str(), "Title"),
];

pub fn layout_in(query: Query) -> Layout {
    query.parsed("layout").ok().flatten().unwrap_or_default()
}

#[component]
pub fn Bar(confined_by: Option<&'static str>) -> impl IntoView {
    let (frame, query) = (use_frame(), use_query());
    let offered = move || CRITERIA.iter().filter(move |it| Some(it.name) != confined_by);
    let select = move |criterion: &'static Criterion| {
        let among = Signal::derive(move || criterion.values(&frame.read()));
        view! { <FilterSelect name=criterion.name label=criterion.label among /> }
    };
    // These have no field of their own, and must outlast a change to one that does.
    let is_carried = move |name: &&&str| **name != "q" && !offered().any(|it| it.name == **name && it.has_select);
    let carried = ViewSettings::FILTERS.iter().filter(is_carried).chain(&["layout", "view"]).map(move |&name| {
        let value = move || query.text::<String>(name).unwrap_or_default();
        view! { <input type="hidden" name=name value=value /> }
    });
    view! {
        <FilterBar names=ViewSettings::FILTERS kept=&["group", "sort", "layout", "view"]>
            <FilterInput name="q" label="Search tickets" class="filter search">
                {Icon::Search.view()}
            </FilterInput>
            <label class="button filters-toggle">
                <input type="checkbox" class="visually-hidden" on:input=|event| event.stop_propagation() />
                "Filters"
            </label>
            {offered().filter(|it| it.has_select).map(select).collect_view()}
            {more_filters(offered().collect())}
            {carried.collect_view()}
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
