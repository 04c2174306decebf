//! Keeps a list small enough for a model's context.

use baton_domain::page::{Page, Paging};
use baton_workflow::Error;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::tool::Answer;

/// Leaves room under 20 KB for the protocol's envelope.
const MOST_BYTES: usize = 19_000;

#[derive(Deserialize, ToSchema)]
pub struct Pages {
    /// From 1 to 200. Without it, a page holds up to 50 items, and fewer if they are long.
    limit: Option<u32>,
    /// The `next_cursor` of the page before.
    cursor: Option<String>,
}

impl Pages {
    /// A cursor is opaque, so a page that comes out too large is read again with a lower limit.
    pub async fn read<T, F: Future<Output = Result<Page<T>, Error>>>(
        self,
        fetch: impl Fn(Paging) -> F,
        view: fn(&T) -> Value,
    ) -> Answer {
        let mut limit = self.limit;
        loop {
            let page = fetch(Paging { limit, cursor: self.cursor.clone() }).await?;
            let (count, page) = (page.items.len(), json!(page.map(|item| view(&item))));
            let bytes = size_on_the_wire(&page);
            if self.limit.is_some() || count <= 1 || bytes <= MOST_BYTES {
                return Ok(page);
            }
            limit = Some((count * MOST_BYTES / bytes).max(1) as u32);
        }
    }
}

/// A result travels twice: as JSON, and as that JSON's text.
fn size_on_the_wire(result: &Value) -> usize {
    let text = result.to_string();
    text.len() + json!(text).to_string().len()
}
