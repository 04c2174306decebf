//! Reading the page's own URL.

use std::fmt::Display;
use std::str::FromStr;

use baton_domain::Refusal;
use baton_domain::page::Paging;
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
    pub fn text<T: From<String>>(self, name: &str) -> Option<T> {
        let search = self.search.read();
        let value = search.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))?;
        Some(Url::unescape(&value.replace('+', " "))).filter(|value| !value.trim().is_empty()).map(T::from)
    }

    pub fn parsed<T: FromStr<Err: Display>>(self, name: &str) -> Result<Option<T>, Refusal> {
        let refuse = |error| Refusal::invalid(format!("The filter \"{name}\" cannot be used: {error}"));
        self.text::<String>(name).map(|value| value.parse().map_err(refuse)).transpose()
    }

    pub fn paging(self) -> Paging {
        Paging { limit: None, cursor: self.text("cursor") }
    }

    pub(super) fn value(self, name: &str) -> String {
        self.text(name).unwrap_or_default()
    }

    pub(super) fn at_cursor(self, cursor: Option<String>) -> String {
        let search = self.search.read();
        let filters = search.split('&').filter(|pair| !pair.is_empty() && !pair.starts_with("cursor="));
        self.with_pairs(filters.map(str::to_owned).chain(cursor.map(|cursor| pair("cursor", &cursor))).collect())
    }

    pub(super) fn with_pairs(self, pairs: Vec<String>) -> String {
        if pairs.is_empty() { self.path.get() } else { format!("{}?{}", self.path.get(), pairs.join("&")) }
    }
}

pub(super) fn pair(name: &str, value: &str) -> String {
    format!("{name}={}", Url::escape(value))
}

/// A part of the page's path. It keeps its value while the page is being left, so that nothing is read for no value.
pub fn use_path_part(name: &'static str) -> Memo<String> {
    let parts = use_params_map();
    Memo::new(move |last: Option<&String>| parts.read().get(name).or(last.cloned()).unwrap_or_default())
}
