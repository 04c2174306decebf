//! `baton audit`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use baton_domain::audit::{AuditFilter, ChainReport, Record, Verifier};
use baton_domain::members::Via;
use futures::TryStreamExt;

use super::{Output, Storage};
use crate::export::json_lines;

#[derive(clap::Subcommand)]
pub enum Audit {
    /// Check the hash chain, and name the first event that was altered, removed or reordered. Exits 1 if one was
    Verify(Verify),
    /// Write the whole trail to stdout as JSON Lines, which `verify --file` checks
    Export(Export),
}

impl Audit {
    pub async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        match self {
            Self::Verify(command) => command.run(storage, output).await,
            Self::Export(command) => command.run(storage).await,
        }
    }
}

#[derive(clap::Args)]
pub struct Verify {
    /// The workspace whose trail to check
    #[arg(long, env = "BATON_WORKSPACE", value_name = "SLUG")]
    workspace: Option<String>,
    /// An export to check instead, with no database
    #[arg(long, env = "BATON_FILE")]
    file: Option<PathBuf>,
    /// A hash that was once the head. It also catches a shortened or rebuilt log
    #[arg(long, env = "BATON_HEAD", value_name = "HASH")]
    head: Option<String>,
}

impl Verify {
    async fn run(self, storage: &Storage, output: Output) -> Result<()> {
        let known = self.head.as_deref();
        let report = match (&self.file, &self.workspace) {
            (Some(file), _) => verify_file(file, known).with_context(|| format!("cannot verify {}", file.display()))?,
            (None, Some(slug)) => {
                let (baton, actor) = storage.open_workspace(slug, Via::CommandLine).await?;
                baton.verify_chain(&actor, known).await?
            }
            (None, None) => bail!("give --workspace SLUG, or --file with an export"),
        };
        let text = match &report.problem {
            Some(problem) => problem.detail.clone(),
            None => format!("The chain is whole.\nevents: {}\nhead: {}", report.head.seq, report.head.hash),
        };
        output.print(&report, text)?;
        ensure!(report.ok, "the chain is broken");
        Ok(())
    }
}

fn verify_file(path: &Path, known_head: Option<&str>) -> Result<ChainReport> {
    let mut verifier = Verifier::new(known_head);
    for (number, line) in (1..).zip(BufReader::new(File::open(path)?).lines()) {
        let unreadable = || format!("line {number} is not an audit record");
        let line = line.with_context(unreadable)?;
        if !line.trim().is_empty() && !verifier.push(&serde_json::from_str::<Record>(&line).with_context(unreadable)?) {
            break;
        }
    }
    let report = verifier.finish();
    ensure!(!report.ok || report.head.seq > 0, "it holds no events, and every workspace has some");
    Ok(report)
}

#[derive(clap::Args)]
pub struct Export {
    /// The workspace whose trail to write
    #[arg(long, env = "BATON_WORKSPACE", value_name = "SLUG")]
    workspace: String,
}

impl Export {
    async fn run(self, storage: &Storage) -> Result<()> {
        let (baton, actor) = storage.open_workspace(&self.workspace, Via::CommandLine).await?;
        let mut stdout = BufWriter::new(io::stdout());
        let mut batches = baton.export_trail(&actor, &AuditFilter::default()).await?;
        while let Some(records) = batches.try_next().await? {
            stdout.write_all(&json_lines(&records)?)?;
        }
        Ok(stdout.flush()?)
    }
}
