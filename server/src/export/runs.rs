//! The report of runs, for a spreadsheet.

use axum::response::Response;
use baton_domain::members::Actor;
use baton_domain::pictures::{RunLine, RunsFilter};
use baton_workflow::{Baton, Error};
use futures::{StreamExt, stream};

use super::{BYTE_ORDER_MARK, Format, csv_rows, download, or_blank};

type Column = (&'static str, fn(&RunLine) -> String);

const COLUMNS: &[Column] = &[
    ("Ended", |it| or_blank(it.finished_at)),
    ("Ticket", |it| or_blank(it.ticket.as_ref())),
    ("Title", |it| it.title.clone()),
    ("Project", |it| or_blank(it.project.as_ref())),
    ("Agent", |it| it.agent.clone()),
    ("Outcome", |it| if it.rejected { "Rejected" } else { it.status.label() }.to_owned()),
    ("Asked by", |it| or_blank(it.asked_by.as_ref())),
    ("Approved by", |it| or_blank(it.approved_by.as_ref())),
    ("Pull requests", |it| it.pull_requests.join(" ")),
    ("Seconds", |it| or_blank(it.seconds)),
    ("Cost in cents", |it| or_blank(it.cost_cents)),
    ("Assignment", |it| it.assignment_id.to_string()),
];

pub async fn runs_file(baton: &Baton, actor: &Actor, filter: &RunsFilter) -> Result<Response, Error> {
    let lines = baton.run_report(actor, filter).await?.items;
    let heading = csv_rows([COLUMNS.iter().map(|(name, _)| (*name).to_owned()).collect()]);
    let cells = |line: &RunLine| COLUMNS.iter().map(|(_, cell)| cell(line)).collect();
    let rows = stream::iter(lines).chunks(500).map(move |batch| csv_rows(batch.iter().map(cells)));
    let chunks = stream::iter([Ok(BYTE_ORDER_MARK.into()), heading]).chain(rows).boxed();
    Ok(download(baton, actor, "runs", Format::Csv, chunks))
}
