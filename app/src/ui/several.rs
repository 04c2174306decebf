//! Filters that a select cannot hold: several values in one parameter, with commas between.

use baton_domain::tickets::value_in_words;
use leptos::prelude::*;
use leptos_router::NavigateOptions;
use leptos_router::hooks::use_navigate;

use super::{Choice, Choices, Icon, Query, use_query};

/// Values, each with its label.
pub type Pairs = Vec<(String, String)>;

pub fn pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Pairs {
    pairs.into_iter().map(|(value, label)| (value.to_owned(), label.to_owned())).collect()
}

/// A value that holds a comma itself stands alone.
fn values_in<'a>(list: &'a str, among: &Pairs) -> Vec<&'a str> {
    match among.iter().any(|(value, _)| value == list) {
        true => vec![list],
        false => list.split(',').filter(|value| !value.is_empty()).collect(),
    }
}

pub fn labels_of<'a>(list: &'a str, among: &'a Pairs) -> String {
    let label = |value: &'a str| match among.iter().find(|(known, _)| known == value) {
        Some((_, label)) => label,
        None => value_in_words(value),
    };
    values_in(list, among).into_iter().map(label).collect::<Vec<_>>().join(", ")
}

/// Changes the filters in the page's address.
#[derive(Clone, Copy)]
pub struct Filters {
    pub query: Query,
    go: Callback<String>,
}

pub fn use_filters() -> Filters {
    let navigate = use_navigate();
    let go = Callback::new(move |url: String| navigate(&url, NavigateOptions { replace: true, ..Default::default() }));
    Filters { query: use_query(), go }
}

impl Filters {
    pub fn set(self, name: &str, value: &str) {
        self.go.run(untrack(|| self.query.with(&[(name, Some(value).filter(|value| !value.is_empty()))])));
    }

    /// Ticks values of a parameter on and off.
    pub fn several(self, name: &'static str, among: impl Fn() -> Pairs + Send + Sync + 'static) -> Choices {
        Choices::among("Tick one or several", move || {
            let (among, list) = (among(), self.query.value(name));
            let chosen = values_in(&list, &among);
            let choice = |(value, label): &(String, String)| {
                let is_chosen = chosen.contains(&value.as_str());
                let kept = chosen
                    .iter()
                    .copied()
                    .filter(|other| other != value && !other.contains(',') && !value.contains(','));
                let toggled = kept.chain((!is_chosen).then_some(value.as_str())).collect::<Vec<_>>().join(",");
                Choice::toggle(label, move || self.set(name, &toggled)).selected(is_chosen)
            };
            among.iter().map(choice).collect()
        })
    }

    /// Shows a filter that is set, and takes it away when it is clicked.
    pub fn chip(self, name: &str, text: String) -> AnyView {
        view! {
            <a
                class="filter active"
                href=self.query.with(&[(name, None)])
                aria-label=format!("{text}. Remove this filter")
            >
                <span class="truncate">{text.clone()}</span>
                {Icon::Close.view()}
            </a>
        }
        .into_any()
    }
}
