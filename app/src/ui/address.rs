//! Reading the page's own URL.

use std::fmt::Display;
use std::str::FromStr;

use baton_domain::Refusal;
use baton_domain::page::Paging;
use jiff::civil::Date;
use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_params_map};
use leptos_router::location::Url;

/// The query of the page's URL. An empty parameter counts as absent.
#[derive(Clone, Copy)]
pub struct Query {
    pub(super) path: Memo<String>,
    /// As it is written: the router's own map decodes values twice, which turns a search for `%20` into a space.
    search: Memo<String>,
}

pub fn use_query() -> Query {
    let location = use_location();
    Query { path: location.pathname, search: location.search }
}

impl Query {
    /// The same, but it keeps its value while the page is being left: the address changes before the next page has loaded.
    pub fn while_here(self) -> Self {
        // As in `/w/acme/projects/Launch`, whose page also shows the other projects.
        let kind_of = |path: &str| {
            let parts: Vec<_> = path.trim_end_matches('/').split('/').collect();
            (parts.len(), parts.get(3).map(|&section| section.to_owned()))
        };
        let here = kind_of(&self.path.get_untracked());
        let search = Memo::new(move |last: Option<&String>| match (last, self.search.get()) {
            (Some(last), _) if kind_of(&self.path.read()) != here => last.clone(),
            (_, search) => search,
        });
        Self { search, ..self }
    }

    pub fn text<T: From<String>>(self, name: &str) -> Option<T> {
        text_in(&self.search.read(), name).map(T::from)
    }

    pub fn parsed<T: FromStr<Err: Display>>(self, name: &str) -> Result<Option<T>, Refusal> {
        let refuse = |error| Refusal::invalid(format!("The filter \"{name}\" cannot be used: {error}"));
        self.text::<String>(name).map(|value| value.parse().map_err(refuse)).transpose()
    }

    pub fn day(self, name: &str) -> Result<Option<Date>, Refusal> {
        let refuse = |_| Refusal::invalid(format!("The filter \"{name}\" cannot be used: give a day as YYYY-MM-DD."));
        self.text::<String>(name).map(|value| value.parse().map_err(refuse)).transpose()
    }

    pub fn paging(self) -> Paging {
        Paging { limit: None, cursor: self.text("cursor") }
    }

    /// The query with these parameters alone, in this order.
    pub fn only(self, names: &[&str]) -> String {
        self.pairs(names).join("&")
    }

    /// Whether another query has the same values for these parameters.
    pub fn agrees_with(self, other: &str, names: &[&str]) -> bool {
        names.iter().all(|name| self.text(name) == text_in(other, name))
    }

    /// The URL of the list's first page, with these parameters set or removed.
    pub fn with(self, changes: &[(&str, Option<&str>)]) -> String {
        let search = self.search.read();
        let kept = search.split('&').filter(|pair| {
            let name = pair.split('=').next().unwrap_or_default();
            !["", "cursor"].contains(&name) && changes.iter().all(|&(changed, _)| changed != name)
        });
        let set = changes.iter().filter_map(|&(name, value)| Some(pair(name, value?)));
        self.with_pairs(kept.map(str::to_owned).chain(set).collect())
    }

    pub(super) fn pairs(self, names: &[&str]) -> Vec<String> {
        names.iter().filter_map(|name| Some(pair(name, &self.text::<String>(name)?))).collect()
    }

    pub(super) fn value(self, name: &str) -> String {
        self.text(name).unwrap_or_default()
    }

    pub(super) fn with_pairs(self, pairs: Vec<String>) -> String {
        if pairs.is_empty() { self.path.get() } else { format!("{}?{}", self.path.get(), pairs.join("&")) }
    }
}

fn text_in(query: &str, name: &str) -> Option<String> {
    let value = query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
    Some(Url::unescape(&value.replace('+', " "))).filter(|value| !value.trim().is_empty())
}

pub(super) fn pair(name: &str, value: &str) -> String {
    format!("{name}={}", Url::escape(value))
}

/// A part of the page's path. It keeps its value while the page is being left, so that nothing is read for no value.
pub fn use_path_part(name: &'static str) -> Memo<String> {
    let parts = use_params_map();
    Memo::new(move |last: Option<&String>| parts.read().get(name).or(last.cloned()).unwrap_or_default())
}
