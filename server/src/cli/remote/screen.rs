//! All that the terminal client prints passes here, so that no text of a ticket's can drive the terminal.

use std::io::{self, Write};

use anyhow::Result;
use baton_domain::coding::{is_hidden, visible};
use console::{Alignment, measure_text_width, pad_str};
use serde::Serialize;

use crate::cli::Output;

pub fn print(output: Output, result: &impl Serialize, text: &str) -> Result<()> {
    let line = if output.is_json() { json(result)? } else { visible(&text.replace("\r\n", "\n")) };
    Ok(writeln!(io::stdout(), "{line}")?)
}

/// serde_json escapes only the first 32 control characters.
fn json(value: &impl Serialize) -> Result<String> {
    let escape = |c: char| if is_hidden(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    Ok(serde_json::to_string(value)?.chars().map(escape).collect())
}

/// A line for each row, in columns. The last one is not padded, and so is the place for a long text.
pub fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = [headings.map(str::to_owned)].into_iter().chain(rows);
    let rows: Vec<_> = rows.map(|row| row.map(|cell| visible(&cell.replace(['\r', '\n', '\t'], " ")))).collect();
    let widths: [_; N] =
        std::array::from_fn(|column| rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: Vec<_> =
            row.iter().zip(widths).map(|(cell, width)| pad_str(cell, width, Alignment::Left, None)).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// On stderr, where it is no row.
pub fn remark_if_cut(next_cursor: Option<&String>) {
    if next_cursor.is_some() {
        eprintln!("There are more. --limit shows them.");
    }
}
