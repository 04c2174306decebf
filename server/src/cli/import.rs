//! `baton import`.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use baton_connectors::ReadError;
use baton_domain::import::{ColumnUse, DateOrder, ImportOptions, ImportReport, StatusMapping};
use baton_domain::limits::IMPORT_BYTES;
use baton_domain::members::Via;
use baton_domain::tickets::{Priority, Status};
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
    #[arg(long = "status", value_name = "NAME=STATUS", value_parser = mapping::<Status>)]
    statuses: Vec<(String, Status)>,
    /// Map one of the file's priorities, as in --priority "Showstopper=urgent". It can be repeated
    #[arg(long = "priority", value_name = "NAME=PRIORITY", value_parser = mapping::<Priority>)]
    priorities: Vec<(String, Priority)>,
    /// Say what a column holds, as in --column "Story=title". It can be repeated
    #[arg(long = "column", value_name = "HEADING=USE", value_parser = mapping::<ColumnUse>)]
    columns: Vec<(String, ColumnUse)>,
    /// Say whom a name means, as in --person "A. L.=ada@example.com", or with nothing after = nobody. It can be repeated
    #[arg(long = "person", value_name = "NAME=ADDRESS", value_parser = mapping::<String>)]
    people: Vec<(String, String)>,
    /// Put all its tickets in this project, which is made if need be
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// What the file was saved as, such as windows-1252 [default: UTF-8]
    #[arg(long, env = "BATON_ENCODING", value_name = "LABEL")]
    encoding: Option<String>,
}

fn mapping<T: FromStr<Err: Into<anyhow::Error>>>(text: &str) -> Result<(String, T)> {
    let (name, meaning) = text.rsplit_once('=').context("write it as NAME=MEANING")?;
    Ok((name.to_owned(), meaning.parse().map_err(Into::into)?))
}

/// With the option that gets past it, if there is one.
fn with_way_out(error: ReadError) -> anyhow::Error {
    let option = match error {
        ReadError::AmbiguousDates { .. } => "--date-order",
        ReadError::Misencoded { .. } | ReadError::NotText => "--encoding",
        ReadError::Untitled { .. } => "--column HEADING=title",
        _ => return error.into(),
    };
    anyhow!("{error} ({option})")
}

impl Import {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let options = ImportOptions {
            source: self.source,
            file_name: self.file.file_name().map(|name| name.to_string_lossy().into_owned()),
            local_zone: None,
            date_order: self.date_order,
            time_zone: self.time_zone,
            statuses: self.statuses.into_iter().collect(),
            priorities: self.priorities.into_iter().collect(),
            columns: self.columns.into_iter().collect(),
            people: self.people.into_iter().collect(),
            project: self.project,
            encoding: self.encoding,
        };
        let unread = || format!("nothing was imported from {}", self.file.display());
        let bytes = read(&self.file).with_context(unread)?;
        let (baton, actor) = storage.open_workspace(&self.workspace, Via::Import).await?;
        let sources = baton.import_sources(&actor).await?;
        let import =
            baton_connectors::read_among(&sources, &bytes, &options).map_err(with_way_out).with_context(unread)?;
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
        self.report.project.iter().try_for_each(|name| writeln!(f, "All its tickets go to the project {name:?}."))?;
        for StatusMapping { name, status, tickets } in statuses.iter().take(2 * NOTES_SHOWN) {
            writeln!(f, "Status {name:?} is {status}, on {tickets}.")?;
        }
        if self.dry_run {
            understood(f, self.report)?;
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

/// The file's texts are quoted, since its control characters must not reach a terminal.
fn understood(f: &mut fmt::Formatter<'_>, report: &ImportReport) -> fmt::Result {
    for it in &report.priorities {
        writeln!(f, "Priority {:?} is {}, on {}.", it.name, it.priority, it.tickets)?;
    }
    for (heading, read_as) in report.columns.iter().filter_map(|it| Some((&it.heading, it.read_as?))) {
        writeln!(f, "Column {heading:?} is {read_as}.")?;
    }
    for it in report.people.iter().take(2 * NOTES_SHOWN) {
        let member = it.member.as_ref().map_or_else(|| "no member".to_owned(), |member| format!("{member:?}"));
        writeln!(f, "Person {:?} is {member}, on {}.", it.name, it.tickets)?;
    }
    report
        .sample
        .iter()
        .try_for_each(|it| writeln!(f, "Ticket {:?} is {}: {:?}.", it.title, it.status, it.facts.join("; ")))
}
