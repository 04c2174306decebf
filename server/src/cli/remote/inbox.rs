//! `baton inbox`.

use anyhow::Result;
use baton_domain::inbox::{InboxFilter, InboxItem};
use baton_domain::limits::clipped;

use super::api::Server;
use super::screen;
use crate::cli::{Output, Storage};

#[derive(clap::Args)]
pub struct Inbox {
    /// The most items to show
    #[arg(long, default_value_t = 50, value_name = "N")]
    limit: usize,
    #[command(flatten)]
    server: Server,
}

impl Inbox {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let page = self.server.connect(storage).await?.list(&["inbox"], &InboxFilter::default(), self.limit).await?;
        let row = |item: &InboxItem| {
            let state = match item {
                InboxItem { decision: true, .. } => "decide",
                InboxItem { read: false, .. } => "unread",
                _ => "read",
            };
            let place = item.channel.as_ref().map_or_else(|| clipped(item.title(), 30), ToString::to_string);
            let text = clipped(&item.text.split_whitespace().collect::<Vec<_>>().join(" "), 80);
            [state.into(), item.kind.label().into(), place, item.from.clone(), text]
        };
        let table = screen::table(["STATE", "KIND", "WHERE", "FROM", "TEXT"], page.items.iter().map(row));
        screen::print(output, &page, if page.items.is_empty() { "All caught up." } else { &table })?;
        screen::remark_if_cut(page.next_cursor.as_ref());
        Ok(())
    }
}
