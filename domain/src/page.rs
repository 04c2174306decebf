//! Lists that page by key.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Refusal, limits};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` to get what follows. Null on the last page.
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// Makes a page of `size` items from up to one more, whose presence shows that there is a next page.
    pub fn cut<C: ToString>(mut items: Vec<T>, size: usize, cursor: impl Fn(&T) -> C) -> Self {
        let more = items.len() > size;
        items.truncate(size);
        let next_cursor = items.last().filter(|_| more).map(|last| cursor(last).to_string());
        Self { items, next_cursor }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self { items: Vec::new(), next_cursor: None }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Paging {
    /// From 1 to 200. The default is 50.
    pub limit: Option<u32>,
    /// The `next_cursor` of the page before.
    pub cursor: Option<String>,
}

impl Paging {
    pub fn first(limit: u32) -> Self {
        Self { limit: Some(limit), cursor: None }
    }

    pub fn size(&self) -> Result<usize, Refusal> {
        match self.limit.unwrap_or(50) {
            size @ 1..=limits::PAGE_SIZE => Ok(size as usize),
            size => Err(Refusal::over_limit(format!("The limit is {size}; a page holds 1 to {}.", limits::PAGE_SIZE))),
        }
    }

    /// The cursor, read as the key that this list pages by.
    pub fn position<C: FromStr>(&self) -> Result<Option<C>, Refusal> {
        let foreign = |_| Refusal::invalid("The cursor is not from this list. Pass a `next_cursor` unchanged.");
        self.cursor.as_deref().filter(|cursor| !cursor.is_empty()).map(str::parse).transpose().map_err(foreign)
    }

    /// Pages a short list that is already whole, by the key that `key` gives each item.
    pub fn slice<T, C: ToString>(&self, mut items: Vec<T>, key: impl Fn(&T) -> C) -> Result<Page<T>, Refusal> {
        if let Some(cursor) = self.position::<String>()? {
            let last = items.iter().position(|item| key(item).to_string() == cursor);
            items.drain(..=last.ok_or_else(|| Refusal::invalid("The cursor's item has left the list. Start again."))?);
        }
        Ok(Page::cut(items, self.size()?, key))
    }
}

/// The cursor of a list that is ordered by two things. The second can be a pair itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pair<Second = i64>(pub i64, pub Second);

impl<Second: FromStr> FromStr for Pair<Second> {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (first, second) = text.split_once('_').ok_or(())?;
        Ok(Self(first.parse().map_err(drop)?, second.parse().map_err(drop)?))
    }
}

impl<Second: std::fmt::Display> std::fmt::Display for Pair<Second> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}_{}", self.0, self.1)
    }
}
