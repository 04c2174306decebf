//! Filters and paging, which live in the URL. The bar is a plain GET form that the client submits as it changes.

use std::time::Duration;

use leptos::html;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::use_navigate;

use super::address::{pair, use_query};
use super::{Fields, Icon, labels_of, on_change, use_hydrated};

const TYPING_PAUSE: Duration = Duration::from_millis(150);

#[component]
pub fn FilterBar(
    /// The names of the fields inside.
    names: &'static [&'static str],
    /// The fields inside that are not filters, and so outlast “Clear filters”.
    #[prop(optional)]
    kept: &'static [&'static str],
    children: Children,
) -> impl IntoView {
    let (query, hydrated, navigate) = (use_query(), use_hydrated(), StoredValue::new(use_navigate()));
    let form = NodeRef::<html::Form>::new();
    let apply = move || {
        let Some(fields) = form.try_get_untracked().flatten().map(|form| Fields::of(&form)) else { return };
        let filled =
            names.iter().chain(kept).map(|name| (name, fields.text(name))).filter(|(_, value)| !value.is_empty());
        let url = untrack(|| query.with_pairs(filled.map(|(name, value)| pair(name, &value)).collect()));
        navigate.read_value()(&url, NavigateOptions { replace: true, ..Default::default() });
    };
    let mut apply_soon = debounce(TYPING_PAUSE, move |()| apply());
    let filtered = move || names.iter().any(|name| query.text::<String>(name).is_some());
    let cleared = move || query.with_pairs(query.pairs(kept));

    view! {
        <form
            class="filters"
            role="search"
            node_ref=form
            on:input=move |_| apply_soon(())
            on:submit=move |event| {
                event.prevent_default();
                apply();
            }
        >
            {children()}
            <button class="button quiet" hidden=hydrated>
                "Apply"
            </button>
            <a class="button quiet" href=cleared hidden=move || !filtered()>
                "Clear filters"
            </a>
        </form>
    }
}

#[component]
pub fn FilterInput(
    name: &'static str,
    label: &'static str,
    #[prop(default = "search")] kind: &'static str,
    #[prop(default = "filter")] class: &'static str,
    children: Children,
) -> impl IntoView {
    let query = use_query();
    let input = NodeRef::<html::Input>::new();
    let value = Memo::new(move |_| query.value(name));
    // The field follows the URL, unless that is only catching up with what was typed in it.
    let typed = StoredValue::new(Vec::<String>::new());
    let follow = move || {
        let mut typed = typed.write_value();
        match typed.iter().rposition(|text| *text == *value.read() || text.trim().is_empty() && value.read().is_empty())
        {
            Some(caught_up) => _ = typed.drain(..=caught_up),
            None => {
                typed.clear();
                input.get_untracked().inspect(|input| input.set_value(&value.read()));
            }
        }
    };
    on_change(move || value.get(), follow);
    view! {
        <label class=class>
            {children()}
            <input
                type=kind
                name=name
                aria-label=label
                placeholder=label
                autocomplete="off"
                value=value.get_untracked()
                node_ref=input
                on:input:target=move |event| typed.write_value().push(event.target().value())
            />
        </label>
    }
}

#[component]
pub fn FilterSelect(
    name: &'static str,
    label: &'static str,
    /// Pairs of a value and its label.
    #[prop(into)]
    among: Signal<Vec<(String, String)>>,
) -> impl IntoView {
    let query = use_query();
    let chosen = Memo::new(move |_| query.value(name));
    let pairs = move || {
        let mut pairs = among.get();
        pairs.insert(0, (String::new(), label.to_owned()));
        // A link can carry a value that the list lacks, and it must outlast a change to another filter.
        if !pairs.iter().any(|(value, _)| *value == *chosen.read()) {
            pairs.push((chosen.get(), labels_of(&chosen.read(), &pairs)));
        }
        pairs
    };
    let option = move |(value, label): (String, String)| {
        let selected = value == *chosen.read();
        view! {
            <option value=value selected=selected prop:selected=selected>
                {label}
            </option>
        }
    };
    view! {
        <span class="filter" class:active=move || !chosen.read().is_empty()>
            <select name=name aria-label=label>
                {move || pairs().into_iter().map(option).collect_view()}
            </select>
            {Icon::ChevronDown.view()}
        </span>
    }
}

/// Links to the first and the next page of a list.
#[component]
pub fn Pager(#[prop(into)] next: Signal<Option<String>>) -> impl IntoView {
    let query = use_query();
    let link = move |text, cursor: Option<String>| {
        view! {
            <a class="button" href=query.with(&[("cursor", cursor.as_deref())])>
                {text}
            </a>
        }
    };
    view! {
        <div class="pager">
            {move || query.paging().cursor.map(|_| link("First page", None))}
            {move || next.get().map(|cursor| link("Next page", Some(cursor)))}
        </div>
    }
}
