//! A plain command as an agent: the prompt is its stdin, its stdout the result, and its stderr the transcript.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::process::{self, Exit, Tail};
use super::run::Run;
use crate::agent::work::Stopped;

pub struct Plain<'a> {
    run: &'a Run<'a>,
    folder: &'a Path,
    /// Each turn is a new process, which is told everything again.
    told: String,
}

impl<'a> Plain<'a> {
    pub fn new(run: &'a Run<'a>, folder: &'a Path) -> Self {
        Self { run, folder, told: String::new() }
    }

    pub async fn say(&mut self, prompt: &str) -> Result<String> {
        let (run, mut tail) = (self.run, Tail::default());
        self.told += prompt;
        let on_line = |line: &str| {
            run.transcript.output(line);
            run.reports.stderr_line(line);
            tail.push(line);
        };
        let exit = process::run(run.command(self.folder), &self.told, on_line, &run.job.stop).await;
        let Exit { status, stdout } = exit.with_context(|| run.unrunnable())?.ok_or(Stopped)?;
        ensure!(status.success(), "The command failed ({status}).\n\n{}\n{stdout}", tail.as_code());
        Ok(stdout)
    }
}
