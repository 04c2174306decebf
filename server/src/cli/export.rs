//! `baton export`.

use std::io::{self, Write};

use anyhow::Result;
use baton_domain::members::Via;
use baton_domain::views::ViewSettings;
use futures::TryStreamExt;

use super::Storage;
use crate::export::{Format, ticket_file};

#[derive(clap::Args)]
pub struct Export {
    /// The workspace to export
    #[arg(long, env = "BATON_WORKSPACE", value_name = "SLUG")]
    workspace: String,
    /// jsonl imports into another workspace whole. csv is for a spreadsheet
    #[arg(long, env = "BATON_FORMAT", value_enum, default_value_t)]
    format: Format,
    /// Only the tickets that a page with this query shows, as in "status=open&label=bug"
    #[arg(long, env = "BATON_FILTER", value_name = "QUERY", default_value = "")]
    filter: String,
    /// Where people reach the server, for the links to attachments
    #[arg(long, env = "BATON_PUBLIC_URL", value_name = "URL", default_value = "http://127.0.0.1:3000")]
    #[arg(value_parser = super::serve::origin)]
    public_url: url::Url,
}

impl Export {
    pub async fn run(self, storage: &Storage) -> Result<()> {
        let settings: ViewSettings = self.filter.parse()?;
        let (baton, actor) = storage.open_workspace(&self.workspace, Via::CommandLine).await?;
        let origin = self.public_url.origin().ascii_serialization();
        let mut chunks = ticket_file(&baton, &actor, settings.filter, self.format, &origin).await?;
        while let Some(chunk) = chunks.try_next().await? {
            io::stdout().write_all(&chunk)?;
        }
        Ok(io::stdout().flush()?)
    }
}
