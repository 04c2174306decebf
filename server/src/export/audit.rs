//! The audit trail as a file.

use axum::response::Response;
use baton_domain::audit::{AuditFilter, Event, Record};
use baton_domain::members::Actor;
use baton_workflow::{Baton, Error};
use futures::{StreamExt, TryStreamExt, stream};

use super::{Export, Format, csv_rows, download, json_lines, or_blank};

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
    pub async fn audit(self, baton: &Baton, actor: &Actor, filter: &AuditFilter) -> Result<Response, Error> {
        let batches = baton.export_trail(actor, filter).await?.err_into::<anyhow::Error>();
        let chunks = match self.format {
            Format::Jsonl => batches.map(|batch| json_lines(&batch?)).boxed(),
            Format::Csv => {
                let heading = csv_rows([COLUMNS.iter().map(|(name, _)| (*name).to_owned()).collect()]);
                let rows = batches.map(|batch| csv_rows(batch?.iter().map(cells).collect::<Result<Vec<_>, _>>()?));
                stream::iter([heading]).chain(rows).boxed()
            }
        };
        Ok(download(baton, actor, "audit", self.format, chunks))
    }
}

fn cells(record: &Record) -> anyhow::Result<Vec<String>> {
    let event = record.to_event()?;
    Ok(COLUMNS.iter().map(|(_, cell)| cell(&event)).collect())
}
