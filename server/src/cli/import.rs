//! `baton import`.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use baton_domain::import::{DateOrder, ImportOptions, ImportReport, StatusMapping};
use baton_domain::limits::IMPORT_BYTES;
use baton_domain::members::Via;
use baton_domain::tickets::Status;
use clap::builder::BoolishValueParser;

use super::output::progress;
use super::{Output, Storage};

/// Of each kind. A real export has hundreds of deleted rows, which would bury the warnings.
const NOTES_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Import {
    /// The export. Its format is recognised from its content
    file: PathBuf,
    /// The workspace to import into
    #[arg(long, env = "BATON_WORKSPACE", value_name = "SLUG")]
    workspace: String,
    /// Tells this file's tickets from others with the same keys. A source remembers its mapping, zone and date order
    /// [default: the tracker, or a plain file's name]
    #[arg(long, env = "BATON_SOURCE", value_name = "NAME")]
    source: Option<String>,
    /// Report what would happen, and change nothing
    #[arg(long, env = "BATON_DRY_RUN", value_parser = BoolishValueParser::new())]
    dry_run: bool,
    /// How to read 01/02/2026, if no date in the file settles it: day-first or month-first
    #[arg(long, env = "BATON_DATE_ORDER", value_name = "ORDER")]
    date_order: Option<DateOrder>,
    /// The zone of times that have none, as in Jira's CSV [default: UTC]
    #[arg(long, env = "BATON_TIME_ZONE", value_name = "ZONE")]
    time_zone: Option<String>,
    /// Map one of the file's statuses, as in --status "In QA=inReview". It can be repeated
    #[arg(long = "status", value_name = "NAME=STATUS", value_parser = mapping)]
    statuses: Vec<(String, Status)>,
}

fn mapping(text: &str) -> Result<(String, Status)> {
    let (name, status) = text.rsplit_once('=').context("write it as NAME=STATUS")?;
    Ok((name.to_owned(), status.parse()?))
}

impl Import {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let statuses = self.statuses.into_iter().collect();
        let file_name = self.file.file_name().map(|name| name.to_string_lossy().into_owned());
        let (source, date_order, time_zone) = (self.source, self.date_order, self.time_zone);
        let options = ImportOptions { source, file_name, local_zone: None, date_order, time_zone, statuses };
        let unread = || format!("nothing was imported from {}", self.file.display());
        let bytes = read(&self.file).with_context(unread)?;
        let (baton, actor) = storage.open_workspace(&self.workspace, Via::Import).await?;
        let sources = baton.import_sources(&actor).await?;
        let import = baton_connectors::read_among(&sources, &bytes, &options).with_context(unread)?;
        drop(bytes);
        let report = baton.import(&actor, import, self.dry_run, progress()).await?;
        output.print(&report, Summary { report: &report, dry_run: self.dry_run })
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let too_large = format!("the file is over the limit of 200 MB ({IMPORT_BYTES} bytes)");
    let file = File::open(path)?;
    ensure!(file.metadata()?.len() <= IMPORT_BYTES, too_large);
    // A pipe has no length to check beforehand.
    let mut bytes = Vec::new();
    ensure!(file.take(IMPORT_BYTES + 1).read_to_end(&mut bytes)? as u64 <= IMPORT_BYTES, too_large);
    Ok(bytes)
}

struct Summary<'a> {
    report: &'a ImportReport,
    dry_run: bool,
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ImportReport {
            format,
            created,
            updated,
            unchanged,
            skipped,
            statuses,
            changed,
            skipped_rows,
            warnings,
            ..
        } = self.report;
        writeln!(f, "Read as {format}.")?;
        for StatusMapping { name, status, tickets } in statuses.iter().take(2 * NOTES_SHOWN) {
            writeln!(f, "Status {name:?} is {status}, on {tickets}.")?;
        }
        let verb = if self.dry_run { "Would change" } else { "Changed" };
        for ticket in changed.iter().take(2 * NOTES_SHOWN) {
            writeln!(f, "{verb} {} {:?}: {}.", ticket.key, ticket.title, ticket.summary())?;
        }
        if changed.len() > 2 * NOTES_SHOWN {
            writeln!(f, "…and {} more. --json lists them all.", changed.len() - 2 * NOTES_SHOWN)?;
        }
        for (heading, notes) in [("Skipped", skipped_rows), ("Warning on", warnings)] {
            for note in notes.iter().take(NOTES_SHOWN) {
                // The reason quotes the file, whose control characters must not reach a terminal.
                writeln!(f, "{heading} row {}: {}", note.row, note.reason.replace(char::is_control, " "))?;
            }
            if notes.len() > NOTES_SHOWN {
                writeln!(f, "…and {} more. --json lists them all.", notes.len() - NOTES_SHOWN)?;
            }
        }
        if self.dry_run {
            writeln!(f, "This was a dry run, so nothing has changed.")?;
        }
        writeln!(f, "created: {created}\nupdated: {updated}\nunchanged: {unchanged}\nskipped: {skipped}")?;
        write!(f, "warnings: {}", warnings.len())
    }
}
