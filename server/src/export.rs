//! The audit trail as a file to download, for browsers and for programs alike.

use std::borrow::Cow;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use baton_domain::audit::{AuditFilter, Event, Record};
use baton_domain::members::Actor;
use baton_workflow::{Baton, Error};
use futures::{StreamExt, TryStreamExt, stream};
use serde::Deserialize;
use utoipa::IntoParams;

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Jsonl,
    Csv,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Export {
    /// `jsonl` (the default) for the records as they are hashed, or `csv` for a spreadsheet.
    #[serde(default)]
    #[param(value_type = Option<String>)]
    format: Format,
}

type Column = (&'static str, fn(&Event) -> String);

const COLUMNS: &[Column] = &[
    ("seq", |event| event.seq.to_string()),
    ("at", |event| event.at.to_string()),
    ("kind", |event| event.kind.to_string()),
    ("actor", |event| event.actor.name.clone()),
    ("actor_kind", |event| event.actor.kind.to_string()),
    ("via", |event| event.via.to_string()),
    ("ticket", |event| or_blank(event.ticket.as_ref())),
    ("subject", |event| event.subject.clone()),
    ("sentence", Event::plain_text),
    ("forced", |event| event.forced.to_string()),
    ("changes", |event| serde_json::json!(event.changes).to_string()),
    ("actor_id", |event| or_blank(event.actor.id)),
    ("assignment_id", |event| or_blank(event.assignment_id)),
    ("project_id", |event| or_blank(event.project_id)),
    ("channel_id", |event| or_blank(event.channel_id)),
    ("hash", |event| event.hash.clone()),
];

impl Export {
    /// A failure part of the way through breaks the connection, so that nobody takes half a file for the whole.
    pub async fn of(self, baton: &Baton, actor: &Actor, filter: &AuditFilter) -> Result<Response, Error> {
        let batches = baton.export_trail(actor, filter).await?.err_into::<anyhow::Error>();
        let (extension, content_type, chunks) = match self.format {
            Format::Jsonl => ("jsonl", "application/x-ndjson", batches.map(|batch| json_lines(&batch?)).boxed()),
            Format::Csv => {
                let heading = csv_rows([COLUMNS.iter().map(|(name, _)| (*name).to_owned()).collect()]);
                let rows = batches.map(|batch| csv_rows(batch?.iter().map(cells).collect::<Result<Vec<_>, _>>()?));
                ("csv", "text/csv; charset=utf-8", stream::iter([heading]).chain(rows).boxed())
            }
        };
        let chunks = chunks.inspect_err(|cause| tracing::warn!(%cause, "an export was broken off"));
        let (slug, today) = (&actor.workspace.slug, baton.now().strftime("%F"));
        let headers = [
            (header::CONTENT_TYPE, content_type.to_owned()),
            (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{slug}-audit-{today}.{extension}\"")),
            (header::CACHE_CONTROL, "no-store".to_owned()),
        ];
        Ok((headers, Body::from_stream(chunks)).into_response())
    }
}

pub fn json_lines(records: &[Record]) -> anyhow::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for record in records {
        serde_json::to_writer(&mut lines, record)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

fn cells(record: &Record) -> anyhow::Result<Vec<String>> {
    let event = record.to_event()?;
    Ok(COLUMNS.iter().map(|(_, cell)| cell(&event)).collect())
}

/// Every cell is quoted, or a spreadsheet that splits at semicolons would start a new one inside it.
fn csv_rows(rows: impl IntoIterator<Item = Vec<String>>) -> anyhow::Result<Vec<u8>> {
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
