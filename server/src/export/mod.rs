//! Files to download, for browsers, programs and the command line alike.

mod audit;
mod runs;
mod tickets;

use std::borrow::Cow;

use anyhow::Result;
use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use baton_domain::members::Actor;
use baton_workflow::Baton;
use futures::TryStreamExt;
use futures::stream::BoxStream;
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

pub use self::runs::runs_file;
pub use self::tickets::ticket_file;

/// Without it, Excel reads a CSV in the system's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

type Chunks = BoxStream<'static, Result<Vec<u8>>>;

#[derive(Clone, Copy, Default, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Jsonl,
    Csv,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Export {
    /// `jsonl` (the default) for everything as it is stored, or `csv` for a spreadsheet.
    #[serde(default)]
    #[param(value_type = Option<String>)]
    format: Format,
}

/// A failure part of the way through breaks the connection, so that nobody takes half a file for the whole.
fn download(baton: &Baton, actor: &Actor, what: &str, format: Format, chunks: Chunks) -> Response {
    let (extension, content_type) = match format {
        Format::Jsonl => ("jsonl", "application/x-ndjson"),
        Format::Csv => ("csv", "text/csv; charset=utf-8"),
    };
    let (slug, today) = (&actor.workspace.slug, baton.now().strftime("%F"));
    let headers = [
        (header::CONTENT_TYPE, content_type.to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{slug}-{what}-{today}.{extension}\"")),
        (header::CACHE_CONTROL, "no-store".to_owned()),
    ];
    let chunks = chunks.inspect_err(|cause| tracing::warn!(%cause, "an export was broken off"));
    (headers, Body::from_stream(chunks)).into_response()
}

pub fn json_lines(records: &[impl Serialize]) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    for record in records {
        serde_json::to_writer(&mut lines, record)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

/// Every cell is quoted, or a spreadsheet that splits at semicolons would start a new one inside it.
fn csv_rows(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.iter().map(|cell| as_text(cell).into_owned()))?;
    }
    Ok(writer.into_inner()?)
}

/// An apostrophe keeps a spreadsheet from running a cell as a formula.
fn as_text(cell: &str) -> Cow<'_, str> {
    match cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        true => format!("'{cell}").into(),
        false => cell.into(),
    }
}

fn or_blank(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}
