//! How a command reports: its result as text or JSON, and its progress.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use clap::builder::BoolishValueParser;
use indicatif::{ProgressBar, ProgressFinish};
use serde::Serialize;

#[derive(Clone, Copy, clap::Args)]
pub struct Output {
    /// Print the result as one line of JSON
    #[arg(long, env = "BATON_JSON", global = true, value_parser = BoolishValueParser::new())]
    json: bool,
}

impl Output {
    pub fn is_json(self) -> bool {
        self.json
    }

    pub fn print(self, result: &impl Serialize, text: impl Display) -> Result<()> {
        let line = if self.json { serde_json::to_string(result)? } else { text.to_string() };
        Ok(writeln!(io::stdout(), "{line}")?)
    }
}

/// Draws `done` of `total` on stderr, if that is a terminal, until it is dropped.
pub fn progress() -> impl FnMut(usize, usize) {
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    move |done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    }
}
