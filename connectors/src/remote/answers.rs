//! The trackers' latest answers, kept to ask whether they still hold. GitHub does not count a "not modified" against its limit.

use std::sync::Arc;

use baton_domain::ids::ConnectionId;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use reqwest::header::HeaderMap;
use url::Url;

const MOST_BYTES: u64 = 64 * 1024 * 1024;
const EXPECTED: usize = 500;
/// About what an answer takes beside its body.
const HEADER_BYTES: u64 = 4 * 1024;

pub(super) type Answers = Cache<(ConnectionId, Url), Kept, BySize>;

#[derive(Clone)]
pub(super) struct Kept {
    pub headers: HeaderMap,
    pub body: Arc<str>,
}

#[derive(Clone)]
pub(super) struct BySize;

impl<Key> Weighter<Key, Kept> for BySize {
    fn weight(&self, _: &Key, kept: &Kept) -> u64 {
        HEADER_BYTES + kept.body.len() as u64
    }
}

pub(super) fn none() -> Answers {
    Cache::with_weighter(EXPECTED, MOST_BYTES, BySize)
}
