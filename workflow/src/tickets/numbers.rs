//! A set of tickets by their numbers, which stands in for a filter that no index of tickets can test.

use std::collections::HashSet;

use crate::store::{Dialect, Sql, Value};

/// In tiers, the best matches of a search first. No number is in two.
#[derive(Clone, Default)]
pub(crate) struct Numbers(Vec<Vec<i64>>);

impl Numbers {
    pub fn in_tiers(mut tiers: Vec<Vec<i64>>) -> Self {
        let mut seen = HashSet::new();
        tiers.iter_mut().for_each(|tier| tier.retain(|&number| seen.insert(number)));
        Self(tiers)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }

    /// Each tier that has any, with its place.
    pub fn tiers(&self) -> impl Iterator<Item = (i64, Self)> {
        (0..).zip(&self.0).filter(|(_, tier)| !tier.is_empty()).map(|(place, tier)| (place, Self(vec![tier.clone()])))
    }

    #[must_use]
    pub fn only(&self, kept: Vec<i64>) -> Self {
        let kept = HashSet::<_>::from_iter(kept);
        Self(self.0.iter().map(|tier| tier.iter().copied().filter(|number| kept.contains(number)).collect()).collect())
    }

    /// A table of them.
    pub(super) fn listed(&self, dialect: Dialect) -> Sql {
        dialect.numbers(&self.0.concat())
    }

    /// The condition that this column is one of them. It has a byte for each number, so a test takes no look-up.
    pub(super) fn hold(&self, number: &'static str) -> Sql {
        let places = || self.0.iter().flatten().map(|&number| number as usize);
        let mut marks = vec![0; places().max().unwrap_or(0)];
        places().for_each(|place| marks[place - 1] = 1);
        sql!("substr(?, CAST({number} AS INTEGER), 1) > ?", Value::Bytes(marks), Value::Bytes(vec![0]))
    }
}
